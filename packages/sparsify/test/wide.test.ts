/** Tensors too large to evaluate densely, whose coordinates reach every level of the bitmaps and the radix sort. */
import { checkTensor, entries } from "@x/tensor";
import { expect, test } from "vitest";
import { compile } from "../src/index";
import { compiler, runNatively } from "./support/native";
import { readBy, scattered } from "./support/tensors";

const width = 700_001;
const [A, B] = [scattered([20, 30], 100, "csr"), scattered([30, width], 1500, "csr", 2)];

function product() {
  const sums = new Map();
  for (const [[i, k], a] of entries(A)) {
    for (const [[row, j], b] of entries(B))
      if (row === k) sums.set(`${i},${j}`, (sums.get(`${i},${j}`) ?? 0) + a * b);
  }
  return sums;
}

function byCoordinates(tensor) {
  checkTensor(tensor);
  return new Map([...entries(tensor)].map(([at, value]) => [at.join(), value]));
}

// The long vector `ballast` keeps the kernel from treating `j` as hypersparse, and so from sorting.
const ballast = scattered([width], 100_000, "s");
const expected = product();

test.each([
  ["C(i,j) = A(i,k) * B(k,j)", "csr"],
  ["C(i,j) = A(i,k) * B(k,j)", "dcsc"],
  ["C(i,j) = A(i,k) * B(k,j) * (ballast(0) >= 0)", "csr"],
  ["C(i,j) = A(i,k) * B(k,j) * (ballast(0) >= 0)", "coo"],
  ["C(i,j) = A(i,k) * B(k,j) * (ballast(0) >= 0)", "csc"],
])("%s into %s", (source, C) => {
  const kernel = compile(source, { formats: { C } });
  const inputs = readBy(kernel, { A, B, ballast });
  for (const backend of ["wasm", "js"])
    expect(byCoordinates(kernel.run(inputs, { backend }))).toEqual(expected);
});

test.skipIf(compiler === undefined)("C, optimised", () => {
  const jobs = ["csr", "dcsc"].map((C) => {
    const kernel = compile("C(i,j) = A(i,k) * B(k,j)", { formats: { C } }).specialize({ A, B });
    return { kernel, inputs: { A, B }, like: kernel.run({ A, B }) };
  });
  for (const result of runNatively(jobs, ["-O2"])) expect(byCoordinates(result)).toEqual(expected);
});
