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

const functions = `struct view { int *a; };
${BODIES.map((body, at) => `int f${at}(struct view *v, int n) {\n${body.replaceAll(" for ", "\nfor ")}\n}`).join("\n")}
`;
const main = `int printf(const char *, ...), data[5004];
int (*const all[])(struct view *, int) = { ${BODIES.map((_, at) => `f${at}`)} };
int main(void) {
  struct view v = { data };
  for (int k = 0; k < ${BODIES.length} * 9; k++) {
    const int result = all[k % ${BODIES.length}](&v, k % 3 * k % 3 * 4999 + k % 3 - 1);
    printf("%d %d %d\\n", result, data[0], data[4999]);
  }
}`;
const { patched, hunks } = await patch(functions, { minWork: 10 });

test("each loop has two versions", () => {
  expect(hunks.reduce((sum, { loops }) => sum + loops, 0)).toBe(BODIES.length + 1);
  expect(patched.match(/\} else \{/g).length).toBeGreaterThanOrEqual(BODIES.length);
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
    expect(bodies).toHaveLength(BODIES.length);
    // clang numbers the second variable of a name.
    expect(bodies.flatMap((body) => body.match(/%(most|sum|i|last|n\.addr) = alloca/g) ?? [])).toEqual([]);
  },
);
