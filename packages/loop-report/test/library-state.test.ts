import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileC } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { analyzeModule } from "../src";

// These are glibc's declarations, and what its headers make of `isalpha` and `toupper`.
const PRELUDE = `
double log(double); int snprintf(char *, __SIZE_TYPE__, const char *, ...), vsprintf(char *, const char *, __builtin_va_list), puts(const char *);
__SIZE_TYPE__ strftime(char *, __SIZE_TYPE__, const char *, const void *);
__attribute__((const)) const unsigned short **__ctype_b_loc(void);
__attribute__((const)) const int **__ctype_toupper_loc(void), **__ctype_tolower_loc(void);
static char shared[64] = "zebra", *row = shared;
__attribute__((const, noinline)) static char **own_table(void) { return &row; }
static const char *const formats[] = { "%m" };
static void say(char *out, const char *format, ...) { __builtin_va_list rest; __builtin_va_start(rest, format); vsprintf(out, format, rest); }`;

// The first logarithm sets EDOM, and the second ERANGE.
const LOGS = "out[32 + i] = log(i - 1.0) > 0;";
const TEXT = "out[0] = 'a'; out[1] = '-';";

/** What comes before the loop, its body, what comes after it, and whether the order of its iterations shows. */
const ROWS = {
  message: ["", LOGS, 'snprintf(out, 30, "%m");', true],
  message_with_width: ["", LOGS, 'snprintf(out, 30, "%d %-20.20m", 1);', true],
  message_through_a_wrapper: ["", LOGS, 'say(out, "failed: %m");', true],
  message_from_a_table: ["", LOGS, "say(out, formats[n - 2]);", true],
  message_from_the_caller: ["", LOGS, "snprintf(out, 30, format, 1);", true],
  message_from_an_array: ['char own[] = "%m";', LOGS, "snprintf(out, 30, own, 1);", true],
  array_through_a_wrapper: ['char own[] = "%m";', LOGS, "say(out, own);", true],
  message_with_a_length: ["", LOGS, 'snprintf(out, 30, "%lm");', true],
  message_before: ['snprintf(out, 1, "%m");', LOGS, "", false],
  percent_sign: ["", LOGS, 'snprintf(out, 30, "%d%%m", n);', false],
  month: ["long date[16] = { 0 };", LOGS, 'strftime(out, 30, "%m", date);', false],
  classes: [TEXT, "out[i] = (*__ctype_b_loc())[(int)out[i]] & 1024 ? 'y' : 'n';", "", false],
  upper_case: [TEXT, "out[i] = (*__ctype_toupper_loc())[(int)out[i]];", "", false],
  lower_case: [TEXT, "out[i] = (*__ctype_tolower_loc())[(int)out[i]];", "", false],
  table_of_the_program: [
    "char *to = shared + 1; shared[1] = 'e';",
    "to[i] = (*own_table())[i];",
    "out[0] = shared[2];",
    true,
  ],
};

const functionsFor = (suffix, header) =>
  Object.entries(ROWS).map(
    ([name, [before, body, after]]) =>
      `void ${name}${suffix}(char *out, int n, const char *format) { ${before}\nfor (${header}) ${body}\n${after} }`,
  );
const forwards = [PRELUDE, ...functionsFor("", "int i = 0; i < n; i++")].join("\n");
const reports = analyzeModule(await compileC(forwards, { flags: ["--target=x86_64-linux-gnu"] }));

const folder = mkdtempSync(join(tmpdir(), "library-state-"));
afterAll(() => rmSync(folder, { recursive: true }));
const calls = Object.keys(ROWS).flatMap((name) =>
  [name, `${name}_backwards`].map((callee) => `{ char out[64] = ""; ${callee}(out, 2, "%m"); puts(out); }`),
);
const input = [
  forwards,
  ...functionsFor("_backwards", "int i = n - 1; i >= 0; i--"),
  `const char *gnu_get_libc_version(void); int main(void) { gnu_get_libc_version(); ${calls.join("\n")} }`,
].join("\n");
const program = join(folder, "program");
const isBuilt = spawnSync("cc", ["-xc", "-", "-o", program, "-lm"], { input }).status === 0;
const printed = isBuilt ? spawnSync(program, { encoding: "utf8" }).stdout.split("\n") : [];

test.each(Object.keys(ROWS))("a loop is parallel just if its order doesn't show: %s", (name) => {
  const { verdict } = reports.find((report) => report.name === name).loops[0];
  expect(verdict !== "parallel").toBe(ROWS[name][3]);
});

test.skipIf(!isBuilt)("with glibc, running each loop backwards bears the rows out", () => {
  const differs = Object.keys(ROWS).map((name, at) => [name, printed[2 * at] !== printed[2 * at + 1]]);
  expect(differs).toEqual(Object.entries(ROWS).map(([name, row]) => [name, row[3]]));
});
