import { Budget, Polynomial } from "@x/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  between,
  boundsOver,
  equal,
  iterationsOf,
  less,
  Prover,
  parseCondition,
  Terms,
  Valuation,
  where,
} from "../src";
import { grammar, upTo } from "./arbitraries";

const proverOf = (terms, facts = []) => new Prover(terms, facts, new Budget(1_000_000));
const valuation = (terms, values) => new Valuation(terms, new Map(Object.entries(values)));

test("solutions are true and proofs miss none, products and wrap-around included", () => {
  const counts = { solution: 0, none: 0, unknown: 0 };
  const grid = upTo(-4, 4).flatMap((x) => upTo(-4, 4).map((y) => ({ x, y })));
  fc.assert(
    fc.property(grammar(["x", "y"]).condition, (condition) => {
      const terms = new Terms();
      const box = ["x", "y"].map((name) => between(-4n, terms.symbol(name), 4n));
      const found = proverOf(terms, box).find(condition.build(terms));
      counts[found.kind]++;
      if (found.kind === "none") expect(grid.filter(condition.run)).toEqual([]);
      if (found.kind === "solution") {
        expect(grid.filter(condition.run)).toContainEqual({
          x: found.values.value("x"),
          y: found.values.value("y"),
        });
      }
    }),
    { seed: 7, numRuns: 300 },
  );
  expect(Math.min(counts.solution, counts.none)).toBeGreaterThan(30);
  // Products of products are beyond a few lemmas.
  expect(counts.unknown).toBeLessThan(45);
});

test.each([
  ["rows of length n", "i * n + j == k * n + l && i < k && j >= 0 && j < n && l >= 0 && l < n", "none"],
  [
    "one element too many",
    "i * n + j == k * n + l && i < k && j >= 0 && j <= n && l >= 0 && l < n",
    "solution",
  ],
  [
    "rows of length n - 2",
    "i * (n - 2) + j == k * (n - 2) + l && i < k && j >= 0 && j < n - 2 && l >= 0 && l < n - 2",
    "none",
  ],
  ["a stride of at least 2 never gives 1", "n * (i - k) == 1 && n <= -2", "none"],
  ["a stride of -1 does", "n * (i - k) == 1 && n <= -1", "solution"],
])("unbounded products: %s", (_name, text, expected) => {
  const terms = new Terms();
  for (const name of "ijkl") terms.loop(name);
  terms.symbol("n");
  expect(proverOf(terms).find(parseCondition(terms, text, Polynomial.variable)).kind).toBe(expected);
});

test("a loop starts exactly the iterations before which its condition always held", () => {
  const seen = { reached: 0, missed: 0 };
  fc.assert(
    fc.property(grammar(["k", "n"]).condition, fc.bigInt(-2n, 6n), (continues, n) => {
      const terms = new Terms();
      const fixed = equal(terms.symbol("n"), n);
      const iterations = iterationsOf(terms, terms.loop("k"), continues.build(terms));
      for (const k of upTo(0, 6)) {
        const isReached = upTo(0, Number(k) - 1).every((earlier) => continues.run({ k: earlier, n }));
        const { kind } = proverOf(terms).find(iterations, fixed, equal(Polynomial.variable("k"), k));
        expect([isReached ? "solution" : "none", "unknown"]).toContain(kind);
        if (kind !== "unknown") seen[isReached ? "reached" : "missed"]++;
      }
    }),
    { seed: 11, numRuns: 150 },
  );
  expect(Math.min(seen.reached, seen.missed)).toBeGreaterThan(250);
});

test("bounds over a triangular nest hold in every iteration", () => {
  let bounded = 0;
  fc.assert(
    fc.property(grammar(["i", "j", "n"]).integer, (value) => {
      const terms = new Terms();
      const n = terms.symbol("n", { min: -100n, max: 100n });
      const outer = terms.loop("i");
      const [i, j] = [outer, terms.loop("j", outer)].map(({ counter }) => Polynomial.variable(counter));
      const bounds = boundsOver(
        proverOf(terms),
        value.build(terms),
        where(less(i, n), less(j.times(2n), i.plus(3n))),
        outer,
      );
      if (bounds === undefined) return;
      bounded++;
      for (const size of upTo(1, 5)) {
        const values = valuation(terms, { n: size });
        const reached = upTo(0, Number(size) - 1).flatMap((row) =>
          upTo(0, (Number(row) + 2) >> 1).map((column) => value.run({ i: row, j: column, n: size })),
        );
        const outside = reached.filter(
          (result) => result < values.of(bounds.low) || result > values.of(bounds.high),
        );
        expect(values.satisfies(bounds.provided) ? outside : []).toEqual([]);
      }
    }),
    { seed: 3, numRuns: 400 },
  );
  expect(bounded).toBeGreaterThan(250);
});

test("running out of steps is an answer that names the limit", () => {
  const terms = new Terms();
  for (const name of "xy") terms.symbol(name);
  const found = new Prover(terms, [], new Budget(3)).find(
    parseCondition(terms, "3 * x + 5 * y == 7", Polynomial.variable),
  );
  expect(found).toEqual({ kind: "unknown", reason: "reached the limit of 3 solver steps", outOfSteps: true });
});
