import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  exactRdiv,
  exactSiv,
  sameLoops,
  strongSiv,
  symbolicRdiv,
  weakCrossingSiv,
  weakZeroSinkSiv,
  weakZeroSourceSiv,
  ziv,
} from "../../src";
import { conflicts, denied, loop, oracleOver, pair, poly, range, samples, WORLDS } from "./enumeration";

const line = (slope, counter, offset) => poly(slope).times(poly(counter)).plus(poly(offset));
const SLOPES = [-3, -2, -1, 1, 2, 3];
const slope = fc.constantFrom(1, -1, 2, -2, "n", "-n", "2*n", "n+1", "m");
const offset = fc.constantFrom(
  0,
  1,
  -1,
  2,
  5,
  "n",
  "-n",
  "2*n",
  "2*n+1",
  "m",
  "n*m",
  "m-1",
  "2*m-2",
  "n*m-n",
);
const trips = fc.constantFrom(undefined, 1, 2, 4, "n", "m", "m+1");
const world = fc.constantFrom(...WORLDS);

describe.each([
  ["strong", strongSiv, (a) => [a, a]],
  ["weak-crossing", weakCrossingSiv, (a) => [a, poly(a).negated()]],
  ["weak-zero source", weakZeroSourceSiv, (a) => [0, a]],
  ["weak-zero sink", weakZeroSinkSiv, (a) => [a, 0]],
  ["exact", exactSiv, (a, b) => [a, b]],
])("%s SIV", (name, run, slopes) => {
  test("equals enumeration on constants", () => {
    const seen = { independent: 0, possible: 0 };
    const cases = SLOPES.flatMap((a) => (name === "exact" ? SLOPES : [0]).map((b) => slopes(a, b)));
    for (const [a, b] of cases) {
      for (const [gap, count] of range(-13, 13).flatMap((gap) => [1, 2, 3, 5].map((count) => [gap, count]))) {
        const subscripts = { source: line(a, "i", 0), sink: line(b, "i", gap) };
        const result = run(subscripts, loop("i", count));
        const found = conflicts([subscripts], sameLoops([loop("i", count)]));
        const levels = found.map(({ levels }) => levels[0]);
        seen[result.kind]++;
        expect(denied(result, found)).toBeUndefined();
        expect(result.directions ?? []).toEqual(
          [...new Set(levels.map(({ direction }) => direction))].sort(),
        );
        if (found.length === 0) continue;
        expect(result.distance !== undefined).toBe(new Set(levels.map(({ i, j }) => j - i)).size === 1);
        if (name === "weak-crossing")
          expect(result.splitIteration !== undefined).toBe(levels.some(({ i, j }) => i !== j));
        if (!name.startsWith("weak-zero")) continue;
        const moving = Number(name.endsWith("source") ? levels[0].j : levels[0].i);
        expect([result.peelFirst, result.peelLast]).toEqual([moving === 0, moving === count - 1]);
      }
    }
    expect(Math.min(seen.independent, seen.possible)).toBeGreaterThan(50);
  });

  test("denies no conflict for any value of the symbols", () => {
    const seen = { independent: 0, possible: 0 };
    for (const [a, b, p, q, count, values] of samples(
      fc.tuple(slope, slope, offset, offset, trips, world),
      1500,
    )) {
      const [left, right] = slopes(a, b);
      const subscripts = { source: line(left, "i", p), sink: line(right, "i", q) };
      const result = run(subscripts, loop("i", count), oracleOver(values));
      const found = values.flatMap((symbols) =>
        conflicts([subscripts], sameLoops([loop("i", count)]), symbols),
      );
      expect(denied(result, found), result.explanation).toBeUndefined();
      seen[result.kind]++;
    }
    expect(Math.min(seen.independent, seen.possible)).toBeGreaterThan(10);
  });
});

test("ZIV equals enumeration, given a perfect oracle", () => {
  const kinds = samples(fc.tuple(offset, offset, world), 300).map(([p, q, values]) => {
    const meet = values.some((symbols) => conflicts([pair(p, q)], sameLoops([]), symbols).length > 0);
    const { kind } = ziv(pair(p, q), oracleOver(values));
    expect(kind).toBe(meet ? "possible" : "independent");
    return kind;
  });
  expect(new Set(kinds).size).toBe(2);
});

test("exact RDIV equals enumeration", () => {
  const [small, gap, count] = [
    fc.constantFrom(...SLOPES),
    fc.integer({ min: -12, max: 12 }),
    fc.integer({ min: 1, max: 5 }),
  ];
  const kinds = samples(fc.tuple(small, small, gap, count, count), 1000).map(([a, b, q, m, n]) => {
    const subscripts = { source: line(a, "i", 0), sink: line(b, "j", q) };
    const found = conflicts([subscripts], { source: [loop("i", m)], sink: [loop("j", n)], common: 0 });
    const { kind } = exactRdiv(subscripts, loop("i", m), loop("j", n));
    expect(kind).toBe(found.length > 0 ? "possible" : "independent");
    return kind;
  });
  expect(new Set(kinds).size).toBe(2);
});

test("symbolic RDIV denies no conflict", () => {
  const kinds = samples(fc.tuple(slope, slope, offset, offset, trips, trips, world), 1000).map(
    ([a, b, p, q, m, n, values]) => {
      const subscripts = { source: line(a, "i", p), sink: line(b, "j", q) };
      const loops = { source: [loop("i", m)], sink: [loop("j", n)], common: 0 };
      const result = symbolicRdiv(subscripts, loop("i", m), loop("j", n), oracleOver(values));
      expect(
        denied(
          result,
          values.flatMap((symbols) => conflicts([subscripts], loops, symbols)),
        ),
      ).toBeUndefined();
      return result.kind;
    },
  );
  expect(new Set(kinds).size).toBe(2);
});

test.each([
  ["the upper half is out of reach", strongSiv, "i + n", "i", "n", { kind: "independent" }],
  ["one iteration more reaches it", strongSiv, "i + n", "i", "n + 1", { distance: poly("n") }],
  ["a stride that may be zero", strongSiv, "s*i", "s*i", "n", { directions: ["<", "=", ">"] }],
  ["a stride that is the trip count", strongSiv, "n*i", "n*i", "n", { directions: ["="] }],
  [
    "a reversal",
    weakCrossingSiv,
    "i",
    "2*n - i - 1",
    "2*n",
    { directions: ["<", ">"], splitIteration: { dividend: poly("n - 1"), divisor: poly(1) } },
  ],
  ["the last element", weakZeroSourceSiv, "n - 1", "i", "n", { peelLast: true, directions: ["<", "="] }],
  ["one past the last element", weakZeroSourceSiv, "n", "i", "n", { kind: "independent" }],
])("with no oracle: %s", (_name, run, source, sink, count, expected) => {
  expect(run(pair(source, sink), loop("i", count))).toMatchObject(expected);
});

test("symbolic RDIV separates two halves, and not when they overlap", () => {
  expect(symbolicRdiv(pair("i", "j + n"), loop("i", "n"), loop("j")).kind).toBe("independent");
  expect(symbolicRdiv(pair("i", "j + n - 1"), loop("i", "n"), loop("j")).kind).toBe("possible");
});

test("a test refuses subscripts of another shape", () => {
  expect(() => strongSiv(pair("2*i", "i"), loop("i", 4))).toThrow("are not a·i + p and a·i + q");
});
