import { InputError } from "@x/base";
import { fromDense } from "@x/tensor";
import { Random } from "@x/testing/sparse";
import { expect, test } from "vitest";
import { compile, Engine } from "../src/index";
import { compiler, runNatively } from "./support/native";
import { evaluate, filled, matrix, vector } from "./support/tensors";

function diagnosticOf(run) {
  try {
    run();
  } catch (error) {
    if (error instanceof InputError) return error.diagnostic;
    throw error;
  }
  throw new Error("nothing was refused");
}

test.each([
  ["", 1, "expected a tensor"],
  ["A(i,j) * x(j)", 8, "expected '=' or '+='"],
  ["y(i) = A(i,j) * ", 16, "found the end"],
  ["y(i) = A(i,j x(j)", 14, "expected ',' or ')'"],
  ["y(i) = x[i]", 9, 'unexpected character "["'],
  ["y(i) = 2 x(i)", 10, "expected an operator"],
  ["y(i) = a(i) < b(i) < c(i)", 20, "don't chain"],
  ["y(i) = x(i*i)", 10, "must be affine"],
  ["y(i) = x(i+0.5)", 12, "must be whole"],
  ["y(i) = erf(x(i))", 8, "erf is no known function"],
  ["y(i) = pow(x(i))", 8, "pow takes two arguments"],
  ["y(i) = A(i) + A(i,j)", 15, "order 2 here, but order 1 before"],
  ["y(i) = sum(j, x(i))", 12, "j is in no subscript"],
  ["y(i) = sum(x(i))", 8, "takes different indices"],
  ["exp(i) = x(i)", 1, "exp is a function"],
  ["2 = x(i)", 1, "expected a tensor"],
  ["s = abs(r(i) - p(i))", 9, "inside the function abs"],
  ["s = a(i) * b(i) > 0", 5, "inside a comparison"],
  ["y(i) = x(i) / A(i,j)", 15, "inside a divisor"],
  [`s = ${"(".repeat(200)}`, 105, "nests deeper"],
  [`s = ${"1+".repeat(1500)}1`, 2003, "longer than"],
])("%.40s is refused at column %i", (source, column, message) => {
  expect(diagnosticOf(() => compile(source))).toMatchObject({
    column,
    message: expect.stringContaining(message),
  });
});

test("an ambiguous sum shows both spellings, and both compile", () => {
  const spellings = diagnosticOf(() => compile("s = abs(r(i) - p(i))"))
    .help.split("\n")
    .slice(-2);
  expect(spellings).toEqual(["  s = sum(i, abs(r(i) - p(i)))", "  s = abs(sum(i, r(i) - p(i)))"]);
  const inputs = { r: vector([1, 0]), p: vector([0, 2]) };
  expect(spellings.flatMap((source) => evaluate(source, inputs))).toEqual([3, 1]);
});

const [A, x] = [
  matrix([
    [1, 2, 3],
    [4, 5, 6],
  ]),
  vector([1, 2]),
];

test.each([
  ["y(i) = A(i,j) * x(j)", {}, { A, x }, "index j has size 3 in A(i,j), but 2 in x(j)"],
  ["y(i) = x(i-1)", {}, { x }, "subscript i-1 of x(i-1) runs from -1"],
  ["s = A(2,0)", {}, { A }, "that dimension has size 2"],
  ["B(i,j) = x(i)", {}, { x }, "don't determine the size of index j"],
  ["y(i) = A(i,j) * x(j)", {}, { A }, "no value was given for x"],
  ["y(i) = constructor(i)", {}, {}, "no value was given for constructor"],
  ["y(i) = A(i)", {}, { A }, "A has order 1 in the expression, but was given a 2×3 tensor"],
  ["y(i) = x(i)", { formats: { z: "s" } }, { x }, "z, which is not in the expression"],
  ["y(i) = x(i)", { formats: { x: "csr" } }, { x }, "x: format 'csr' is for tensors of order 2"],
  ["y(i) = x(i) / 2.5", { type: "i32" }, { x }, "2.5 is not a value of type i32"],
  ["y(i) = 16777217 * x(i)", { type: "f32" }, { x }, "16777217 is not a value of type f32"],
  ["y(i) = x(i) + 2147483648", { type: "i32" }, { x }, "not a value of type i32"],
  ["y(i) = sqrt(x(i))", { type: "i64" }, { x }, "'sqrt' is not defined for i64"],
  ["y(i) = x(i) < 1", { type: "complex" }, { x }, "'<' is not defined for complex"],
  ["y(i) = x(i)", { type: "f64" }, { x: vector([2n ** 53n + 1n], "s", "i64") }, "9007199254740993"],
  ["y(i) = x(i)", { semiring: "toString" }, { x }, "unknown semiring"],
  ["y(i) = x(i)", { semiring: { add: "alert(1)", multiply: "a", zero: 0 } }, { x }, "only a, b"],
])("%s with %o is refused", (source, options, inputs, message) => {
  expect(diagnosticOf(() => compile(source, options).run(inputs)).message).toContain(message);
});

