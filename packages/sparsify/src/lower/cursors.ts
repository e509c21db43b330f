/** Descends through the levels of the operands as their coordinates become known. */
import type { Block } from "../code/block";
import {
  add,
  all,
  and,
  call,
  eq,
  ge,
  index,
  isConstant,
  load,
  lt,
  max,
  min,
  mul,
  select,
  sub,
  TRUE,
} from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { indicesOf, plainIndex } from "../notation/subscript";
import { type Access, accessesOf, type Cursor, mapAccesses, show, type Term } from "../notation/term";
import { canIterate } from "../plan/stage";
import type { Context, Scope, Window } from "./context";
import { bandWindow, isInBand, subscriptValue } from "./subscripts";

const root: Cursor = { level: 0, position: index(0), present: TRUE };

export const cursorOf = (operand: Access): Cursor => operand.cursor ?? root;

/** The children of one position in a compressed or singleton level. */
export interface Fibre {
  readonly operand: Access;
  /** Starts the names of its variables. */
  readonly hint: string;
  /** A band has none: its positions are its coordinates. */
  readonly coordinates: Variable | undefined;
  /** What the level's coordinates exceed the loop's by. */
  readonly shift: Expr;
  readonly size: Expr;
  readonly begin: Expr;
  readonly end: Expr;
  /** A coordinate may occur several times in a row. */
  readonly repeats: boolean;
}

/** The loop's coordinate at a position of a fibre. */
export function coordinateAt({ coordinates, shift }: Fibre, position: Expr): Expr {
  return coordinates === undefined ? position : sub(load(coordinates, position), shift);
}

function nextLevel(context: Context, operand: Access) {
  const { format } = context.sparsity.tensor(operand.tensor);
  const { level } = cursorOf(operand);
  const kind = format.levels[level];
  return kind && { kind, subscript: operand.subscripts[format.order[level]!]! };
}

/** Whether a loop over the index runs through the operand's next level. */
export function isIteratedBy(context: Context, operand: Access, loop: string, scope: Scope): boolean {
  const next = nextLevel(context, operand);
  if (next === undefined || next.kind === "dense" || !canIterate(operand, next.subscript, loop)) return false;
  return indicesOf(next.subscript).every((name) => name === loop || scope.has(name));
}

export function isDenseIn(context: Context, operand: Access, loop: string): boolean {
  const next = nextLevel(context, operand);
  return next?.kind === "dense" && indicesOf(next.subscript).includes(loop);
}

/** The fibre of an operand that is absent is empty. */
function openFibre(context: Context, block: Block, operand: Access): Fibre {
  const { level, position, end, present } = cursorOf(operand);
  const storage = context.storage.get(operand.tensor)!;
  const positions = storage.positions[level];
  const hint = `${operand.tensor}${operand.subscripts.length > 1 ? level : ""}`;
  const bound = (at: Expr) => select(present, load(positions!, at), 0);
  return {
    operand,
    hint,
    coordinates: storage.coordinates[level]!,
    shift: index(0),
    size: storage.sizes[level]!,
    begin: positions === undefined ? position : block.let(`${hint}_begin`, bound(position)),
    end: positions === undefined ? end! : block.let(`${hint}_end`, bound(add(position, 1))),
    repeats: context.sparsity.tensor(operand.tensor).format.levels[level + 1] === "singleton",
  };
}

/** The entries of an operand's next level that a loop meets: all of its coordinates, or those in a window. */
export function iteratedFibre(
  context: Context,
  block: Block,
  operand: Access,
  loop: string,
  scope: Scope,
  window: Window | undefined,
): Fibre {
  const within = window ?? { low: index(0), high: context.size(loop) };
  if (operand.band !== undefined) {
    const { low: begin, high: end } = bandWindow(context, block, operand, loop, scope, within);
    return {
      operand,
      hint: "band",
      coordinates: undefined,
      shift: index(0),
      size: end,
      begin,
      end,
      repeats: false,
    };
  }
  const { subscript } = nextLevel(context, operand)!;
  const whole = openFibre(context, block, operand);
  if (window === undefined && plainIndex(subscript) !== undefined) return whole;
  const fibre = { ...whole, shift: block.let("shift", subscriptValue(context, subscript, scope)) };
  const position = block.mutable(`${fibre.hint}_p`, fibre.begin);
  seek(context, block, fibre, position, within.low);
  const begin = block.let(`${fibre.hint}_begin`, position);
  seek(context, block, fibre, position, within.high);
  return { ...fibre, begin, end: block.let(`${fibre.hint}_end`, position) };
}

