import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findSystemCompiler } from "@x/clang/node";
import { analyze, Driver } from "@x/driver/node";
import { describe, expect, onTestFinished, test } from "vitest";
import { Cache } from "../src/node/cache";

const SHIFT = `#include "step.h"
void shift(int n, int *a) { for (int i = 1; i < n; i++) a[i] = a[i - STEP] + 1; }
`;
const HEADER = "#ifndef STEP\n#define STEP 0\n#endif\n";
const CLEAR = "void clear(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }\n";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "loopscope driver "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

/** Two files, of which one includes a header. `run` tells each one's verdict, and whether it was cached. */
function workspace() {
  const root = scratch();
  const at = (name) => join(root, name);
  const write = (name, text, options = {}) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text, options);
  };
  write("shift.c", SHIFT);
  write("clear.c", CLEAR);
  write("second/step.h", HEADER);
  const run = async ({ flags = [], buffers, build = "1", clang, settings = {}, onProgress } = {}) => {
    // Nothing is cached for a file that is as new as the run.
    await setTimeout(3);
    const driver = new Driver({ jobs: 1, clang, cache: { build, folder: at("cache") } });
    const includes = [`-I${at("first")}`, `-I${at("second")}`];
    const options = { flags: [...includes, ...flags], buffers, onProgress };
    const project = await driver.open([at("shift.c"), at("clear.c")], options);
    const results = await project.run("analyze", () => settings);
    return results.map(
      ({ output, error, isFromCache }) =>
        `${error?.message ?? output.functions[0].loops[0].verdict}${isFromCache ? " (cached)" : ""}`,
    );
  };
  return { at, write, run };
}

const system = findSystemCompiler();

describe.runIf(system)("the cache", () => {
  test.each([
    ["the source", "shift.c", SHIFT.replace("STEP", "1")],
    ["a header", "second/step.h", "#define STEP 1"],
    ["a new header in an earlier folder, which was missing", "first/step.h", "#define STEP 1"],
    ["a new header beside the source", "step.h", "#define STEP 1"],
  ])("notices %s, and keeps the other file's result", async (_what, name, text) => {
    const { write, run } = workspace();
    expect(await run()).toEqual(["parallel", "parallel"]);
    expect(await run()).toEqual(["parallel (cached)", "parallel (cached)"]);
    write(name, text);
    expect(await run()).toEqual(["carried", "parallel (cached)"]);
  });

  test.each([
    ["that is only asked for", '#if __has_include("late.h")\n#define STEP 1\n#else\n#define STEP 0\n#endif'],
    ["that a macro names", "#define NAME <late.h>\n#include NAME"],
  ])("notices a new header %s", async (_what, header) => {
    const { write, run } = workspace();
    write("second/step.h", header);
    if (header.includes("NAME")) write("second/late.h", "#define STEP 0");
    expect(await run()).toEqual(["parallel", "parallel"]);
    write("first/late.h", "#define STEP 1");
    expect(await run()).toEqual(["carried", "parallel (cached)"]);
  });

  test("notices a flag, a setting, an unsaved header and another build", async () => {
    const { at, run } = workspace();
    await run();
    expect(await run({ flags: ["-DSTEP=1"] })).toEqual(["carried", "parallel"]);
    expect(await run({ settings: { steps: 1e6 } })).toEqual(["parallel", "parallel"]);
    expect(await run({ build: "2" })).toEqual(["parallel", "parallel"]);
    const buffers = { [at("second/step.h")]: "#define STEP 1" };
    expect(await run({ buffers })).toEqual(["carried", "parallel (cached)"]);
    expect((await run())[0]).toMatch(/^parallel/);
  });

  test.skipIf(process.platform === "win32")("notices another compiler under the same name", async () => {
    const { at, write, run } = workspace();
    const install = (flags) => write("cc", `#!/bin/sh\nexec ${system.name} ${flags} "$@"\n`, { mode: 0o755 });
    install("");
    await run({ clang: at("cc") });
    install("-Qunused-arguments -DSTEP=1");
    expect(await run({ clang: at("cc") })).toEqual(["carried", "parallel"]);
  });

  test("keeps nothing for a file that was edited while it was analysed", async () => {
    const { write, run } = workspace();
    // With a stale entry, the header is read before the edit, and compiled after it.
    await run();
    write("shift.c", `${SHIFT}\n`);
    const onProgress = ({ done }) => {
      // Lets the file system's coarse clock pass the start of the run.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      if (done === 1) write("second/step.h", "#define STEP 1");
    };
    expect(await run({ onProgress })).toEqual(["carried", "parallel (cached)"]);
    write("second/step.h", HEADER);
    expect(await run()).toEqual(["parallel", "parallel (cached)"]);
  });

  test("only costs time when it is damaged or can't be written", async () => {
    const { at, write, run } = workspace();
    await run();
    for (const file of filesIn(at("cache"))) writeFileSync(file, "damaged");
    expect(await run()).toEqual(["parallel", "parallel"]);
    rmSync(at("cache"), { recursive: true });
    write("cache", "a file where the folder should be");
    expect(await run()).toEqual(["parallel", "parallel"]);
  });
});

test("the cache stays within its limit, and keeps what was used last", async () => {
  const folder = scratch();
  const maxBytes = 16 * 3 * 4096;
  const cache = new Cache({ build: "1", folder, maxBytes });
  for (let key = 0; key < 300; key++) cache.set(key, key);
  await setTimeout(20);
  cache.get(0);
  cache.trim();
  const used = filesIn(folder).reduce(
    (sum, file) => sum + Math.max(statSync(file).blocks * 512, statSync(file).size),
    0,
  );
  expect(used).toBeLessThanOrEqual(maxBytes);
  expect(cache.get(0)).toBe(0);
});

test("a cancelled run rejects, and the driver goes on with the next", async () => {
  const driver = new Driver({ jobs: 1 });
  const buffers = { "a.c": CLEAR, "b.c": CLEAR };
  const stop = new AbortController();
  const onProgress = ({ done }) => done === 1 && stop.abort(new Error("stale"));
  await expect(
    analyze(await driver.open(["a.c", "b.c"], { buffers, signal: stop.signal, onProgress })),
  ).rejects.toThrow("stale");
  expect((await analyze(await driver.open(["a.c"], { buffers }))).functions).toHaveLength(1);
});

test.runIf(system)("a later job of the project doesn't compile again", async () => {
  const file = join(scratch(), "a.c");
  writeFileSync(file, CLEAR);
  const project = await new Driver({ jobs: 1 }).open([file]);
  await project.run("analyze", () => ({}), { keepCompiled: true });
  rmSync(file);
  expect((await analyze(project)).functions).toHaveLength(1);
});
