import { Budget, max, Polynomial } from "@x/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { all, any, atLeast, between, equal, less, not, Prover, parseCondition, Terms } from "../src";
import { bitwise } from "../src/bitwise";
import { upTo } from "./arbitraries";

const RUNS = Number(process.env.CASES ?? 150);
const NAMES = ["w", "x", "y", "z"];
const VALUES = upTo(-1, 2);
const GRID = NAMES.reduce(
  (points) => points.flatMap((point) => VALUES.map((value) => [...point, value])),
  [[]],
);
/** Every function from a sign to a bit. */
const TABLES = upTo(0, 7).map((bits) => (value) => (bits >> (value < 0n ? 0n : value > 0n ? 2n : 1n)) & 1n);

/** Each operand, as the solver's polynomial and as a plain function of a point and a table. */
const index = fc.nat(NAMES.length - 1);
const operand = fc.oneof(
  { weight: 5, arbitrary: index.map((k) => [({ symbols }) => symbols[k], (point) => point[k]]) },
  fc.tuple(index, index).map(([j, k]) => [({ symbols }) => symbols[j].times(symbols[k]), (p) => p[j] * p[k]]),
  fc
    .tuple(index, index)
    .map(([j, k]) => [
      ({ terms, symbols }) => terms.extreme("max", symbols[j], symbols[k].negated()),
      (point) => max(point[j], -point[k]),
    ]),
  index.map((k) => [
    ({ terms, symbols }) => terms.wrap(symbols[k], 64, "unsigned"),
    (point) => BigInt.asUintN(64, point[k]),
  ]),
  index.map((k) => [
    ({ terms, symbols }) =>
      terms.apply({ name: "table", range: { min: 0n, max: 1n } }, [terms.extreme("min", symbols[k], 1n)]),
    (point, table) => table(point[k]),
  ]),
);
const RELATIONS = [
  [(form) => atLeast(form, 0n), (value) => value >= 0n],
  [(form) => less(form, 0n), (value) => value < 0n],
  [(form) => equal(form, 0n), (value) => value === 0n],
  [(form) => not(equal(form, 0n)), (value) => value !== 0n],
];
const scale = fc.constantFrom(1n, 1n, -1n, -1n, 2n, -3n, 1n << 43n, -(1n << 53n));
const atom = fc
  .tuple(fc.array(fc.tuple(scale, operand), { minLength: 1, maxLength: 3 }), fc.bigInt(-2n, 2n), fc.nat(3))
  .map(([parts, constant, relation]) => ({
    build: (context) =>
      RELATIONS[relation][0](
        parts.reduce((sum, [c, [build]]) => sum.plus(build(context).times(c)), Polynomial.of(constant)),
      ),
    run: (point, table) =>
      RELATIONS[relation][1](parts.reduce((sum, [c, [, run]]) => sum + c * run(point, table), constant)),
  }));
const junction = (isAll, part, minLength, maxLength) =>
  fc.array(part, { minLength, maxLength, size: "max" }).map((parts) => ({
    build: (context) => (isAll ? all : any)(...parts.map(({ build }) => build(context))),
    run: (point, table) => parts[isAll ? "every" : "some"](({ run }) => run(point, table)),
  }));
const clause = junction(false, junction(true, atom, 1, 2), 1, 3);

test("many disjunctions, huge coefficients and a table: each of a prover's answers agrees with enumeration", () => {
  const counts = { solution: 0, none: 0, unknown: 0 };
  const questions = fc.array(junction(true, clause, 2, 9), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(clause, { maxLength: 2 }), questions, (facts, asked) => {
      const terms = new Terms();
      // Half the box is known from the ranges, and half from facts.
      const symbols = NAMES.map((name, k) => terms.symbol(name, k % 2 ? { min: -1n, max: 2n } : {}));
      const context = { terms, symbols };
      const known = [
        ...symbols.map((symbol) => between(-1n, symbol, 2n)),
        ...facts.map(({ build }) => build(context)),
      ];
      const prover = new Prover(terms, known, new Budget(1_000_000));
      for (const question of asked) {
        const holds = (point) =>
          TABLES.some((table) => [question, ...facts].every(({ run }) => run(point, table)));
        const found = prover.find(question.build(context));
        counts[found.kind]++;
        if (found.kind === "solution")
          expect(holds(symbols.map((symbol) => found.values.of(symbol)))).toBe(true);
        if (found.kind === "none" || prover.excludes(question.build(context)))
          expect(GRID.find(holds)).toBeUndefined();
      }
    }),
    { seed: 5, numRuns: RUNS },
  );
  expect(Math.min(counts.solution, counts.none)).toBeGreaterThan(RUNS / 2);
  expect(counts.unknown).toBeLessThan(RUNS / 5);
});

