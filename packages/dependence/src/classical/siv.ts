import { floorDiv, Polynomial } from "@x/base";
import { rangeCheck } from "./bounds";
import { atLeast, atMost, solveInBox } from "./diophantine";
import { type Axis, disproof, ONE, showEquation, type Term } from "./equation";
import { neverMultiple, type Signs } from "./signs";
import type { ClassicalTest, Direction, Disproof, LevelFacts, SivResult, TestStep } from "./types";

const ALL_DIRECTIONS: readonly Direction[] = ["<", "=", ">"];

/** Subscripts with no counter are equal iff their difference is 0. */
export function testZiv(gap: Polynomial, signs: Signs): TestStep {
  if (signs.nonZero(gap)) return disproof("ZIV", `The subscripts differ by ${gap}, which is not 0.`);
  const explanation = gap.isZero
    ? "The subscripts are always equal."
    : `The subscripts are equal if ${gap} = 0.`;
  return { test: "ZIV", kind: "possible", explanation };
}

/** A loop with one iteration has only `=`. */
export function directionsWithin({ last }: Axis, signs: Signs): readonly Direction[] {
  return last !== undefined && signs.nonPositive(last) ? ["="] : ALL_DIRECTIONS;
}

/** The directions in which a value with the sign of i′ - i may point. */
export function directionsOfSign(value: Polynomial, signs: Signs): Direction[] {
  const excluded = {
    "<": signs.nonPositive(value),
    "=": signs.nonZero(value),
    ">": signs.nonNegative(value),
  };
  return ALL_DIRECTIONS.filter((direction) => !excluded[direction]);
}

function conclude(
  test: ClassicalTest,
  axis: Axis,
  signs: Signs,
  explanation: string,
  facts: LevelFacts,
): SivResult {
  const directions = directionsWithin(axis, signs).filter((direction) =>
    facts.directions.includes(direction),
  );
  if (directions.length === 0)
    return disproof(test, `${explanation} No two iterations of the loop are so placed.`);
  const distance = directions.length === 1 && directions[0] === "=" ? Polynomial.of(0n) : facts.distance;
  return { test, kind: "possible", explanation, ...facts, directions, distance };
}

/**
 * Solves slope·x = gap for the integer x that the term's left side is a multiple of. Without an answer,
 * x is either not a polynomial or, when slope and gap may both be 0, not determined.
 */
function divide(
  test: ClassicalTest,
  term: Term,
  gap: Polynomial,
  slope: Polynomial,
  signs: Signs,
): Disproof | Polynomial | undefined {
  const { quotient, remainder } = gap.dividedBy(slope);
  if (remainder.isZero) return signs.nonZero(slope) || signs.nonZero(gap) ? quotient : undefined;
  const size = signs.magnitude(slope);
  const between =
    size !== undefined &&
    signs.nonZero(remainder) &&
    [remainder, remainder.negated()].every((r) => signs.positive(size.minus(r)));
  const equation = { terms: [term], gap };
  if (between || neverMultiple(gap, slope.content)) {
    return disproof(
      test,
      `${showEquation(equation)} has no integer solution: ${slope} does not divide ${gap}.`,
    );
  }
  const { outside, explanation } = rangeCheck(equation, signs);
  return outside ? disproof(test, explanation) : undefined;
}

function beyond(value: Polynomial, last: Polynomial | undefined, signs: Signs): boolean {
  return last !== undefined && signs.positive(value.minus(last));
}

function undetermined(
  test: ClassicalTest,
  term: Term,
  gap: Polynomial,
  signs: Signs,
  facts: LevelFacts,
): SivResult {
  const explanation = `Whether ${showEquation({ terms: [term], gap })} can hold depends on the symbols.`;
  return conclude(test, term.axis, signs, explanation, facts);
}

/** a·i − a·i′ = gap: the distance i′ - i is −gap / a, and must be an integer of magnitude at most `last`. */
export function testStrong(term: Term, gap: Polynomial, signs: Signs): SivResult {
  const test = "strong SIV";
  const { axis, a } = term;
  const distance = divide(test, term, gap, a.negated(), signs);
  if (distance === undefined) {
    const sign = signs.nonZero(a) || signs.nonZero(gap) ? signs.magnitude(a) : undefined;
    const unsigned = ALL_DIRECTIONS.filter((direction) => direction !== "=" || !signs.nonZero(gap));
    const directions =
      sign === undefined ? unsigned : directionsOfSign(sign === a ? gap.negated() : gap, signs);
    return undetermined(test, term, gap, signs, { directions });
  }
  if (!(distance instanceof Polynomial)) return distance;
  const found = `The subscripts meet at distance ${axis.counter}′ - ${axis.counter} = ${distance}`;
  if (beyond(distance, axis.last, signs) || beyond(distance.negated(), axis.last, signs)) {
    return disproof(test, `${found}, but iterations are at most ${axis.last} apart.`);
  }
  return conclude(test, axis, signs, `${found}.`, {
    directions: directionsOfSign(distance, signs),
    distance,
  });
}

