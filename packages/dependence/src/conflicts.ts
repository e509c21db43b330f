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
}

/** The conflicts that a loop may carry. */
export interface Conflicts<A extends Access> {
  /** Between accesses of one base. */
  readonly direct: Conflict<A>[];
  /** Accesses, source first, whose bases differ or change, and may point into one object. */
  readonly aliased: (readonly [A, A])[];
  /** Whether there were too many to list. */
  readonly isTruncated: boolean;
}

/** Conflicts of one array past this many are not examined. */
const MAX_CONFLICTS = 600;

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

/** Tests every pair that has a write. The cost follows the distinct differences of offsets, not the pairs. */
export function findConflicts<A extends Access>(nest: Nest<A>, prover: Prover): Conflicts<A> {
  const tier = new ClassicalTier(nest, prover);
  const direct: Conflict<A>[] = [];
  const aliased: (readonly [A, A])[] = [];
  const counts = new Map<string, number>();
  let isTruncated = false;

  const compare = (sources: Family<A>, sinks: Family<A>): void => {
    const array = `${sources.model.base}`;
    const provedApart = new Set<bigint>();
    for (const [from, source] of sources.members) {
      for (const [to, sink] of sinks.members) {
        if (provedApart.has(from - to)) continue;
        if ((counts.get(array) ?? 0) >= MAX_CONFLICTS || prover.budget.exhausted) {
          isTruncated = true;
          return;
        }
        const classical = tier.test(source, sink);
        const pairs = mayCarry(classical)
          ? intersect(later(nest, sink), collisions(nest, source, sink))
          : undefined;
        if (pairs === undefined || prover.excludes(pairs)) provedApart.add(from - to);
        else if (!prover.given(...factsOfPair(nest, source, sink)).excludes(pairs)) {
          direct.push({ source, sink, pairs, classical });
          counts.set(array, (counts.get(array) ?? 0) + 1);
        }
      }
    }
  };

  /** For pointers that may overlap, only the two ends of a family matter. */
  const ends = ({ members }: Family<A>): A[] => {
    const offsets = [...members.keys()].sort((a, b) => (a < b ? -1 : 1));
    return [...new Set([offsets[0]!, offsets.at(-1)!])].map((offset) => members.get(offset)!);
  };

  const groups = group(nest.accesses);
  for (const first of groups) {
    for (const other of groups) {
      const [a, b] = [first[0]!.model, other[0]!.model];
      const hasWrite = [...first, ...other].some(({ model }) => model.kind === "write");
      if (!hasWrite || !nest.mayAlias(a, b)) continue;
      const isDirect = haveOneBase(nest, a, b);
      for (const sources of first) {
        for (const sinks of other) {
          const [source, sink] = [sources.model, sinks.model];
          if ((source.kind === "read" && sink.kind === "read") || nest.forbids?.(source, sink)) continue;
          if (isDirect) compare(sources, sinks);
          else aliased.push(...ends(sources).flatMap((from) => ends(sinks).map((to) => [from, to] as const)));
        }
      }
    }
  }
  return { direct, aliased, isTruncated };
}
