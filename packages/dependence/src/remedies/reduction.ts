import { FALSE, type Prover, TRUE, where } from "@x/domain";
import { collisions, factsOfPair } from "../exact/conflict";
import { type Access, commonCoordinates, elementKey, moves, type Nest, type Update } from "../nest";
import type { Conflict } from "../pairs";
import type { CheckFinder, RunTimeCheck } from "./checks";
import type { Spans } from "./ranges";

/** Updates of an element or of an array section, which nothing else in the loop touches. */
export interface MemoryReduction<A extends Access = Access> extends Update {
  readonly kind: "reduction";
  readonly accesses: readonly A[];
  /** No section is known to hold the elements, so each update must be atomic. All accesses to the array are among them. */
  readonly isScattered?: boolean;
  /** Needed for the other accesses to stay clear of it. */
  readonly checks: readonly RunTimeCheck<never>[];
}

/** Accesses of one array up to which each element is a reduction of its own. */
const MAX_SEPARATE = 32;

/** The accesses to the same array. Those with other numbers of rows go to its tables. */
function peersOf<A extends Access>({ accesses }: Nest<A>, model: A): A[] {
  return accesses.filter(
    ({ base, part, rows }) =>
      base.equals(model.base) && part === model.part && rows?.length === model.rows?.length,
  );
}

/** Whether both ends of a conflict accumulate in the same way into whole elements of one array. */
export function isBetweenUpdates({ source, sink }: Pick<Conflict, "source" | "sink">): boolean {
  const [a, b, width] = [source.update, sink.update, BigInt(source.update?.bytes ?? 1)];
  if (a === undefined || b === undefined) return false;
  const offsets = commonCoordinates(source, sink)?.map(({ inner }) => inner) ?? [source.offset, sink.offset];
  const isAligned = offsets.every((offset) => offset.minus(offsets[0]!.constantTerm).content % width === 0n);
  return (
    a.operator === b.operator &&
    a.type === b.type &&
    (isAligned || (source.offset.equals(sink.offset) && source.offset.degree === 0))
  );
}

/**
 * The reduction that a conflict is part of, if the running values have no other use.
 * @param conflicts All those of the same base.
 */
export function findReduction<A extends Access>(
  nest: Nest<A>,
  tools: { prover: Prover; checks: CheckFinder; spans: Spans },
  first: Conflict<A>,
  conflicts: readonly Conflict<A>[],
): MemoryReduction<A> | undefined {
  const { terms, loop } = nest;
  const model = first.source;
  const peers = peersOf(nest, model);
  // Where all of an array's many accesses are such updates, one section serves them all.
  const isOneSection =
    peers.length > MAX_SEPARATE && peers.every((sink) => isBetweenUpdates({ source: model, sink }));
  const offsets = new Set((isOneSection ? peers : [model]).map(elementKey));
  for (const offset of isOneSection ? [] : offsets) {
    for (const conflict of conflicts) {
      const ends = [conflict.source, conflict.sink].map(elementKey);
      if (ends.includes(offset) && isBetweenUpdates(conflict)) for (const end of ends) offsets.add(end);
    }
  }
  const accesses = peers.filter(
    (sink) => offsets.has(elementKey(sink)) && isBetweenUpdates({ source: model, sink }),
  );
  if (!accesses.includes(first.sink)) return undefined;

  // A thread's copy is one stretch of memory, so the others must avoid all of it and not just the updated elements.
  const isElement = offsets.size === 1 && !moves(nest, model);
  const span = isElement ? undefined : tools.spans.of(accesses);
  if (!isElement && span === undefined) return undefined;
  const checks: RunTimeCheck<never>[] =
    span === undefined || span.provided === TRUE ? [] : [{ kind: "check", condition: span.provided }];
  const start = span?.starts.reduce((a, b) => terms.extreme("min", a, b)) ?? model.offset;
  const bytes = span?.ends.reduce((a, b) => terms.extreme("max", a, b)).minus(start) ?? model.bytes;
  const members = new Set(accesses);
  // The copy is made even in a run of the loop in which a guard skips every update.
  const copy: Access = {
    ...model,
    kind: "write",
    offset: start,
    bytes,
    scope: loop,
    domain: where(nest.body.condition),
    isUncertain: true,
    subscripts: isElement ? model.subscripts : undefined,
    coordinates: isElement ? model.coordinates : undefined,
    facts: undefined,
  };
  for (const other of peers.filter((peer) => !members.has(peer))) {
    const pairs = collisions(nest, copy, other);
    if (pairs.condition === FALSE || tools.prover.given(...factsOfPair(nest, copy, other)).excludes(pairs))
      continue;
    const check = tools.checks.checkFor({ source: copy, sink: other, pairs });
    if (check === undefined) return undefined;
    checks.push(check);
  }
  return { kind: "reduction", ...model.update!, accesses, checks };
}

/** The reduction over a whole array, if the loop does nothing to it but update its elements in one way. */
export function findScatter<A extends Access>(
  nest: Nest<A>,
  { source }: Conflict<A>,
): MemoryReduction<A> | undefined {
  const accesses = peersOf(nest, source);
  return accesses.every((sink) => isBetweenUpdates({ source, sink }))
    ? { kind: "reduction", ...source.update!, accesses, checks: [], isScattered: true }
    : undefined;
}
