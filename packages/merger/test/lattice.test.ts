import { Context, UNBOUNDED } from "@x/scev";
import { describe, expect, test } from "vitest";
import * as m from "../src";

const sparse = (name, type = "f64") => m.tensor(name, [m.compressed("i")], { type });
const [a, b, c] = ["a", "b", "c"].map((name) => sparse(name));
const [d, e] = ["d", "e"].map((name) => m.tensor(name, [m.dense("i")]));
const [p, q] = ["p", "q"].map((name) => sparse(name, "i32"));
const op = m.binary;
const add = (x, y) => op("add", x, y);
const mul = (x, y) => op("mul", x, y);
const same = (x) => x;
const names = (operands) => operands.map(({ name }) => name).join("");
const points = (lattice) =>
  lattice.map(
    (point) => `${names(point.operands)}: ${m.printExpression(point.expression).replaceAll("(i)", "")}`,
  );
const optimized = (expression) => points(m.optimizeLattice(m.buildLattice(expression), "i"));

test.each(
  [
    ["s+s", add(a, b), 3, ["ab: a + b", "a: a", "b: b"]],
    ["s·s", mul(a, b), 1, ["ab: a * b"]],
    ["s·s+s", add(mul(a, b), c), 3, ["abc: (a * b) + c", "ab: a * b", "c: c"]],
    [
      "s+s+s",
      add(add(a, b), c),
      7,
      ["abc: (a + b) + c", "ac: a + c", "bc: b + c", "ab: a + b", "a: a", "b: b", "c: c"],
    ],
    ["s·s·s", mul(mul(a, b), c), 1, ["abc: (a * b) * c"]],
    ["s+d", add(a, d), 3, ["ad: a + d", "d: d"]],
    ["s·d", mul(a, d), 1, ["ad: a * d"]],
    ["d+d", add(d, e), 3, ["de: d + e"]],
    ["s−s", op("sub", a, b), 3, ["ab: a - b", "a: a", "b: -b"]],
    ["one operand twice", add(a, a), 3, ["a: a + a"]],
    ["and", op("and", p, q), 1, ["pq: p & q"]],
    ["or", op("or", p, q), 3, ["pq: p | q", "p: p", "q: q"]],
    ["xor", op("xor", p, q), 3, ["pq: p ^ q", "p: p", "q: q"]],
    ["shift", op("shl", p, q), 2, ["pq: p << q", "p: p << 0"]],
    ["less", op("lt", a, b), 3, ["ab: a < b", "a: a < 0", "b: 0 < b"]],
    ["equal", op("eq", a, b), 4, ["ab: a == b", "a: a == 0", "b: 0 == b", "_: 0 == 0"]],
    ["at most", op("le", a, b), 4, ["ab: a <= b", "a: a <= 0", "b: 0 <= b", "_: 0 <= 0"]],
    ["a threshold above zero", op("gt", a, m.constant(0.5)), 2, ["a_: a > 0.5"]],
    ["a threshold below zero", op("gt", a, m.constant(-0.5)), 4, ["a_: a > -0.5", "_: 0 > -0.5"]],
    ["equal to a literal", op("eq", a, m.constant(1)), 2, ["a_: a == 1"]],
    ["max", op("max", a, b), 3, ["ab: max(a, b)", "a: max(a, 0)", "b: max(0, b)"]],
    ["square", op("pow", a, m.constant(2)), 2, ["a_: pow(a, 2)"]],
    ["by a literal", op("div", a, m.constant(2)), 2, ["a_: a / 2"]],
    ["by zero", op("div", a, m.constant(0)), 4, ["a_: a / 0", "_: 0 / 0"]],
    ["by a run-time scalar", op("div", a, m.invariant("x")), 4, ["a_: a / x", "_: 0 / x"]],
    ["by a dense tensor", op("div", a, d), 4, ["ad: a / d", "d: 0 / d"]],
    [
      "by a tensor without zeros",
      op("div", a, m.tensor("n", [m.dense("i")], { nonzero: true })),
      2,
      ["an: a / n"],
    ],
    ["exp", m.unary("exp", a), 2, ["a: exp(a)", "_: exp(0)"]],
    ["a mask on exp", mul(a, m.unary("exp", b)), 2, ["ab: a * exp(b)", "a_: a * exp(0)"]],
    ["an index", mul(p, m.loopIndex("i")), 1, ["p_: p * i"]],
    [
      "difference of sets",
      m.customBinary("without", a, b, { left: same }),
      2,
      ["ab: without(a, b)", "a: without.left(a)"],
    ],
    ["complement", m.customUnary("hole", a, { absent: m.constant(1) }), 2, ["a: hole(a)", "_: 1"]],
    ["selection", m.select(a, (x) => op("gt", x, m.constant(1))), 1, ["a: select(a, value > 1)"]],
  ].map(([name, expression, before, after]) => ({ name, expression, before, after })),
)("lattice of $name", ({ expression, before, after }) => {
  expect(m.buildLattice(expression)).toHaveLength(before);
  expect(optimized(expression)).toEqual(after);
});

