// The cost model: whether a loop has the work to pay for a parallel region, and the test that tells at run time.

import { type Code, grouped } from "../survey/code";
import { GUESSED_TRIPS, times, typicalWork, type Work, type WorkTerm } from "../survey/work";

/**
 * The least work for which threads are used: about 12 µs on one thread. Entering and leaving a region takes 1 to 2 µs
 * while the threads are awake, and moving the data to another core's cache takes more.
 */
export const DEFAULT_MIN_WORK: number = 50_000;

/** What it costs to make, clear and merge one element of a thread's copy. */
const WORK_PER_COPIED_ELEMENT = 16;

/**
 * How many times the least work a loop needs, given the share of it that is stores. Serial code that comes next must
 * fetch the other threads' results from their caches. That can cost more than the threads saved, until the results
 * outgrow those caches: at the default, from 2 MB on.
 */
function migrationFactor(storeShare: number): number {
  return Math.max(1, Math.min(200 * storeShare, 5 / storeShare));
}

/** The elements that outgrow the cache which a group of cores shares, for each unit of the least work: 16 MB at the default. */
const CACHED_ELEMENTS = 40;

/** What it costs to move an element to another core and back, where the two share no cache and nothing is prefetched. */
const WORK_PER_MOVED_ELEMENT = 50;

/** Why some code would not mean, just before a loop, what it was written to. */
export interface Flaw {
  readonly name: string;
  readonly problem: string;
}

/** What generated code may say just before a loop. */
export interface Vocabulary {
  flawOf(code: Code): Flaw | undefined;
  /** The text of some code. Refuses it if it has a flaw. */
  accept(code: Code): string;
  /** What stands before the first factor of a product so that it can't overflow. */
  readonly asReal: string;
  /** A whole number, of a type that holds it. */
  literal(value: number): string;
}

/** What must be weighed. */
export interface Load {
  readonly work: Pick<Work, "trips" | "perIteration"> & Partial<Pick<Work, "minTrips" | "storeShare">>;
  /** The number of iterations in the user's own words, which is preferred. */
  readonly trips?: string | undefined;
  readonly maxTrips?: number;

  /** The elements that each thread copies: a number, and lengths that are known only at run time. */
  readonly copiedElements?: number;
  readonly copiedLengths?: readonly string[];
}

/** Whether a loop has enough work. */
export type Weighing =
  | { readonly kind: "enough" }
  | { readonly kind: "too-little"; readonly reason: string }
  /** It has if these hold. */
  | { readonly kind: "tested"; readonly conditions: readonly string[] };

