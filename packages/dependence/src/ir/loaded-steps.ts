import { hasFixedAddress } from "@x/domain/ir";
import { type InstructionOf, type Loop, type Phi, phisOf, type Value } from "@x/ir";
import type { FunctionFacts } from "./function-facts";

/** Values looked at on the way back from a phi. */
const MAX_STEP_SIZE = 16;

/** Whether a variable of the nest may be an induction only because a load is stable, as in `p += s->stride`. */
export function mayStepByLoad(facts: FunctionFacts, loop: Loop): boolean {
  const isCandidate = (phi: InstructionOf<Phi>): boolean => {
    if (phi.type.kind === "float" || facts.evolution.expressionOf(phi)?.kind !== "unknown") return false;
    const sources = new Set<Value>(phi.operands.filter((_, index) => loop.contains(phi.incoming[index]!)));
    let hasLoad = false;
    for (const source of sources) {
      if (
        source === phi ||
        source.kind !== "instruction" ||
        !loop.contains(source.block) ||
        sources.size > MAX_STEP_SIZE
      )
        continue;
      // What an inner loop adds depends on its bound.
      hasLoad ||=
        source.op === "load"
          ? hasFixedAddress(source)
          : source.op === "phi" && loop.children.some(({ header }) => header === source.block);
      if (source.op !== "load" && source.op !== "call")
        for (const operand of source.operands) sources.add(operand);
    }
    return hasLoad && sources.has(phi);
  };
  return phisOf(loop.header).some(isCandidate) || loop.children.some((child) => mayStepByLoad(facts, child));
}
