import { hasFixedAddress } from "@x/domain/ir";
import { type InstructionOf, type Load, type Loop, type Phi, phisOf, type Value } from "@x/ir";
import type { FunctionFacts } from "./function-facts";

/** Values looked at on the way back from a phi. */
const MAX_STEP_SIZE = 16;

/** Whether a variable of the nest may be an induction only because a load is stable, as in `p += s->stride`. */
export function mayStepByLoad(
  facts: FunctionFacts,
  loop: Loop,
  mayBeStable: (load: InstructionOf<Load>) => boolean,
): boolean {
  const mayBeInvariant = (load: InstructionOf<Load>): boolean => hasFixedAddress(load) && mayBeStable(load);
  const isCandidate = (phi: InstructionOf<Phi>): boolean => {
    if (phi.type.kind === "float") return false;
    const sources = new Set<Value>(phi.operands.filter((_, index) => loop.contains(phi.incoming[index]!)));
    const loads: InstructionOf<Load>[] = [];
    let passesInnerLoop = false;
    for (const source of sources) {
      if (
        source === phi ||
        source.kind !== "instruction" ||
        !loop.contains(source.block) ||
        sources.size > MAX_STEP_SIZE
      )
        continue;
      passesInnerLoop ||= source.op === "phi" && loop.children.some(({ header }) => header === source.block);
      if (source.op === "load") loads.push(source);
      else if (source.op !== "call") for (const operand of source.operands) sources.add(operand);
    }
    // What an inner loop adds depends on its bounds, which may be loaded anywhere in the nest.
    const hasLoadedBound = (): boolean =>
      loop.blocks.some((block) =>
        facts
          .effectsIn(block)
          .some(([instruction]) => instruction.op === "load" && mayBeInvariant(instruction)),
      );
    return (
      sources.has(phi) &&
      (loads.some(mayBeInvariant) || (passesInnerLoop && hasLoadedBound())) &&
      facts.evolution.expressionOf(phi)?.kind === "unknown"
    );
  };
  return (
    phisOf(loop.header).some(isCandidate) ||
    loop.children.some((child) => mayStepByLoad(facts, child, mayBeStable))
  );
}