test("a tensor whose coordinates are out of range never reaches a kernel", () => {
  const broken = {
    ...A,
    levels: [A.levels[0], { ...A.levels[1], coordinates: new Int32Array([0, 1, 9, 0, 1, 2]) }],
  };
  expect(() => compile("B(j,i) = A(i,j)").run({ A: broken })).toThrow("invalid tensor");
});

test("names that mean something in C, JavaScript or WebAssembly are only names", () => {
  const source =
    "result(for, int) = __proto__(for, NULL) * Math(NULL, int) + αβ(int) * inputs + free(for) * _1 + __FILE_";
  const square = matrix([
    [1, 2],
    [0, 3],
  ]);
  const scalars = ["inputs", "_1", "__FILE_"].map((name) => [name, fromDense([], [2])]);
  const inputs = Object.fromEntries([
    ["__proto__", square],
    ["Math", square],
    ["αβ", x],
    ["free", x],
    ...scalars,
  ]);
  expect(evaluate(source, inputs)).toEqual([7, 16, 8, 19]);
  if (compiler === undefined) return;
  const kernel = compile(source).specialize(inputs);
  expect([...runNatively([{ kernel, inputs, like: kernel.run(inputs) }])[0].values]).toEqual([7, 16, 8, 19]);
});

test.skipIf(compiler === undefined)("the C kernel reports shapes that don't fit", () => {
  const kernel = compile("y(i) = A(i,j) * x(j)").specialize({ A, x });
  expect(runNatively([{ kernel, inputs: { A, x }, like: x }])).toEqual([1]);
});

test("mutated statements run or are refused, and never crash", () => {
  const random = new Random(7);
  const engine = new Engine();
  const seeds = [
    "C(i,j) = A(i,k) * B(k,j) + 2.5e-1 * D(j,i)",
    "y(i) += max(j, A(i,j) / x(j)) - sum(k, abs(B(k,i)))",
    "O(i) = I(2*i+p) * F(p) * (i >= 1)",
    "s = sqrt(sum(i, j, pow(A(i,j), 2))) != alpha",
  ];
  const pieces = [
    ...'()=,+-*/<> 019.eijkA_\n\t;"\\é\0',
    "+=",
    "sum(",
    "min(",
    "prod(j,",
    "1e999",
    "(i)",
    "(j,j)",
    "💥",
    "*/",
  ];
  const outcomes = { ran: 0, refused: 0 };
  for (let trial = 0; trial < 2000; trial++) {
    let source = random.pick(seeds);
    for (let edits = 1 + random.below(2); edits > 0; edits--) {
      const at = random.below(source.length);
      source =
        source.slice(0, at) +
        (random.chance(0.7) ? random.pick(pieces) : "") +
        source.slice(at + random.below(3));
    }
    try {
      const kernel = compile(source);
      const inputs = Object.fromEntries(
        kernel.inputs.map(({ name, order }) => [name, filled(Array(order).fill(name === "I" ? 9 : 3))]),
      );
      engine.run(kernel, inputs).free();
      outcomes.ran++;
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(JSON.stringify(source), { cause: error });
      outcomes.refused++;
    }
  }
  expect(outcomes.ran).toBeGreaterThan(130);
  expect(outcomes.refused).toBeGreaterThan(1000);
});