test.each(["abs", "ceil", "floor", "sqrt", "expm1", "log1p", "sin", "tanh", "relu", "re", "im"])(
  "%s keeps zero",
  (name) => {
    expect(optimized(m.unary(name, a))).toEqual([`a: ${name}(a)`]);
  },
);

test("lattices combine directly", () => {
  const [left, right] = [m.buildLattice(a), m.buildLattice(b)];
  expect(points(m.conjunction(left, right, mul))).toEqual(["ab: a * b"]);
  const union = m.disjunction(left, right, add);
  expect(points(union)).toEqual(["ab: a + b", "a: a", "b: b"]);
  expect(points(m.mapLattice(left, (x) => m.unary("neg", x)))).toEqual(["a: -a"]);
  expect(points(m.combination(left, right, add, undefined, same))).toEqual(["ab: a + b", "b: b"]);
  expect([
    m.isAbove(union[0], union[1]),
    m.isAbove(union[1], union[2]),
    m.isAbove(union[0], union[0]),
  ]).toEqual([true, false, false]);
  expect(points(m.pointsUnder(union, union[1], "i"))).toEqual(["a: a"]);
  const [both, sparseOnly, denseOnly] = m.buildLattice(add(a, d));
  expect([m.differOnlyInDense(both, sparseOnly, "i"), m.differOnlyInDense(both, denseOnly, "i")]).toEqual([
    true,
    false,
  ]);
});

test.each([
  ["s·d", mul(a, d), ["a"]],
  ["s+d", add(a, d), ["ad", "d"]],
  ["d·d", mul(d, e), ["d"]],
  ["(s+d)·s", mul(add(a, d), b), ["ab", "b"]],
  ["exp", m.unary("exp", a), ["a_", "_"]],
])("conditions of %s", (_name, expression, expected) => {
  const lattice = m.optimizedLattice(expression, "i");
  expect(lattice.map((point) => names(m.simplifyCondition(lattice, point, "i")))).toEqual(expected);
});

test.each([
  ["a·b", mul(a, b), true],
  ["a/2", op("div", a, m.constant(2)), true],
  ["a·b + a·c", add(mul(a, b), mul(a, c)), true],
  ["a + b", add(a, b), false],
  ["a/b", op("div", a, b), false],
  ["cos a", m.unary("cos", a), false],
])("a = %s in place", (_name, expression, expected) => {
  expect(m.isSingleCondition(expression, a)).toBe(expected);
});

test("a sum of 40 operands has a size and a space, though its lattice could never be built", () => {
  const sum = Array.from({ length: 40 }, (_, at) => sparse(`t${at}`)).reduce(add);
  expect(m.latticeSize(sum, "i")).toBe(2 ** 40 - 1);
  expect(m.iterationSpace(sum, "i").kind).toBe("union");
  const denseSum = Array.from({ length: 40 }, (_, at) => m.tensor(`t${at}`, [m.dense("i")])).reduce(add, a);
  expect(m.optimizedLattice(denseSum, "i")).toHaveLength(2);
});

