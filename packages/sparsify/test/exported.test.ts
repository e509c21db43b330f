import { fromDense, toDense } from "@x/tensor";
import { expect, test } from "vitest";
import { compile } from "../src/index";
import { compiler, hasOpenMP, runNatively } from "./support/native";
import { filled, matrix, scattered, vector } from "./support/tensors";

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

test.skipIf(!hasOpenMP())("exported C gives the same results on OpenMP's threads", () => {
  const [A, B] = [scattered([60, 60], 400, "csr"), scattered([60, 60], 300, "csr")];
  const jobs = Object.entries({
    "y(i) = A(i,j) * x(j)": { A, x: filled([60], (at) => at) },
    "C(i,j) = A(i,j) + B(i,j)": { A, B },
    "C(i,j) = A(i,k) * B(k,j)": { A, B },
  }).map(([source, inputs]) => {
    const kernel = compile(source).specialize(inputs);
    return { kernel, inputs, like: kernel.run(inputs) };
  });
  const results = runNatively(jobs, ["-fopenmp", "-DLOOPSCOPE_THREADS=3", "-DLOOPSCOPE_GRAIN=1"]);
  expect(results.map(toDense)).toEqual(jobs.map(({ like }) => toDense(like)));
});

test.each([
  ["y(i) = A(i,j) * x(j)", "f64"],
  [CHAIN, "i32"],
])("%s in %s needs no second plan", (source, type) => {
  expect(compile(source, { type, formats: { A: "csr" } }).emit("c")).not.toContain("as_written");
});
