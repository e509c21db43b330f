/** Each case would need terabytes or hours if it densified an operand or built the large intermediate. */
import { entries, fromCoo, storedCount, toCoo } from "@x/tensor";
import { expect, test } from "vitest";
import { compile, Engine } from "../src/index";
import { filled, readBy, scattered } from "./support/tensors";

const n = 200_000;
const engine = new Engine({ memoryLimit: 96 * 2 ** 20 });

function run(source, inputs, options) {
  const result = engine.run(compile(source, options), inputs);
  const copy = result.copy();
  result.free();
  return copy;
}

const total = ({ values }) => values.reduce((sum, value) => sum + value, 0);
const all = Int32Array.from({ length: n }, (_, at) => at);
const line = (coordinates) =>
  fromCoo({ shape: [n, n], coordinates, values: new Float64Array(n).fill(1) }, { format: "csr" });

/** Their product is n × n ones. */
const [column, row] = [line([all, new Int32Array(n)]), line([new Int32Array(n), all])];
const A = scattered([n, n], n, "csr");
const [ones, twos] = [filled([n], () => 1), filled([n], () => 2)];
const tall = filled([n, 4], () => 1);

test.each([
  ["y(i) = P(i,j) * Q(j,k) * x(k)", { P: column, Q: row, x: ones }, n * n],
  ["s = x(i) * P(i,j) * Q(j,k) * x(k)", { P: column, Q: row, x: ones }, n * n],
  ["C(i,j) = A(i,j) * (P(i,k) * Q(k,j))", { A, P: column, Q: row }, total(A)],
  ["C(i,j) = P(i,k) * Q(k,j) * A(i,j)", { A, P: column, Q: row }, total(A)],
  ["C(i,j) = A(i,j) * (U(i,k) * U(j,k))", { A, U: tall }, 4 * total(A)],
  ["C(i,j) = U(i,k) * V(k,j) * A(i,j)", { A, U: tall, V: filled([4, n], () => 1) }, 4 * total(A)],
  ["C(i,j) = A(i,j) + A(j,i)", { A }, 2 * total(A)],
  ["C(i,j) = A(i,j) / d(j)", { A, d: twos }, total(A) / 2],
  ["C(i,j) = A(i,j) / sqrt(d(i) * d(j))", { A, d: twos }, total(A) / 2],
  ["C(i,j) = A(i,j) / s", { A, s: 2 }, total(A) / 2],
  ["C(i,j) = P(i,j) / sum(k, P(i,k))", { P: column }, n],
  ["C(i,j) = max(A(i,j), t)", { A, t: 0 }, total(A)],
  ["y(i) = (2 * P(i,j) + c) * x(j)", { P: column, c: 1, x: ones }, n * n + 2 * n],
  ["y(i) = (1 - P(i,j)) * x(j)", { P: line([all, all]), x: filled([n], (at) => (at % 2 ? 1 : -1)) }, 0],
  ["y(i) = (P(i,k) * Q(k,j) - A(i,j)) * x(j)", { A, P: column, Q: row, x: ones }, n * n - total(A)],
  ["y(i) = sum(j, (P(i,j) - m(i)) * (P(i,j) - m(i)))", { P: column, m: twos }, n * (4 * n - 3)],
  ["y(i) = max(j, P(i,j))", { P: column }, n],
  ["s = sum(i, j, P(i,j) == 0)", { P: column }, n * n - n],
  ["y(i) = P(i,j) * x(j)", { P: line([all, all]), x: scattered([n], n, "s") }, total(scattered([n], n, "s"))],
  ["C(i,j) = P(i+p,j+q) * F(p,q)", { P: line([all, all]), F: filled([1, 2], () => 1) }, 2 * (n - 1)],
])("%s follows the stored entries", (source, inputs, expected) => {
  expect(total(run(source, inputs))).toBe(expected);
});

test("a long chain of products is evaluated from the vector's end", () => {
  const chain = Array.from({ length: 10 }, (_, at) => `${at % 2 ? "Q" : "P"}(i${at},i${at + 1})`).join(" * ");
  const y = run(`y(i0) = ${chain} * x(i10)`, { P: column, Q: row, x: ones });
  expect(y.values[0] / n ** 5).toBeCloseTo(1);
});

test("one zero in a divisor adds one column", () => {
  const d = filled([n], (at) => (at === 7 ? 0 : 1));
  expect(storedCount(run("C(i,j) = P(i,j) / d(j)", { P: column, d }))).toBe(2 * n);
});

test.each(["dcsr", "coo"])("%s matrices with 2·10⁹ rows need no array that long", (format) => {
  const [size, far] = [2e9, 1.9e9];
  const H = fromCoo(
    {
      shape: [size, size],
      coordinates: [
        [3, far],
        [far, 5],
      ],
      values: [2, 7],
    },
    { format },
  );
  expect([...entries(run("C(i,j) = H(i,k) * H(k,j)", { H }))]).toEqual([[[3, 5], 14]]);
  expect(storedCount(run("C(i,j) = H(i,j) + H(j,i)", { H }))).toBe(4);
  expect(total(run("s = H(i,i)", { H }))).toBe(0);
  expect(total(run("y(j) = H(i,j)", { H }))).toBe(9);
});

test("a result whose upper bound doesn't fit is counted exactly", () => {
  const x = filled([4000], (at) => at);
  const { coordinates } = toCoo(run("E(i,j) = x(i) == x(j)", { x }, { formats: { E: "csr" } }));
  expect(coordinates).toEqual([all.slice(0, 4000), all.slice(0, 4000)]);
});

test.each([
  ["C(i,j) = exp(A(i,j))", {}, "'exp' in exp(A(i,j)) makes it dense"],
  ["C(i,j) = 2 * (A(i,j) == A(j,i))", { C: "csr" }, "'==' in A(i,j) == A(j,i) makes it dense"],
  ["C(i,j) = A(i,j) / sum(k, A(i,k))", {}, "makes it dense wherever 0 / sum(k, A(i,k)) is not zero"],
  ["C(i,j) = A(i,j)", { C: "dense" }, "a sparse format for C may fit"],
  ["C(i,j) = P(i,k) * Q(k,j)", {}, "'*' in P(i,k) * Q(k,j) makes it dense"],
  ["C(i,j) = A(i,j) + 1", { C: "coo" }, "'+' in A(i,j) + 1 makes it dense"],
  ["C(i,j) = A(i,j) / A(i,j)", {}, "'/' in A(i,j) / A(i,j) makes it dense"],
])("%s is refused at once", (source, formats, reason) => {
  const whole = new Engine();
  const kernel = compile(source, { formats });
  const attempt = () => whole.run(kernel, readBy(kernel, { A, P: column, Q: row }));
  expect(attempt).toThrow(reason);
  expect(attempt).toThrow(/ends at 4 GiB.*--emit c/s);
  expect(whole.bytesInUse).toBe(0);
});
