import { entryOf } from "@x/base";
import { type Domain, intersect, type Prover } from "@x/domain";
import type { ClassicalResult } from "./classical/types";
import { collisions, factsOfPair, haveOneBase, later, secondDomain } from "./exact/conflict";
import { type Family, groupAccesses } from "./families";
import type { Access, Nest } from "./nest";
import { ClassicalTier } from "./shapes";

/** Two accesses that were not proved apart, with the source in an earlier iteration than the sink. */
export interface Conflict<A extends Access = Access> {
  readonly source: A;
  readonly sink: A;
  /** The pairs of instances that conflict. */
  readonly pairs: Domain;
  readonly classical?: ClassicalResult;
  /** The solver steps that it took to find that the set may have a member. Later questions about it cost as much. */
  readonly cost?: number;
  /** The solver could not tell whether it has one. */
  readonly isUndecided?: boolean;
}

/** The pairs of accesses that a loop's iterations may share. */
export interface Candidates<A extends Access> {
  /** For each base, its conflicts, which are worked out as they are asked for. */
  readonly direct: Iterator<Conflict<A>, void>[];
  /** Accesses, source first, whose bases differ or change, and may point into one object. */
  readonly aliased: (readonly [A, A])[];
}

/** What a pair costs before the solver is asked, so that the budget bounds their number too. */
const STEPS_FOR_A_PAIR = 20;

/** Two pointers with this many pairs are taken to conflict, and the list of their pairs may be a sample. */
export const MAX_ALIASED_PAIRS: number = 48;

/** Whether the classical tests leave room for this direction in the outermost loop. */
function mayLead(result: ClassicalResult | undefined, direction: "<" | ">"): boolean {
  return (
    result === undefined ||
    (result.kind === "possible" &&
      result.vectors.some((vector) => vector[0] === direction || vector[0] === "*"))
  );
}

/** The conflict of two accesses. `apart` holds at any place in memory; `undefined` only where they are. */
function test<A extends Access>(
  nest: Nest<A>,
  tier: ClassicalTier,
  source: A,
  sink: A,
): Conflict<A> | "apart" | undefined {
  const { prover } = tier;
  prover.budget.charge(STEPS_FOR_A_PAIR);
  if (!mayLead(tier.known(sink, source), ">")) return "apart";
  const classical = prover.budget.exhausted ? undefined : tier.test(source, sink);
  if (!mayLead(classical, "<")) return "apart";
  const pairs = intersect(later(nest, sink), collisions(nest, source, sink));
  const before = prover.budget.spent;
  const found = prover.challenge(pairs);
  const cost = prover.budget.spent - before;
  if (found.kind === "none") return "apart";
  if (found.kind === "unknown" && found.outOfSteps)
    return { source, sink, pairs, classical, cost, isUndecided: true };
  const facts = factsOfPair(nest, source, sink);
  const isDefined =
    (found.kind === "solution" && facts.every((fact) => found.values.satisfies(fact))) ||
    !prover.given(...facts).excludes(pairs);
  return isDefined ? { source, sink, pairs, classical, cost, isUndecided: false } : undefined;
}

/** Tests pairs of families. The cost follows the distinct differences of offsets, not the pairs of accesses. */
function* compare<A extends Access>(
  nest: Nest<A>,
  tier: ClassicalTier,
  families: readonly (readonly [Family<A>, Family<A>])[],
): Generator<Conflict<A>, void> {
  const unguarded = (access: A, { domain }: Family<A>): A =>
    access.domain === domain ? access : { ...access, domain };
  for (const [sources, sinks] of families) {
    // Guards that exclude each other, as the cases of a `switch` on a parameter do, settle all the members at once.
    const isShortcut = sources.domain !== sinks.domain && sources.members.size * sinks.members.size > 1;
    if (isShortcut && tier.prover.excludes(sources.domain, secondDomain(nest, sinks.domain))) continue;
    const isApart = new Map<bigint, boolean>();
    for (const [from, these] of sources.members) {
      for (const [to, those] of sinks.members) {
        if (isApart.get(from - to)) continue;
        const isGuarded = these[0]!.domain !== sources.domain || those[0]!.domain !== sinks.domain;
        if (isGuarded && !isApart.has(from - to)) {
          isApart.set(
            from - to,
            test(nest, tier, unguarded(these[0]!, sources), unguarded(those[0]!, sinks)) === "apart",
          );
          if (isApart.get(from - to)) continue;
        }
        for (const source of these) {
          for (const sink of those) {
            const result = test(nest, tier, source, sink);
            if (typeof result === "object") yield result;
            else if (result === "apart" && source.domain === sources.domain && sink.domain === sinks.domain)
              isApart.set(from - to, true);
          }
        }
      }
    }
  }
}

/** All pairs of a few accesses. Of many, enough pairs that each access is in one. */
function representativePairs<A>(sources: readonly A[], sinks: readonly A[]): (readonly [A, A])[] {
  if (sources.length * sinks.length === 1) return [[sources[0]!, sinks[0]!]];
  if (
    Math.min(sources.length, sinks.length) === 1 ||
    Math.max(sources.length, sinks.length) < MAX_ALIASED_PAIRS
  )
    return sources.flatMap((source) => sinks.map((sink) => [source, sink] as const));
  return Array.from({ length: Math.max(sources.length, sinks.length) }, (_, index) => [
    sources[index % sources.length]!,
    sinks[index % sinks.length]!,
  ]);
}

/** Pairs up the accesses that may reach one object, with one of them writing. */
export function findCandidates<A extends Access>(nest: Nest<A>, prover: Prover): Candidates<A> {
  const direct = new Map<string, (readonly [Family<A>, Family<A>])[]>();
  const aliased: (readonly [A, A])[] = [];
  const groups = groupAccesses(nest).map((families) => ({
    families,
    writes: families.some(({ model }) => model.kind === "write"),
  }));
  for (const first of groups) {
    for (const other of groups) {
      const a = first.families[0]!.model;
      const b = other.families[0]!.model;
      if (!(first.writes || other.writes) || !nest.mayAlias(a, b)) continue;
      const own = haveOneBase(nest, a, b) ? entryOf(direct, a.base.toString(), () => []) : undefined;
      for (const sources of first.families) {
        for (const sinks of other.families) {
          const source = sources.model;
          const sink = sinks.model;
          if ((source.kind === "read" && sink.kind === "read") || nest.forbids?.(source, sink)) continue;
          if (own !== undefined) own.push([sources, sinks]);
          else aliased.push(...representativePairs(sources.outermost(), sinks.outermost()));
        }
      }
    }
  }
  const tier = new ClassicalTier(nest, prover);
  // Flow dependences come first: they are the likeliest to have no remedy, which ends the search.
  const isFlow = ([sources, sinks]: readonly [Family<A>, Family<A>]): number =>
    Number(sources.model.kind === "write" && sinks.model.kind === "read");
  return {
    direct: [...direct.values()].map((families) =>
      compare(
        nest,
        tier,
        families.sort((a, b) => isFlow(b) - isFlow(a)),
      ),
    ),
    aliased,
  };
}
