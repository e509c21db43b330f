// Nests that differ from a plain product in one way that makes a new order wrong, or not known to be right.

import { beforeAll, expect, test } from "vitest";
import { optimize } from "./harness";

const PRELUDE = `
int calls, width, i;
_Thread_local double own;
union pun { double a[64][64]; long b[64][64]; } both;
struct flags { unsigned low : 4, high : 4; };
struct holder { double *data; int count; };
static double counted(double x) { calls++; return x; }
static double peeks(double x) { if (x < 0) return 0; return both.a[0][0] + x; }
static double first(const double *a, int n) { for (int k = 0; k < n; k++) if (a[k] > 0) return a[k]; return 0; }
static double scaled(const double *a, int n) { double s = 0; for (int k = 0; k < n; k++) s += a[k] * calls; return s; }
static double clears(double *a, int n) { for (int k = 0; k < n; k++) a[k] = 0; return 1; }
double elsewhere(double);
`;
const product = (statement, inner = "int k = 0; k < n; k++", outer = "int i = 0; i < n; i++") =>
  `for (${outer}) for (int j = 0; j < n; j++) for (${inner}) ${statement}`;
const SUM = "c[i * n + j] += a[i * n + k] * b[k * n + j]";

const CASES = [
  ["nothing in the way", product(`${SUM};`), /accumulate in registers/],
  ["a call with an effect", product(`${SUM} * counted(1);`), /counted may have effects/],
  ["a call that reads memory", product(`${SUM} * peeks(a[k]);`), /peeks may have effects/],
  ["an unknown call", product(`${SUM} * elsewhere(1);`), /elsewhere/],
  ["a volatile factor", product(`${SUM} * *v;`), /volatile/],
  ["a thread-local factor", product(`${SUM} * own;`), /thread-local/],
  ["a union", product("both.a[i][j] += both.b[k][j];"), /share its bytes/],
  ["a bit-field", product("f[j].low += a[k * n + j];"), /share its bytes/],
  ["a subscript from memory", product("c[index[i] * n + j] += b[k * n + j];"), /read from an array/],
  [
    "a bound that the nest writes",
    product("index[j + 1] += k;", "int k = 0; k < index[0]; k++"),
    /reads a bound/,
  ],
  ["a counter that the body changes", product(`{ ${SUM}; k++; }`), /k is assigned/],
  [
    "a counter that is read afterwards",
    `int i; ${product(`${SUM};`, undefined, "i = 0; i < n; i++")} *c = i;`,
    /read after its loop/,
  ],
  ["a global counter", product(`${SUM};`, undefined, "i = 0; i < n; i++"), /read after its loop/],
  ["a break", product(`{ if (a[k] < 0) break; ${SUM}; }`), /not moved/],
  ["a pointer that moves at times", product("if (a[k] > 0) *c++ += b[k * n + j];"), /not followed/],
  [
    "a pointer that moves after a continue",
    product("{ if (a[k] < 0) continue; *c++ += b[k * n + j]; }"),
    /same steps/,
  ],
  [
    "a pointer that moves through a triangle",
    product("*c++ += b[k * n + j];", "int k = 0; k < j; k++"),
    /same steps/,
  ],
  ["a pointer that is used where it moves", product("*c++ = *c;"), /used where it is stepped/],
  [
    "a local array with a subscript from memory",
    product("{ double t[2] = {1, 2}; c[i * n + j] += t[k]; }"),
    /not known/,
  ],
  [
    "a local that is assigned through a pointer",
    `double t = 0; ${product("{ double *p = &t; *p += 1; c[i * n + j] += t * b[k * n + j]; }")}`,
    /through a pointer|no other order/,
  ],
  ["a helper that returns early", product("c[i * n + j] += first(a, k);"), /may have effects/],
  [
    "a helper whose global is hidden",
    `int calls = n; ${product("c[i * n + j] += scaled(a, calls);")}`,
    /may have effects/,
  ],
  ["a helper that writes within an expression", product("c[i * n + j] += clears(a, k);"), /may have effects/],
  [
    "a pointer that may be null",
    product("if (h) c[i * n + j] += h->data[k * n + j];"),
    /only read under a condition/,
  ],
  ["a hidden name", product("{ double n = b[k * 64 + j]; c[i * 64 + j] += n; }"), /two variables called n/],
  [
    "a name that a statement hides",
    product("if (a[k] > 0) { int j = 1; c[i * n] += j; }"),
    /two variables called j/,
  ],
  [
    "a guard's variable that is scratch under it",
    "double t; for (int j = 0; j < n; j++) { t = b[j]; if (t > 0) for (int i = 0; i < n; i++) { t = 0; for (int k = 0; k < n; k++) t += a[k * n + j]; c[i * n + j] = t; } }",
    /change what it reads/,
  ],
  [
    "an index that is copied before it is clamped",
    product("{ int y = k - 1, raw = y; if (y < 0) y = 0; c[i * n + j] += a[y * n + j] * raw; }"),
    /y depends on data/,
  ],
  [
    "a division behind a test",
    product(`{ ${SUM}; if (width == 0) continue; if (j < n / width) c[i * n + j] += 1; }`),
    /only read under a condition/,
  ],
  [
    "a pointer that a bound tests",
    product("c[i * n + j] += h ? h->data[k * n + j] : 1;", "int k = 0; k < (h ? h->count : n); k++"),
    /only read under a condition/,
  ],
  ["a static in the body", product(`{ static int seen; seen = k; ${SUM}; }`), /written twice/],
  ["a pragma", product(`{\n#pragma STDC FP_CONTRACT OFF\n${SUM}; }`), /pragma STDC/],
  ["an #if", product(`{\n#if 1\n${SUM};\n#endif\n}`), /#if/],
  [
    "one sum over everything",
    `double s = 0; ${product("s += a[i * n + k] * b[k * n + j];")} *c = s;`,
    /no other order/,
  ],
  [
    "a few iterations",
    "for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) for (int k = 0; k < 3; k++) c[3 * i + j] += a[3 * i + k] * b[3 * k + j];",
    /no other order|too small/,
  ],
  ["recursion", `${product(`${SUM};`)} if (n) SELF(n - 1, a, b, c, index, v, f, h);`, /recursive/],
];

let nests = [];
beforeAll(async () => {
  const parameters =
    "int n, double *a, double *b, double *c, int *index, volatile double *v, struct flags *f, struct holder *h";
  const functions = CASES.map(
    ([, body], at) => `void f${at}(${parameters}) {\n${body.replace("SELF", `f${at}`)}\n}`,
  );
  ({ nests } = await optimize([PRELUDE, ...functions].join("\n")));
});

test.each(CASES.map(([name, , reason], at) => [name, reason, at]))("%s", (_name, reason, at) => {
  const { message, change } = nests.find(({ id }) => id === `f${at}#1`);
  expect(message).toMatch(reason);
  expect(change === undefined).toBe(at > 0);
});

test("a callee that takes a reference, and a lambda that holds an old copy, are not followed", async () => {
  const text = `static void add(double &sum, double x) { sum += x; }
    void byReference(int n, double *b, double *c) { ${product("{ double s = 0; add(s, b[k * n + j]); c[i * n + j] += s; }")} }
    void stale(int n, double *a, double *b, double *c) {
      auto old = [=](int k, int j) { return b[k * n + j]; };
      b = a;
      ${product("c[i * n + j] += old(k, j) * b[k * n + j];")}
    }
    void fresh(int n, double *b, double *c) {
      auto at = [&](int k, int j) { return k * n + j; };
      ${product("c[at(i, j)] += b[at(k, j)];")}
    }`;
  const { nests } = await optimize(text, { file: "test.cpp" });
  expect(nests.map(({ message }) => message)).toEqual([
    expect.stringMatching(/address of s is used/),
    expect.stringMatching(/lambda captures/),
    expect.stringMatching(/accumulate in registers/),
  ]);
});

test("a nest that sets errno is left if the program reads it", async () => {
  const kernel = `void f(int n, double *b, double *c) { ${product("c[i * n + j] += log(b[k * n + j]);")} }`;
  const text = `#include <errno.h>\n#include <math.h>\n${kernel}\nint failed(void) { return errno; }`;
  const { nests } = await optimize(text, { serial: true });
  expect(nests.map(({ message }) => message)).toEqual([expect.stringMatching(/errno/)]);
});

test.each([false, true])("a rewritten nest is not rewritten again, serial: %s", async (serial) => {
  const { patched } = await optimize(
    `void f(int n, double *a, double *b, double *c) {\n  ${product(`${SUM};`)}\n}`,
    { serial },
  );
  expect(patched).toContain("Loopscope:");
  expect((await optimize(patched, { serial })).patched).toBe(patched);
});

test.each([
  ["declared", "double *pivot = a + i * n;"],
  ["assigned", "pivot = &a[i * n];"],
])("a row pointer that is %s in an outer loop is never checked against its own array", async (_, row) => {
  const { nests } = await optimize(`void elsewhere(void);
    void f(int n, double *a, double *pivot) {
      for (int i = 0; i < n; i++) {
        elsewhere();
        ${row}
        for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) a[k * n + j] -= pivot[k];
      }
    }`);
  expect(nests.at(-1).message).toMatch(/pivot points into a/);
});

test("a test by which the source skips a loop stays around that loop", async () => {
  const { patched } = await optimize(`void f(int n, double *a, double *b, double *c) {
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        if (a[i * n + k] != 0) for (int j = 0; j < n; j++) c[i * n + j] += b[k * n + j];
  }`);
  expect(patched).toMatch(/if \(a\[i \* n \+ k\] != 0\) \{\s*#pragma omp simd\s*for \(int j/);
});

test("a conditional access whose address takes a remainder is not forced into vectors", async () => {
  const { patched } = await optimize(`void f(int n, float *restrict a, float *restrict b, float *restrict c) {
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        int next = (j + 2) % n;
        if (c[j * n + k] > 0) b[j * n + k] = a[next * n + k];
      }
  }`);
  expect(patched).toContain("omp parallel for");
  expect(patched).not.toContain("omp simd");
});

test("a cascade of filters is not turned to run along its recurrence", async () => {
  const { nests } = await optimize(`struct stage { float a, b, z; };
    void f(struct stage *stages, int count, float *signal, int n) {
      for (int t = 0; t < n; t++) {
        float x = signal[t];
        for (int s = 0; s < count; s++) {
          float y = stages[s].a * x + stages[s].z;
          stages[s].z = stages[s].b * y + x;
          x = y;
        }
        signal[t] = x;
      }
    }`);
  expect(nests.map(({ message }) => message)).toEqual(["no other order is clearly faster"]);
});

test("a loop of one iteration that becomes the lanes of a sum is refused, and doesn't throw", async () => {
  const { nests } = await optimize(
    `void f(int n, float *a, const float *b) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) {
            float s = 0;
            for (int l = 1; l >= 1; l--)
              for (int u = n - 2; u >= 1; u--) s += a[(u * n + k) * n + i] * b[(u + k) * 3 + l + 1];
            a[(i * n + j) * n + k] += s;
          }
    }`,
    { serial: true, flags: ["-march=haswell"] },
  );
  expect(nests[0].message).toMatch(/s has no copy for each lane/);
});
