import { chooseHunks } from "@x/rewrite";
import { beforeAll, describe, expect, test } from "vitest";
import { adviseOn, COMPILERS, fileOf, outputOf } from "./harness";

const PRELUDE = `#define EACH(i, n) for (int i = 0; i < (n); i++)
_Thread_local double scale;
double scratch, table[8][8];
static void stash(double x) { scratch = x; }
int next(void);
#define HINT
#define ROUND(k) for (int j = 0; j < m; j++) x = (x ^ x >> k) * 77u + j;
#define ROUNDS(k) ROUND(k) ROUND(k + 1) ROUND(k + 2) ROUND(k + 3) ROUND(k + 4) ROUND(k + 5) ROUND(k + 6) ROUND(k + 7)
__attribute__((noinline)) static unsigned heavy(unsigned x, int m) { ROUNDS(1) ROUNDS(9) ROUNDS(17) return x; }`;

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
  [
    "a wide second induction",
    "long j = n;\nfor (unsigned i = 0; i < 999; i++) { a[i] = j; j -= 1; }",
    " linear(j:-1LL)",
  ],
  ["sum", "double s = 0;\nfor (int i = 0; i < n; i++) s -= a[i];\nreturn s;", " reduction(+:s)"],
  ["count", "int s = 0;\nfor (int i = 0; i < n; i++) s += i;\nreturn s;", " reduction(+:s)"],
  [
    "maximum",
    "int s = 0;\nfor (int i = 0; i < n; i++) if (c[i] > s) s = c[i];\nreturn s;",
    " reduction(max:s)",
  ],
  [
    "histogram",
    "int h[17] = {0};\nfor (int i = 0; i < n; i++) h[(unsigned char)c[i]]++;\nreturn h[m];",
    " reduction(+:h)",
  ],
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
  ["a short check", "for (int i = 0; i < n; i++) a[i + m] = a[i];", / if\(.*m >= n/],
];

