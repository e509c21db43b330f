import { Budget, Polynomial, withinBudget } from "@x/base";
import { IntegerSet, Relation } from "@x/presburger";
import { expect, test } from "vitest";
import { RADIUS, randomCollection } from "./formulas";
import { grid, seeded } from "./random";

const RUNS = Number(process.env.PRESBURGER_RUNS ?? 40);

const keys = (tuples) => [...new Set(tuples.map((tuple) => tuple.join()))].sort();
const has = (tuples) => {
  const known = new Set(keys(tuples));
  return (tuple) => known.has(tuple.join());
};

/** The elements as [n, ...coordinates], by the library's own enumeration. */
function listed(collection) {
  return grid(1, RADIUS).flatMap(([n]) => {
    const values = { n: BigInt(n) };
    const elements =
      collection instanceof Relation
        ? collection.pairs(values)
        : collection.points(values).map((point) => [point]);
    return elements.map((points) => [n, ...points.flatMap(({ coordinates }) => coordinates.map(Number))]);
  });
}

/** Of tuples in lexicographic order, the first with each prefix. */
const firstOfEach = (tuples, prefix) =>
  tuples.filter(
    (tuple, k) => k === 0 || tuples[k - 1].slice(0, prefix).join() !== tuple.slice(0, prefix).join(),
  );

test("operations on sets agree with enumeration", () => {
  const random = seeded(11);
  const subsets = new Set();
  for (let run = 0; run < RUNS; run++) {
    const [x, y] = [randomCollection(random, "S[i, j]"), randomCollection(random, "S[i, j]")];
    const [a, b] = [IntegerSet.parse(x.text), IntegerSet.parse(y.text)];
    const check = (name, actual, expected) =>
      expect(keys(listed(actual)), `${name}\n${x.text}\n${y.text}`).toEqual(keys(expected));
    const inB = has(y.elements);
    const rest = x.elements.filter((tuple) => !inB(tuple));
    check("parse", a, x.elements);
    check("intersect", a.intersect(b), x.elements.filter(inB));
    check("subtract", IntegerSet.parse(`${a.subtract(b)}`), rest);
    check("coalesce", a.union(b).coalesce(), [...x.elements, ...y.elements]);
    check("gist", a.gist(b).intersect(b), x.elements.filter(inB));
    check(
      "project",
      a.project([1]).withoutQuantifiers(),
      x.elements.map(([n, , j]) => [n, j]),
    );
    check(
      "parameters",
      a.parameterSet(),
      x.elements.map(([n]) => [n]),
    );
    check("lexmin", a.lexmin(), firstOfEach(x.elements, 1));
    const rebuilt = a
      .pieces()
      .map(({ tuples, constraints, existentials }) => IntegerSet.of(tuples[0], constraints, existentials));
    expect(
      IntegerSet.empty()
        .union(...rebuilt)
        .equals(a),
    ).toBe(true);
    expect(a.isSubset(b)).toBe(rest.length === 0);
    subsets.add(rest.length === 0);
    expect(a.isEmpty()).toBe(x.elements.length === 0);
    if (a.isEmpty()) continue;
    const { parameters, points } = a.sample();
    expect(has(x.elements)([parameters.get("n"), ...points[0].coordinates])).toBe(true);
    const js = x.elements.map(([, , j]) => j);
    expect([a.bounds(1).min.value, a.bounds(1).max.value].map(Number)).toEqual([
      Math.min(...js),
      Math.max(...js),
    ]);
  }
  expect(subsets.size).toBe(2);
});

