import type { Polynomial } from "@x/base";
import { type Equation, showTerms, type Term, ZERO } from "./equation";
import type { Signs } from "./signs";
import type { Direction } from "./types";

/** A missing end is infinite, or depends on a sign that is not known. */
export interface SymbolicBounds {
  readonly low: Polynomial | undefined;
  readonly high: Polynomial | undefined;
}

/** The least of 0 and slope·reach over the slopes, for reach ≥ 0. */
function lowest(
  slopes: readonly Polynomial[],
  reach: Polynomial | undefined,
  signs: Signs,
): Polynomial | undefined {
  const slope = signs.least([ZERO, ...slopes]);
  return slope?.isZero ? slope : slope && reach?.times(slope);
}

/**
 * Banerjee's bounds on a·i − b·i′. A direction confines (i, i′) to a triangle, a segment or the whole square,
 * and a linear form is extreme at a corner. For `<` the corners are (0, 1), (0, last) and (last − 1, last).
 */
export function termInterval({ axis, a, b }: Term, direction: Direction | "*", signs: Signs): SymbolicBounds {
  const minusB = b.negated();
  const along = a.minus(b);
  const slopes = { "*": [a, minusB, along], "=": [along], "<": [minusB, along], ">": [a, along] }[direction];
  const corner = { "*": ZERO, "=": ZERO, "<": minusB, ">": a }[direction];
  const reach = direction === "<" || direction === ">" ? axis.last?.minus(1n) : axis.last;
  const fall = lowest(slopes, reach, signs);
  const rise = lowest(
    slopes.map((slope) => slope.negated()),
    reach,
    signs,
  );
  return { low: fall && corner.plus(fall), high: rise && corner.minus(rise) };
}

export function sumIntervals(intervals: readonly SymbolicBounds[]): SymbolicBounds {
  return intervals.reduce(
    (sum, { low, high }) => ({ low: low && sum.low?.plus(low), high: high && sum.high?.plus(high) }),
    { low: ZERO, high: ZERO },
  );
}

export function excludes({ low, high }: SymbolicBounds, value: Polynomial, signs: Signs): boolean {
  return (
    (low !== undefined && signs.positive(low.minus(value))) ||
    (high !== undefined && signs.positive(value.minus(high)))
  );
}

/** Whether the gap lies outside the range of the left side over all iterations, and the numbers that say so. */
export function rangeCheck(
  { terms, gap }: Equation,
  signs: Signs,
): { outside: boolean; explanation: string } {
  const interval = sumIntervals(terms.map((term) => termInterval(term, "*", signs)));
  const outside = excludes(interval, gap, signs);
  const range = `${showTerms(terms)} stays between ${interval.low ?? "−∞"} and ${interval.high ?? "∞"}`;
  return { outside, explanation: `${range}, so it ${outside ? "cannot" : "may"} equal ${gap}.` };
}
