import type { Polynomial } from "@x/base";
import { type Domain, equal, type Formula, less, not, type Prover, type Valuation } from "@x/domain";

/** For one loop: the second instance's iteration less the first's if that is constant, and otherwise its sign. */
export type VectorEntry = bigint | "<" | ">" | "*";

/** One entry for each common loop, outermost first. */
export type Vector = readonly VectorEntry[];

/** The direction vectors of a set of instance pairs. */
export interface Vectors {
  readonly vectors: readonly Vector[];
  /** Whether each vector was shown to occur. None that occurs is ever missing. */
  readonly isExact: boolean;
}

/** What spares some questions. */
export interface Knowledge {
  /** One of the pairs. */
  readonly member?: Valuation;
  /** In every pair, the outermost distance is positive. */
  readonly isForward?: boolean;
  /** A question that takes more steps than this is left undecided. */
  readonly steps?: number;
}

/**
 * Splits the pairs by the sign of each loop's distance in turn.
 * @param counters Each common loop's counter at the first and at the second instance.
 */
export function directionVectors(
  prover: Prover,
  pairs: Domain,
  counters: readonly (readonly [Polynomial, Polynomial])[],
  { member, isForward = false, steps }: Knowledge = {},
): Vectors {
  const distances = counters.map(([first, second]) => second.minus(first));
  const asker = (): Prover => (steps === undefined ? prover : prover.limitedTo(steps));
  let isExact = true;

  const refine = (signs: readonly Formula[], entries: Vector, known: Valuation | undefined): Vector[] => {
    const found =
      known === undefined ? asker().sample(pairs, ...signs) : { kind: "solution" as const, values: known };
    if (found.kind === "none") return [];
    if (found.kind === "unknown") {
      isExact = false;
      return [[...entries, ...distances.slice(entries.length).map(() => "*" as const)]];
    }
    const distance = distances[entries.length];
    if (distance === undefined) return [withDistances(signs, entries, found.values)];
    if (isForward && entries.length === 0) return refine([], ["<"], found.values);
    const cases = [
      ["<", less(0n, distance)],
      [0n, equal(distance, 0n)],
      [">", less(distance, 0n)],
    ] as const;
    const [forward, same, backward] = cases.map(([entry, sign]) =>
      refine([...signs, sign], [...entries, entry], found.values.satisfies(sign) ? found.values : undefined),
    ) as [Vector[], Vector[], Vector[]];
    const others = (vectors: Vector[]): string =>
      vectors.map((vector) => vector.toSpliced(entries.length, 1)).join(";");
    const isOpen = forward.length > 0 && forward.every((vector) => vector[entries.length] === "<");
    const isAny =
      isOpen &&
      same.length > 0 &&
      backward.length > 0 &&
      others(forward) === others(same) &&
      others(same) === others(backward);
    return isAny
      ? same.map((vector) => vector.with(entries.length, "*"))
      : [...forward, ...same, ...backward];
  };

  const withDistances = (signs: readonly Formula[], entries: Vector, sample: Valuation): Vector =>
    entries.map((entry, level) => {
      const distance = distances[level]!;
      const value = sample.of(distance);
      return entry === 0n || asker().excludes(pairs, ...signs, not(equal(distance, value))) ? value : entry;
    });

  return { vectors: refine([], [], member), isExact };
}