test("a dense space names its cause", () => {
  const exp = m.unary("exp", a);
  expect(m.iterationSpace(mul(exp, m.constant(2)), "i")).toEqual({ kind: "all", cause: exp });
});

test("what may be zero, and what is invariant", () => {
  const tiny = m.constant(1e-60);
  expect([m.constant(2), m.unary("neg", tiny), m.invariant("x", { nonzero: true })].some(m.mayBeZero)).toBe(
    false,
  );
  expect(
    [
      m.constant(0),
      m.constant(Number.NaN),
      m.cast(tiny, "f32"),
      m.cast(m.constant(0.5), "i32"),
      m.invariant("x"),
      d,
    ].every(m.mayBeZero),
  ).toBe(true);
  expect([
    m.isInvariant(a),
    m.isInvariant(a, "j"),
    m.isInvariant(m.reduce("add", "i", a)),
    m.isInvariant(m.loopIndex("i")),
  ]).toEqual([false, true, true, false]);
});

test("types are inferred, and operands cast", () => {
  const [z, f] = [sparse("z", "complex"), sparse("f", "f32")];
  const types = [
    add(p, sparse("w", "i64")),
    add(p, f),
    add(f, f),
    mul(z, p),
    m.unary("abs", z),
    m.unary("sqrt", p),
    op("eq", z, z),
  ].map(({ type }) => type);
  expect(types).toEqual(["i64", "f64", "f32", "complex", "f64", "f64", "f64"]);
  expect(m.printExpression(add(p, a))).toBe("f64(p(i)) + a(i)");
  expect(() => op("lt", z, a)).toThrow("'lt' is not defined for complex values");
  expect(() => op("xor", a, p)).toThrow("'xor' is not defined for f64 values");
});

describe("subscripts", () => {
  const context = new Context();
  const [i, k] = ["i", "k"].map((name) => context.unknown(name, UNBOUNDED));

  test("the inner loop of an affine subscript drives its level", () => {
    const image = m.tensor("I", [m.compressed(context.offset(context.add(context.scale(i, 2n), k), -1n))]);
    expect(m.printExpression(image)).toBe("I(2*i+k-1)");
    expect([m.loopOver("i").levelKind(image), m.loopOver("k", ["i"]).levelKind(image)]).toEqual([
      "undefined",
      "compressed",
    ]);
  });

  test("a recurrence is affine in its loop's name, and a product is refused", () => {
    const subscript = context.recurrence(
      [context.constant(1n, UNBOUNDED), context.constant(3n, UNBOUNDED)],
      context.loop("j"),
    );
    expect(m.affineForm(subscript)).toEqual({ coefficients: new Map([["j", 3n]]), constant: 1n });
    expect(() => m.affineForm(context.mul(i, k))).toThrow("not affine");
  });

  test("a diagonal is sparse if any of its levels is", () => {
    expect(m.loopOver("i").levelKind(m.tensor("A", [m.dense("i"), m.singleton("i")]))).toBe("singleton");
  });
});

test("dumps", () => {
  const lattice = m.optimizedLattice(op("eq", a, b), "i");
  expect(m.printLattice(lattice, "i").split("\n")).toEqual([
    "a(i) & b(i)  ->  a(i) == b(i)",
    "a(i)         ->  a(i) == 0",
    "b(i)         ->  0 == b(i)",
    "every i      ->  0 == 0",
  ]);
  expect(m.latticeEdges(lattice, "i")).toEqual([
    [0, 1],
    [0, 2],
    [1, 3],
    [2, 3],
  ]);
  expect(m.latticeToDot(m.buildLattice(sparse('x"')), "i")).toContain(
    String.raw`p0 [label="x\"(i)\nx\"(i)"];`,
  );
});
