// A patch must leave the serial version of a loop as it compiled before. No directive may take a variable's address.

import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { COMPILERS, outputOf, patch } from "./harness";

const BODIES = [
  "int most = 3; for (int i = 0; i < n; i++) most = v->a[i] > most ? v->a[i] : most; return most;",
  "const int *a = v->a + sizeof *a; int sum = 1; for (int i = 0; i < n; i++) sum += a[i]; return sum;",
  "int i; for (i = 0; i < n; i++) v->a[i] += i; return i;",
  "int last = 5; for (int i = 0; i < n; i++) v->a[i] = last = v->a[i] ^ 1; return last;",
  "for (int i = n - 1; i >= 0; i--) v->a[i] += 2; for (int i = 0; i < n; i++) v->a[i] ^= 9; return 0;",
];

/** Their first clauses read, set or hide what the threads copy. */
const FIRST_CLAUSES = [
  "int i = 2; for (i = NEXT; i < n; i++) v->a[i] += i; return i;",
  "int i, s = 7, *p = &s; for (*p = 0, i = 0; i < n; i++) s += v->a[i] & 3; return s;",
  "int k = 9; for (int i = 0, k=2; i < n; i++) v->a[k++] += i; return k;",
];
const ALL = [...BODIES, ...FIRST_CLAUSES];

const functions = `#define NEXT (i + 1)
struct view { int *a; };
${ALL.map((body, at) => `int f${at}(struct view *v, int n) {\n${body.replaceAll(" for ", "\nfor ")}\n}`).join("\n")}
`;
const main = `int printf(const char *, ...), data[5004];
int (*const all[])(struct view *, int) = { ${ALL.map((_, at) => `f${at}`)} };
int main(void) {
  struct view v = { data };
  for (int k = 0; k < ${ALL.length} * 9; k++) {
    const int result = all[k % ${ALL.length}](&v, k % 3 * k % 3 * 4999 + k % 3 - 1);
    printf("%d %d %d\\n", result, data[0], data[4999]);
  }
}`;
const { patched, hunks } = await patch(functions, { minWork: 10 });

test("each loop has two versions", () => {
  expect(hunks.reduce((sum, { loops }) => sum + loops, 0)).toBe(ALL.length + 1);
  expect(patched.match(/\} else \{/g).length).toBeGreaterThanOrEqual(ALL.length);
});

test.each(COMPILERS)("built by %s, both versions give what the original does", (compiler) => {
  const serial = outputOf(compiler, { "a.c": functions + main });
  expect(serial).toMatch(/ended with 0$/);
  expect(outputOf(compiler, { "a.c": patched + main })).toBe(serial);
});

test.each(COMPILERS.filter((name) => name.startsWith("clang")))(
  "%s keeps only the copies in memory",
  (clang) => {
    const flags = ["-O1", "-fopenmp", "-fno-discard-value-names", "-S", "-emit-llvm", "-o", "-", "-xc", "-"];
    const { stdout } = spawnSync(clang, flags, { input: patched, encoding: "utf8" });
    const bodies = [...stdout.matchAll(/^define .*@f\d\(.*\{$([\s\S]*?)^\}/gm)].map(([, body]) => body);
    expect(bodies).toHaveLength(ALL.length);
    // clang numbers the second variable of a name.
    expect(
      bodies
        .slice(0, BODIES.length)
        .flatMap((body) => body.match(/%(most|sum|i|last|n\.addr) = alloca/g) ?? []),
    ).toEqual([]);
  },
);

test("a pointer to rows whose type is deduced gets no threads, since clang crashes on it", async () => {
  const { patched, skipped } = await patch(`void f(int n, double *a) {
    __auto_type rows = (double (*)[n])a;
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) rows[i][j] = i;
  }`);
  expect(patched).not.toContain("omp");
  expect(skipped[0].reason).toMatch(/spell out the type of rows/);
});
