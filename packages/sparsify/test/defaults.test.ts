/** What must be right with no option set. */
import {
  convert,
  elementAt,
  fromCoo,
  fromDense,
  parseFrostt,
  parseMatrixMarket,
  printFrostt,
  printMatrixMarket,
  scalar,
  toDense,
} from "@x/tensor";
import { describe, expect, test } from "vitest";
import { combinerOf, compile, Engine } from "../src/index";
import { evaluate, matrix, scattered, vector } from "./support/tensors";

const f32 = (value) =>
  matrix(
    [
      [value, 0],
      [0, value],
    ],
    "csr",
    "f32",
  );
const chain = (a, b, x) => ({ A: f32(a), B: f32(b), x: vector([x, x], "dense", "f32") });
const text = (pieces) => [...pieces].join("");

describe("grouping", () => {
  test.each([
    ["(A(i,j) * B(j,k)) * x(k)", chain(1e-20, 1e20, 1e20), 1e20],
    ["sum(j, A(i,j) * B(j,k)) * x(k)", chain(1e-20, 1e20, 1e20), 1e20],
    ["A(i,j) * B(j,k) * x(k)", chain(1e-20, 1e20, 1e20), 1e20],
    ["(A(i,j) * B(j,k)) * x(k)", chain(1e30, 1e-30, 1e-30), 1e-30],
    ["(A(i,j) * B(j,k) + B(i,k)) * x(k)", chain(1e30, 1e-30, 1e-30), 1e-30],
    ["A(i,j) * (B(j,k) * x(k))", chain(1e30, 1e30, 1e-30), 1e30],
  ])("%s neither overflows nor underflows where it doesn't as written", (right, inputs, expected) => {
    for (const value of evaluate(`y(i) = ${right}`, inputs)) expect(value / expected).toBeCloseTo(1, 5);
  });

  test("nor does SDDMM, whose first factor moves out of the sum", () => {
    const inputs = { A: f32(1e30), U: fromDense([2, 1], [1e-30, 1e-30], { type: "f32" }) };
    expect(evaluate("C(i,j) = A(i,j) * U(i,k) * U(j,k)", inputs)[0] / 1e-30).toBeCloseTo(1, 5);
  });

  test("regroup frees the brackets", () => {
    const stages = (regroup) =>
      compile("y(i) = (A(i,j) * B(j,k)) * x(k)", { formats: { A: "csr", B: "csr" }, regroup }).emit(
        "lattice",
      );
    expect(stages(undefined)).not.toContain("B(j,k) * x(k)");
    expect(stages(true)).toContain("B(j,k) * x(k)");
  });
});

describe("a sparse min-plus result", () => {
  const W = matrix([
    [0, 4, 0],
    [0, 0, 0],
    [0, 0, 0],
  ]);
  const d = fromCoo({ shape: [3], coordinates: [[0]], values: [0] });
  const reached = compile("e(j) = d(i) * W(i,j)", { semiring: "min-plus", formats: { e: "s" } }).run({
    d,
    W,
  });

  test("is infinite where nothing leads", () => {
    expect([...toDense(reached)]).toEqual([Infinity, 4, Infinity]);
    expect(elementAt(reached, [2])).toBe(Infinity);
    expect([...toDense(convert(convert(reached, "dense"), "coo"))]).toEqual([Infinity, 4, Infinity]);
  });

  test.each([
    ["y(i) = e(i) + 1", {}, [Infinity, 5, Infinity]],
    ["y(i) = e(i) < 5", {}, [0, 1, 0]],
    ["y(i) = 2 * e(i)", { formats: { e: "dense" } }, [Infinity, 8, Infinity]],
    ["s = min(i, e(i))", {}, [4]],
    ["s = sum(i, stored(e(i)))", {}, [4]],
    ["y(i) = e(i) + 5", { semiring: "max-plus" }, [Infinity, 5, Infinity]],
    ["y(i) = e(i) * 1", { semiring: "min-plus" }, [Infinity, 5, Infinity]],
  ])("stays so in %s with %o", (source, options, expected) => {
    expect(evaluate(source, { e: reached }, options)).toEqual(expected);
  });

  test("stays so in an engine, and in files", () => {
    expect(new Engine().store(reached).copy()).toEqual(reached);
    expect(parseFrostt(text(printFrostt(reached)))).toEqual(reached);
    expect(parseMatrixMarket(text(printMatrixMarket(reached)), { order: 1 })).toEqual(reached);
  });
});

test.each([
  [undefined, 7],
  ["min-plus", 3],
  ["max-plus", 4],
  ["or-and", 1],
  [{ add: "a * b", multiply: "a", zero: 1 }, 12],
])("parallel edges of 4 and 3 under %o are %d", (semiring, expected) => {
  const file = "%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 4\n1 1 3\n";
  for (const format of ["csr", "dcsr"])
    expect([...parseMatrixMarket(file, { format, combine: combinerOf(semiring) }).values]).toEqual([
      expected,
    ]);
});