test("a prover that recalls earlier points and answers still agrees with enumeration", () => {
  const counts = { admitted: 0, excluded: 0 };
  const asked = fc.array(junction(false, atom, 1, 2), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(junction(true, clause, 1, 3), asked, (shared, claims) => {
      const terms = new Terms();
      const context = { terms, symbols: NAMES.map((name) => terms.symbol(name, { min: -1n, max: 2n })) };
      const prover = new Prover(terms, [], new Budget(1_000_000));
      const domain = shared.build(context);
      for (const claim of [...claims, ...claims.slice(0, 2)]) {
        const isMet = GRID.some((point) =>
          TABLES.some((table) => shared.run(point, table) && claim.run(point, table)),
        );
        if (prover.limitedTo(50_000).admits(domain, claim.build(context))) {
          expect(isMet).toBe(true);
          counts.admitted++;
        }
        if (prover.excludes(domain, claim.build(context))) {
          expect(isMet).toBe(false);
          counts.excluded++;
        }
      }
    }),
    { seed: 11, numRuns: RUNS / 2 },
  );
  expect(Math.min(counts.admitted, counts.excluded)).toBeGreaterThan(RUNS / 2);
});

test("masks that must share a bit with one value, and lie within two others, are found", () => {
  const terms = new Terms();
  const [a, b, c, d] = NAMES.map((name) => terms.symbol(name, { min: 0n, max: 2n ** 32n - 1n }));
  const outside = Polynomial.of(2n ** 32n - 1n).minus(bitwise(terms, "or", c, d, 32));
  const conditions = [
    less(0n, bitwise(terms, "and", a, b, 32)),
    equal(bitwise(terms, "and", a, outside, 32), 0n),
  ];
  const { values } = new Prover(terms, [], new Budget(500)).find(...conditions);
  const [w, x, y, z] = [a, b, c, d].map((symbol) => values.of(symbol));
  expect([(w & x) !== 0n, w & ~(y | z)]).toEqual([true, 0n]);
});

test.each([
  ["has a member only where they wrap", 0n, "solution"],
  ["has none", 1n, "none"],
])("a set that tries many values that may wrap, and %s", (_name, parity, kind) => {
  const terms = new Terms();
  const symbols = upTo(1, 6).map((k) => terms.symbol(`x${k}`, { min: 0n, max: 2n ** 32n - 1n }));
  const doubled = symbols.map((symbol) => terms.wrap(symbol.times(2n), 32, "unsigned"));
  const total = (values) => values.reduce((sum, value) => sum.plus(value));
  // The sum of what they lose is 2³² for each that wraps.
  const lost = equal(total(symbols).times(2n).minus(total(doubled)), 6n * 2n ** 32n + parity);
  const found = new Prover(terms, [], new Budget(100_000)).find(lost);
  expect(found.kind).toBe(kind);
  for (const symbol of kind === "solution" ? symbols : [])
    expect(found.values.of(symbol)).toBeGreaterThanOrEqual(2n ** 31n);
});

test("bounds that add up to more than a 46-bit integer holds don't move it out of its range", () => {
  const terms = new Terms();
  const parts = upTo(1, 5).map((k) => terms.symbol(`x${k}`, { min: 2n ** 44n - 1n }));
  const total = parts.reduce((sum, part) => sum.plus(part));
  const wrapped = terms.wrap(total, 46, "unsigned");
  expect(new Prover(terms, [], new Budget(10_000)).find(atLeast(wrapped, total)).kind).toBe("none");
});

test("a contradiction behind forty choices that play no part in it takes few steps", () => {
  const terms = new Terms();
  const choices = upTo(1, 40).map((k) => not(equal(terms.symbol(`c${k}`), 0n)));
  for (const name of "xy") terms.symbol(name);
  const contradiction = parseCondition(
    terms,
    "(x > y || x < y - 4) && (x == y || x == y - 2)",
    Polynomial.variable,
  );
  expect(new Prover(terms, [], new Budget(10_000)).excludes(...choices, contradiction)).toBe(true);
});
