import { findCompiler } from "@x/clang/node";
import { expect, test } from "vitest";
import { adviseOn } from "./harness";

const COPY = "for (int i = 0; i < n; i++) to[i] = from(i);";

/** What declares `table` again before a loop that reads the global through a helper, and whether that hides it there. */
const ROWS = {
  nothing: ["", COPY, false],
  enumerator: ["enum { other, table };", COPY, true],
  enumerator_before_a_while: ["enum { table };", "int i = 0;\nwhile (i < n) { to[i] = from(i); i++; }", true],
  enumerator_of_a_closed_block: ["{ enum { table }; }", COPY, false],
  type: ["typedef int table;", COPY, true],
  unused_static: ["static int table;", COPY, true],
  folded_static: ["static const int table = 2; n += table;", COPY, true],
  the_global_again: ["extern double table[64];", COPY, false],
  member: ["struct { int table; } s = { 0 }; n += s.table;", COPY, false],
};

const PRELUDE = "double table[64]; static double from(int i) { return table[i]; }";
const fileOf = (bodyOf) =>
  [
    PRELUDE,
    ...Object.keys(ROWS).map(
      (name) => `void ${name}(int n, double *to) { ${ROWS[name][0]}\n${bodyOf(name)} }`,
    ),
  ].join("\n");
const functions = await adviseOn(fileOf((name) => ROWS[name][1]));

test.each(Object.keys(ROWS))("a check names a global only where nothing hides it: %s", (name) => {
  const [loop] = functions.find((each) => each.name === name).loops;
  const offered = JSON.stringify([loop.requires, loop.dependences.map(({ remedy }) => remedy)]);
  expect(offered.includes("table")).toBe(!ROWS[name][2]);
  expect(loop.verdict === "conditional").toBe(!ROWS[name][2]);
});

test("clang agrees on where the name means the global", async () => {
  const probe = (name) =>
    name === "type"
      ? "table is_a_type;"
      : `_Static_assert((sizeof table != sizeof(double[64])) == ${Number(ROWS[name][2])}, "${name}");`;
  await expect(findCompiler().compile({ file: "test.c", text: fileOf(probe) })).resolves.toHaveProperty("ir");
});

test("a check does not name a local that an enumerator hides", async () => {
  const [{ loops }] = await adviseOn(`int next(void); void f(int n, int m, double *p, double *q) {
for (int t = 0; t < m; t++) { next(); double *r = p + m; { enum { m = 1 };
for (int i = 0; i < n; i++) r[i] = q[i]; } } }`);
  expect(loops[1]).toMatchObject({ requires: [], pragma: null, reasons: [{ variable: "m" }] });
});
