import { max, min } from "@x/base";
import { type Domain, intersect, keyOf, type Prover } from "@x/domain";
import type { ClassicalResult } from "./classical";
import { collisions, factsOfPair, haveOneBase, later } from "./exact/conflict";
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

/** Accesses that differ only in the constant part of their offsets. */
interface Family<A> {
  readonly model: A;
  readonly members: Map<bigint, A>;
}

/** Groups by base and alias class, then into families. Of accesses that are equal in all respects, one is kept. */
function group<A extends Access>(accesses: readonly A[]): Family<A>[][] {
  const groups = new Map<string, Map<string, Family<A>>>();
  const domains = new Map<Domain, string>();
  for (const access of accesses) {
    const { base, offset, domain, update } = access;
    if (!domains.has(domain))
      domains.set(domain, domain.prefixes.length > 0 ? `${domains.size}` : keyOf(domain.condition));
    const flags = [
      access.isUncertain,
      access.isInExitTest,
      access.isAssumedStable,
      update?.operator,
      update?.type,
    ];
    const key = [
      access.kind,
      offset.minus(offset.constantTerm),
      access.bytes,
      access.rows,
      access.scope?.counter,
      domains.get(domain),
      flags,
    ].join("|");
    const groupKey = `${base} ${access.aliasClass}`;
    const families = groups.get(groupKey) ?? new Map<string, Family<A>>();
    const family = families.get(key) ?? { model: access, members: new Map<bigint, A>() };
    if (!family.members.has(offset.constantTerm)) family.members.set(offset.constantTerm, access);
    groups.set(groupKey, families.set(key, family));
  }
  return [...groups.values()].map((families) => [...families.values()]);
}

/** Whether the classical tests leave room for the source to run in an earlier iteration of the outermost loop. */
function mayCarry(result: ClassicalResult | undefined): boolean {
  return (
    result === undefined ||
    (result.kind === "possible" && result.vectors.some(([first]) => first === "<" || first === "*"))
  );
}

/** Tests pairs of families. The cost follows the distinct differences of offsets, not the pairs of accesses. */
function* compare<A extends Access>(
  nest: Nest<A>,
  tier: ClassicalTier,
  families: readonly (readonly [Family<A>, Family<A>])[],
): Generator<Conflict<A>, void> {
  const { prover } = tier;
  for (const [sources, sinks] of families) {
    const provedApart = new Set<bigint>();
    for (const [from, source] of sources.members) {
      for (const [to, sink] of sinks.members) {
        if (provedApart.has(from - to)) continue;
        const classical = prover.budget.exhausted ? undefined : tier.test(source, sink);
        const pairs = mayCarry(classical)
          ? intersect(later(nest, sink), collisions(nest, source, sink))
          : undefined;
        const before = prover.budget.spent;
        const found = pairs && prover.sample(pairs);
        const cost = prover.budget.spent - before;
        if (pairs === undefined || found?.kind === "none") {
          provedApart.add(from - to);
          continue;
        }
        const facts = factsOfPair(nest, source, sink);
        const isDefined = found?.kind === "solution" && facts.every((fact) => found.values.satisfies(fact));
        if (
          isDefined ||
          found?.kind === "unknown" ||
          facts.length === 0 ||
          !prover.given(...facts).excludes(pairs)
        )
          yield {
            source,
            sink,
            pairs,
            classical,
            cost,
            isUndecided: found?.kind === "unknown" && found.outOfSteps,
          };
      }
    }
  }
}

/** For pointers that may overlap, only the two ends of a family matter. */
function ends<A>({ members }: Family<A>): A[] {
  const offsets = [...members.keys()];
  return [...new Set([offsets.reduce(min), offsets.reduce(max)])].map((offset) => members.get(offset)!);
}

/** Pairs up the accesses that may reach one object, with one of them writing. */
export function findCandidates<A extends Access>(nest: Nest<A>, prover: Prover): Candidates<A> {
  const direct = new Map<string, (readonly [Family<A>, Family<A>])[]>();
  const aliased: (readonly [A, A])[] = [];
  const groups = group(nest.accesses).map((families) => ({
    families,
    writes: families.some(({ model }) => model.kind === "write"),
  }));
  for (const first of groups) {
    for (const other of groups) {
      const [a, b] = [first.families[0]!.model, other.families[0]!.model];
      if (!(first.writes || other.writes) || !nest.mayAlias(a, b)) continue;
      const own = haveOneBase(nest, a, b) ? (direct.get(`${a.base}`) ?? []) : undefined;
      if (own !== undefined) direct.set(`${a.base}`, own);
      for (const sources of first.families) {
        for (const sinks of other.families) {
          const [source, sink] = [sources.model, sinks.model];
          if ((source.kind === "read" && sink.kind === "read") || nest.forbids?.(source, sink)) continue;
          if (own !== undefined) own.push([sources, sinks]);
          else for (const from of ends(sources)) for (const to of ends(sinks)) aliased.push([from, to]);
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
