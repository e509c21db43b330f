import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findSystemCompiler } from "@x/clang/node";
import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { bundle, loopscope, project, root } from "./harness";
import { startServer } from "./lsp-client";

const shift = (distance) =>
  `void shift(int n, int *a) {\n  for (int i = 1; i < n; i++) a[i] = a[i - ${distance}] + 1;\n}\n`;
const SCATTER =
  "void scatter(int n, const int *restrict ids, double *restrict y) {\n  for (int i = 0; i < n; i++) y[ids[i]] = i;\n}\n";

test("follows an unsaved buffer through edits, drops stale requests, and survives code that doesn't compile", async () => {
  const open = await startServer(project({ "a b.c": shift(0) }));
  const buffer = open("a b.c", shift(1));
  expect(await buffer.hints()).toEqual(["2 carried"]);
  expect((await buffer.hover(2, 4)).contents.value).toContain("flow dependence on a, distance 1");
  expect(await buffer.hover(1, 0)).toBeNull();

  buffer.change(shift(2));
  const stale = buffer.hints();
  buffer.change(shift("oops"));
  await expect(stale).rejects.toMatchObject({ code: -32801 });
  expect(await buffer.hints()).toEqual([]);
  expect(await buffer.diagnostics()).toMatchObject([
    { message: expect.stringContaining("undeclared identifier 'oops'"), range: { start: { line: 1 } } },
  ]);

  buffer.change(`\n${shift(0)}`);
  expect([await buffer.hints(), await buffer.diagnostics()]).toEqual([["3 parallel"], []]);
});

