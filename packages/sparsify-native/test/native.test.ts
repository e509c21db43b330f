import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile as compileEmbedded } from "@x/sparsify";
import { checkTensor, fromCoo, fromDense } from "@x/tensor";
import { evaluateDensely, firstDifference, generate, Random } from "@x/testing/sparse";
import { afterAll, describe, expect, test } from "vitest";
import { compile, createEngine, hasCompiler, repaysBuilding } from "../src/index";

const folder = mkdtempSync(join(tmpdir(), "native-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Whole values, so that every order of summing gives the same bits. Every eighth row is long. */
function skewed(rows, columns, seed) {
  const random = new Random(seed);
  const own = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: random.below(row % 8 ? 5 : 60) }, () => row),
  ).flat();
  const coordinates = [own, own.map(() => random.below(columns))];
  return fromCoo(
    { shape: [rows, columns], coordinates, values: own.map(() => random.below(5) - 2) },
    { format: "csr" },
  );
}

const dense = (...shape) =>
  fromDense(
    shape,
    new Float64Array(shape.reduce((a, b) => a * b)).map((_, at) => (at % 7) - 3),
  );

function inProcess(script, env) {
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8", env: { ...process.env, ...env } };
  const source = `import { compile, hasCompiler } from "./src/index"; ${script}`;
  const { stdout, stderr } = spawnSync(
    process.execPath,
    ["--import=tsx", "--conditions=@x/source", "--input-type=module", "-e", source],
    options,
  );
  return stdout + stderr;
}

test("without a compiler, a run says what is missing", () => {
  const output = inProcess("console.log(hasCompiler()); compile('s = x(i)').run({ x: [1] })", {
    CC: "no-such-compiler",
  });
  expect(output).toMatch(/^false.*needs a C compiler, and CC=no-such-compiler/s);
});

test("only much work repays a build", () => {
  const [kernel, inputs] = [
    compileEmbedded("y(i) = A(i,j) * x(j)"),
    { A: skewed(1000, 1000, 1), x: dense(1000) },
  ];
  expect([1, 1e6].map((runs) => repaysBuilding(kernel, inputs, runs))).toEqual([false, true]);
});

describe.skipIf(!hasCompiler())("native kernels", () => {
  test("equal dense evaluation, the same on one thread as on two, and leak nothing", () => {
    const engine = createEngine({ threads: 2, grain: 1 });
    for (let seed = 0; seed < Number(process.env.SPARSIFY_CASES ?? 30); seed++) {
      const problem = generate(seed);
      const { source, options, inputs, shape, type, description } = problem;
      const [alone, shared] = [1, 2].map((threads) =>
        engine.run(compile(source, options), inputs, { shape, threads }),
      );
      checkTensor(alone);
      expect(firstDifference(alone.tensor, evaluateDensely(problem), type), description).toBeUndefined();
      expect(shared.tensor, description).toEqual(alone.tensor);
      for (const result of [alone, shared]) result.free();
      expect(engine.bytesInUse, description).toBe(0);
    }
  });

  const n = 6000;
  const tensors = {
    A: skewed(n, n, 1),
    B: skewed(n, n, 2),
    x: dense(n),
    U: dense(n, 45),
    p: new Int32Array(n).map((_, at) => (7 * at) % n),
  };
  test.each([
    "y(i) = A(i,j) * x(j)",
    "Y(i,k) = A(i,j) * U(j,k)",
    "C(i,j) = A(i,j) + B(i,j)",
    "C(i,j) = A(i,k) * B(k,j)",
    "C(i,j) = A(i,j) * U(i,k) * U(j,k)",
    "C(i,j) = A(p(i),j) * (i >= j)",
  ])(
    "give JavaScript's bits for %s, with every remainder of their vectors and on three threads",
    (source) => {
      const inputs = Object.fromEntries(compile(source).inputs.map(({ name }) => [name, tensors[name]]));
      const bytes = ({ levels, values }) =>
        Buffer.concat(
          [...levels.flatMap((level) => Object.values(level).slice(1)), values.map((value) => value + 0)].map(
            (array) => Buffer.from(array.slice().buffer),
          ),
        );
      const expected = bytes(compile(source).run(inputs, { backend: "js" }));
      expect(bytes(compile(source).run(inputs)).equals(expected)).toBe(true);
      expect(
        bytes(createEngine({ threads: 3, grain: 100 }).run(compile(source), inputs)).equals(expected),
      ).toBe(true);
    },
  );

  test("drop the NaN of the next row, which they read past the end of a short one", () => {
    const A = fromDense([3, 4], [1, 0, 0, 0, 0, Number.NaN, 0, 0, 1, 1, 1, 1], { format: "csr" });
    expect([...compile("y(i) = A(i,j) * x(j)").run({ A, x: [1, 2, 3, 4] }).values]).toEqual([
      1,
      Number.NaN,
      10,
    ]);
  });

  test("refuse what doesn't fit or is out of range, and go on working", () => {
    const engine = createEngine({ memoryLimit: 2 ** 20 });
    const gather = compile("y(i) = x(p(i))");
    expect(() => engine.run(gather, { x: [1], p: new Int32Array(200_000) })).toThrow(
      "the result y needs at least 1.53 MiB",
    );
    expect(() => engine.run(gather, { x: [1], p: Int32Array.of(1) })).toThrow("not a coordinate");
    expect([engine.bytesInUse, ...engine.run(gather, { x: [5], p: Int32Array.of(0) }).values]).toEqual([
      0, 5,
    ]);
  });

  test.skipIf(process.platform !== "linux")(
    "are cached in a private folder, and built again if damaged",
    () => {
      const run = (cache) =>
        inProcess("console.log(compile('s = x(i)').run({ x: [1, 2] }).values[0])", {
          XDG_CACHE_HOME: join(folder, cache),
        });
      const kernels = join(folder, "own/loopscope/kernels");
      expect(run("own")).toBe("3\n");
      const library = join(
        kernels,
        readdirSync(kernels).find((name) => name.endsWith(".so")),
      );
      const { ino } = statSync(library);
      expect([statSync(kernels).mode & 0o777, run("own"), statSync(library).ino]).toEqual([
        0o700,
        "3\n",
        ino,
      ]);
      truncateSync(library, 1000);
      expect(run("own")).toBe("3\n");

      const open = join(folder, "open/loopscope/kernels");
      mkdirSync(open, { recursive: true });
      chmodSync(open, 0o777);
      expect([run("open"), readdirSync(open)]).toEqual(["3\n", []]);
    },
  );
});
