import {
  type Block,
  type Instruction,
  intrinsicName,
  isCall,
  lifetimeMarker,
  terminator,
  type Value,
} from "@x/ir";
import type { LoweredProgram } from "./program";

/** A thread that ends goes on after its team. The back edge leads to another thread, which runs no later than this one. */
function successorsOf(block: Block): readonly Block[] {
  const jump = terminator(block);
  const endsThread = jump.op === "br" && jump.loop !== undefined && block.successors[0]!.name === "omp.team";
  return endsThread ? block.successors[0]!.successors.slice(1) : block.successors;
}

/**
 * A load of a variable that follows the start of `after`, on no path from which the variable may be assigned first.
 * Undefined also for a local that is used other than by name.
 */
export function firstReadAfter(
  program: LoweredProgram,
  blocks: readonly Block[],
  after: Block,
  variable: Value,
): Instruction | undefined {
  const isNamed = ({ op, operands }: Instruction) =>
    (op === "load" || op === "store") && operands[0] === variable;
  const isOurs = (each: Instruction) =>
    program.marks.has(each.operands[0]!) || intrinsicName(each) !== undefined;
  const leaks = (each: Instruction) =>
    each.op !== "bitcast" &&
    !isOurs(each) &&
    each.operands.some((operand, at) => program.resolve(operand) === variable && (at > 0 || !isNamed(each)));
  if (blocks.some(({ instructions }) => instructions.some(leaks))) return undefined;
  const assigns = (each: Instruction) => {
    const marker = lifetimeMarker(each);
    if (marker !== undefined) return program.resolve(marker.pointer) === variable;
    return each.op === "store" ? isNamed(each) : variable.kind === "global" && isCall(each) && !isOurs(each);
  };
  const reads: Instruction[] = [];
  const [clean, assigned] = [new Set([after]), new Set<Block>()];
  for (const block of clean) {
    const end = block.instructions.findIndex(assigns);
    reads.push(
      ...block.instructions
        .slice(0, end < 0 ? undefined : end)
        .filter((each) => each.op === "load" && isNamed(each)),
    );
    for (const next of successorsOf(block)) (end < 0 ? clean : assigned).add(next);
  }
  assigned.delete(after);
  for (const block of assigned)
    for (const next of successorsOf(block)) if (next !== after) assigned.add(next);
  return reads.find((read) => !assigned.has(read.block) && !program.clauseAccesses.has(read));
}