test("operations on relations agree with enumeration", () => {
  const random = seeded(12);
  const singleValued = new Set();
  for (let run = 0; run < RUNS; run++) {
    const [x, y, z] = ["S[i] -> S[j]", "S[i] -> T[j, k]", "S[i]"].map((head) =>
      randomCollection(random, head),
    );
    const [a, b, set] = [Relation.parse(x.text), Relation.parse(y.text), IntegerSet.parse(z.text)];
    const check = (name, actual, expected) =>
      expect(keys(listed(actual)), `${name}\n${x.text}\n${y.text}`).toEqual(keys(expected));
    const inSet = has(z.elements);
    const matching = (test, make) =>
      x.elements.flatMap((p) => y.elements.filter((q) => p[0] === q[0] && test(p, q)).map((q) => make(p, q)));
    check(
      "andThen",
      a.andThen(b),
      matching(
        (p, q) => p[2] === q[1],
        (p, q) => [p[0], p[1], q[2], q[3]],
      ),
    );
    check(
      "inverse",
      Relation.parse(`${a.inverse()}`),
      x.elements.map(([n, i, j]) => [n, j, i]),
    );
    check(
      "domain",
      b.domain(),
      y.elements.map(([n, i]) => [n, i]),
    );
    check(
      "range",
      a.range(),
      x.elements.map(([n, , j]) => [n, j]),
    );
    check(
      "deltas",
      a.deltas(),
      x.elements.map(([n, i, j]) => [n, j - i]),
    );
    check(
      "apply",
      a.apply(set),
      x.elements.filter(([n, i]) => inSet([n, i])).map(([n, , j]) => [n, j]),
    );
    check(
      "intersectRange",
      a.intersectRange(set),
      x.elements.filter(([n, , j]) => inSet([n, j])),
    );
    check(
      "identity",
      Relation.identity(set),
      z.elements.map(([n, i]) => [n, i, i]),
    );
    check("lexmax", b.lexmax(), firstOfEach(y.elements.toReversed(), 2));
    expect(a.isSingleValued()).toBe(firstOfEach(x.elements, 2).length === x.elements.length);
    singleValued.add(a.isSingleValued());
  }
  expect(singleValued.size).toBe(2);
});

test.each(["<", "<=", "=", ">=", ">"])("the lexicographic order %s", (order) => {
  const square = IntegerSet.parse("{ [i, j] : -1 <= i, j <= 1 }");
  const pairs = Relation.lexicographic(2, order).intersect(Relation.between(square, square)).pairs();
  const sign = ([a, b, c, d]) => "<=>"[Math.sign(3 * (a - c) + b - d) + 1];
  expect(keys(pairs.map((pair) => pair.flatMap(({ coordinates }) => coordinates)))).toEqual(
    keys(grid(4, 1).filter((tuple) => order.includes(sign(tuple)))),
  );
});

test("the last writer of each element that a stencil reads", () => {
  const domain = IntegerSet.parse("[T, n] -> { S[t, i] : 0 <= t < T and 0 < i < n }");
  const [t, i] = ["t", "i"].map(Polynomial.variable);
  const of = (name, ...forms) =>
    Relation.ofFunction({ name: "S", dimensions: ["t", "i"] }, name, forms).intersectDomain(domain);
  const schedule = of("", t, i);
  const earlier = of("A", i.plus(1n))
    .andThen(of("A", i).inverse())
    .intersect(schedule.compareImages(">", schedule));
  const source = earlier.andThen(schedule).lexmax().andThen(schedule.inverse());
  expect(`${source.gist(Relation.between(domain, domain))}`).toBe("[T, n] -> { S[t, i] -> S[t - 1, i + 1] }");
});

test("parameters are matched by name, and spaces stay apart", () => {
  const a = IntegerSet.parse("[n, m] -> { A[i] : 0 <= i < n; B[i] : i = m }");
  const b = IntegerSet.parse("[m, k] -> { A[i] : i >= m + k; B[i, j] }");
  expect(a.intersect(b).equals(IntegerSet.parse("[k, m, n] -> { A[i] : 0, m + k <= i < n }"))).toBe(true);
  expect(
    `${a.intersectParameters(IntegerSet.parse("[n] -> { : n <= 0 }")).projectOutParameters(["n"])}`,
  ).toBe("[m] -> { B[m] }");
  expect(
    `${a
      .filter(({ name }) => name === "A")
      .complement()
      .fixParameters({ n: 4n, m: 0n })}`,
  ).toBe("{ A[i] : i < 0 or i >= 4 }");
});

test("an unbounded set has no least point and cannot be listed", () => {
  const set = IntegerSet.parse("{ [i] : i <= 5 }");
  expect([`${set.lexmin()}`, `${set.lexmax()}`, set.bounds(0).min.kind]).toEqual([
    "{ }",
    "{ [5] }",
    "unbounded",
  ]);
  expect(() => set.points()).toThrow("unbounded");
});

test("a budget that runs out is an answer", () => {
  const set = IntegerSet.parse(
    "{ [x] : exists (a, b, c : x = 1000003a + 1700021b + 2900017c and a, b, c >= 0) }",
  );
  expect(withinBudget(() => set.complement(new Budget(10_000)))).toEqual({
    kind: "unknown",
    reason: "reached the limit of 10000 solver steps",
  });
});