/** Moves `position` to the first coordinate that is at least `wanted`, or to the end. */
export function seek(context: Context, block: Block, fibre: Fibre, position: Variable, wanted: Expr): void {
  const { coordinates, end, size, shift } = fibre;
  if (coordinates === undefined) {
    block.assign(position, min(max(position, wanted), end));
    return;
  }
  const isClipped = !isConstant(shift, 0) || fibre.operand.subscripts.some(({ clipped }) => clipped);
  const target = isClipped ? block.let("target", min(max(add(wanted, shift), 0), size)) : wanted;
  // At most size − target distinct coordinates are that large, so a nearly full fibre needs no search.
  if (!fibre.repeats) block.assign(position, max(position, sub(end, sub(size, target))));
  block.if(and(lt(position, end), lt(load(coordinates, position), target)), (behind) =>
    behind.assign(position, call(context.routines.seek, coordinates, position, end, target)),
  );
}

/** The end of the run of `coordinate` that starts at `position`, which may be empty. */
export function endOfRun(block: Block, fibre: Fibre, position: Expr, coordinate: Expr): Expr {
  const next = block.mutable(`${fibre.hint}_next`, position);
  block.while(and(lt(next, fibre.end), eq(coordinateAt(fibre, next), coordinate)), (body) =>
    body.increase(next),
  );
  return next;
}

/** The operand one level further down, at the given position of the level that it has just resolved. */
export function descend(context: Context, block: Block, operand: Access, at: Omit<Cursor, "level">): Access {
  const level = cursorOf(operand).level + 1;
  const isDense = context.sparsity.tensor(operand.tensor).format.levels[level] === "dense";
  const size = context.storage.get(operand.tensor)?.sizes[level] as Expr;
  const position = isDense ? block.let(`${operand.tensor}_row`, mul(at.position, size)) : at.position;
  return { ...operand, cursor: { ...at, level, position } };
}

export function replaceOperands(term: Term, replacements: readonly Access[]): Term {
  const byName = new Map(replacements.map((operand) => [show(operand), operand]));
  return byName.size === 0 ? term : mapAccesses(term, (operand) => byName.get(show(operand)) ?? operand);
}

/** Resolves every level whose coordinate is known and that no loop ran through. */
export function locate(context: Context, block: Block, term: Term, scope: Scope): Term {
  const resolve = (operand: Access): Access => {
    const next = nextLevel(context, operand);
    if (next === undefined || !indicesOf(next.subscript).every((name) => scope.has(name))) return operand;
    const { position: parent, present } = cursorOf(operand);
    if (operand.band !== undefined) {
      const isInside = block.let("in_band", isInBand(context, block, operand, scope));
      return descend(context, block, operand, { position: parent, present: isInside });
    }
    const value = subscriptValue(context, next.subscript, scope);
    if (next.kind === "dense") {
      const size = context.storage.get(operand.tensor)!.sizes[cursorOf(operand).level]!;
      const isInside = next.subscript.clipped
        ? block.let(`${operand.tensor}_found`, all([present, ge(value, 0), lt(value, size)]))
        : present;
      return resolve(descend(context, block, operand, { position: add(parent, value), present: isInside }));
    }
    const coordinate = block.let("wanted", value);
    const fibre = openFibre(context, block, operand);
    const position = block.mutable(`${fibre.hint}_p`, fibre.begin);
    seek(context, block, fibre, position, coordinate);
    const found = and(lt(position, fibre.end), eq(coordinateAt(fibre, position), coordinate));
    const end = fibre.repeats ? endOfRun(block, fibre, position, coordinate) : undefined;
    return resolve(
      descend(context, block, operand, { position, end, present: block.let(`${fibre.hint}_found`, found) }),
    );
  };
  return replaceOperands(
    term,
    accessesOf(term).flatMap((operand) => {
      const resolved = resolve(operand);
      return resolved === operand ? [] : [resolved];
    }),
  );
}
