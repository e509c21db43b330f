import { entries, formatName, fromDense, toDense } from "@x/tensor";
import { describe, expect, test } from "vitest";
import { compile } from "../src/index";
import { evaluate, matrix, readBy, vector } from "./support/tensors";

const rows = [
  [1, 0, 2],
  [0, 0, 0],
  [3, -4, 0],
];
const [x, ones] = [vector([1, 2, 3]), vector([1, 1, 1])];

describe.each(["csr", "csc", "dcsr", "coo"])("with A in %s", (format) => {
  const A = matrix(rows, format);
  test.each([
    ["b is added once", "y(i) = A(i,j) * x(j) + b(i)", { A, x, b: ones }, [8, 1, -4]],
    ["b is summed if it is inside", "y(i) = (A(i,j) + b(i)) * x(j)", { A, x, b: ones }, [13, 6, 1]],
    ["two sums over one name", "y(i) = sum(j, A(i,j)) * sum(j, x(j))", { A, x }, [18, 0, -6]],
    [
      "a reduction may shadow an index",
      "y(i) = x(i) / sum(i, x(i))",
      { x: vector([1, 1, 2]) },
      [0.25, 0.25, 0.5],
    ],
    ["absent times NaN is absent", "y(i) = A(i,j) * x(j)", { A, x: vector([1, 2, NaN]) }, [NaN, 0, -5]],
    ["so is an empty row's sum", "y(i) = sum(j, A(i,j)) * x(i)", { A, x: vector([1, NaN, 1]) }, [3, 0, -1]],
    ["a literal zero is not absent", "y(i) = 0 * x(i)", { x: vector([1, NaN, Infinity]) }, [0, NaN, NaN]],
    ["max counts absent entries", "y(j) = max(i, A(i,j))", { A }, [3, 0, 2]],
    ["so does prod", "y(i) = prod(j, A(i,j) + 1)", { A }, [6, 1, -12]],
    ["and a sum that doesn't keep zero", "s = sum(i, j, A(i,j) == 0)", { A }, [5]],
    ["max of an index and a value", "y(i) = max(i, x(i) - 2)", { x }, [0, 1, 2]],
    ["an index is a value", "L(i,j) = A(i,j) * (i > j)", { A }, [0, 0, 0, 0, 0, 0, 3, -4, 0]],
    [
      "a zero divisor fills its column",
      "B(i,j) = A(i,j) / d(j)",
      { A, d: vector([1, 0, 2]) },
      [1, NaN, 1, 0, NaN, 0, 3, -Infinity, 0],
    ],
    ["a threshold below zero fills all", "B(i,j) = A(i,j) > t", { A, t: -1 }, [1, 1, 1, 1, 1, 1, 1, 0, 1]],
    [
      "a product of divisors may underflow",
      "B(i,j) = A(i,j) / (d(i) * d(j))",
      { A, d: vector([1, 1e-200, 1]) },
      [1, 0, 2, 0, NaN, 0, 3, -4e200, 0],
    ],
    [
      "a bracket cancels no digits",
      "y(i) = (1 - A(i,j)) * d(j)",
      { A, d: vector([1e20, 1, 1]) },
      [0, 1e20, -2e20],
    ],
    [
      "not even in a mask",
      "y(i) = (1 - A(i,j) * A(i,j)) * d(j)",
      { A, d: vector([1e20, 5, 1]) },
      [2, 1e20, -8e20],
    ],
    ["or a scalar", "s = (A(0,j) - 1) * d(j)", { A, d: vector([1e20, 5, 1]) }, [-4]],
    ["+= adds once", "y(i) += A(i,j) * x(j)", { A, x, y: ones }, [8, 1, -4]],
    ["the output is read before it is written", "x(i) = A(i,j) * x(j)", { A, x }, [7, 0, -5]],
    ["even when it is transposed", "A(i,j) = A(j,i)", { A }, [1, 0, 3, 0, 0, -4, 2, 0, 0]],
    ["a row by its number", "y(j) = A(2,j)", { A }, [3, -4, 0]],
    ["a convolution", "B(i,j) = A(i+p,j) * f(p)", { A, f: vector([1, 10]) }, [1, 0, 2, 30, -40, 0]],
    ["differences stop one short", "B(i,j) = A(i+1,j) - A(i,j)", { A }, [-1, 0, -2, 3, -4, 0]],
    ["subscripts on the left add up", "y(i+j) = A(i,j)", { A }, [1, 0, 5, -4, 0]],
    ["a diagonal matrix", "D(i,i) = sum(j, A(i,j))", { A }, [3, 0, 0, 0, 0, 0, 0, 0, -1]],
  ])("%s: %s", (_name, source, inputs, expected) => {
    expect(evaluate(source, inputs)).toEqual(expected);
  });
});

