import { spawn } from "node:child_process";
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundle, loopscope, project } from "./harness";
import { analyzeToJson, shiftIr } from "./reports";

const BOTH = shiftIr("same", 0) + shiftIr("shift", 1);
const verdicts = ({ loops }) => loops.map(({ id, verdict }) => `${id} ${verdict}`);

test("a file gives the same verdicts however it was saved, and so does standard input", () => {
  const cwd = project({
    "plain.ll": BOTH,
    "à la DOS.LL": `\ufeff${BOTH.replaceAll("\n", "\r\n")}`,
    "utf16.ll": Buffer.from(`\ufeff${BOTH}`, "utf16le"),
    "no-extension": BOTH,
  });
  const { loops } = analyzeToJson(["plain.ll", "à la DOS.LL", "utf16.ll", "no-extension", "-"], {
    cwd,
    input: BOTH,
  });
  expect(loops.map(({ line, verdict }) => `${line} ${verdict}`)).toEqual(
    Array(5).fill(["4 parallel", "21 carried"]).flat(),
  );
});

test("bad files are named with their cause, and don't lose the others' results", () => {
  const cwd = project({
    "good.ll": BOTH,
    "empty.ll": "",
    "cut.ll": BOTH.slice(0, 200),
    "code.bc": Buffer.from("4243c0de3514", "hex"),
    "object.o": "\x7fELF\0\0",
    "list.json": "[\n{,",
    "huge.ll": "",
    "nothing/README": "",
  });
  truncateSync(join(cwd, "huge.ll"), 2 ** 28 + 1);
  const run = analyzeToJson(
    ["missing.c", "empty.ll", "code.bc", "object.o", "list.json", "nothing", "cut.ll", "huge.ll", "good.ll"],
    { cwd },
  );
  expect(run.status).toBe(2);
  expect(verdicts(run)).toEqual(["same#1 parallel", "shift#1 carried"]);
  expect(run.stderr.match(/^error: .*/gm)).toEqual(
    [
      /missing.c: no such file/,
      /empty.ll:1: the file is empty/,
      /code.bc:1: .*bitcode/,
      /object.o:1: not C/,
      /list.json:2:2: not valid JSON/,
      /nothing: no C/,
      /cut.ll:\d+/,
      /huge.ll: larger than the limit/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(run.report.errors).toHaveLength(8);
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

test.each([
  [[], /missing required argument/],
  [["a.ll", "--verdict", "fast"], /The verdicts are/],
  [["a.ll", "--jobs", "0"], /whole number/],
  [["a.ll", "--diff", "--output-format", "json"], /cannot be used with/],
  [["a.ll", "--function", "typo"], /no function named typo/],
  [["a.c", "--clang", "./missing"], /not found, or not a clang/],
])("analyze %j is bad usage", (args, message) => {
  const { status, stderr } = loopscope(["analyze", ...args], {
    cwd: project({ "a.ll": BOTH, "a.c": "int x;" }),
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.each([
  [["--verdict", "carried,unknown"], "shift#1 carried"],
  [["--function", "same"], "same#1 parallel"],
  [["--at", "a.ll:21"], "shift#1 carried"],
])("%j chooses loops", (args, expected) => {
  expect(verdicts(analyzeToJson(["src/a.ll", ...args], { cwd: project({ "src/a.ll": BOTH }) }))).toEqual([
    expected,
  ]);
});

test("a folder's report is the same, in the order of its names, on any number of threads", () => {
  const names = Array.from({ length: 40 }, (_, at) => `f${at + 10}`);
  const sources = names.map((name, at) => [
    `src/${name}.ll`,
    Array.from({ length: 5 }, (_, k) => shiftIr(`${name}_${k}`, at % 3)).join(""),
  ]);
  const cwd = project({ ...Object.fromEntries(sources), "src/.git/ignored.ll": "?" });
  const one = analyzeToJson(["src", "--jobs", "1"], { cwd });
  expect([...new Set(one.loops.map(({ file }) => file))]).toEqual(names.map((name) => `src/${name}.ll`));
  expect(analyzeToJson(["src", "--jobs", "3"], { cwd }).stdout).toBe(one.stdout);
});

test("colour is off in a pipe, and NO_COLOR has the last word", () => {
  const isColored = (env) => loopscope(["analyze", "-"], { input: BOTH, env }).stdout.includes("\x1b[");
  expect([{ CI: "1" }, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map(isColored)).toEqual([
    false,
    true,
    false,
  ]);
});

test.each(["text", "json"])(
  "control characters in a user's text don't reach the terminal in %s",
  (format) => {
    const input = shiftIr('"a\\1B[2J\\C2\\9B"', 1).replace("ptr %to\n", "ptr %to ; \x1b]0;title\x07\u202e\n");
    const { stdout } = loopscope(["analyze", "-", "--output-format", format], { input });
    expect(stdout).toContain("[2J");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  },
);

test("a closed pipe is no error", async () => {
  const child = spawn(process.execPath, [bundle, "analyze", "a.ll"], { cwd: project({ "a.ll": BOTH }) });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect([status, stderr]).toEqual([0, []]);
});
