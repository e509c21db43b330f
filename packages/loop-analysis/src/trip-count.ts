import type { Polynomial } from "@x/base";
import { findExitTest, type IrAccess, type IrRegion, type LoopModel } from "@x/dependence/ir";
import { conjuncts, type Formula, type Scope, type Terms, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";

/** The number of k ≥ 0 that satisfy a conjunction of bounds a − s·k ≥ 0, each with a constant s > 0. */
function countBelow(terms: Terms, scope: Scope, condition: Formula): Polynomial | undefined {
  const counts: Polynomial[] = [];
  for (const part of conjuncts(condition)) {
    const line = part.kind === "nonnegative" ? part.form.linearIn(scope.counter) : undefined;
    const step = -(line?.slope.constant ?? 0n);
    if (line === undefined || step <= 0n || terms.variesIn(line.rest, scope)) return undefined;
    counts.push(terms.floor(line.rest.plus(step), step));
  }
  return counts.length === 0
    ? undefined
    : terms.extreme(
        "max",
        counts.reduce((a, b) => terms.extreme("min", a, b)),
        0n,
      );
}

/** How often one run of a loop in the region enters its body. */
export function tripCount(region: IrRegion, loop: Loop): Polynomial | undefined {
  const { domains, terms, facts } = region;
  if (domains.iterations(loop).ignored.length > 0) return undefined;
  if (loop === region.irLoop && region.presumed.length > 0) return undefined;
  const test = loop === region.irLoop ? region.exitTest : findExitTest(facts, loop);
  const backedges =
    countBelow(terms, domains.symbols.scopeOf(loop), domains.continues(loop)) ??
    domains.values.backedges(loop, "exact");
  let count = test === undefined ? backedges?.plus(1n) : backedges;
  if (test !== undefined && loop.exiting.length > 1) {
    const tested = countBelow(
      terms,
      domains.symbols.scopeOf(loop),
      domains.values.paths.reach(test.body, loop),
    );
    count = backedges && tested && terms.extreme("min", tested, backedges.plus(1n));
  }
  if (count === undefined) return undefined;
  // A bound that another pointer may overwrite is not the count.
  const inputs = terms.support([count]).filter(({ definition }) => definition.kind === "apply");
  const isThreatened = region.accesses.some((load) => {
    if (!load.isAssumedStable) return false;
    const loaded = terms.support([domains.values.anyValue(load.instruction, load.instruction.block)]);
    const threatens = (write: IrAccess): boolean =>
      !write.base.equals(load.base) && region.threatens(write, load);
    return loaded.some((variable) => inputs.includes(variable)) && region.accesses.some(threatens);
  });
  return isThreatened ? undefined : count;
}

/** Proofs only make the count shorter, so they get few steps. */
const STEPS_TO_SHORTEN = 2000;

/** The trip count of the region's own loop, simplified by what holds on entry. */
export function simpleTripCount(region: IrRegion): Polynomial | undefined {
  const count = tripCount(region, region.irLoop!);
  if (count === undefined || count.degree === 0) return count;
  const prover = region.prover.limitedTo(STEPS_TO_SHORTEN);
  return prover.truncator(TRUE)(prover.simplifier(TRUE)(count));
}

/** How many accesses one run makes at most, if every count in the nest is a constant. */
export function countWork({ region }: LoopModel): bigint | undefined {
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
  return workOf(region.irLoop!);
}
