import { fromDense, toDense } from "@x/tensor";
import { expect, test } from "vitest";
import { compile } from "../src/index";
import { compiler, runNatively } from "./support/native";
import { matrix, vector } from "./support/tensors";

const CHAIN = "y(i) = A(i,j) * B(j,k) * x(k)";
const operands = { A: matrix([[2, -1]]), B: matrix([[1], [1]]) };

// ∞·(2 − 1) is ∞, but the cheaper 2·∞ − ∞ is NaN. An empty sum times NaN is NaN, but a sum of no products is 0.
const cases = [
  ["finite values", CHAIN, { ...operands, x: vector([3]) }, [3]],
  ["an infinity", CHAIN, { ...operands, x: vector([Infinity]) }, [Infinity]],
  [
    "an infinity that a function hides",
    "y(i) = sum(k, sum(j, A(i,j) * B(j,k)) * x(k)) > 0",
    { ...operands, x: vector([Infinity]) },
    [1],
  ],
  ["an empty sum", CHAIN, { A: fromDense([1, 0], []), B: fromDense([0, 1], []), x: vector([NaN]) }, [NaN]],
].map(([name, source, inputs, expected]) => ({
  name,
  inputs,
  expected,
  kernel: compile(source, { regroup: true }).specialize(inputs),
}));

test.each(cases)(
  "exported JavaScript that regroups its sums is right for $name",
  ({ kernel, inputs, expected }) => {
    const code = kernel.emit("js");
    expect(code).toContain("as_written(");
    expect([...toDense(new Function(`${code}return kernel;`)()(inputs))]).toEqual(expected);
  },
);

test.skipIf(compiler === undefined)("so is exported C", () => {
  const jobs = cases.map(({ kernel, inputs }) => ({ kernel, inputs, like: kernel.run(inputs) }));
  const results = runNatively(jobs, ["-O2", "-Wall", "-Werror", "-Wno-misleading-indentation"]);
  expect(results.map((result) => [...toDense(result)])).toEqual(cases.map(({ expected }) => expected));
});

test.each([
  ["y(i) = A(i,j) * x(j)", "f64"],
  [CHAIN, "i32"],
])("%s in %s needs no second plan", (source, type) => {
  expect(compile(source, { type, formats: { A: "csr" } }).emit("c")).not.toContain("as_written");
});
