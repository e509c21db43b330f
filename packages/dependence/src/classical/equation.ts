import { badField, Polynomial } from "@x/base";
import { Signs } from "./signs";
import type { ClassicalTest, CountedLoop, Disproof, LoopsOfPair, SignOracle, SubscriptPair } from "./types";

export const ZERO: Polynomial = /* @__PURE__ */ Polynomial.of(0n);
export const ONE: Polynomial = /* @__PURE__ */ Polynomial.of(1n);

/** A loop with its counter in 0 … last. Loops around both accesses are one object. */
export interface Axis {
  readonly counter: string;
  /** Its place among the common loops, if it is one. */
  readonly level: number | undefined;
  /** Over symbols only. */
  readonly last: Polynomial | undefined;
}

/** a·i − b·i′ for one loop, where i is the source's iteration and i′ the sink's. */
export interface Term {
  readonly axis: Axis;
  readonly a: Polynomial;
  readonly b: Polynomial;
}

/** Σ terms = gap: when two subscripts are equal. No term has both coefficients zero. */
export interface Equation {
  readonly terms: readonly Term[];
  readonly gap: Polynomial;
}

/** The rectangle that holds both iteration spaces, and what is known of signs given that both accesses run. */
export interface Nest {
  readonly source: readonly Axis[];
  readonly sink: readonly Axis[];
  readonly common: readonly Axis[];
  readonly signs: Signs;
}

/** The most that a counter reaches in any iteration of the outer loops. */
function lastOf({ trips }: CountedLoop, outer: readonly Axis[], signs: Signs): Polynomial | undefined {
  let last = trips?.minus(1n);
  for (const axis of outer) {
    const parts = last?.linearIn(axis.counter);
    if (parts === undefined) return undefined;
    if (parts.slope.isZero) continue;
    if (parts.slope.mentions((name) => outer.some(({ counter }) => counter === name))) return undefined;
    if (signs.nonPositive(parts.slope)) last = parts.rest;
    else last = signs.nonNegative(parts.slope) ? axis.last?.times(parts.slope).plus(parts.rest) : undefined;
  }
  return last;
}

/** A guard may confine one access to fewer iterations than the other, and the loop's axis must hold both. */
function forBoth(source: CountedLoop, sink: CountedLoop): CountedLoop {
  const excess = source.trips && sink.trips?.minus(source.trips).constant;
  if (excess === undefined) return { counter: source.counter };
  return excess > 0n ? sink : source;
}

export function nestOf(loops: LoopsOfPair, oracle: SignOracle | undefined): Nest {
  if (!Number.isInteger(loops.common)) throw badField("loops.common", "an integer", loops.common);
  const signs = new Signs(oracle);
  const extend = (axes: Axis[], list: readonly CountedLoop[]): Axis[] => {
    for (const loop of list.slice(axes.length)) {
      if (typeof loop?.counter !== "string") throw badField("a loop's counter", "a string", loop?.counter);
      if (loop.trips !== undefined && !(loop.trips instanceof Polynomial))
        throw badField(`the trips of ${loop.counter}`, "a Polynomial", loop.trips);
      const level = axes.length < loops.common ? axes.length : undefined;
      axes.push({ counter: loop.counter, level, last: lastOf(loop, axes, signs) });
    }
    return axes;
  };
  const source = extend(
    [],
    loops.source.map((loop, level) => (level < loops.common ? forBoth(loop, loops.sink[level]!) : loop)),
  );
  const common = source.slice(0, loops.common);
  const sink = extend([...common], loops.sink);
  const given = [...new Set([...source, ...sink])].flatMap(({ last }) => (last?.degree ? [last] : []));
  return { source, sink, common, signs: new Signs(oracle, given) };
}

/** The slope of each counter and then the rest, or undefined if counters are multiplied together. */
function slopes(subscript: Polynomial, axes: readonly Axis[]): Polynomial[] | undefined {
  const found: Polynomial[] = [];
  let rest = subscript;
  for (const { counter } of axes) {
    const parts = rest.linearIn(counter);
    if (parts === undefined || parts.slope.mentions((name) => axes.some((axis) => axis.counter === name))) {
      return undefined;
    }
    found.push(parts.slope);
    rest = parts.rest;
  }
  return [...found, rest];
}

export function equationFrom(terms: readonly Term[], gap: Polynomial): Equation {
  return { terms: terms.filter(({ a, b }) => !a.isZero || !b.isZero), gap };
}

/** Undefined if a subscript is not linear in the counters. */
export function equationOf(pair: SubscriptPair, nest: Nest): Equation | undefined {
  for (const end of ["source", "sink"] as const)
    if (!(pair[end] instanceof Polynomial)) throw badField(`a pair's ${end}`, "a Polynomial", pair[end]);
  const left = slopes(pair.source, nest.source);
  const right = slopes(pair.sink, nest.sink);
  if (left === undefined || right === undefined) return undefined;
  const terms = nest.source.map((axis, k) => ({
    axis,
    a: left[k]!,
    b: axis.level === undefined ? ZERO : right[k]!,
  }));
  for (let k = nest.common.length; k < nest.sink.length; k++) {
    terms.push({ axis: nest.sink[k]!, a: ZERO, b: right[k]! });
  }
  return equationFrom(terms, right.at(-1)!.minus(left.at(-1)!));
}

/** x·first + y·second. */
export function combine(x: Polynomial, first: Equation, y: Polynomial, second: Equation): Equation {
  const axes = new Set([...first.terms, ...second.terms].map(({ axis }) => axis));
  const terms = [...axes].map((axis) => {
    const [left, right] = [first, second].map((equation) =>
      equation.terms.find((term) => term.axis === axis),
    );
    const mix = (side: "a" | "b"): Polynomial =>
      x.times(left?.[side] ?? ZERO).plus(y.times(right?.[side] ?? ZERO));
    return { axis, a: mix("a"), b: mix("b") };
  });
  return equationFrom(terms, x.times(first.gap).plus(y.times(second.gap)));
}

/** The left side, as in `2*i - 2*i′`. */
export function showTerms(terms: readonly Term[]): string {
  const parts = terms.flatMap(({ axis, a, b }) => [
    ...a.times(Polynomial.variable(axis.counter)).monomials,
    ...b.times(Polynomial.variable(`${axis.counter}′`)).negated().monomials,
  ]);
  return Polynomial.sum(parts).toString();
}

export function showEquation({ terms, gap }: Equation): string {
  return `${showTerms(terms)} = ${gap}`;
}

export function disproof(test: ClassicalTest, explanation: string): Disproof {
  return { test, kind: "independent", explanation };
}
