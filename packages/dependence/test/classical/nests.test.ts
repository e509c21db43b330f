import fc from "fast-check";
import { expect, test } from "vitest";
import { banerjee, deltaTest, gcdTest, sameLoops, testSubscripts } from "../../src";
import { classifySubscript, partitionSubscripts } from "../../src/classical/classify";
import { intersectDeltaConstraints } from "../../src/classical/delta-constraint";
import { conflicts, denied, loop, oracleOver, pair, poly, range, samples, WORLDS } from "./enumeration";

const square = sameLoops([loop("i", 10), loop("j", 10)]);

function questions(symbolic, fewest, most) {
  const slope = fc.constantFrom(0, 0, 0, 0, 1, 1, 1, -1, 2, -2, 4, ...(symbolic ? ["n", "m"] : []));
  const offset = fc.constantFrom(0, 0, 1, -1, 2, 3, ...(symbolic ? ["n", "m", "2*n"] : []));
  const form = fc.tuple(slope, slope, slope, offset).map(([a, b, c, d]) =>
    poly(a)
      .times(poly("i"))
      .plus(poly(b).times(poly("j")))
      .plus(poly(c).times(poly(c === 1 ? "j" : "i")))
      .plus(poly(d)),
  );
  const subscripts = fc.oneof(
    fc.record({ source: form, sink: form }),
    fc.tuple(form, offset).map(([source, shift]) => ({ source, sink: source.plus(poly(shift)) })),
  );
  const outer = fc.constantFrom(1, 3, 4, ...(symbolic ? [undefined, "m", "n"] : []));
  const inner = fc.oneof(outer, fc.constantFrom("i", "3-i", ...(symbolic ? ["n*i", "m-i"] : [])));
  const loops = fc
    .tuple(outer, inner, inner, fc.constantFrom(0, 1, 2, 2, 2))
    .map(([i, j, other, common]) => ({
      source: [loop("i", i), loop("j", j)],
      sink: [loop("i", i), loop("j", common === 2 ? j : other)],
      common,
    }));
  const values = symbolic ? fc.constantFrom(...WORLDS) : fc.constant([{}]);
  return samples(
    fc.tuple(fc.array(subscripts, { minLength: fewest, maxLength: most }), loops, values),
    symbolic ? 700 : 1500,
  );
}

test.each([
  ["GCD", 1, 1, ([only], loops) => gcdTest(only, loops)],
  ["Banerjee", 1, 1, ([only], loops, oracle) => banerjee(only, loops, oracle)],
  [
    "Delta",
    2,
    3,
    (pairs, loops, oracle) =>
      partitionSubscripts(pairs, loops).length === 1 && deltaTest(pairs, loops, oracle),
  ],
  ["the whole suite", 0, 3, testSubscripts],
])("%s denies no conflict that enumeration finds", (_name, fewest, most, run) => {
  const seen = { independent: 0, possible: 0 };
  for (const [pairs, loops, values] of [
    ...questions(false, fewest, most),
    ...questions(true, fewest, most),
  ]) {
    const result = run(pairs, loops, oracleOver(values));
    if (!result) continue;
    const found = values.flatMap((symbols) => conflicts(pairs, loops, symbols));
    expect(denied(result, found), result.explanation ?? JSON.stringify(result.steps)).toBeUndefined();
    seen[result.kind]++;
  }
  expect(Math.min(seen.independent, seen.possible)).toBeGreaterThan(100);
});

test("Banerjee's vectors are exact for unit coefficients in a square", () => {
  const unit = fc.constantFrom(-1, 1);
  const loops = sameLoops([loop("i", 4), loop("j", 3)]);
  const expand = ([first, ...rest]) =>
    first === undefined
      ? [""]
      : [...(first === "*" ? "<=>" : first)].flatMap((d) => expand(rest).map((tail) => d + tail));
  for (const [a, b, gap] of samples(fc.tuple(unit, unit, fc.integer({ min: -7, max: 7 })), 100)) {
    const source = poly(`${a}*i`).plus(poly(`${b}*j`));
    const subscripts = { source, sink: source.plus(BigInt(gap)) };
    const real = conflicts([subscripts], loops).map(({ levels }) =>
      levels.map(({ direction }) => direction).join(""),
    );
    expect(new Set(banerjee(subscripts, loops).vectors?.flatMap(expand))).toEqual(new Set(real));
  }
});