const REWRITES = [
  [
    "a histogram that may be null",
    "for (int i = 0; i < n; i++) if (c) c[(unsigned char)a[i]]++;",
    /if \(c\) c_own\[/,
  ],
  [
    "a maximum that may be read-only",
    "for (int i = 0; i < 99; i++) if (a[i] > *b) *b = a[i];",
    /if \(.* != b_total\)/,
  ],
  [
    "a compound literal",
    "double *t = (double[2]){ 0 };\nfor (int i = 0; i < n; i++) { t[0] = b[i]; a[i] = t[0]; }",
    /private\(t_copy\)/,
  ],
  [
    "a range wider than its counter",
    "for (int i = -2000000000; i < 2000000000; i++) a[i] = 0;",
    /count = 4000000000/,
  ],
  ["a range that may be", "for (int i = m; i < n; i++) a[i] = 0;", /if \(.*2147483645/],
  ["while", "int i = 0;\nwhile (i < n) a[i++] = 0;", /count = n;[^;]*private\(i\)/],
  ["a counter narrower than int", "for (short i = 0; i < (n & 255); i++) a[i] = 0;", /long long k = 0/],
  ["two counters", "for (int i = 0, j = 0; i < n; i++, j += 2) a[i] = b[j];", /j = k \* 2;/],
  ["a counter moved in the body", "for (int i = 0; i < n; i++) { a[i] = 0; i++; }", /i = k \* 2;/],
  [
    "a first value with an effect",
    "for (long i = next(); i < n; i++) a[i] = 0;",
    /const long i_first = next\(\);/,
  ],
  [
    "a first value that the loop overwrites",
    "for (long i = c[5]; i < n; i++) c[i] = 0;",
    /i_first = c\[5\];/,
  ],
  [
    "a counter that is read after no iteration",
    "int i;\nfor (i = 0; i < n; i++) a[i] = 0;\nreturn i;",
    /i = 0;\s*int i_copy = i;[\s\S]*int i = i_copy;\s*#pragma .* lastprivate\(i\)/,
  ],
  ["a step that may be 0", "for (long i = 0; i < n; i += m) a[i] = 0;", /m > 0/],
  ["a thread-local input", "for (int i = 0; i < n; i++) a[i] = scale;", /scale_copy = scale;/],
  [
    "overlap",
    "for (int i = 0; i < n; i++) p[i] = q[i + 1];",
    /p doesn't overlap q[\s\S]*loopscope_range\(p, 0, n, sizeof \*p\)/,
  ],
  [
    "an element",
    "for (int i = 0; i < 99; i++) a[m] += b[i];",
    /reduction\(\+:a_total\)[\s\S]*a\[m\] = a_total;/,
  ],
  [
    "an element that may not exist",
    "for (int i = 0; i < n; i++) if (b[i] > 0) *c += i;",
    /if \(c_total != 0\)/,
  ],
  [
    "a section that may not all exist",
    "for (int i = 0; i < n; i++) c[(unsigned char)a[i]]++;",
    /calloc\(256,/,
  ],
  [
    "scratch behind a pointer",
    "for (int i = 0; i < n; i++) { b[0] = c[i]; b[1] = i; a[i] = b[0] * b[c[i] & 1]; }",
    /i \+ 1 == n \? b_shared : b_copy/,
  ],
  [
    "a maximum from any value",
    "double s = *b;\nfor (int i = 0; i < n; i++) if (a[i] > s) s = a[i];\nreturn s;",
    /omp_priv = omp_orig/,
  ],
  [
    "the place of a maximum",
    "int s = 0, at = 0;\nfor (int i = 0; i < n; i++) if (c[i] > s) { s = c[i]; at = i; }\nreturn at;",
    /s == s_shared && found_at < best_at/,
  ],
  [
    "a scattered sum",
    "for (int i = 0; i < n; i++) a[c[i]] += b[i];",
    /#pragma omp atomic\s*a\[c\[i\]\] \+= b\[i\];/,
  ],
  [
    "an array of unknown size on the stack",
    "for (int i = 0; i < n; i++) { double t[m]; t[0] = b[i]; a[i] = t[c[i]]; }",
    /m <= 16384/,
  ],
];

const REFUSALS = [
  [
    "a hidden counter",
    "int s = 0, at = 0;\nfor (int i = 0; i < n; i++) { int v = c[i], w = i; { int i = n - w; if (v > s) { s = v; at = i; } } }\nreturn at;",
    /hides the counter/,
  ],
  [
    "a place compared without its sign",
    "int at = 0;\nfor (int i = 0; i < n; i++) if ((unsigned)c[i] > c[at]) at = i;\nreturn at;",
    /extreme and its place/,
  ],
  [
    "thread-local scratch behind a pointer",
    "double *u = &scale;\nfor (int i = 0; i < n; i++) { *u = b[i]; a[i] = scale; }",
    /two different copies/,
  ],
  ["goto", "int i = 0;\nagain:\nif (i < n) { a[i++] = 0; goto again; }", /counted `for`/],
  ["macro", "EACH(i, n) a[i] = 0;", /inside a macro/],
  ["break", "for (int i = 0; i < n; i++) { if (i == m) break; a[i] = 0; }", /other ways out/],
  [
    "scratch written by a callee",
    "for (int i = 0; i < n; i++) { stash(b[i]); a[i] = scratch; }",
    /inside the loop/,
  ],
  [
    "a temporary behind an alias",
    "double t, *u = &t;\nfor (int i = 0; i < n; i++) { *u = b[i]; a[i] = t; }",
    /local variable|inside the loop/,
  ],
  [
    "an #if",
    "for (int i = 0; i < n; i++) {\n#ifdef FAST\na[0] = 1;\n#endif\na[i] = 0; }",
    /holds an `#ifdef`/,
  ],
  [
    "another pragma",
    "#pragma GCC ivdep\nfor (int i = 0; i < n; i++) a[i] = 0;",
    /already has `#pragma GCC ivdep`/,
  ],
  [
    "a pragma for another compiler",
    "#ifdef __INTEL_COMPILER\n#pragma ivdep\n#endif\nfor (int i = 0; i < n; i++) a[i] = 0;",
    /already has/,
  ],
  ["a macro that is empty here", "HINT for (int i = 0; i < n; i++) a[i] = 0;", /macro comes just before/],
  [
    "a fact that isn't granted",
    "for (int i = 0; i < n; i++) a[c[i]] = b[i];",
    /loopscope: assume unique\(c\)/,
  ],
  [
    "inside a region",
    "#pragma omp parallel\n{\nfor (int i = 0; i < n; i++) a[i] = 0;\n}",
    /inside an `omp parallel`/,
  ],
  [
    "around a region",
    "for (int i = 0; i < 8; i++) {\n#pragma omp parallel for\nfor (int j = 0; j < 8; j++) table[i][j] = 0;\n}",
    /runs the `omp parallel`/,
  ],
];

/** A function's body, the options, what its hunks must look like, and why its other loops are skipped. */
const CHOICES = [
  [
    "the outermost only",
    "for (int i = 0; i < 999; i++)\nfor (int j = 0; j < 999; j++) a[i * 999 + j] = 0;",
    {},
    [/^#pragma omp parallel for\n$/],
    [],
  ],
  [
    "unknown work is tested by a statement",
    "for (int i = 0; i < n; i++) a[i] = b[i];",
    {},
    [/if \(n >= \d+\) \{[\s\S]*\} else \{/],
    [],
  ],
  [
    "the work of a nest is a product",
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i] += b[j];",
    {},
    [/n >= 16 && \(double\)n \* m >= \d+/],
    [],
  ],
  [
    "the work of a callee counts",
    "for (int i = 0; i < 4; i++) c[i] = heavy(i, m);",
    {},
    [/if \(.*m.* >= \d+\)/],
    [],
  ],
  [
    "the inner one of a carried loop",
    "for (int t = 0; t < m; t++)\nfor (int i = 0; i < n; i++) a[i] = a[i] * a[i] + t;",
    {},
    [/if \(n >= /],
    [],
  ],
  [
    "not the row of a sparse matrix",
    "for (int r = 0; r < n; r++) { next();\nfor (int e = c[r]; e < c[r + 1]; e++) a[e] = 0; }",
    {},
    [],
    [/one row/],
  ],
  [
    "atomic updates only where a switch turns them off",
    "for (int i = 0; i < n; i++) if (m > 1) b[i] = i; else a[c[i]] += i;",
    { reorderFloats: true },
    [/m >= 2 && n >= \d+/],
    [],
  ],
  ["little work", "for (int i = 0; i < 10; i++) a[i] = 0;", {}, [], [/too little work/]],
  [
    "one iteration",
    "for (int t = 0; t < 1; t++)\nfor (int i = 0; i < n; i++) a[i] *= 2;",
    {},
    [],
    [/only one iteration/, /runs only once/],
  ],
  [
    "few iterations",
    "for (int i = 0; i < 3; i++) for (int j = 0; j < 400; j++) for (int k = 0; k < 400; k++) a[(i * 400 + j) * 400 + k] = 0;",
    {},
    [/collapse\(2\)/],
    [],
  ],
  [
    "no collapse of a bound that may trap",
    "for (int i = 0; i < (n & 7); i++) for (int j = 0; j < 99 / n; j++) for (int k = 0; k < 400; k++) a[(i * 400 + j) * 400 + k] = 0;",
    {},
    [/^(?![\s\S]*collapse)/],
    [],
  ],
  [
    "columns that share cache lines",
    "for (int i = 0; i < m; i++) for (long j = 0; j < n; j++) a[j * m + i] = b[j];",
    {},
    [/if \(m >= 64 && /],
    [],
  ],
  [
    "a triangle",
    "for (int i = 0; i < 999; i++) for (int j = 0; j < i; j++) a[i] += b[j];",
    {},
    [/schedule\(static, 8\)/],
    [],
  ],
  [
    "neighbours",
    "for (int i = 0; i < n; i++) a[i] = b[i];\n/* why */\nfor (int i = 0; i < n; i++) b[i] = a[0];",
    {},
    [/omp parallel firstprivate\(a, b, n\)\n[\s\S]*omp for[\s\S]*why[\s\S]*omp for/],
    [],
  ],
  [
    "cheap atomic updates",
    "for (int i = 0; i < n; i++) c[(int)a[i]] += i;",
    {},
    [],
    [/atomic updates would cost/],
  ],
  ["a float sum", "double s = 1;\nfor (int i = 0; i < n; i++) s += a[i];\nreturn s;", {}, [], [/reorder/]],
  [
    "a float sum, allowed",
    "double s = 2;\nfor (int i = 0; i < n; i++) s += a[i];\nreturn s;",
    { reorderFloats: true },
    [/reduction\(\+:s\)/],
    [],
  ],
  [
    "a loop that a patch has doubled",
    "if (n >= 9999) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = 1;\n} else {\nfor (int i = 0; i < n; i++) a[i] = 1;\n}",
    {},
    [],
    [/already has/, /serial version/],
  ],
];

const bodies = [...PRAGMAS, ...REWRITES, ...REFUSALS, ...CHOICES].map(([, body]) => body);
const text = fileOf(PRELUDE, bodies);
let functions = [];
beforeAll(async () => {
  functions = await adviseOn(text);
}, 60_000);
const functionOf = (body) => functions.find(({ name }) => name === `f${bodies.indexOf(body)}`);

test.each(PRAGMAS)("pragma: %s", (_name, body, clauses) => {
  const [{ pragma, rewrite, advice }] = functionOf(body).loops;
  expect([rewrite, advice]).toEqual([null, []]);
  expect(pragma).toEqual(
    clauses instanceof RegExp ? expect.stringMatching(clauses) : `#pragma omp parallel for${clauses}`,
  );
});

test.each(REWRITES)("rewrite: %s", (_name, body, pattern) => {
  const [{ pragma, rewrite, advice }] = functionOf(body).loops;
  expect([pragma, advice]).toEqual([null, []]);
  expect(rewrite).toMatch(pattern);
});

test.each(REFUSALS)("advice in place of both: %s", (_name, body, message) => {
  expect(functionOf(body).loops.find(({ verdict }) => /parallel|conditional/.test(verdict))).toMatchObject({
    pragma: null,
    rewrite: null,
    advice: [{ message: expect.stringMatching(message) }],
  });
});

describe("the patch", () => {
  const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  test.each(CHOICES)("%s", (_name, body, options, edits, reasons) => {
    const { hunks, skipped } = chooseHunks([functionOf(body)], options);
    expect(skipped.map(({ reason }) => reason)).toEqual(matching(reasons));
    expect(hunks.map(({ edit }) => edit.text)).toEqual(matching(edits));
  });

  test("instances must agree", () => {
    const instance = functionOf(PRAGMAS[0][1]);
    const carried = { ...instance, loops: [{ ...instance.loops[0], verdict: "carried", plan: undefined }] };
    expect(chooseHunks([instance, instance]).hunks).toHaveLength(1);
    expect(chooseHunks([instance, carried])).toMatchObject({
      hunks: [],
      skipped: [{ reason: "its instances disagree" }],
    });
  });
});

test.each(COMPILERS)("%s accepts each pragma above its loop, and each rewrite in its place", (compiler) => {
  const lines = text.split("\n");
  for (const [, body] of [...PRAGMAS, ...REWRITES]) {
    const [{ line, pragma, rewrite }] = functionOf(body).loops;
    lines[line - 1] = rewrite ?? `${pragma}\n${lines[line - 1]}`;
  }
  const main = "int next(void) { return 0; }\nint main(void) { return 0; }";
  expect(outputOf(compiler, { "a.c": lines.join("\n"), "main.c": main })).toBe("ended with 0");
});

test("a check grows linearly with the arrays, in lines that fit", async () => {
  const rewriteFor = async (count) => {
    const names = Array.from({ length: count }, (_, at) => at);
    const source = `void f(int n, ${names.map((at) => `float *in${at}, float *out${at}`).join(",\n")}) {
  for (int i = 0; i < n; i++) {\n${names.map((at) => `    out${at}[i] = in${at}[i];\n`).join("")}  }\n}`;
    return (await adviseOn(source))[0].loops[0].rewrite;
  };
  const [small, large] = [await rewriteFor(10), await rewriteFor(20)];
  expect(large.length).toBeLessThan(2.1 * small.length);
  expect(Math.max(...large.split("\n").map(({ length }) => length))).toBeLessThanOrEqual(120);
}, 60_000);