/** Compares a loop's work with a threshold. */
export function weigh(site: Vocabulary, load: Load, minWork: number): Weighing {
  if (minWork === 0) return { kind: "enough" };
  const { work, maxTrips = Infinity, copiedElements = 0, copiedLengths = [] } = load;
  const needed = minWork * migrationFactor(work.storeShare ?? 0) + WORK_PER_COPIED_ELEMENT * copiedElements;
  const known = ({ weight, factors }: WorkTerm) => {
    const usable = factors.filter((each) => site.flawOf(each) === undefined);
    return {
      weight: weight * GUESSED_TRIPS ** (factors.length - usable.length),
      factors: usable.map((each) => grouped(site.accept(each))),
    };
  };
  const isConstant = work.trips?.factors.length === 0;
  const estimate = work.trips?.factors.every((each) => site.flawOf(each) === undefined)
    ? known(work.trips)
    : undefined;
  const trips = isConstant || load.trips === undefined ? estimate : { weight: 1, factors: [load.trips] };
  if (trips === undefined) return { kind: "too-little", reason: "its work can't be told before it starts" };
  if (Math.min(maxTrips, isConstant ? trips.weight : Infinity) < 2)
    return { kind: "too-little", reason: "it has only one iteration" };

  const { minTrips = 2 } = work;
  if (Math.min(maxTrips, isConstant ? trips.weight : Infinity) < minTrips)
    return {
      kind: "too-little",
      reason: "it has so few iterations that its threads would write to the same cache lines",
    };

  const terms = work.perIteration.map(known);
  const constant = terms.reduce((sum, { weight, factors }) => sum + (factors.length === 0 ? weight : 0), 0);
  const [leading] = terms.toSorted((a, b) => b.factors.length - a.factors.length || b.weight - a.weight);
  const inner = leading!.factors;
  const most = (isConstant ? trips.weight : maxTrips) * constant;
  if (isConstant && most >= needed && copiedLengths.length === 0) return { kind: "enough" };
  if (inner.length === 0 && most < needed)
    return { kind: "too-little", reason: `too little work (about ${Math.ceil(most)} accesses)` };

  // The terms of lower degree are left out, but for a constant that may well be the larger part.
  const weight = inner.length === 0 ? constant : leading!.weight;
  const offset = Math.floor(constant / weight);
  const factors = [
    ...trips.factors,
    ...(inner.length > 0 && offset >= GUESSED_TRIPS
      ? [`(${product(site, inner)} + ${roughly(offset, Math.floor)}.0)`]
      : inner),
  ];
  const scale = weight * trips.weight;
  const threshold = Math.max(
    roughly(needed / scale, Math.ceil),
    inner.length === 0 && trips.weight <= 1 ? minTrips : 1,
  );
  const copies = copiedLengths.map(
    (length) =>
      ` + ${Number((WORK_PER_COPIED_ELEMENT / scale).toPrecision(2))} * ${site.asReal}${grouped(length)}`,
  );
  const isShared =
    inner.length > 0 && !isConstant
      ? [`${bare(trips.factors[0]!)} ${minTrips > 2 ? `>= ${minTrips}` : "> 1"}`]
      : [];
  return {
    kind: "tested",
    conditions: [
      ...isShared,
      `${bare(product(site, factors))} >= ${site.literal(threshold)}${copies.join("")}`,
    ],
  };
}

/**
 * Weighs a loop whose data keeps changing cores, because its neighbours are serial or divide the data in another way.
 * Both it and they then wait for each cache line, even for one that it only reads. Unless it computes much for each
 * element, it gains only once the data comes from memory anyway.
 * @param alone What {@link weigh} found. Undefined is returned if that stands.
 */
export function weighContested(
  site: Vocabulary,
  load: Load & { readonly work: Work },
  minWork: number,
  alone: Weighing,
): Weighing | undefined {
  const { streamShare, slices, trips, minTrips, perIteration } = load.work;
  if (minWork === 0 || alone.kind === "too-little" || streamShare * WORK_PER_MOVED_ELEMENT < 1)
    return undefined;
  const weighWith = (terms: readonly WorkTerm[], least: number) =>
    weigh(site, { ...load, work: { trips, minTrips, perIteration: terms } }, least);
  const sweep = weighWith(
    perIteration.map((term) => times(term, slices)),
    Math.max((minWork * CACHED_ELEMENTS) / streamShare, minWork),
  );
  if (sweep.kind === "too-little")
    return { kind: "too-little", reason: "its data would move between the cores' caches in each step" };
  if (slices.weight === 1 && slices.factors.length === 0) return sweep;
  // Each slice must still pay for its own region.
  const conditions = [weighWith(perIteration, minWork), sweep].flatMap((each) =>
    each.kind === "tested" ? each.conditions : [],
  );
  return conditions.length === 0 ? sweep : { kind: "tested", conditions: [...new Set(conditions)] };
}

/** Whether a false `if` clause, which costs up to a microsecond, is small beside one iteration. */
export function dwarfsIfClause({ perIteration }: Work): boolean {
  return typicalWork(perIteration) >= 4000;
}

function product({ asReal }: Vocabulary, factors: readonly string[]): string {
  if (factors.length < 2) return factors[0] ?? "1";
  return `${factors[0]!.startsWith(`(${asReal}`) ? "" : asReal}${factors.join(" * ")}`;
}

/** A sum needs no parentheses before a comparison. */
function bare(operand: string): string {
  return /^\((\(double\))?([\w\s.*/+%[\]-]|->|\w\([\w\s,]*\))*\)$/.test(operand)
    ? operand.slice(1, -1)
    : operand;
}

/** With two significant digits. */
function roughly(value: number, round: (value: number) => number): number {
  const unit = 10 ** Math.max(Math.floor(Math.log10(Math.max(value, 1))) - 1, 0);
  return round(value / unit) * unit;
}
