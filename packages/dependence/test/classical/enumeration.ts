import { floorDiv, Polynomial } from "@x/base";
import fc from "fast-check";

/** A polynomial from text such as `2*i*n - j + 1`. */
export function poly(text) {
  const terms = `${text}`.replaceAll(" ", "").match(/[+-]?[^+-]+/g);
  const factor = (word) => (/^\d/.test(word) ? BigInt(word) : Polynomial.variable(word));
  const term = (word) =>
    word
      .replace(/^[+-]/, "")
      .split("*")
      .reduce((product, part) => product.times(factor(part)), Polynomial.of(word[0] === "-" ? -1n : 1n));
  return terms.reduce((sum, word) => sum.plus(term(word)), Polynomial.of(0n));
}

export const pair = (source, sink) => ({ source: poly(source), sink: poly(sink) });
export const loop = (counter, trips) => ({ counter, trips: trips === undefined ? undefined : poly(trips) });
export const range = (low, high) => Array.from({ length: high - low + 1 }, (_, k) => low + k);
export const samples = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns, unbiased: true });

/** How far a loop with no known trip count is run. */
const UNKNOWN_TRIPS = 5n;

function iterations(loops, values) {
  if (loops.length === 0) return [values];
  const [{ counter, trips }, ...inner] = loops;
  const count = Number(trips?.evaluate((name) => values[name]) ?? UNKNOWN_TRIPS);
  return range(0, Math.max(count, 0) - 1).flatMap((k) =>
    iterations(inner, { ...values, [counter]: BigInt(k) }),
  );
}

/** Every two iterations at which all subscripts are equal, found by running the loops. */
export function conflicts(pairs, loops, symbols = {}) {
  const element = (side, values) => pairs.map((p) => p[side].evaluate((name) => values[name])).join();
  const targets = iterations(loops.sink, symbols).map((values) => [element("sink", values), values]);
  return iterations(loops.source, symbols).flatMap((source) => {
    const touched = element("source", source);
    return targets
      .filter(([other]) => other === touched)
      .map(([, sink]) => ({
        symbols,
        levels: loops.source.slice(0, loops.common).map(({ counter, trips }) => {
          const [i, j] = [source[counter], sink[counter]];
          const lasts = [source, sink].map((values) => trips && trips.evaluate((name) => values[name]) - 1n);
          return {
            i,
            j,
            atLast: i === lasts[0] || j === lasts[1],
            direction: i < j ? "<" : i === j ? "=" : ">",
          };
        }),
      }));
  });
}

function breaksFacts(facts, { i, j, atLast, direction }, symbols) {
  const value = (polynomial) => polynomial.evaluate((name) => symbols[name]);
  const split =
    facts.splitIteration &&
    floorDiv(value(facts.splitIteration.dividend), value(facts.splitIteration.divisor));
  return (
    !facts.directions.includes(direction) ||
    (facts.distance !== undefined && value(facts.distance) !== j - i) ||
    (facts.peelFirst && i !== 0n && j !== 0n) ||
    (facts.peelLast && !atLast) ||
    (split !== undefined && i !== j && i <= split === j <= split)
  );
}

/** The first real conflict that a result of any classical test denies. */
export function denied(result, found) {
  const facts = result.levels ?? (result.directions ? [result] : []);
  return found.find(
    ({ levels, symbols }) =>
      result.kind === "independent" ||
      facts.some((claim, k) => breaksFacts(claim, levels[k], symbols)) ||
      result.vectors?.every((vector) =>
        vector.some((entry, k) => entry !== "*" && entry !== levels[k].direction),
      ) ||
      (result.loopIndependent === false && levels.every(({ direction }) => direction === "=")),
  );
}

/** The best possible oracle when the symbols take just these values. */
export function oracleOver(valuations) {
  return (value, claim) =>
    valuations.every((symbols) => {
      const number = value.evaluate((name) => symbols[name]);
      return claim === "nonzero" ? number !== 0n : number >= 0n;
    });
}

/** Sets of values for n and m: of any sign, positive, never zero, not negative, and negative. */
export const WORLDS = [
  [-2, -1, 0, 1, 3],
  [1, 2, 4],
  [-2, -1, 1, 3],
  [0, 1, 3],
  [-3, -1],
].map((ns) => ns.flatMap((n) => [0, 2, 3].map((m) => ({ n: BigInt(n), m: BigInt(m) }))));
