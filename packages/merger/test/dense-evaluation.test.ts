import fc from "fast-check";
import { expect, test } from "vitest";
import * as m from "../src";

const sparse = ["a", "b", "c", "e"].map((name) => m.tensor(name, [m.compressed("i")]));
const leaves = [
  ...sparse,
  ...sparse,
  m.tensor("d", [m.dense("i")]),
  m.tensor("u", [m.compressed("j")]),
  ...[0, 2, -1].map((value) => m.constant(value)),
];

const functions = {
  neg: (x) => -x,
  abs: Math.abs,
  exp: Math.exp,
  cos: Math.cos,
  sqrt: Math.sqrt,
  not: (x) => Number(x === 0),
};
const operators = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  pow: Math.pow,
  min: Math.min,
  max: Math.max,
  eq: (x, y) => Number(x === y),
  ne: (x, y) => Number(x !== y),
  lt: (x, y) => Number(x < y),
  le: (x, y) => Number(x <= y),
  gt: (x, y) => Number(x > y),
  ge: (x, y) => Number(x >= y),
};
const twice = (x) => m.binary("add", x, x);
const maybe = (value) => fc.constantFrom(value, undefined);

const expressions = (custom) =>
  fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4, depthSize: "large" },
      fc.constantFrom(...leaves),
      fc.tuple(fc.constantFrom(...Object.keys(functions)), tie("node")).map((parts) => m.unary(...parts)),
      {
        weight: 4,
        arbitrary: fc
          .tuple(
            fc.constantFrom(...(custom ? ["add", "mul"] : Object.keys(operators))),
            tie("node"),
            tie("node"),
          )
          .map((parts) => m.binary(...parts)),
      },
      ...(custom
        ? [
            tie("node").map((x) => m.select(x, (value) => m.binary("gt", value, m.constant(0)))),
            fc
              .tuple(tie("node"), fc.record({ present: maybe(twice), absent: maybe(m.constant(7)) }))
              .map((parts) => m.customUnary("f", ...parts)),
            fc
              .tuple(
                tie("node"),
                tie("node"),
                fc.record({
                  overlap: maybe((x, y) => m.binary("min", x, y)),
                  left: maybe(twice),
                  right: maybe(twice),
                }),
              )
              .map((parts) => m.customBinary("g", ...parts)),
          ]
        : []),
    ),
  })).node;

/** `undefined` is no entry. Zeros lose their sign. */
const applyUnary = (name, x) =>
  x === undefined && functions[name](0) === 0 ? undefined : functions[name](x ?? 0) + 0;
const applyBinary = (name, x, y) => {
  const lacking =
    name === "mul"
      ? x === undefined || y === undefined
      : name === "add" && x === undefined && y === undefined;
  return lacking ? undefined : operators[name](x ?? 0, y ?? 0) + 0;
};

/** Evaluates the whole expression at one coordinate, with no lattice. */
function evaluate(node, values) {
  const [x, y] = m.operandsOf(node).map((operand) => evaluate(operand, values));
  const branch = (body, ...operands) =>
    body && evaluate(body(...operands.map((value) => m.constant(value))), values);
  switch (node.kind) {
    case "tensor":
      return values[node.name];
    case "constant":
      return node.value;
    case "unary":
      return applyUnary(node.operator, x);
    case "binary":
      return applyBinary(node.operator, x, y);
    case "select":
      return x !== undefined && branch(node.predicate, x) ? x : undefined;
    case "customUnary":
      return x === undefined ? node.branches.absent?.value : branch(node.branches.present, x);
    default:
      if (x === undefined) return y === undefined ? undefined : branch(node.branches.right, y);
      return y === undefined ? branch(node.branches.left, x) : branch(node.branches.overlap, x, y);
  }
}

const builder = (values) => ({
  tensor: ({ name }) => {
    expect(values[name]).toBeDefined();
    return values[name];
  },
  absent: () => undefined,
  constant: (value) => value,
  unary: applyUnary,
  binary: applyBinary,
  select: (condition, value) => (condition ? value : undefined),
  ifPresent: (value, present, absent) => (value === undefined ? absent : present),
});

function contains(space, values) {
  if (space.kind === "entries") return values[space.access.name] !== undefined;
  if (space.kind === "union") return contains(space.left, values) || contains(space.right, values);
  return space.kind === "intersection"
    ? contains(space.left, values) && contains(space.right, values)
    : space.kind === "all";
}

test.each([
  ["built-in", false],
  ["user-defined", true],
])("lattices of %s operators agree with dense evaluation", (_name, custom) => {
  const seen = { inside: 0, outside: 0, compared: 0 };
  const numbers = fc.array(fc.constantFrom(-2, 0, 0.5, 1, 3), { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(expressions(custom), numbers, (expression, [a, b, c, e, d, u]) => {
      const lattice = m.optimizedLattice(expression, "i");
      const space = m.iterationSpace(expression, "i");
      expect(m.latticeSize(expression, "i")).toBeGreaterThanOrEqual(lattice.length);
      for (let mask = 0; mask < 16; mask++) {
        const values = { a, b, c, e, d, u };
        for (const [bit, { name }] of sparse.entries()) if (mask & (1 << bit)) delete values[name];
        const has = ({ name }) => name in values;
        const point = lattice.find((candidate) => m.sparseOperands(candidate, "i").every(has));
        expect(contains(space, values)).toBe(point !== undefined);
        seen[point === undefined ? "outside" : "inside"]++;
        const expected = evaluate(expression, values) ?? 0;
        // Whether a zero such as that of `a < b` is absent or stored shows only when it multiplies a non-finite value.
        if (!custom && hidesNaN(expression, values)) continue;
        seen.compared++;
        expect((point && m.rebuild(point.expression, builder(values))) ?? 0).toBe(expected);
        expect(
          m.rebuild(
            m.withoutOperands(expression, (access) => !has(access)),
            builder(values),
          ) ?? 0,
        ).toBe(expected);
      }
    }),
    { seed: 6, numRuns: 600 },
  );
  expect(Math.min(seen.inside, seen.outside)).toBeGreaterThan(500);
  expect(seen.compared).toBeGreaterThan(9000);
});

function hidesNaN(node, values) {
  const operands = m.operandsOf(node);
  const hides =
    node.operator === "mul" &&
    operands.some((operand) => operand.kind !== "tensor" && evaluate(operand, values) === 0) &&
    Number.isNaN(evaluate(node, values));
  return hides || operands.some((operand) => hidesNaN(operand, values));
}
