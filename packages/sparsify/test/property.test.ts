import { checkTensor } from "@x/tensor";
import { evaluateDensely, firstDifference, generate } from "@x/testing/sparse";
import { afterAll, expect, test } from "vitest";
import { compile } from "../src/index";
import { createEngine } from "../src/node/index";
import { WasmDevice } from "../src/runtime/wasm-device";
import { compiler, runNatively } from "./support/native";

const count = Number(process.env.SPARSIFY_CASES ?? 150);
const cases = Array.from({ length: count }, (_, seed) => generate(seed)).map((problem) => ({
  ...problem,
  kernel: compile(problem.source, problem.options),
  expected: evaluateDensely(problem),
}));

// The smallest grain splits even these tensors into many chunks.
const engine = createEngine({ threads: 2, grain: 1 });
afterAll(() => engine.dispose());

function inEngine({ kernel, inputs, shape }, threads) {
  const result = engine.run(kernel, inputs, { shape, threads });
  const copy = result.copy();
  result.free();
  return copy;
}

const inJavaScript = ({ kernel, inputs, shape }) => kernel.run(inputs, { shape, backend: "js" });

function expectDenseEvaluation(result, { description, expected, shape, type }) {
  checkTensor(result);
  expect(result.shape, description).toEqual(shape);
  expect(firstDifference(result, expected, type), description).toBeUndefined();
}

test("the cases reach every type and corner, and few of their cells are left open", () => {
  const cells = cases.flatMap(({ expected }) => [...expected.cells.values()]);
  expect(cells.filter(({ open }) => open).length).toBeLessThan(cells.length / 20);
  expect(cells.some(({ value }) => Number.isNaN(value))).toBe(true);
  expect(new Set(cases.map(({ type }) => type)).size).toBe(5);
  expect(cases.some(({ sizes }) => Object.values(sizes).includes(0))).toBe(true);
  expect(cases.some(({ semiring }) => semiring !== undefined)).toBe(true);
  expect(cases.some(({ accumulates }) => accumulates)).toBe(true);
  for (const feature of [
    /;/,
    /concat/,
    /where/,
    /stored/,
    /argm/,
    /p\d+\(/,
    /\+p\d/,
    /\([i-n] [<=>]+ [i-n]\)/,
  ])
    expect(
      cases.some(({ source }) => feature.test(source)),
      String(feature),
    ).toBe(true);
});

test("the comparison notices a changed value", () => {
  const problem = cases.find(({ type, shape, semiring, expected }) => {
    return type === "i32" && semiring === undefined && shape.length === 0 && !expected.cells.get("").open;
  });
  const result = inJavaScript(problem);
  result.values[0]++;
  expect(firstDifference(result, problem.expected, "i32")).toBeDefined();
});

test("JavaScript equals dense evaluation", () => {
  for (const problem of cases) expectDenseEvaluation(inJavaScript(problem), problem);
});

test("WebAssembly equals dense evaluation, the same on one thread as on two, and leaks nothing", async () => {
  await engine.ready;
  for (const problem of cases) {
    const alone = inEngine(problem, 1);
    expectDenseEvaluation(alone, problem);
    expect(inEngine(problem, 2), problem.description).toEqual(alone);
    expect(engine.bytesInUse, problem.description).toBe(0);
  }
});

test("so do the kernels for huge dimensions and for exact sizes, which small tensors wouldn't get", () => {
  const device = WasmDevice.open({ threads: 1, grain: 1, memoryLimit: 2 ** 28, isShared: false });
  for (const problem of cases.filter((_, at) => at % 2 === 0)) {
    const bound = problem.kernel.bind(problem.inputs, problem.shape);
    const signature = {
      ...bound.signature,
      hypersparse: problem.source.length % 2 === 0,
      regroup: false,
      pad: false,
    };
    const operands = bound.tensors.map((tensor) => device.store(tensor));
    const [result] = device.run({ bound, signature, exactSizes: true, threads: 1 }, operands);
    expectDenseEvaluation(result.take(), problem);
  }
});

test.skipIf(compiler === undefined)("C equals dense evaluation, and compiles without warnings", () => {
  const jobs = cases.map((problem) => {
    const { kernel, inputs } = problem;
    return { kernel: kernel.specialize(inputs), inputs, like: inJavaScript(problem) };
  });
  const results = runNatively(jobs, ["-O0", "-Wall", "-Werror", "-Wno-misleading-indentation"]);
  for (const [at, result] of results.entries()) expectDenseEvaluation(result, cases[at]);
});
