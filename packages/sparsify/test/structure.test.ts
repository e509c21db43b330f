/** Bands, slices, gathers, stacking, selections and several statements. */
import { formatName, fromCoo, storedCount, toDense } from "@x/tensor";
import { describe, expect, test } from "vitest";
import { compile, Engine } from "../src/index";
import { evaluate, filled, matrix, readBy, scattered, vector } from "./support/tensors";

const rows = [
  [1, 0, 2],
  [0, 0, 0],
  [-3, -4, 0],
];
const others = { x: vector([1, 2, 3]), p: Int32Array.of(2, 0, 2), r: 1, w: 1.5 };

describe.each(["csr", "csc", "coo"])("with A in %s", (format) => {
  test.each([
    ["B(i,j) = x(i) * (i == j) - A(i,j)", [0, 0, -2, 0, 2, 0, 3, 4, 3]],
    ["B(i,j) = A(i,j) * (abs(i - j) <= w)", [1, 0, 0, 0, 0, 0, 0, -4, 0]],
    ["B(i,j) = where(i > j, A(i,j), x(j))", [1, 2, 3, 0, 2, 3, -3, -4, 3]],
    ["B(i,j) = A(i+r,j+r)", [0, 0, -4, 0]],
    ["B(i,j) = A(p(i),j)", [-3, -4, 0, 1, 0, 2, -3, -4, 0]],
    ["B(i,j) = A(p(i),p(j))", [0, -3, 0, 2, 1, 2, 0, -3, 0]],
    ["x(p(i)) += A(i,0)", [1, 2, 1]],
    ["B(i,j) = concat(j, A(i,j), A(j,i))", [1, 0, 2, 1, 0, -3, 0, 0, 0, 0, 0, -4, -3, -4, 0, 2, 0, 0]],
    ["B(i,j) = stored(A(i,j) / sum(k, A(i,k)))", [1 / 3, 0, 2 / 3, 0, 0, 0, 3 / 7, 4 / 7, 0]],
    ["y(i) = max(j, stored(A(i,j)))", [2, 0, -3]],
    ["y(i) = sum(j, stored(A(i,j), 1))", [2, 0, 2]],
    ["y(i) = argmax(j, A(i,j))", [2, 0, 2]],
    ["y(i) = argmax(j, stored(A(i,j)))", [2, -1, 0]],
    ["y(i) = argmin(j, where(A(i,j), x(j) * A(i,j)))", [0, -1, 1]],
    ["t(i) = A(i,j) * x(j); s = t(i) * t(i); y(i) = s - t(i)", [163, 170, 181]],
    ["x(i) = 2 * x(i)\n x(i) = A(i,j)\n * x(j)", [14, 0, -22]],
  ])("%s", (source, expected) => {
    const kernel = compile(source, { scalars: source.includes("+r") ? ["r"] : [] });
    expect(evaluate(source, readBy(kernel, { ...others, A: matrix(rows, format) }))).toEqual(expected);
  });
});

test("a softmax keeps an entry whose score is zero, and leaves an empty row empty", () => {
  const source =
    "E(i,j) = stored(A(i,j) - 1); P(i,j) = stored(exp(E(i,j))); Q(i,j) = stored(P(i,j) / sum(k, P(i,k)))";
  expect(
    evaluate(source, {
      A: matrix([
        [1, 0, 1],
        [0, 0, 0],
      ]),
    }),
  ).toEqual([0.5, 0, 0.5, 0, 0, 0]);
});

describe("at 200,000 rows, in 64 MiB", () => {
  const n = 200_000;
  const A = scattered([n, n], n, "csr");
  const reversed = new Int32Array(n).map((_, at) => n - 1 - at);
  const total = ({ values }) => values.reduce((sum, value) => sum + value, 0);
  test.each([
    ["B(i,j) = A(i,j) + (i == j)", total(A) + n],
    ["B(i,j) = x(i) * (i == j) - A(i,j)", n - total(A)],
    ["B(i,j) = x(i) * x(j) * (abs(i - j) < 2)", 3 * n - 2],
    ["B(i,j) = x(i) * (i <= j) * (j <= i + 2) * x(j)", 3 * n - 3],
    ["B(i,j) = A(i,j) * (i > j) + A(i,j) * (i <= j)", total(A)],
    ["B(i,j) = A(p(i),p(j))", total(A)],
    ["B(i,j) = concat(i, A(i,j), A(i,j))", 2 * total(A)],
    ["T(i,j) = x(i) * x(j); B(i,j) = A(i,j) * T(i,j)", total(A)],
    ["B(i,j) = where(x(j) > 0, A(i,j))", total(A)],
    ["B(i,j) = where(A(i,j) > 0, x(j), A(i,j))", storedCount(A)],
  ])("%s stays sparse", (source, expected) => {
    const kernel = compile(source);
    const result = new Engine({ memoryLimit: 2 ** 26 }).run(
      kernel,
      readBy(kernel, { A, p: reversed, x: filled([n], () => 1) }),
    );
    expect(total(result)).toBe(expected);
  });

  test("so does the identity", () => {
    const identity = compile("I(i,j) = i == j").run({}, { shape: [n, n] });
    expect([formatName(identity.format), total(identity)]).toEqual(["csr", n]);
  });
});

