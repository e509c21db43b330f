import { expect, test } from "vitest";
import { compile } from "../src/index";

test("lattices are given before and after optimisation", () => {
  const [loop] = compile("c(i) = a(i) + b(i)", { formats: { a: "s" } }).lattices();
  expect(loop.built.points.map(({ expression }) => expression)).toEqual(["a(i) + b(i)", "a(i)", "b(i)"]);
  expect(loop.built.edges).toEqual([
    [0, 1],
    [0, 2],
  ]);
  expect(loop.optimized.points.map(({ expression }) => expression)).toEqual(["a(i) + b(i)", "b(i)"]);
  expect(loop.optimized.edges).toEqual([[0, 1]]);
});

test("a product tests only its sparse operand", () => {
  const [{ optimized }] = compile("c(i) = a(i) * b(i)", { formats: { a: "s" } }).lattices();
  expect(optimized.points[0].levels).toEqual([
    { operand: "a(i)", sparse: true, tested: true },
    { operand: "b(i)", sparse: false, tested: false },
  ]);
});

test("the text shows what is computed where both operands are absent", () => {
  expect(
    compile("c(i) = a(i) == b(i)", { formats: { a: "s", b: "s" } })
      .emit("lattice")
      .split("\n"),
  ).toEqual([
    "c(i) = a(i) == b(i)",
    "  loop i has a merge loop for each point (4 points, 7 before optimisation)",
    "    a(i) & b(i)  ->  a(i) == b(i)",
    "    a(i)         ->  a(i) == 0",
    "    b(i)         ->  0 == b(i)",
    "    every i      ->  1",
    "",
  ]);
});

test.each([
  [3, "merge"],
  [4, "guarded"],
])("a sum of %i sparse vectors is a %s loop", (count, strategy) => {
  const names = [..."abcd"].slice(0, count);
  const formats = Object.fromEntries(names.map((name) => [name, "s"]));
  expect(
    compile(`y(i) = ${names.map((name) => `${name}(i)`).join("+")}`, { formats }).lattices()[0].strategy,
  ).toBe(strategy);
});

test.each([
  ["Y(i,k) = A(i,j) * X(j,k)", "f64", "f64x2.mul"],
  ["Y(i,k) = A(i,j) * (X(j,k) - sqrt(b(k)))", "f32", "f32x4.sqrt"],
  ["C(i,j) = A(i,j) * U(i,k) * V(j,k)", "i32", "i32x4.mul"],
])("%s in %s uses %s", (source, type, instruction) => {
  expect(compile(source, { formats: { A: "csr" }, type }).emit("wat")).toContain(instruction);
});
