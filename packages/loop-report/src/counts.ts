import type { Polynomial } from "@x/base";
import { type LoopModel, tripCount } from "@x/dependence/ir";
import { TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import type { Describer } from "./describer";

/** Proofs only make the count shorter, so they get few steps. */
const STEPS_TO_SHORTEN = 2000;

/** Entries into the body, for a person to read. */
export function describeTripCount(describer: Describer): string | null {
  const { region } = describer.model;
  const { terms } = region;
  const count = tripCount(region, region.irLoop!);
  if (count === undefined) return null;
  if (count.degree === 0) return `${count}`;
  // Rounding towards zero, as a reader expects of `/`, differs only below zero, where the maximum hides it.
  const truncate = terms.rewriter(({ definition }, rewrite): Polynomial | undefined => {
    if (definition.kind !== "max" || !definition.operands[1].isZero) return undefined;
    const [value] = definition.operands;
    const inner =
      value.monomials.length === 1 && value.content === 1n
        ? terms.get(value.variables()[0]!).definition
        : undefined;
    if (inner?.kind !== "floor" || value.monomials[0]!.coefficient < 0n || value.degree > 1) return undefined;
    return terms.extreme("max", terms.quotient(rewrite(inner.operands[0]), inner.operands[1]), 0n);
  });
  const prover = region.prover.limitedTo(STEPS_TO_SHORTEN);
  const simple = prover.truncator(TRUE)(prover.simplifier(TRUE)(count));
  for (const viewpoint of [describer.atEntry, describer.inBody]) {
    const text = viewpoint.print(truncate(viewpoint.rewrite(simple)));
    if (text !== undefined) return text;
  }
  return null;
}

/** How many accesses one run makes at most, if every count in the nest is a constant. */
export function countWork({ region }: LoopModel): string | null {
  const { loops } = region.facts.prepared;
  const workOf = (loop: Loop): bigint | undefined => {
    const trips = tripCount(region, loop)?.constant;
    if (trips === undefined) return undefined;
    const own = region.accesses.filter(({ instruction }) => loops.loopOf(instruction.block) === loop).length;
    const nested = loop.children.map(workOf);
    return nested.includes(undefined)
      ? undefined
      : trips * (nested as bigint[]).reduce((a, b) => a + b, BigInt(Math.max(own, 1)));
  };
  return workOf(region.irLoop!)?.toString() ?? null;
}
