/** Descends through the levels of the operands as their coordinates become known. */
import type { Block } from "../code/block";
import { add, and, call, eq, index, load, lt, max, mul, select, sub, TRUE } from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { type Affine, plainIndex } from "../notation/affine";
import { type Access, accessesOf, type Cursor, mapAccesses, show, type Term } from "../notation/term";
import type { Context, Scope } from "./context";

const root: Cursor = { level: 0, position: index(0), present: TRUE };

export const cursorOf = (operand: Access): Cursor => operand.cursor ?? root;

/** The children of one position in a compressed or singleton level. */
export interface Fibre {
  readonly operand: Access;
  /** Starts the names of its variables. */
  readonly hint: string;
  readonly coordinates: Variable;
  readonly size: Expr;
  readonly begin: Expr;
  readonly end: Expr;
  /** A coordinate may occur several times in a row. */
  readonly repeats: boolean;
}

/** Later loops come last, so that the innermost one is added to all the rest. */
export function affineValue({ constant, terms }: Affine, scope: Scope): Expr {
  const used = [...scope].filter(([name]) => terms.has(name));
  return used.reduce((sum: Expr, [name, value]) => add(sum, mul(value, terms.get(name)!)), index(constant));
}

function nextLevel(context: Context, operand: Access) {
  const { format } = context.sparsity.tensor(operand.tensor);
  const { level } = cursorOf(operand);
  const kind = format.levels[level];
  return kind && { kind, subscript: operand.subscripts[format.order[level]!]! };
}

/** Whether a loop over the index runs through the operand's next level. */
export function isIteratedBy(context: Context, operand: Access, loop: string): boolean {
  const next = nextLevel(context, operand);
  return next !== undefined && next.kind !== "dense" && plainIndex(next.subscript) === loop;
}

export function isDenseIn(context: Context, operand: Access, loop: string): boolean {
  const next = nextLevel(context, operand);
  return next?.kind === "dense" && next.subscript.terms.has(loop);
}

/** The fibre of an operand that is absent is empty. */
export function openFibre(context: Context, block: Block, operand: Access): Fibre {
  const { level, position, end, present } = cursorOf(operand);
  const storage = context.storage.get(operand.tensor)!;
  const positions = storage.positions[level];
  const hint = `${operand.tensor}${operand.subscripts.length > 1 ? level : ""}`;
  const bound = (at: Expr) => select(present, load(positions!, at), 0);
  return {
    operand,
    hint,
    coordinates: storage.coordinates[level]!,
    size: storage.sizes[level]!,
    begin: positions === undefined ? position : block.let(`${hint}_begin`, bound(position)),
    end: positions === undefined ? end! : block.let(`${hint}_end`, bound(add(position, 1))),
    repeats: context.sparsity.tensor(operand.tensor).format.levels[level + 1] === "singleton",
  };
}

/** Moves `position` to the first coordinate that is at least `target`, or to the end. */
export function seek(context: Context, block: Block, fibre: Fibre, position: Variable, target: Expr): void {
  const { coordinates, end, size } = fibre;
  // At most size − target distinct coordinates are that large, so a nearly full fibre needs no search.
  if (!fibre.repeats) block.assign(position, max(position, sub(end, sub(size, target))));
  block.if(and(lt(position, end), lt(load(coordinates, position), target)), (behind) =>
    behind.assign(position, call(context.routines.seek, coordinates, position, end, target)),
  );
}

/** The end of the run of `coordinate` that starts at `position`, which may be empty. */
export function endOfRun(block: Block, fibre: Fibre, position: Expr, coordinate: Expr): Expr {
  const next = block.mutable(`${fibre.hint}_next`, position);
  block.while(and(lt(next, fibre.end), eq(load(fibre.coordinates, next), coordinate)), (body) =>
    body.increase(next),
  );
  return next;
}

/** The operand one level further down, at the given position of the level that it has just resolved. */
export function descend(context: Context, block: Block, operand: Access, at: Omit<Cursor, "level">): Access {
  const level = cursorOf(operand).level + 1;
  const isDense = context.sparsity.tensor(operand.tensor).format.levels[level] === "dense";
  const size = context.storage.get(operand.tensor)!.sizes[level]!;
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
    if (next === undefined || ![...next.subscript.terms.keys()].every((name) => scope.has(name)))
      return operand;
    const { position: parent, present } = cursorOf(operand);
    if (next.kind === "dense") {
      const position = add(parent, affineValue(next.subscript, scope));
      return resolve(descend(context, block, operand, { position, present }));
    }
    const coordinate = block.let("wanted", affineValue(next.subscript, scope));
    const fibre = openFibre(context, block, operand);
    const position = block.mutable(`${fibre.hint}_p`, fibre.begin);
    seek(context, block, fibre, position, coordinate);
    const found = and(lt(position, fibre.end), eq(load(fibre.coordinates, position), coordinate));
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
