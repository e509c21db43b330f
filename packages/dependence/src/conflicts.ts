import { entryOf } from "@x/base";
import { isErratic, type Prover } from "@x/domain";
import { haveOneBase } from "./exact/conflict";
import { type Family, type Group, groupAccesses } from "./families";
import { type Access, type Nest, storageKey } from "./nest";
import { type Conflict, PairTester } from "./pairs";

/** The pairs of accesses that a loop's iterations may share. */
export interface Candidates<A extends Access> {
  /** For each base, its conflicts, which are worked out as they are asked for. */
  readonly direct: Iterator<Conflict<A>, void>[];
  /** Accesses, source first, whose bases differ or change, and may point into one object. */
  readonly aliased: (readonly [A, A])[];
}

/** Two pointers with this many pairs are taken to conflict, and the list of their pairs may be a sample. */
export const MAX_ALIASED_PAIRS: number = 48;

/** Tests pairs of families. The cost follows the distinct differences of offsets, not the pairs of accesses. */
function* compare<A extends Access>(
  tester: PairTester<A>,
  families: readonly (readonly [Family<A>, Family<A>])[],
): Generator<Conflict<A>, void> {
  const unguarded = (access: A, { domain }: Family<A>): A =>
    access.domain === domain ? access : { ...access, domain };
  for (const [sources, sinks] of families) {
    // Guards that exclude each other, as the cases of a `switch` on a parameter do, settle all the members at once.
    const isShortcut = sources.domain !== sinks.domain && sources.members.size * sinks.members.size > 1;
    if (isShortcut && tester.areExclusive(sources.domain, sinks.domain)) continue;
    const isApart = new Map<bigint, boolean>();
    for (const [from, these] of sources.members) {
      for (const [to, those] of sinks.members) {
        if (isApart.get(from - to)) continue;
        const isGuarded = these[0]!.domain !== sources.domain || those[0]!.domain !== sinks.domain;
        if (isGuarded && !isApart.has(from - to)) {
          isApart.set(
            from - to,
            tester.test(unguarded(these[0]!, sources), unguarded(those[0]!, sinks)) === "apart",
          );
          if (isApart.get(from - to)) continue;
        }
        for (const source of these) {
          for (const sink of those) {
            const result = tester.test(source, sink);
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

/** Whether it is known which bytes the access touches in each iteration. A conflict of any other has no witness. */
function isPredictable({ terms, loop }: Nest, { offset, rows = [], bytes, isUncertain }: Access): boolean {
  return (
    !isUncertain && bytes !== undefined && ![...rows, offset].some((part) => isErratic(terms, part, loop))
  );
}

/**
 * Pairs up the accesses that may reach one object, with one of them writing.
 * @param onlyShowable Leaves out the pairs of two bases, and those that can have no witness.
 */
export function findCandidates<A extends Access>(
  nest: Nest<A>,
  prover: Prover,
  onlyShowable = false,
): Candidates<A> {
  const direct = new Map<string, (readonly [Family<A>, Family<A>])[]>();
  const aliased: (readonly [A, A])[] = [];
  const groups = groupAccesses(nest);
  const writers = groups.filter(({ writes }) => writes);
  const familiesIn = (group: Group<A>): readonly Family<A>[] =>
    onlyShowable ? group.families().filter(({ model }) => isPredictable(nest, model)) : group.families();
  for (const first of groups) {
    for (const other of first.writes ? groups : writers) {
      const a = first.model;
      const b = other.model;
      if ((onlyShowable && !a.base.equals(b.base)) || !nest.mayAlias(a, b)) continue;
      const own = haveOneBase(nest, a, b) ? entryOf(direct, storageKey(a), () => []) : undefined;
      if (onlyShowable && own === undefined) continue;
      const others = familiesIn(other);
      for (const sources of familiesIn(first)) {
        for (const sinks of others) {
          const source = sources.model;
          const sink = sinks.model;
          if ((source.kind === "read" && sink.kind === "read") || nest.forbids?.(source, sink)) continue;
          if (own !== undefined) own.push([sources, sinks]);
          else aliased.push(...representativePairs(sources.outermost(), sinks.outermost()));
        }
      }
    }
  }
  if (direct.size === 0) return { direct: [], aliased };
  const tester = new PairTester(nest, prover);
  // Flow dependences come first: they are the likeliest to have no remedy, which ends the search.
  const isFlow = ([sources, sinks]: readonly [Family<A>, Family<A>]): number =>
    Number(sources.model.kind === "write" && sinks.model.kind === "read");
  return {
    direct: [...direct.values()].map((families) =>
      compare(
        tester,
        families.sort((a, b) => isFlow(b) - isFlow(a)),
      ),
    ),
    aliased,
  };
}
