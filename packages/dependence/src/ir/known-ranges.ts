import type { Polynomial } from "@x/base";
import { between, type Formula, isInside } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import type { Loop } from "@x/ir";
import type { FunctionFacts } from "./function-facts";

/** What the rest of the program shows about the arguments and the loads, fixed in the loop, that the subjects mention. */
export function knownRanges(
  { effects, prepared }: FunctionFacts,
  { terms, symbols }: FunctionDomains,
  loop: Loop,
  subjects: readonly (Polynomial | Formula)[],
): Formula[] {
  return terms.support(subjects).flatMap((variable) => {
    const origin = symbols.originOf(variable);
    if (origin?.kind !== "value" && origin?.kind !== "content") return [];
    if (isInside(variable.scope, symbols.scopeOf(loop)) || !symbols.isFirstApplication(variable)) return [];
    const { value } = origin;
    const range = effects.rangeOf(value);
    if (range === undefined || value.type.kind !== "int") return [];
    // A load's range may come from a test on the way to it, and other loads may share its variable.
    const isOnTheWay =
      value.kind !== "instruction" ||
      loop.contains(value.block) ||
      prepared.dominators.dominates(value.block, loop.header);
    return isOnTheWay
      ? between(range.min, terms.wrap(variable.self, value.type.bits, "signed"), range.max)
      : [];
  });
}
