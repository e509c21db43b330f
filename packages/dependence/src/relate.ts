import { Budget } from "@x/base";
import { conjuncts, Prover } from "@x/domain";
import type { ClassicalResult } from "./classical/types";
import { collisions, countersOf, factsOfPair, haveOneBase } from "./exact/conflict";
import { directionVectors, type Vectors } from "./exact/vectors";
import { type Access, checkAccess, commonLoops, type Region } from "./nest";
import { ClassicalTier } from "./shapes";

/** The solver steps that one loop gets, unless the caller says otherwise. */
export const DEFAULT_STEPS: number = 500_000;

/** A prover that knows what holds on entry to the region. */
export function proverFor(region: Pick<Region, "terms" | "entry">, steps: number = DEFAULT_STEPS): Prover {
  return new Prover(region.terms, conjuncts(region.entry.condition), new Budget(steps));
}

/** How the instances of two accesses relate. `classical` is the first tier's working, where it applies. */
export type AccessRelation = { readonly classical?: ClassicalResult } & (
  | { readonly kind: "independent" }
  | { /** They have different bases, which may point into one object. */ readonly kind: "may-alias" }
  | ({ readonly kind: "dependent" } & Vectors)
);

/**
 * The direction vectors, over all their common loops in the region, with which `a` and `b` touch the same byte.
 * Vectors that lead with `>` are those in which `b` runs first. An access meets itself at distance 0.
 */
export function relate<A extends Access>(
  region: Region<A>,
  a: A,
  b: A,
  prover: Prover = proverFor(region),
  tier: ClassicalTier = new ClassicalTier(region, prover),
): AccessRelation {
  checkAccess("a", a);
  checkAccess("b", b);
  if (!region.mayAlias(a, b)) return { kind: "independent" };
  if (!a.base.equals(b.base)) return { kind: "may-alias" };
  const classical = tier.test(a, b);
  if (classical?.kind === "independent") return { kind: "independent", classical };
  const counters = commonLoops(region, a, b).map((loop) => countersOf(region, loop));
  const found = directionVectors(
    prover.given(...factsOfPair(region, a, b)),
    collisions(region, a, b),
    counters,
  );
  if (found.vectors.length === 0) return { kind: "independent", classical };
  return { kind: "dependent", classical, ...found, isExact: found.isExact && haveOneBase(region, a, b) };
}