test("an infinity is not distributed over a sum", () => {
  const inputs = { A: matrix([[2, -1]]), B: matrix([[1], [1]]), x: vector([Infinity]) };
  expect(evaluate("y(i) = A(i,j) * B(j,k) * x(k)", inputs)).toEqual([Infinity]);
});

test("nor is it under a comparison, which would hide the NaN", () => {
  const inputs = { A: matrix([[2, -1]]), B: matrix([[1], [1]]), x: vector([Infinity]) };

  expect(evaluate("y(i) = sum(k, sum(j, A(i,j) * B(j,k)) * x(k)) > 0", inputs)).toEqual([1]);
});

test("an empty row stays absent in a temporary", () => {
  const inputs = { A: matrix([[NaN, 2]]), B: matrix([[0], [3]]), x: vector([5]) };
  expect(evaluate("y(i) = A(i,j) * B(j,k) * x(k)", inputs)).toEqual([30]);
});

test("reductions over nothing give their identity", () => {
  const empty = fromDense([1, 2, 0], [], { format: "csf" });
  const results = ["sum", "prod", "min", "max"].map((name) =>
    evaluate(`y(i,j) = ${name}(k, T(i,j,k))`, { T: empty }),
  );
  expect(results.map(([first]) => first)).toEqual([0, 1, Infinity, -Infinity]);
});

test("a shape sizes what the inputs don't", () => {
  expect(evaluate("B(i,j) = x(i)", { x }, { shape: [3, 2] })).toEqual([1, 1, 2, 2, 3, 3]);
});

test("a one-column matrix binds to a vector, and a 1×1 one to a scalar", () => {
  expect(evaluate("y(i) = s * x(i)", { x: matrix([[1], [0], [3]]), s: matrix([[2]]) })).toEqual([2, 0, 6]);
});

describe("types", () => {
  test("i64 is exact beyond 2^53", () => {
    const big = vector([2n ** 60n + 1n], "s", "i64");
    expect(evaluate("y(i) = x(i) + 9007199254740993", { x: big })).toEqual([2n ** 60n + 2n ** 53n + 2n]);
  });

  test("integers truncate, wrap and never trap", () => {
    const inputs = { a: vector([7, -7, 1, -(2 ** 31)], "s", "i32"), b: vector([2, 2, 0, -1], "s", "i32") };
    expect(evaluate("y(i) = a(i) / b(i)", inputs)).toEqual([3, -3, 0, -(2 ** 31)]);
  });

  test("a fraction makes integer tensors f64", () => {
    expect(evaluate("y(i) = s * x(i)", { s: 0.5, x: vector([1, 3], "s", "i32") })).toEqual([0.5, 1.5]);
    expect(evaluate("y(i) = s * x(i)", { s: 2 ** 31, x: vector([1], "s", "i32") }).map(Number)).toEqual([
      2 ** 31,
    ]);
    expect(evaluate("y(i) = s * x(i)", { s: 1e30, x: vector([1], "s", "i32") })).toEqual([1e30]);
  });

  test.each([
    ["y(i) = sqrt(z(i))", [2, 1, 0, 2, 0, 0]],
    ["y(i) = z(i) * x(i)", [3, 4, -8, 0, 0, 0]],
    ["y(i) = abs(z(i))", [5, 4, 0]],
    ["s = conj(z(i)) * z(i)", [41, 0]],
  ])("complex: %s", (source, expected) => {
    const z = vector([{ re: 3, im: 4 }, { re: -4, im: 0 }, 0], "s", "complex");
    expect(evaluate(source, readBy(compile(source), { z, x }))).toEqual(expected);
  });

  test.each([
    ["exp(log(z))", "z"],
    ["pow(z, 2)", "z * z"],
    ["sin(z) * sin(z) + cos(z) * cos(z)", "1"],
    ["cosh(z) + sinh(z)", "exp(z)"],
  ])("complex: %s is %s", (left, right) => {
    expect(evaluate(`s = abs(${left} - ${right})`, { z: { re: -0.5, im: 1.25 } })[0]).toBeLessThan(1e-14);
  });
});

