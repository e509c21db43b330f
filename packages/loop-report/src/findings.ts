import type { Dependence, Position, Reason, Site } from "./report";

/** Without those that have the key of an earlier one. */
export function distinct<T>(items: readonly T[], keyOf: (item: T) => string = JSON.stringify): T[] {
  if (items.length < 2) return [...items];
  const firsts = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** Without those that are like an earlier one. Findings on different lines never are. */
function distinctByLine<T>(
  items: T[],
  placeOf: (item: T) => Position,
  areAlike: (a: T, b: T) => boolean,
): T[] {
  if (items.length < 2) return items;
  const lines = new Map<number, T[]>();
  const kept: T[] = [];
  for (const item of items) {
    const { line } = placeOf(item);
    const earlier = lines.get(line);
    if (earlier === undefined) lines.set(line, [item]);
    else if (earlier.some((other) => areAlike(item, other))) continue;
    else earlier.push(item);
    kept.push(item);
  }
  return kept;
}

function areOnePlace(a: Position, b: Position): boolean {
  return a.line === b.line && a.column === b.column && a.file === b.file;
}

function areOneSite(a: Site, b: Site): boolean {
  return a.text === b.text && areOnePlace(a, b);
}

function areOneReason(a: Reason, b: Reason): boolean {
  return a.message === b.message && a.variable === b.variable && areOnePlace(a, b);
}

/** For a reader. One witness is enough. */
function areOneDependence(a: Dependence, b: Dependence): boolean {
  return (
    a.kind === b.kind &&
    a.array === b.array &&
    areOneSite(a.source, b.source) &&
    areOneSite(a.sink, b.sink) &&
    JSON.stringify([a.vectors, a.remedy]) === JSON.stringify([b.vectors, b.remedy])
  );
}

/** Whether the witness needs an assumption or a large input, so that another makes the better example. */
function isFarFetched({ witness }: Dependence): boolean {
  return (
    witness === null ||
    witness.assumes.length > 0 ||
    Object.values(witness.values).some((value) => value.length > 2)
  );
}

const KINDS = ["flow", "scalar", "control", "anti", "output"];

/** Those without a remedy come first, then those with a plain witness. */
function rankOf(dependence: Dependence): number {
  const group = 2 * Number(dependence.remedy !== undefined) + Number(isFarFetched(dependence));
  return group * KINDS.length + KINDS.indexOf(dependence.kind);
}

/** A loop's findings as its report lists them: each once, and the best examples first. */
export function sortOut(
  found: readonly Dependence[],
  reasons: Reason[],
): {
  dependences: Dependence[];
  reasons: Reason[];
} {
  const ranked = found.map((dependence) => ({ dependence, rank: rankOf(dependence) }));
  const dependences = ranked.sort((a, b) => a.rank - b.rank).map(({ dependence }) => dependence);
  return {
    dependences: distinctByLine(dependences, ({ source }) => source, areOneDependence),
    reasons: distinctByLine(reasons, (reason) => reason, areOneReason),
  };
}
