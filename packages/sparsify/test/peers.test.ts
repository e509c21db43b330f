/** What TACO and MLIR's sparsifier get wrong, refuse, or take too much code for. */
import { expect, test } from "vitest";
import { compile } from "../src/index";
import { evaluate, matrix, vector } from "./support/tensors";

const P = [
  [1, 0, 2],
  [0, 0, 0],
  [3, 4, 0],
];
const Q = [
  [0, 5, 0],
  [6, 0, 0],
  [7, 0, 8],
];
const [a, b] = [vector([0, 2, 0, 4, -1], "s"), vector([0, 2, 3, 0, 0], "s")];

test.each([
  ["C(j,k) = A(i,j) * B(i,k)", { A: matrix(P), B: matrix(Q) }, "csr", [21, 5, 24, 28, 0, 32, 0, 10, 0]],
  [
    "C(i,k) = A(i,j) * B(j,k)",
    { A: matrix(P, "dcsr"), B: matrix(Q, "dcsr") },
    "dcsr",
    [14, 5, 16, 0, 0, 0, 24, 15, 0],
  ],
  [
    "C(i,k) = B(i,j) * A(j,k) + D(i,k)",
    { B: matrix(P, "csc"), A: matrix(Q), D: matrix(P) },
    "csr",
    [15, 5, 18, 0, 0, 0, 27, 19, 0],
  ],
  ["C(i) = A(i,i)", { A: matrix(Q) }, "s", [0, 0, 8]],
  ["C = A(i,i)", { A: matrix(P, "coo") }, "dense", [1]],
  ["C(i,j) = A(i,j) + B(j,i)", { A: matrix(P), B: matrix(Q) }, "csr", [1, 6, 9, 5, 0, 0, 3, 4, 8]],
  ["C(i) = a(i) == b(i)", { a, b }, "s", [1, 1, 0, 0, 0]],
  ["C(i) = a(i) <= b(i)", { a, b }, "s", [1, 1, 1, 0, 1]],
  ["C(i) = exp(a(i))", { a }, "s", [1, Math.exp(2), 1, Math.exp(4), Math.exp(-1)]],
  ["C(i) = cos(a(i))", { a }, "dense", [1, Math.cos(2), 1, Math.cos(4), Math.cos(-1)]],
  ["C(i) = max(a(i), b(i))", { a, b }, "s", [0, 2, 3, 4, 0]],
  ["C(i) = a(i) / b(i)", { a, b }, "s", [NaN, 1, 0, Infinity, -Infinity]],
  ["C(i) = a(i) / s", { a, s: 2 }, "s", [0, 1, 0, 2, -0.5]],
  ["C(i) = a(i) / s", { a, s: 0 }, "s", [NaN, Infinity, NaN, Infinity, -Infinity]],
])("%s", (source, inputs, format, expected) => {
  expect(evaluate(source, inputs, { formats: { C: format } })).toEqual(expected);
});

function sumOf(count, format) {
  const names = Array.from({ length: count }, (_, at) => `A${at}`);
  const source = `C(i,j) = ${names.map((name) => `${name}(i,j)`).join(" + ")}`;
  return {
    source,
    inputs: Object.fromEntries(names.map((name, at) => [name, matrix(at % 2 ? P : Q, format)])),
  };
}

test.each(["csr", "dcsr", "coo"])("code for a sum of %s operands grows linearly", (format) => {
  const lines = (count) => {
    const { source, inputs } = sumOf(count, format);
    return compile(source).specialize(inputs).emit("c").split("\n").length;
  };
  expect(lines(7)).toBeLessThan(500);
  expect(lines(12)).toBeLessThan(2 * lines(7));
  const { source, inputs } = sumOf(12, format);
  expect(evaluate(source, inputs)).toEqual([6, 30, 12, 36, 0, 0, 60, 24, 48]);
});