test("constraints intersect in exactly their common points", () => {
  const small = fc.integer({ min: -3, max: 3 }).map(poly);
  const coordinate = fc.integer({ min: 0, max: 5 }).map(poly);
  const constraint = fc.oneof(
    fc.record({ kind: fc.constant("line"), a: small, b: small.filter((b) => !b.isZero), gap: small }),
    fc.record({ kind: fc.constant("distance"), distance: small }),
    fc.record({ kind: fc.constant("point"), source: coordinate, sink: coordinate }),
  );
  const holds = (c, [i, j]) =>
    (c.kind === "line" && c.a.times(i).minus(c.b.times(j)).equals(c.gap)) ||
    (c.kind === "distance" && c.distance.equals(j - i)) ||
    (c.kind === "point" && c.source.equals(i) && c.sink.equals(j));
  const plane = range(0, 5).flatMap((i) => range(0, 5).map((j) => [BigInt(i), BigInt(j)]));
  const kinds = samples(fc.tuple(constraint, constraint), 1000).map(([first, second]) => {
    const both = intersectDeltaConstraints(first, second, poly(6));
    expect(plane.filter((p) => holds(both, p))).toEqual(
      plane.filter((p) => holds(first, p) && holds(second, p)),
    );
    return both.kind;
  });
  expect(new Set(kinds)).toEqual(new Set(["empty", "point", "line", "distance"]));
});

test.each([
  ["ZIV", "n", "3"],
  ["SIV", "n*i", "2"],
  ["RDIV", "i", "j"],
  ["MIV", "i + j", "i"],
  ["nonlinear", "i*j", "i"],
])("class %s", (expected, source, sink) => {
  expect(classifySubscript(pair(source, sink), square)).toBe(expected);
});

test("subscripts that share a loop are coupled", () => {
  expect(
    partitionSubscripts([pair("i", "i"), pair("1", "n"), pair("j", "j"), pair("i", "j")], square),
  ).toEqual([
    { kind: "separable", subscripts: [1] },
    { kind: "coupled", subscripts: [0, 2, 3] },
  ]);
});

test.each([
  ["two distances for one loop", [pair("i + 1", "i"), pair("i + 2", "i")], "Delta"],
  ["propagation leaves an odd gap", [pair("i", "i"), pair("i + 2*j", "i + 2*j + 1")], "strong SIV"],
  ["even and odd", [pair("2*i + 4*j", "6*i + 1")], "GCD"],
  ["too far apart", [pair("i + j", "i + j + 19")], "Banerjee"],
  ["disjoint ranges", [pair("i", "j + 10")], "exact RDIV"],
])("independent: %s", (_name, pairs, decidedBy) => {
  expect(testSubscripts(pairs, square)).toMatchObject({ kind: "independent", decidedBy });
});

test.each([
  ["a transpose", [pair("i", "j"), pair("j", "i")], ["<>", "==", "><"], true],
  ["a propagated distance", [pair("i + 1", "i"), pair("i + j", "i + j")], ["<>"], false],
  ["a scalar level", [pair("j", "j")], ["*="], true],
  ["the far corner", [pair("i + j", "i + j + 18")], [">>"], false],
])("possible: %s", (_name, pairs, vectors, loopIndependent) => {
  const result = testSubscripts(pairs, square);
  expect([result.vectors.map((vector) => vector.join("")), result.loopIndependent]).toEqual([
    vectors,
    loopIndependent,
  ]);
  expect(result.levels.map(({ scalar }) => scalar)).toEqual([vectors[0] === "*=", false]);
});

test("the steps explain themselves", () => {
  const { steps } = testSubscripts([pair("i + 1", "i"), pair("i + j", "i + j")], square);
  expect(steps.map(({ test, explanation }) => `${test}: ${explanation}`)).toEqual([
    "strong SIV: The subscripts meet at distance i′ - i = 1.",
    "Delta: With i′ - i = 1, i - i′ + j - j′ = 0 becomes j - j′ = 1.",
    "strong SIV: The subscripts meet at distance j′ - j = -1.",
  ]);
});
