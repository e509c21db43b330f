import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findSystemCompiler } from "@x/clang/node";
import Ajv from "ajv-draft-04";
import { describe, expect, test } from "vitest";
import { isInstalled, loopscope, project, root } from "./harness";
import { analyzeToJson } from "./reports";

const SHIFT = `void shift(int n, int *restrict a, int *restrict b) {
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + b[i];
}
`;
const CLEAR = "void clear(int n, int *a) {\n  for (int i = 0; i < n; i++) a[i] = 0;\n}\n";

test("npm start shows a dependence in the source, with paths relative to where it was typed", () => {
  const folder = project({ "shift.c": SHIFT + CLEAR });
  const env = { ...process.env, NO_COLOR: "1", INIT_CWD: folder, npm_lifecycle_event: "start" };
  const { stdout, status } = spawnSync(process.execPath, ["apps/cli/start.mjs", "analyze", "shift.c"], {
    cwd: root,
    env,
    encoding: "utf8",
  });
  expect(status).toBe(0);
  expect(stdout).toBe(`shift.c:6  for i   parallel   in clear
    = #pragma omp parallel for

shift.c:2  for i   carried   in shift
  3 │     a[i] = a[i - 1] + b[i];
    │     ────   ──────── read in iteration i = 2
    │     └ a[1] is written in iteration i = 1
    = flow dependence on a, distance 1, for example with n = 3

2 loops: 1 parallel, 0 conditional, 1 carried, 0 unknown
`);
});

test("an example gives an element of memory once", () => {
  const cwd = project({
    "a.c": "void f(int *restrict a, int *b) { for (int i = 0; i < b[0]; i++) a[i + 1] = a[i]; }",
  });
  expect(loopscope(["analyze", "a.c"], { cwd }).stdout).toContain("for example with b[0] = 2\n");
});

