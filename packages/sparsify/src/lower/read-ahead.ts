/** Reads past the entry that a loop is at, where the back end gains by it. */
import type { Block } from "../code/block";
import { add, and, gt, index, isConstant, load, lt, min, mul, select, sub } from "../code/expressions";
import { type Expr, elementBytes } from "../code/ir";
import { plainIndex } from "../notation/subscript";
import { accessesOf } from "../notation/term";
import { byLevel } from "../plan/stage";
import { cursorOf, type Fibre } from "./cursors";
import type { LoopLattices } from "./lattices";
import { positionCount } from "./storage";

/** So many entries of a sparse loop take about as long as a read from memory. */
const distance = { sparse: 6, dense: 10 };

/** Rows that lie closer together than this many bytes are in the cache already, or come in order. */
const nearBytes = 2 ** 20;

/** A sparse row is taken to have so many entries. */
const nominalRow = 16;

/** So many cache lines of a dense row are fetched. The processor follows a longer row by itself. */
const lines = 4;

/** The number of positions in a fibre's level, if each of them holds a coordinate of the loop. */
export function readableEnd(
  { context, index }: LoopLattices,
  { operand, coordinates }: Fibre,
): Expr | undefined {
  const { level } = cursorOf(operand);
  const subscript = byLevel(context.sparsity.tensor(operand.tensor).format, operand.subscripts)[level]!;
  if (!context.options.readsAhead || coordinates === undefined || plainIndex(subscript) !== index)
    return undefined;
  return positionCount(context.storage.get(operand.tensor)!, level + 1);
}

/**
 * Where each coordinate of a fibre picks a row of another operand, as in SpGEMM, SpMM and SDDMM, gives what fetches the
 * row of a later entry.
 */
export function rowPrefetcher(
  lattices: LoopLattices,
  block: Block,
  fibre: Fibre,
  readable: Expr,
): (body: Block, position: Expr) => void {
  const { context, term, index: loop } = lattices;
  const coordinateAt = (position: Expr) => load(fibre.coordinates!, position);
  const last = block.let("last", sub(readable, 1));
  const steps = accessesOf(term).map((operand) => {
    const { format } = context.sparsity.tensor(operand.tensor);
    const { level, position: first, present } = cursorOf(operand);
    const [outer, inner, ...deeper] = format.levels.slice(level);
    const picksRow =
      outer === "dense" &&
      inner !== undefined &&
      deeper.length === 0 &&
      plainIndex(operand.subscripts[format.order[level]!]!) === loop;
    if (!picksRow || !isConstant(present, 1)) return undefined;
    const { positions, coordinates, values, sizes } = context.storage.get(operand.tensor)!;
    const rowAhead = (position: Expr, entries: number) =>
      add(first, coordinateAt(min(add(position, entries), last)));
    const bytes = elementBytes(values);
    const width = inner === "dense" ? sizes[level + 1]! : index(nominalRow);
    const span = sub(coordinateAt(sub(fibre.end, 1)), coordinateAt(fibre.begin));
    const isScattered = block.let(
      "scattered",
      and(lt(fibre.begin, fibre.end), gt(mul(span, width), nearBytes / bytes)),
    );
    if (inner !== "dense") {
      return (body: Block, position: Expr) =>
        body.if(isScattered, (far) => {
          const start = far.let("ahead", load(positions[level + 1]!, rowAhead(position, distance.sparse)));
          for (const array of [coordinates[level + 1]!, values])
            far.push({ kind: "prefetch", array, index: start, offset: 0 });
        });
    }
    const offsets = Array.from({ length: lines }, (_, line) =>
      line === 0 ? index(0) : block.let("line", min(sub(width, 1), (64 * line) / bytes)),
    );
    return (body: Block, position: Expr) =>
      body.if(isScattered, (far) => {
        const start = far.let("ahead", mul(rowAhead(position, distance.dense), width));
        for (const offset of offsets)
          far.push({ kind: "prefetch", array: values, index: add(start, offset), offset: 0 });
      });
  });
  return (body, position) => {
    for (const step of steps) step?.(body, position);
  };
}

/** Below this mean length of a fibre, a plain loop is quicker than one that runs past each fibre's end. */
const shortFibre = 7;

/** How far a sum along the fibre should read: to the level's `end`, or nowhere. */
export function overrunLimit({ context }: LoopLattices, { operand }: Fibre, end: Expr): Expr {
  const fibres = positionCount(context.storage.get(operand.tensor)!, cursorOf(operand).level);
  return select(lt(end, mul(fibres, shortFibre)), index(0), end);
}
