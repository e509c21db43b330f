import { spawnSync } from "node:child_process";
import { advise, selectPragmas } from "@x/openmp";
import { beforeAll, describe, expect, test } from "vitest";
import { adviseOn, fileOf } from "./harness";

const PRELUDE = `#define EACH(i, n) for (int i = 0; i < (n); i++)
#define IN_RANGE n && i < m
_Thread_local double scale;
double scratch, table[8][8];
static void stash(double x) { scratch = x; }
int next(void);
typedef enum { RED, GREEN, BLUE } colour;`;

const PRAGMAS = [
  ["plain", "for (int i = 0; i < n; i++) a[i] = b[i];", ""],
  ["mirrored test, downwards", "for (int i = n; 0 < i; i = i - 2) a[i] = 0;", ""],
  ["pointer counter", "for (double *x = a; x < a + n; ++x) *x = 0;", ""],
  [
    "break of an inner loop",
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { if (b[j] < 0) break; a[i] += b[j]; }",
    "",
  ],
  [
    "inner counter and temporary",
    "int i, j; double t;\nfor (i = 0; i < n; i++) for (j = 0; j < m; j++) { t = b[j]; a[i] += t; }",
    " private(j, t)",
  ],
  [
    "last value",
    "double t = 0;\nfor (int i = 0; i < n; i++) { t = b[i]; a[i] = t; }\nreturn t;",
    " firstprivate(t) lastprivate(t)",
  ],
  ["counter read afterwards", "int i;\nfor (i = 0; i < 5000; i++) a[i] = 0;\nreturn i;", " lastprivate(i)"],
  ["second induction", "int j = 0;\nfor (int i = 0; i < n; i++) { a[j] = 0; j += 2; }", " linear(j:2)"],
  ["sum", "double s = 0;\nfor (int i = 0; i < n; i++) s -= a[i];\nreturn s;", " reduction(+:s)"],
  ["count", "int s = 0;\nfor (int i = 0; i < n; i++) s += i;\nreturn s;", " reduction(+:s)"],
  [
    "maximum",
    "int s = 0;\nfor (int i = 0; i < n; i++) if (c[i] > s) s = c[i];\nreturn s;",
    " reduction(max:s)",
  ],
  ["element", "for (int i = 0; i < 99; i++) a[m] += b[i];", " reduction(+:a[m:1])"],
  [
    "histogram",
    "int h[17] = {0};\nfor (int i = 0; i < n; i++) h[(unsigned char)c[i]]++;\nreturn h[m];",
    " reduction(+:h)",
  ],
  ["element of a row", "for (int i = 0; i < 99; i++) table[m][1] += i;", " reduction(+:table[m][1:1])"],
  [
    "scratch array",
    "double t[4];\nfor (int i = 0; i < n; i++) { for (int k = 0; k < 4; k++) t[k] = b[i + k]; a[i] = t[0] * t[3]; }",
    " private(t)",
  ],
  ["a wider bound that fits", "long k = n;\nfor (int i = 0; i < k; i++) a[i] = 0;", ""],
  ["an unsigned bound", "for (int i = 0; i < (unsigned long)n; i++) a[i] = 0;", ""],
  [
    "flag",
    "_Bool ok = 1;\nfor (int i = 0; i < n; i++) if (c[i] < 0) ok = 0;\nreturn ok;",
    " reduction(&:ok)",
  ],
  ["overlap", "for (int i = 0; i < n; i++) p[i] = q[i];", / if\(.*p.*q.*\)$/],
  [
    "overlap and a local sum",
    "double s = 0;\nfor (int i = 0; i < n; i++) { s += q[i]; p[i] = 0; }\nreturn s;",
    / reduction\(\+:s\) if\(/,
  ],
];

const REFUSALS = [
  ["a range wider than its counter", "for (int i = -2000000000; i < 2000000000; i++) a[i] = 0;", /64 bits/],
  ["while", "int i = 0;\nwhile (i < n) a[i++] = 0;", /counted `for`/],
  ["goto", "int i = 0;\nagain:\nif (i < n) { a[i++] = 0; goto again; }", /counted `for`/],
  [
    "a bound that may lie below an unsigned counter",
    "long k = n;\nfor (unsigned i = 0; i < k; i++) a[i] = 0;",
    /type of its bound/,
  ],
  ["a counter narrower than int", "for (short i = 0; i < n; i++) a[i] = 0;", /count with an int/],
  [
    "a bound that may lie above a falling counter",
    "long k = 2L * n;\nfor (int i = 9; i > k; i--) a[i] = 0;",
    /type of its bound/,
  ],
  [
    "a negative counter and an unsigned bound",
    "for (int i = m; i < (unsigned)n; i++) a[i] = 0;",
    /type of its bound/,
  ],
  ["an enum that counts", "for (colour k = RED; k <= BLUE; k++) a[k] = 0;", /count with an int/],
  [
    "an enum that accumulates",
    "colour k = RED;\nfor (int i = 0; i < n; i++) k |= c[i];\nreturn k;",
    /no reduction of a C\+\+ enum/,
  ],
  ["macro", "EACH(i, n) a[i] = 0;", /inside a macro/],
  ["two counters", "for (int i = 0, j = 0; i < n; i++, j++) a[i] = b[j];", /set just the counter/],
  ["a second test hidden in a macro", "for (int i = 0; i < IN_RANGE; i++) a[i] = 0;", /compare just i/],
  ["break", "for (int i = 0; i < n; i++) { if (i == m) break; a[i] = 0; }", /remove the `break`/],
  ["counter moved in the body", "for (int i = 0; i < n; i++) { a[i] = 0; i++; }", /only in the header/],
  ["!= with a long step", "for (int i = 0; i != 100; i += 2) a[i] = 0;", /not with !=/],
  ["first value with an effect", "for (int i = next(); i < n; i++) a[i] = 0;", /compute `next\(\)`/],
  ["first value that the loop overwrites", "for (int i = c[5]; i < n; i++) c[i] = 0;", /compute `c\[5\]`/],
  ["thread-local input", "for (int i = 0; i < n; i++) a[i] = scale;", /each thread has its own/],
  [
    "scratch behind a pointer",
    "for (int i = 0; i < n; i++) { b[0] = c[i]; b[1] = i; a[i] = b[0] * b[1]; }",
    /inside the loop/,
  ],
  [
    "scratch written by a callee",
    "for (int i = 0; i < n; i++) { stash(b[i]); a[i] = scratch; }",
    /inside the loop/,
  ],
  [
    "temporary behind an alias",
    "double t, *u = &t;\nfor (int i = 0; i < n; i++) { *u = b[i]; a[i] = t; }",
    /inside the loop/,
  ],
  [
    "element beside others of its array",
    "for (int i = 0; i < n; i++) a[n] += a[i];",
    /accumulate in a local/,
  ],
  [
    "element behind a row pointer",
    "double *rows[2] = { a, b };\nfor (int i = 0; i < n; i++) rows[m][0] += i;",
    /accumulate in a local/,
  ],
  [
    "a copy that a failed check would still make",
    "for (int i = 0; i < 99; i++) p[0] += q[i];",
    /write the loop twice/,
  ],
  [
    "inside a region",
    "#pragma omp parallel\n{\nfor (int i = 0; i < n; i++) a[i] = 0;\n}",
    /inside the `omp parallel`/,
  ],
  [
    "around a region",
    "for (int i = 0; i < 8; i++) {\n#pragma omp parallel for\nfor (int j = 0; j < 8; j++) table[i][j] = 0;\n}",
    /runs the `omp parallel for`/,
  ],
];

const SELECTIONS = [
  [
    "the outermost only",
    "for (int i = 0; i < 99; i++)\nfor (int j = 0; j < 99; j++) a[i * 99 + j] = 0;",
    {},
    ["insert"],
  ],
  [
    "the inner one of a carried loop",
    "for (int t = 0; t < m; t++)\nfor (int i = 0; i < n; i++) a[i] = a[i] * a[i] + t;",
    {},
    ["insert"],
  ],
  [
    "an element that no iteration may touch",
    "for (int i = 0; i < n; i++) c[0] += i;",
    {},
    [/all of c\[0\] exists/],
  ],
  [
    "a maximum from zero",
    "double s = 0;\nfor (int i = 0; i < n; i++) if (a[i] > s) s = a[i];\nreturn s;",
    { reorder: true },
    ["insert"],
  ],
  [
    "a maximum from any value",
    "double s = *b;\nfor (int i = 0; i < n; i++) if (a[i] > s) s = a[i];\nreturn s;",
    { reorder: true },
    [/infinity/],
  ],
  ["little work", "for (int i = 0; i < 10; i++) a[i] = 0;", {}, [/too little work/]],
  ["enough work", "for (int i = 0; i < 10; i++) a[i] = 0;", { minimumWork: 10 }, ["insert"]],
  ["a float sum", "double s = 0;\nfor (int i = 0; i < n; i++) s += a[i];\nreturn s;", {}, [/reorder/]],
  [
    "a float sum, allowed",
    "double s = 0;\nfor (int i = 0; i < n; i++) s += a[i];\nreturn s;",
    { reorder: true },
    ["insert"],
  ],
  [
    "another pragma",
    "#pragma GCC ivdep\nfor (int i = 0; i < n; i++) a[i] = 0;",
    {},
    [/already has `#pragma GCC ivdep`/],
  ],
  [
    "a section that may not all exist",
    "for (int i = 0; i < n; i++) c[(unsigned char)a[i]]++;",
    {},
    [/all of c\[0:256\] exists/],
  ],
  [
    "a section of unknown size",
    "for (int i = 0; i < n; i++)\nfor (int j = 0; j < m; j++) c[j] += i;",
    {},
    [/stack/, "insert"],
  ],
];

const ZERO_TRIPS = "int i;\nfor (i = m; i < n; i++) a[i] = 0;\nreturn i;";
const bodies = [...[...PRAGMAS, ...REFUSALS, ...SELECTIONS].map(([, body]) => body), ZERO_TRIPS];
const text = fileOf(PRELUDE, bodies);
let functions = [];
beforeAll(async () => {
  functions = await adviseOn(text);
});
const functionOf = (body) => functions.find(({ name }) => name === `f${bodies.indexOf(body)}`);

test.each(PRAGMAS)("pragma: %s", (_name, body, clauses) => {
  const [{ pragma, advice }] = functionOf(body).loops;
  expect(advice).toEqual([]);
  expect(pragma).toEqual(
    clauses instanceof RegExp ? expect.stringMatching(clauses) : `#pragma omp parallel for${clauses}`,
  );
});

test.each(REFUSALS)("advice in place of a pragma: %s", (_name, body, message) => {
  expect(functionOf(body).loops.find(({ verdict }) => /parallel|conditional/.test(verdict))).toMatchObject({
    pragma: null,
    advice: [{ message: expect.stringMatching(message) }],
  });
});

describe("selection", () => {
  const outcome = (decision) => decision.reason ?? decision.kind;

  test.each(SELECTIONS)("%s", (_name, body, options, expected) => {
    expect(selectPragmas([functionOf(body)], options).map(outcome)).toEqual(
      expected.map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("a counter that is read afterwards is set first, in case no iteration runs", () => {
    expect(selectPragmas([functionOf(ZERO_TRIPS)])[0].lines).toEqual([
      "i = m;",
      "#pragma omp parallel for lastprivate(i)",
    ]);
  });

  test("instances must agree", () => {
    const instance = functionOf(PRAGMAS[0][1]);
    const carried = { ...instance, loops: [{ ...instance.loops[0], verdict: "carried", pragma: null }] };
    expect(selectPragmas([instance, instance]).map(outcome)).toEqual(["insert"]);
    expect(selectPragmas([instance, carried]).map(outcome)).toEqual(["its instances disagree"]);
  });
});

test("the text alone, without the preprocessor, gives the same pragmas", () => {
  const reports = PRAGMAS.map(([, body]) => functionOf(body));
  expect(advise(reports, text)).toEqual(reports);
});

function withPragmas() {
  const lines = text.split("\n");
  for (const [, body] of PRAGMAS) {
    const [{ line, pragma }] = functionOf(body).loops;
    lines[line - 1] = `${pragma}\n${lines[line - 1]}`;
  }
  return lines.join("\n");
}

test("each pragma passes the race check", async () => {
  const patched = await adviseOn(withPragmas());
  const checks = PRAGMAS.map((_, at) => patched.find(({ name }) => name === `f${at}`).loops[0].directive);
  expect(checks.filter(({ status }) => status !== "safe")).toEqual([]);
});

test.for(["gcc", "clang"])("%s accepts each pragma", (compiler, { skip }) => {
  const compile = (input) =>
    spawnSync(compiler, ["-fopenmp", "-xc", "-S", "-o", "-", "-"], { input, encoding: "utf8" });
  skip(compile("").status !== 0);
  const { status, stderr } = compile(withPragmas());
  expect(status, stderr).toBe(0);
});
