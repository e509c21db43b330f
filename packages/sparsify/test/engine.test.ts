import { spawnSync } from "node:child_process";
import { fromDense } from "@x/tensor";
import { expect, test } from "vitest";
import { compile, createBrowserEngine, Engine } from "../src/index";
import { createEngine } from "../src/node/index";
import { filled, matrix, readBy, scattered, vector } from "./support/tensors";

const double = compile("y(i) = 2 * x(i)");

test("views stay valid while the memory grows, and kernels see what is written to them", () => {
  const engine = new Engine();
  const x = engine.store(vector([1, 2]));
  const { values } = x.tensor;
  const call = engine.prepare(double, { x });
  engine.store(filled([1_000_000]));
  values[1] = 5;
  expect([...call.run().tensor.values]).toEqual([2, 10]);
});

test("freeing returns all memory, and a freed tensor can't be used", () => {
  const engine = new Engine();
  const x = engine.store(vector([1, 0], "s"));
  const call = engine.prepare(double, { x });
  const y = call.run();
  const copy = y.copy();
  for (const freed of [x, y, x]) freed.free();
  expect(engine.bytesInUse).toBe(0);
  expect([...copy.values]).toEqual([2]);
  expect(() => y.tensor).toThrow("freed");
  expect(() => call.run()).toThrow("freed");
  expect(() => engine.run(double, { x })).toThrow("freed");
});

test("into overwrites a tensor that is also an input", () => {
  const engine = new Engine();
  const x = engine.store(vector([1, 2]));
  const step = engine.prepare(
    compile("x(i) = A(i,j) * x(j)"),
    {
      A: matrix([
        [0, 1],
        [1, 1],
      ]),
      x,
    },
    { into: x },
  );
  const before = engine.bytesInUse;
  for (let count = 0; count < 3; count++) step.run();
  expect([...x.tensor.values]).toEqual([5, 8]);
  expect(engine.bytesInUse).toBe(before);
  expect(() => engine.run(double, { x: vector([1, 0], "s") }, { into: x })).toThrow("must be dense");
});

test("a tensor of another engine is copied", () => {
  const x = new Engine().store(vector([1, 2]));
  expect([...new Engine().run(double, { x }).tensor.values]).toEqual([2, 4]);
});

test("an engine that refused a tensor goes on working", () => {
  const engine = new Engine({ memoryLimit: 2 ** 20 });
  expect(() => engine.run(double, { x: filled([100_000]) })).toThrow("the result y needs at least 781 KiB");
  expect(() => engine.store(filled([200_000]))).toThrow("ends at 1 MiB");
  expect(engine.bytesInUse).toBe(0);
  expect(engine.run(double, { x: filled([1000]) }).shape).toEqual([1000]);
});

test("two threads give the bits that one does", async () => {
  const engine = createEngine({ threads: 2, grain: 2000 });
  await engine.ready;
  const n = 30_000;
  const A = engine.store(scattered([n, n], 8 * n, "csr"));
  const inputs = {
    A,
    B: scattered([n, n], n, "dcsr", 2),
    x: filled([n], Math.sin),
    X: filled([n, 19], Math.cos),
  };
  for (const source of [
    "y(i) = A(i,j) * x(j)",
    "Y(i,k) = A(i,j) * X(j,k)",
    "C(i,j) = A(i,k) * A(k,j) * x(k)",
    "C(i,j) = A(i,j) + B(i,j)",
    "C(i,j) = A(i,j) * X(i,k) * X(j,k) / x(j + 0)",
  ]) {
    const [one, two] = [1, 2].map((threads) =>
      engine.run(compile(source), readBy(compile(source), inputs), { threads }),
    );
    const bytes = ({ tensor }) =>
      [...tensor.levels.flatMap((level) => Object.values(level).slice(1)), tensor.values].map((array) =>
        Buffer.from(array.slice().buffer),
      );
    expect(Buffer.concat(bytes(two)).equals(Buffer.concat(bytes(one))), source).toBe(true);
  }
  engine.dispose();
});

test("workers don't keep a process alive", () => {
  const script = `import { createEngine } from "./src/node/index"; createEngine({ threads: 3 }).ready.then(() => console.log("up"));`;
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8", timeout: 60_000 };
  const { status, stdout } = spawnSync(
    process.execPath,
    ["--import=tsx", "--conditions=@x/source", "--input-type=module", "-e", script],
    options,
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: "up\n" });
});

test("without cross-origin isolation a browser engine has one thread", () => {
  expect(createBrowserEngine({ threads: 4 }).threads).toBe(1);
});

test.each([
  ["is a column", (engine) => engine.store(fromDense([2, 1], [1, 2])), {}],
  ["has another type", (engine) => engine.store(vector([1, 2], "dense", "i32")), { type: "f64" }],
  ["has another format", (engine) => engine.store(vector([1, 2], "s")), { formats: { x: "dense" } }],
  ["is another engine's", () => new Engine().store(vector([1, 2])), {}],
])("a prepared call sees new values of a resident input that %s", (_name, store, options) => {
  const engine = new Engine();
  const x = store(engine);
  const before = engine.bytesInUse;
  const call = engine.prepare(compile("y(i) = 2 * x(i)", options), { x });
  for (const value of [5, 7]) {
    x.tensor.values[1] = value;
    const y = call.run();
    expect([...y.tensor.values]).toEqual([2, 2 * value]);
    y.free();
  }
  call.free();
  expect(engine.bytesInUse).toBe(before);
  expect(() => call.run()).toThrow("freed");
});

test("a prepared call iterates on a tensor that it must convert", () => {
  const engine = new Engine();
  const x = engine.store(vector([1, 2]));
  const kernel = compile("y(i) = 2 * x(i)", { formats: { x: "s", y: "dense" } });
  const step = engine.prepare(kernel, { x }, { into: x });
  for (let count = 0; count < 3; count++) step.run();
  expect([...x.tensor.values]).toEqual([8, 16]);
});
