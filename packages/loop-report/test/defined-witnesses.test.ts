import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const SHIFT = "for (int i = 0; i < n; i++) a[i + 1] = a[i];";

// If it writes at all, it returns before i is 1. How the loop over l ends is found only by running it.
const leavingEarly = (least) =>
  `for (int i = 0; i < 7; i++) for (int j = 0; j < n; j++) { if (n < ${least}) continue;
     for (int l = 0; l <= n; l++) { if (j > 0) return; a[0] = 0; } }`;

const possible = [
  ["aligned", `if (((unsigned long)a & 15) == 0) ${SHIFT}`],
  ["null_or_flag", `if (a == 0 || k) ${SHIFT}`],
  ["defaulted", `if (!b) b = a; if (b != a) ${SHIFT}`],
  ["lower_of_two", `int *p = a < b ? a : b; if (p == b) ${SHIFT}`],
  ["not_the_buffer", `int t[8], *p = n > 8 ? b : t; if (p != t) ${SHIFT}`],
  ["chosen_end", "int *e = k ? a + k : b; for (int *p = a; p < e; p++) p[1] = p[0];"],
  ["not_the_first", "int *p = a; for (int i = 0; i < n; i++) { if (p != a) a[i + 1] = a[i]; p = b; }"],
  ["small_share", `if (n / k < 4) ${SHIFT}`],
  ["no_remainder", `if (n % k == 0) ${SHIFT}`],
  ["divided_in_the_loop", "int s = 0; for (int i = 0; i < n; i++) if (i / k == 0) s = 3 * s + a[i];"],
];
const impossible = [
  ["is_a_local", `int t[4]; if (a == t) ${SHIFT}`],
  ["is_new", `if (a == malloc(64)) ${SHIFT}`],
  ["one_of_two_blocks", `int *p = malloc(64), *q = malloc(64); if (p + 1 == q) ${SHIFT}`],
  ["divides_by_zero", `if (k >= 0 && k < n && n / k == 0) ${SHIFT}`],
];

const module = await compileC(
  `void *malloc(unsigned long);
  ${[...possible, ...impossible]
    .map(([name, body]) => `void ${name}(int n, int k, int *a, int *b) { ${body} }`)
    .join("\n")}`,
  { flags: ["--target=x86_64-linux-gnu"] },
);
const loopsOf = (name) => analyzeModule(module, { only: (fn) => fn.name === name })[0].loops;

test.each(possible)("a witness passes the tests before it in a defined run: %s", (name) => {
  const loops = loopsOf(name);
  const [{ faults, witnesses }] = auditFunction(module.symbol(name), loops).loops;
  expect(faults).toEqual([]);
  expect(witnesses).toMatchObject({ undefined: 0, open: 0 });
  expect(witnesses.confirmed).toBeGreaterThan(0);
  for (const { witness } of loops[0].dependences) expect(witness.values).not.toHaveProperty("a");
});

test.each(impossible)("no witness puts one object in another, or divides by zero: %s", (name) => {
  expect(loopsOf(name)[0].verdict).not.toBe("carried");
});

test.each([8, 300])("no witness guesses how a long inner loop ends: n >= %i", async (least) => {
  const nest = await compileC(`void f(int n, int *restrict a) { ${leavingEarly(least)} }`);
  const [{ loops }] = analyzeModule(nest);
  expect(loops[0].dependences.filter(({ kind, witness }) => kind === "output" && witness)).toEqual([]);
  expect(auditFunction(nest.symbol("f"), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
});