test("SARIF passes its schema, and a race gives exit status 1", () => {
  const cwd = project({
    "my files/é.c": readFileSync(join(root, "examples/racy.c"), "utf8") + SHIFT + CLEAR,
  });
  const { stdout, status } = loopscope(["analyze", "my files", "--output-format", "sarif"], { cwd });
  const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  const formats = {
    uri: (text) => URL.canParse(text),
    "uri-reference": /^[!#-;=?-[\]_a-z~]*$/,
    "date-time": true,
  };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  const log = JSON.parse(stdout);
  expect(validate(log), JSON.stringify(validate.errors)).toBe(true);
  const { results, tool } = log.runs[0];
  expect(
    tool.driver.rules.filter(({ fullDescription, help }) => !fullDescription?.text || !help?.text),
  ).toEqual([]);
  expect(results.filter(({ level }) => level === "error").map(({ ruleId }) => ruleId)).toEqual([
    "missing-clause",
    "race",
  ]);
  expect(results.at(-1).fixes[0].artifactChanges[0]).toMatchObject({
    artifactLocation: { uri: "my%20files/%C3%A9.c" },
    replacements: [
      {
        deletedRegion: { startColumn: 3 },
        insertedContent: { text: expect.stringContaining("#pragma omp parallel for") },
      },
    ],
  });
  expect(status).toBe(1);
});

test("SARIF doubles the braces in a message", () => {
  const { stdout } = loopscope(["analyze", "a.c", "{0}{a}.c", "--output-format", "sarif"], {
    cwd: project({ "a.c": CLEAR, "{0}{a}.c": '#include "{0}{a}.h"' }),
  });
  const [{ message }] = JSON.parse(stdout).runs[0].invocations[0].toolExecutionNotifications;
  expect(message.text).toBe("'{{0}}{{a}}.h' file not found");
});

// Each start of the WebAssembly clang takes seconds, and none of these depends on which clang runs.
describe.runIf(findSystemCompiler())("with the system's clang", () => {
  test("the WebAssembly clang gives the same answers", () => {
    const answers = (...args) =>
      analyzeToJson(["examples/heat.c", "examples/image.c", "--jobs", "1", ...args]).loops.map(
        ({ id, verdict, pragma }) => [id, verdict, pragma],
      );
    expect(answers("--clang", "wasm")).toEqual(answers());
  });

  test("an error in a header has its place", () => {
    const cwd = project({ "a.c": '#include "inc/a.h"\n', "inc/a.h": "\nint x = y;\n" });
    const { status, stdout, stderr } = loopscope(["analyze", "a.c"], { cwd });
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/^error: inc\/a.h:2:9: use of undeclared identifier 'y'\n.*while compiling a.c/s);
  });

  test("flags after -- count, for standard input too", () => {
    const input = SHIFT.replace("i - 1", "i - STEP");
    expect(
      ["-DSTEP=0", "-DSTEP=1"].map((flag) => analyzeToJson(["-", "--", flag], { input }).loops[0].verdict),
    ).toEqual(["parallel", "carried"]);
  });

  test("system headers' functions are left out unless they are asked for", () => {
    const cwd = project({ "a.c": "#include <lib.h>\n", "system/lib.h": `static ${CLEAR}` });
    const count = (...args) =>
      analyzeToJson(["a.c", ...args, "--", "-isystem", "system"], { cwd }).loops.length;
    expect([count(), count("--system-headers")]).toEqual([0, 1]);
  });

  test("a header's loop is merged where its verdicts agree, and is patched only then", () => {
    const entry = (file, step) => ({
      directory: ".",
      file: `../${file}`,
      command: `ccache cc -I.. -DSTEP=${step} -c ../${file}`,
    });
    const cwd = project({
      "loops.h": `static ${SHIFT.replace("i - 1", "i - STEP")}static ${CLEAR}`,
      "a.c": "#include <loops.h>\n",
      "b.c": "#include <loops.h>\n",
      "build/compile_commands.json": JSON.stringify([entry("a.c", 0), entry("b.c", 0), entry("b.c", 1)]),
    });
    const { loops } = analyzeToJson(["build/compile_commands.json"], { cwd });
    expect(loops.map(({ file, line, verdict }) => `${file}:${line} ${verdict}`)).toEqual([
      "loops.h:2 parallel",
      "loops.h:6 parallel",
      "loops.h:2 carried",
    ]);
    const { stdout, stderr } = loopscope(
      ["analyze", ".", "--diff", "--min-work", "0", "--verdict", "parallel"],
      { cwd },
    );
    expect(stdout.match(/^\+ .*/gm)).toEqual(["+  #pragma omp parallel for"]);
    expect(stderr).toContain("loops.h:2: skipped: it is in a header, and other files");
  });

  test("a template's instances are merged by their answers", () => {
    const text = `template <int D> void move(int n, int *a) { for (int i = 0; i < n; i++) a[i + D / 2] = a[i]; }
      void use(int *a) { move<0>(9, a); move<1>(9, a); move<2>(9, a); }`;
    const { report } = analyzeToJson(["a.cpp", "--function", "move"], { cwd: project({ "a.cpp": text }) });
    expect(
      report.functions.map(({ name, instances, loops }) => [instances ?? name, loops[0].verdict]),
    ).toEqual([
      [["move<0>", "move<1>"], "parallel"],
      ["move<2>", "carried"],
    ]);
  });

  test.runIf(isInstalled("cmake") && isInstalled("gcc"))("a CMake project for GCC with OpenMP", () => {
    const cwd = project({
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
        project(demo C)
        find_package(OpenMP REQUIRED)
        add_library(demo src/scan.c)
        target_include_directories(demo PRIVATE include)
        target_compile_definitions(demo PRIVATE "LABEL=\\"a b\\"")
        target_compile_options(demo PRIVATE -O3 -Wall -Werror -fconserve-stack -fstack-usage -march=native)
        target_precompile_headers(demo PRIVATE include/size.h)
        target_link_libraries(demo OpenMP::OpenMP_C)`,
      "include/size.h": "enum { SIZE = sizeof LABEL * 100 };",
      "src/scan.c": `#include <omp.h>
        void scan(int *a) {
        #ifdef _OPENMP
        #pragma omp parallel for num_threads(omp_get_max_threads())
        #endif
          for (int i = 1; i < SIZE; i++) a[i] += a[i - 1];
        }`,
    });
    const cmake = spawnSync(
      "cmake",
      ["-B", "build", "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"],
      { cwd, encoding: "utf8" },
    );
    expect(cmake.status, cmake.stderr).toBe(0);
    const { status, loops, stderr } = analyzeToJson(["build/compile_commands.json"], { cwd });
    expect(loops).toMatchObject([
      { file: "src/scan.c", line: 6, tripCount: "399", directive: { status: "race" } },
    ]);
    expect([status, stderr]).toEqual([1, "note: ignored the compiler flag -fconserve-stack\n"]);
  });
});