describe("semirings", () => {
  const weights = matrix([
    [0, 4, 1],
    [0, 0, 0],
    [0, 2, 0],
  ]);

  test("min-plus relaxes distances, and a dense result holds infinity where nothing leads", () => {
    const relax = compile("e(j) = d(i) * W(i,j)", { semiring: "min-plus", formats: { e: "dense" } });
    expect([...toDense(relax.run({ W: weights, d: vector([0, Infinity, 1]) }))]).toEqual([Infinity, 3, 1]);
  });

  test("a sparse result keeps a 0 that isn't the semiring's zero", () => {
    const semiring = { add: "max(a, b)", multiply: "a + b", zero: -Infinity };
    const result = compile("P(i,j) = W(i,k) * V(k,j)", { semiring }).run({
      W: weights,
      V: matrix([[0], [-4], [0]]),
    });
    expect([...entries(result)]).toEqual([
      [[0, 0], 0],
      [[2, 0], -2],
    ]);
  });

  test.each(["dense", "sd", "csc"])("converting to %s keeps absent entries absent, and zeros stored", (W) => {
    const options = { semiring: "min-plus", formats: { W, d: "s", e: "dense" } };
    expect(evaluate("e(j) = d(i) * W(i,j)", { W: weights, d: vector([0, Infinity, 1]) }, options)).toEqual([
      Infinity,
      3,
      1,
    ]);
  });

  test("the greatest integer absorbs as infinity does", () => {
    const inputs = { W: weights, d: vector([2 ** 31 - 1, 0, 1]) };
    const options = { semiring: "min-plus", type: "i32", formats: { e: "dense" } };
    expect(evaluate("e(j) = d(i) * W(i,j)", inputs, options)).toEqual([2 ** 31 - 1, 3, 2 ** 31 - 1]);
  });
});

test.each([
  ["C(i,j) = A(i,j) + B(i,j)", { A: "csr", B: "csr" }, "csr"],
  ["C(i,j) = A(i,j) + B(i,j)", { A: "csc", B: "csc" }, "csc"],
  ["C(i,j) = A(i,j) * B(i,j)", { A: "coo", B: "coo" }, "dcsr"],
  ["C(i,j) = A(i,k) * B(j,k)", { A: "csr", B: "csr" }, "csr"],
  ["C(i,j) = A(i,j) / d(j)", { A: "csr" }, "csr"],
  ["C(i,j) = exp(A(i,j)) - 1", { A: "csr" }, "csr"],
  ["C(i,j) = exp(A(i,j))", { A: "csr" }, "dense"],
  ["C(i,j) = A(i,j) + B(i,j)", { A: "csr" }, "dense"],
  ["C(i,k) = A(i,j) * B(j,k)", { A: "csr" }, "dense"],
  ["y(i) = A(i,j) * x(j)", { A: "csr" }, "dense"],
  ["y(i) = A(i,j) * x(j)", { A: "csc" }, "dense"],
  ["y(i) = A(i,j) * x(j)", { A: "csc", x: "s" }, "csf"],
  ["y(i) = 2 * x(i)", { x: "s" }, "csf"],
])("the result of %s with %o is %s", (source, formats, expected) => {
  expect(formatName(compile(source, { formats }).outputFormat)).toBe(expected);
});

test("the real part of a complex sum has every term", () => {
  const z = fromDense(
    [9],
    Array.from({ length: 9 }, (_, at) => ({ re: 2 ** at, im: 1 })),
  );
  expect(evaluate("s = real(sum(i, z(i)))", { z })).toEqual([511]);
});