/** a·i + a·i′ = gap: the iterations mirror each other about half of their sum, gap / a, which lies in 0 … 2·last. */
export function testWeakCrossing(term: Term, gap: Polynomial, signs: Signs): SivResult {
  const test = "weak-crossing SIV";
  const { axis, a } = term;
  const sum = divide(test, term, gap, a, signs);
  if (sum !== undefined && !(sum instanceof Polynomial)) return sum;
  const odd = neverMultiple(sum ?? gap, sum === undefined ? 2n * a.content : 2n);
  const directions = ALL_DIRECTIONS.filter((direction) => direction !== "=" || !odd);
  if (sum === undefined) {
    const splitIteration = signs.nonZero(a) ? { dividend: gap, divisor: a.times(2n) } : undefined;
    return undetermined(test, term, gap, signs, { directions, splitIteration });
  }
  const most = axis.last?.times(2n);
  const found = `The subscripts meet when ${axis.counter} + ${axis.counter}′ = ${sum}`;
  if (signs.negative(sum) || beyond(sum, most, signs)) {
    return disproof(test, `${found}, but that sum lies between 0 and ${most ?? "∞"}.`);
  }
  if (signs.nonPositive(sum) || (most !== undefined && signs.nonNegative(sum.minus(most)))) {
    return conclude(test, axis, signs, `${found}, which only one iteration reaches, with itself.`, {
      directions: ["="],
    });
  }
  const half = sum.minus(sum.constantTerm).dividedBy(2n);
  const splitIteration = half.remainder.isZero
    ? { dividend: half.quotient.plus(floorDiv(sum.constantTerm, 2n)), divisor: ONE }
    : { dividend: sum, divisor: Polynomial.of(2n) };
  const split = half.remainder.isZero ? splitIteration.dividend : `⌊(${sum}) / 2⌋`;
  return conclude(test, axis, signs, `${found}: every dependence crosses iteration ${split}.`, {
    directions,
    splitIteration,
  });
}

/** a·i = gap or −b·i′ = gap: one side is fixed, and the other reaches it in a single iteration. */
export function testWeakZero(term: Term, gap: Polynomial, signs: Signs): SivResult {
  const { axis, a, b } = term;
  const test = a.isZero ? "weak-zero SIV (source)" : "weak-zero SIV (sink)";
  const iteration = divide(test, term, gap, a.minus(b), signs);
  if (iteration === undefined) return undetermined(test, term, gap, signs, { directions: ALL_DIRECTIONS });
  if (!(iteration instanceof Polynomial)) return iteration;
  const found = `The subscripts meet only when ${axis.counter}${a.isZero ? "′" : ""} = ${iteration}`;
  if (signs.negative(iteration) || beyond(iteration, axis.last, signs)) {
    return disproof(test, `${found}, but the loop runs from 0 to ${axis.last ?? "∞"}.`);
  }
  const peelFirst = signs.nonPositive(iteration);
  const peelLast = axis.last !== undefined && signs.nonNegative(iteration.minus(axis.last));
  const [fixedIsEarlier, fixedIsLater] = a.isZero ? ["<", ">"] : [">", "<"];
  const directions = ALL_DIRECTIONS.filter(
    (d) => !(peelFirst && d === fixedIsEarlier) && !(peelLast && d === fixedIsLater),
  );
  const advice =
    peelFirst || peelLast ? `, the ${peelFirst ? "first" : "last"} iteration, which can be peeled` : "";
  return conclude(test, axis, signs, `${found}${advice}.`, { directions, peelFirst, peelLast });
}

/** a·i − b·i′ = gap in integers: all solutions lie on a line, on which each direction is an interval. */
export function testExact(term: Term, gap: Polynomial, signs: Signs): SivResult {
  const test = "exact SIV";
  const { axis } = term;
  const [a, b, c] = [term.a.constant, term.b.constant, gap.constant];
  if (a === undefined || b === undefined || c === undefined) {
    return undetermined(test, term, gap, signs, { directions: ALL_DIRECTIONS });
  }
  const equation = showEquation({ terms: [term], gap });
  const found = solveInBox(a, -b, c, axis.last?.constant, axis.last?.constant);
  if (found === "indivisible") return disproof(test, `${equation} has no integer solution.`);
  if (found === "out of range")
    return disproof(test, `${equation} has no solution between 0 and ${axis.last ?? "∞"}.`);
  const { x, y, span } = found;
  const apart = { start: y.start - x.start, step: y.step - x.step };
  const spans = {
    "<": atLeast(span, apart, 1n),
    "=": atMost(atLeast(span, apart, 0n), apart, 0n),
    ">": atMost(span, apart, -1n),
  };
  const directions = ALL_DIRECTIONS.filter((direction) => spans[direction] !== undefined);
  const t = span.low ?? span.high ?? 0n;
  const single = apart.step === 0n || span.low === span.high;
  const example = `${axis.counter} = ${x.start + x.step * t}, ${axis.counter}′ = ${y.start + y.step * t}`;
  return conclude(
    test,
    axis,
    signs,
    `${equation} is solved by ${example}; its directions are ${directions.join(" ")}.`,
    {
      directions,
      distance: single ? Polynomial.of(apart.start + apart.step * t) : undefined,
    },
  );
}

/** Runs the SIV test that fits the coefficients. */
export function testSiv(term: Term, gap: Polynomial, signs: Signs): SivResult {
  const { a, b } = term;
  if (a.equals(b)) return testStrong(term, gap, signs);
  if (a.isZero || b.isZero) return testWeakZero(term, gap, signs);
  return (a.plus(b).isZero ? testWeakCrossing : testExact)(term, gap, signs);
}