describe("the type follows from types alone", () => {
  const x = vector([7], "dense", "i32");
  test.each([
    ["x(i) * c", 1e9, "f64", 7e9],
    ["x(i) * c", 3e9, "f64", 21e9],
    ["x(i) / c", 2, "f64", 3.5],
    ["x(i) / c", 2.5, "f64", 2.8],
    ["x(i) * c", 2n, "i64", 14n],
    ["x(i) * c", 3_000_000_000n, "i64", 21_000_000_000n],
    ["x(i) / c", scalar(2, "i32"), "i32", 3],
  ])("%s with c = %s is %s", (right, c, type, expected) => {
    expect(compile(`y(i) = ${right}`).run({ x, c })).toMatchObject({ type, values: { 0: expected } });
  });
});

describe("no input or option is ignored", () => {
  const A = matrix([
    [1, 2],
    [3, 4],
  ]);
  test("a value for a name in a subscript picks the row", () => {
    expect(evaluate("y(j) = A(r,j)", { A, r: 1 })).toEqual([3, 4]);
    expect(evaluate("y(j) = A(r,j)", { A })).toEqual([4, 6]);
  });

  const kernel = compile("y(j) = A(i,j)");
  test.each([
    ["a value is given for B", () => kernel.run({ A, B: A })],
    ["a value is given for j", () => kernel.run({ A, j: 0 })],
    ["a value is given for B", () => kernel.specialize({ B: A })],
    ["unknown option 'format'", () => compile("y(j) = A(i,j)", { format: { A: "csr" } })],
    ["unknown option 'threads'", () => kernel.run({ A }, { threads: 2 })],
    ["unknown option 'backend'", () => new Engine().run(kernel, { A }, { backend: "js" })],
    ["unknown option 'thread'", () => new Engine({ thread: 2 })],
    ["'backend' must be one of", () => kernel.run({ A }, { backend: "gpu" })],
    ["'regroup' must be one of", () => compile("s = 1", { regroup: "no" })],
    [
      "'semiring.multiply' must be",
      () => compile("s = 1", { semiring: { add: "a + b", mul: "a * b", zero: 0 } }),
    ],
    ["'kind' must be one of", () => kernel.emit("C")],
    ["'source' must be a string", () => compile()],
    ["'inputs' must be", () => kernel.run()],
    ["A must be a tensor", () => kernel.run({ A: "a.mtx" })],
    ["A: invalid tensor: the number of 'levels'", () => kernel.run({ A: { ...A, levels: [] } })],
  ])("%s", (message, run) => expect(run).toThrow(message));
});

test.each(["csr", "csc", "dcsr", "dense"])("min-second is the same with A in %s", (A) => {
  const inputs = {
    A: matrix([
      [0, 9, 9],
      [0, 0, 0],
      [9, 0, 0],
    ]),
    x: vector([1, 5, 3]),
  };
  for (const semiring of ["min-second", { add: "min(a, b)", multiply: "b", zero: Infinity }]) {
    expect(evaluate("y(i) = A(i,j) * x(j)", inputs, { semiring, formats: { A } })).toEqual([3, Infinity, 1]);
    expect(evaluate("y(i) = A(i,j) * x(k) * A(j,k)", inputs, { semiring, formats: { A } })).toEqual([
      9,
      Infinity,
      9,
    ]);
  }
});

test("arrays are vectors, and a resident tensor is a tensor", () => {
  const engine = new Engine();
  const y = engine.run(compile("y(i) = u(i) + v(i)", { formats: { y: "s" } }), {
    u: Float64Array.of(1, 0),
    v: [2, 0],
  });
  expect([[...toDense(y)], elementAt(y, [0])]).toEqual([[3, 0], 3]);
});

describe("what is remembered between runs", () => {
  test("new values are seen, whether all of a tensor is read or little of it", () => {
    const A = scattered([500, 500], 20_000, "csr");
    for (const source of ["s = A(i,j)", "s = A(0,j)"]) {
      const before = compile(source).run({ A }).values[0];
      A.values[0] += 10;
      expect(compile(source).run({ A }).values[0]).toBe(before + 10);
    }
  });

  test("checked levels are checked again under another shape", () => {
    const A = matrix([[0, 0, 1]]);
    compile("s = A(i,j)").run({ A });
    expect(() => compile("s = A(i,j)").run({ A: { ...A, shape: [1, 2] } })).toThrow("out of range");
  });

  test("the same text and options give the same kernel, and others don't", () => {
    const under = (zero) => compile("s = x(i)", { semiring: { add: "a + b", multiply: "a * b", zero } });
    expect(under(Infinity)).toBe(under(Infinity));
    expect(under(Infinity)).not.toBe(under(-Infinity));
  });
});
