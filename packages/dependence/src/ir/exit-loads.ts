import {
  type Block,
  type InstructionOf,
  type Load,
  type Loop,
  type Prepared,
  terminator,
  type Value,
} from "@x/ir";

/** The loads in a loop on which it may depend when the loop ends by one of these blocks. */
export function exitLoads(
  { loops, dominators }: Prepared,
  loop: Loop,
  exiting: readonly Block[],
): InstructionOf<Load>[] {
  const cone = new Set<Value>(exiting.map(terminator));
  let hasAllBranches = false;
  // Where control flow chooses a value, or whether an exit is tested, any branch may play a part.
  const addAllBranches = (): void => {
    if (!hasAllBranches) for (const block of loop.blocks) cone.add(terminator(block));
    hasAllBranches = true;
  };
  const isAlwaysTested = exiting.every(
    (block) =>
      loops.loopOf(block) === loop && loop.latches.every((latch) => dominators.dominates(block, latch)),
  );
  if (!isAlwaysTested || loop.latches.length > 1) addAllBranches();
  const loads: InstructionOf<Load>[] = [];
  for (const value of cone) {
    if (value.kind !== "instruction" || !loop.contains(value.block)) continue;
    if (value.op === "load") loads.push(value);
    if (value.op === "phi" && value.block !== loop.header) addAllBranches();
    for (const operand of value.operands) cone.add(operand);
  }
  return loads;
}