describe.runIf(findSystemCompiler())("with the system's clang", () => {
  test("a race is an error, at its place in UTF-16 units", async () => {
    const line = "  for (int i = 1; i < n; i++) /* é😀 */ a[i] = a[i - 1];";
    const open = await startServer(project({}));
    const buffer = open(
      "untitled:Untitled-1",
      `void f(int n, int *a) {\r\n#pragma omp parallel for\r\n${line}\r\n}\r\n`,
    );
    const [{ severity, range }] = await buffer.diagnostics();
    expect([severity, range.start.line, await buffer.hints()]).toEqual([1, 2, ["3 race"]]);
    expect(["a[i]", "a[i - 1]"]).toContain(line.slice(range.start.character, range.end.character));
  });

  test("shows a race outside any loop, and fixes a missing clause", async () => {
    const source = `int sum(int n, const int *a) {
  int s = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) s += a[i];
  return s;
}
int shared;
void both(void) {
#pragma omp parallel sections
  {
#pragma omp section
    shared = 1;
#pragma omp section
    shared = 2;
  }
}
`;
    const cwd = project({ "a.c": source });
    const buffer = (await startServer(cwd))("a.c", source);
    const isInSections = async () => (await buffer.diagnostics()).map(({ range }) => range.start.line > 7);
    expect(await isInSections()).toEqual([false, true]);
    expect(loopscope(["analyze", "a.c", "--summary"], { cwd }).stdout).toMatch(/^Fix the 2 races/);
    buffer.apply((await buffer.actions(3))[0]);
    expect(buffer.text()).toMatch(/^#pragma omp parallel for reduction\(\+: ?s\)$/m);
    expect(await isInSections()).toEqual([true]);
  });

  test("takes flags from the compile database, for a header too, and sees an unsaved header", async () => {
    const source = `#include "step.h"\n${shift("STEP")}`;
    const header = `#define STEP BASE\nstatic ${shift("BASE").replace("shift", "inlined")}`;
    const entry = { directory: ".", file: "../src/a.c", command: "cc -I../include -DBASE=0 -c ../src/a.c" };
    const files = {
      "src/a.c": source,
      "include/step.h": header,
      "build/compile_commands.json": JSON.stringify([entry]),
    };
    const open = await startServer(project(files));
    const [unit, included] = [open("src/a.c", source), open("include/step.h", header)];
    expect([await unit.hints(), await included.hints()]).toEqual([["3 parallel"], ["3 parallel"]]);
    included.change(header.replace("STEP BASE", "STEP 1"));
    expect(await unit.hints()).toEqual(["3 carried"]);
  });

  test("grants a fact", async () => {
    const buffer = (await startServer(project({})))("a.c", SCATTER);
    const grants = async () => (await buffer.actions(2)).filter(({ title }) => title.startsWith("Grant"));
    buffer.apply((await grants())[0]);
    expect(buffer.text()).toBe(SCATTER.replace("  for", "  // loopscope: assume unique(ids)\n  for"));
    expect(await grants()).toEqual([]);
  });

  test("parallelises the loop around the cursor as --diff does, and reorders floats only by name", async () => {
    const source = `/* é😀 */ void copy(int n, double *to, const double *from) {\r
  for (int i = 0; i < n; i++)\r
    to[i] = from[i];\r
}\r
double sum(int n, const double *a) {\r
  double s = 0;\r
  for (int i = 0; i < n; i++) s += a[i];\r
  return s;\r
}\r\n`;
    const cwd = project({ "a.c": source });
    const buffer = (await startServer(cwd))("a.c", source);
    const titles = async (...args) => (await buffer.actions(...args)).map(({ title }) => title);
    expect(await titles(7)).toEqual(["Parallelise the loop at line 7, reordering floating-point operations"]);
    expect([await titles(6), await titles(3, { only: ["quickfix"] })]).toEqual([[], []]);
    buffer.apply((await buffer.actions(3))[0]);
    expect(buffer.text()).toContain("#pragma omp parallel for");
    expect(buffer.text()).toBe(applyPatch(source, loopscope(["analyze", "a.c", "--diff"], { cwd }).stdout));
  });

  test("optimises a nest as the command does, but not for the light bulb", async () => {
    const source = readFileSync(join(root, "examples/gemm.c"), "utf8");
    const cwd = project({ "a.c": source });
    const buffer = (await startServer(cwd))("a.c", source);
    const line = Number.parseInt((await buffer.hints()).at(-1), 10);
    const optimizations = async (context?) =>
      (await buffer.actions(line, context)).filter(({ title }) => title.startsWith("Optimise"));
    expect(await optimizations({ triggerKind: 2 })).toEqual([]);
    buffer.apply((await optimizations())[0]);
    expect(buffer.text()).not.toBe(source);
    expect(buffer.text()).toBe(applyPatch(source, loopscope(["optimize", "a.c"], { cwd }).stdout));
  });

  const isRecent =
    spawnSync("nvim", ["--clean", "--headless", "+exe 'cquit' !has('nvim-0.11')"]).status === 0;

  test.runIf(isRecent)(
    "Neovim, set up as the manual says, shows hints, hover and races, and applies an action",
    () => {
      const racy = shift(1).replace("  for", "#pragma omp parallel for\n  for");
      const cwd = project({ "a.c": SCATTER + racy });
      writeFileSync(join(cwd, "loopscope"), `#!/bin/sh\nexec "${process.execPath}" "${bundle}" "$@"\n`, {
        mode: 0o755,
      });
      const home = Object.fromEntries(["CACHE", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, cwd]));
      const { stdout, stderr } = spawnSync(
        "nvim",
        [
          "--headless",
          "-n",
          "-u",
          join(root, "examples/editors/neovim.lua"),
          "-l",
          join(root, "apps/cli/test/neovim.lua"),
        ],
        { cwd, env: { ...process.env, ...home, PATH: cwd + delimiter + process.env.PATH }, encoding: "utf8" },
      );
      expect(stdout, stderr).not.toBe("");
      expect(JSON.parse(stdout)).toEqual({
        hints: ["conditional", "race"],
        errors: [6],
        hover: expect.stringContaining("needs the fact unique(ids)"),
        granted: "  // loopscope: assume unique(ids)",
        hintsAfterEdit: ["conditional", "parallel"],
      });
      expect(readFileSync(join(cwd, "a.c"), "utf8")).toBe(SCATTER + racy);
    },
  );
});
