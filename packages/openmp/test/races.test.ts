import { parseDirective } from "@x/openmp";
import { beforeAll, expect, test } from "vitest";
import { adviseOn, fileOf } from "./harness";

const PRELUDE = `#define SHARED_SUM reduction(+:s)
#define PARALLEL _Pragma("omp parallel for")
double total, grid[64][64];
int own;
#pragma omp threadprivate(own)
void lock(void), unlock(void);
static void tally(double x) { total += x; }
static void raise(double *x, double by) { *x += by; }
static void add(double x) {
#pragma omp atomic
  total += x;
}`;

const loop = (clauses, body, { before = "", after = "", name = "parallel for" } = {}) =>
  `${before}\n#pragma omp ${name} ${clauses}\nfor (int i = 2; i < n; i++)\n${body}\n${after}`;
const sum = { before: "double s = 0;", after: "return s;" };
const temporary = { before: "double t = 0;" };
const last = { ...temporary, after: "return t;" };
const simd = { name: "simd" };
const SCRATCH = "{ for (int k = 0; k < 4; k++) t[k] = b[i + k]; a[i] = t[0] * t[3]; }";
const ROWS = "for (j = 1; j < 64; j++) grid[i][j] = grid[i][j - 1];";

/** Rows in pairs: one change turns a race into none, or a proof into a doubt. */
const CASES = [
  ["independent", loop("", "a[i] = b[i - 1];"), "safe"],
  [
    "flow",
    loop("", "a[i] = a[i - 1];"),
    "race",
    /iteration i = 2 writes a\[2\], and iteration i = 3 reads it/,
  ],
  ["shared temporary", loop("", "{ t = b[i]; a[i] = t; }", temporary), "race", /add private\(t\)/],
  ["private temporary", loop("private(t)", "{ t = b[i]; a[i] = t; }", temporary), "safe"],
  ["shared last value", loop("", "t = b[i];", last), "race", /add lastprivate\(t\)/],
  ["lost last value", loop("private(t)", "t = b[i];", last), "unproved", /lastprivate\(t\)/],
  ["last value", loop("lastprivate(t)", "t = b[i];", last), "safe"],
  ["shared sum under a branch", loop("", "if (a[i] > 0) s += a[i];", sum), "race", /add reduction\(\+:s\)/],
  ["sum, by a macro", loop("SHARED_SUM", "s += a[i];", sum), "safe"],
  ["wrong operator", loop("reduction(*:s)", "s += a[i];", sum), "race", /combines with \*/],
  ["shared global sum", loop("", "total += a[i];"), "race", /reduction\(\+:total\)/],
  ["global sum", loop("reduction(+:total)", "total += a[i];"), "safe"],
  [
    "sum through a pointer",
    loop("reduction(+:s)", "*u += a[i];", { ...sum, before: "double s = 0, *u = &s;" }),
    "race",
    /through a pointer/,
  ],
  [
    "sum by name and through a pointer",
    loop("reduction(+:s)", "s += a[i], *u += 1;", { ...sum, before: "double s = 0, *u = &s;" }),
    "unproved",
    /may reach s/,
  ],
  ["sum in a callee", loop("reduction(+:total)", "tally(a[i]);"), "race", /or a function/],
  ["sum by the address of its copy", loop("reduction(+:s)", "raise(&s, a[i]);", sum), "safe"],
  [
    "private array through a pointer",
    loop("private(u)", SCRATCH, { before: "double u[4], *t = u;" }),
    "race",
    /through a pointer/,
  ],
  ["private input", loop("private(m)", "a[i + m] = 0;"), "unproved", /firstprivate\(m\)/],
  ["shared induction", loop("", "a[j++] = 0;", { before: "int j = 0;" }), "race", /add linear\(j\)/],
  ["linear", loop("linear(j)", "a[j++] = 0;", { before: "int j = 0;" }), "safe"],
  ["wrong step", loop("linear(j:2)", "a[j++] = 0;", { before: "int j = 0;" }), "race", /step 2/],
  ["shared inner counter", loop("", ROWS, { before: "int j;" }), "race", /add private\(j\)/],
  ["private inner counter", loop("private(j)", ROWS, { before: "int j;" }), "safe"],
  ["collapsed carried loop", loop("collapse(2)", ROWS, { before: "int j;" }), "race", /grid\[2\]\[1\]/],
  [
    "collapsed free loop",
    loop("collapse(2)", "for (j = 0; j < 64; j++) grid[i][j] = 0;", { before: "int j;" }),
    "safe",
  ],
  ["shared scratch array", loop("", SCRATCH, { before: "double t[4];" }), "race", /private\(t\)/],
  ["private scratch array", loop("private(t)", SCRATCH, { before: "double t[4];" }), "safe"],
  [
    "a private pointer to shared scratch",
    loop("firstprivate(t)", SCRATCH, { before: "double *t = p;" }),
    "race",
    /t\[\d\]|p\[\d\]/,
  ],
  ["a private pointer to a shared array", loop("firstprivate(a)", "a[i] = a[i - 1];"), "race"],
  ["pointers that may overlap", loop("", "p[i] = q[i];"), "unproved", /may overlap/],
  ["indices from memory", loop("", "a[c[i]] = i;"), "unproved"],
  ["safe length", loop("safelen(2)", "a[i] = a[i - 2];", simd), "safe"],
  ["unsafe length", loop("safelen(3)", "a[i] = a[i - 2];", simd), "race"],
  [
    "threads ignore the safe length",
    loop("safelen(2)", "a[i] = a[i - 2];", { name: "parallel for simd" }),
    "race",
  ],
  ["forward dependence in a vector", loop("", "a[i] = a[i + 1];", simd), "unproved"],
  ["disabled", loop("if(0)", "a[i] = a[i - 1];"), "safe"],
  ["enabled for large inputs", loop("if(n > 100)", "a[i] = a[i - 1];"), "race"],
  ["enabled for small inputs", loop("if(n <= 8)", "a[i + 8] = a[i];"), "unproved"],
  ["critical", loop("", "{\n#pragma omp critical\ns += a[i];\n}", sum), "unknown", /critical/],
  ["atomic in a callee", loop("", "add(a[i]);"), "unknown", /atomic/],
  ["a lock", loop("", "{ lock(); s += a[i]; unlock(); }", sum), "unknown"],
  ["threadprivate", loop("", "own += i;"), "unknown", /thread-local/],
  ["worksharing", loop("", "a[i] = 0;", { before: "#pragma omp parallel", name: "for" }), "unknown"],
  ["in another region", loop("", "a[i] = 0;", { before: "#pragma omp parallel" }), "unknown"],
  ["_Pragma", "PARALLEL for (int i = 1; i < n; i++) a[i] = a[i - 1];", "race"],
];

let functions = [];
beforeAll(async () => {
  functions = await adviseOn(
    fileOf(
      PRELUDE,
      CASES.map(([, body]) => body),
    ),
  );
});

test.each(CASES.map(([name, , status, message = /./], at) => [name, status, message, at]))(
  "%s: %s",
  (_name, status, message, at) => {
    const { directive } = functions.find(({ name }) => name === `f${at}`).loops[0];
    expect(directive.status, JSON.stringify(directive.findings)).toBe(status);
    if (status !== "safe") expect(directive.findings[0].message).toMatch(message);
  },
);

test("a directive is read across continuations and comments", () => {
  expect(parseDirective("# pragma omp parallel for \\\n simd if (f(n) > 1), nowait // why")).toEqual({
    name: "parallel for simd",
    clauses: [
      { name: "if", words: ["f", "(", "n", ")", ">", "1"] },
      { name: "nowait", words: [] },
    ],
  });
});