test.each([
  ["y(i) = x(p(i))", { p: [0, 3] }, "p(i) has a value that is not a coordinate of dimension 0 of x"],
  ["y(i) = x(p(i))", { p: [-1] }, "not a coordinate"],
  ["y(i) = x(p(i))", { p: [0.5] }, "not a coordinate"],
  ["y(i) = x(p(i))", { p: [Number.NaN] }, "not a coordinate"],
  ["s = x(r)", { r: 3 }, "runs from 3 to 3"],
  ["s = x(r)", { r: 0.5 }, "must be a whole number"],
  ["y(p(i)) = x(i)", { p: [0, 1, 2] }, "don't determine the size of y"],
])("%s with %o is refused", (source, inputs, message) => {
  for (const backend of ["wasm", "js"])
    expect(() => compile(source).run({ x: others.x, ...inputs }, { backend })).toThrow(message);
});

describe("several statements", () => {
  const source = "t(i) = 2 * x(i); x(i) = t(i) + 1; n = x(i); u(i) = x(i) / n; m = max(i, x(i))";
  const names = ({ outputs }) => outputs.map(({ name }) => name);

  test("keep what replaces an input, what nothing reads, and what is asked for", () => {
    expect(names(compile(source))).toEqual(["x", "u", "m"]);
    expect(names(compile(source, { outputs: ["n"] }))).toEqual(["x", "n", "u", "m"]);
    const engine = new Engine();
    for (const run of [
      (inputs) => engine.runAll(compile(source), inputs),
      (inputs) => compile(source).runAll(inputs, { backend: "js" }),
    ]) {
      const results = Object.entries(run({ x: [0, 1] })).map(([name, tensor]) => [
        name,
        [...toDense(tensor)],
      ]);
      expect(Object.fromEntries(results)).toEqual({ x: [1, 3], u: [0.25, 0.75], m: [3] });
    }
  });

  test("leave nothing in an engine but the last result of run", () => {
    const engine = new Engine();
    engine.run(compile(source), { x: [0, 1] }).free();
    expect(engine.bytesInUse).toBe(0);
  });

  test("are not fused past a change of an operand", () => {
    expect(evaluate("t(i) = 2 * x(i); x(i) = x(i) + 1; y(i) = t(i) + x(i)", { x: [1] })).toEqual([4]);
  });

  test("gather by what an earlier one found", () => {
    expect(evaluate("k(i) = argmax(j, A(i,j)); y(i) = x(k(i))", { A: matrix(rows), x: others.x })).toEqual([
      3, 1, 3,
    ]);
  });
});

test("a prepared call follows a resident scalar in a subscript", () => {
  const engine = new Engine();
  const r = engine.store(fromCoo({ shape: [], coordinates: [], values: [0] }));
  const call = engine.prepare(compile("y(i) = x(i+r)"), { x: others.x, r });
  r.values[0] = 2;
  expect([...call.run().values]).toEqual([3]);
});

test("sizes come from shapes, and missing shapes from a default", () => {
  const kernel = compile("O(i) = I(2*i+p) * F(p)");
  expect(kernel.sizes({ I: [9], F: [3] })).toMatchObject({
    indices: [
      new Map([
        ["p", 3],
        ["i", 4],
      ]),
    ],
    results: new Map([["O", [4]]]),
  });
  expect(kernel.sizes({ F: [3] }, { defaultSize: 5 }).inputs.get("I")).toEqual([11]);
  expect(compile("B(i,j) = x(i)").sizes({}, { defaultSize: 2 }).results.get("B")).toEqual([2, 2]);
  expect(() => compile("s = x(i) * y(i)").sizes({ x: [2], y: [3] })).toThrow(
    "index i has size 2 in x(i), but 3 in y(i)",
  );
});
