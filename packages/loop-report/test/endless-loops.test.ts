import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule, checkTransformations } from "../src";

const STRIDED = "for (int j = 0; j < n; j++) a[j * s + n] = j;";

// With s = 0 the outer loop never ends. That is undefined only if it does nothing that can be seen.
const rows = [
  ["quiet", "int n, int s", `for (int i = 0; i < n; i += s) { ${STRIDED} }`, "parallel"],
  ["calling", "int n, int s", `for (int i = 0; i < n; i += s) { show(); ${STRIDED} }`, "conditional"],
  ["signalling", "int n, int s", `for (int i = 0; i < n; i += s) { flag = 1; ${STRIDED} }`, "conditional"],
  // Nor need it overflow, if a call may end the program first.
  [
    "leaving",
    "int n",
    "for (int i = 10; i != 5; i++) { show(); for (int j = 0; j < n; j++) a[j + 1] = a[j]; }",
    "carried",
  ],
  ["strided", "unsigned n, unsigned s", "for (unsigned i = 0; i < n; i += s) a[i] += 1;", "conditional"],
  [
    "widely_strided",
    "unsigned long n, unsigned long s",
    "for (unsigned long i = 1; i < n; i += s) a[i] += 1;",
    "conditional",
  ],
  // A counter that wraps takes a value twice only in a loop that never ends.
  ["by_three", "unsigned n", "for (unsigned k = 0; k <= n; k += 3) a[k] = 0;", "parallel"],
  ["byte_by_three", "unsigned char n", "for (unsigned char k = 0; k <= n; k += 3) a[k] = 0;", "parallel"],
  ["halved", "unsigned char n", "for (unsigned char k = 0; k <= n; k += 3) a[k / 4] = k;", "carried"],
  [
    "until_zero",
    "unsigned char n",
    "for (unsigned char k = 0; k <= n; k += 2) if (a[k]-- == 0) break;",
    "carried",
  ],
];

const module = await compileC(
  [
    "void show(void); volatile int flag;",
    ...rows.map(([name, parameters, body]) => `void ${name}(${parameters}, int *restrict a) { ${body} }`),
  ].join("\n"),
  { flags: ["--target=x86_64-linux-gnu"] },
);

test.each(rows)("the last loop of %s", (name, _parameters, _body, verdict) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops.at(-1).verdict).toBe(verdict);
  expect(auditFunction(module.symbol(name), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
});

// Each of these would overflow or never end, were it not that it overwrites its own bound or step.
const overwriting = [
  ["falling", "int *a", "for (int i = 10; i < a[3]; i--) a[i] = 0;"],
  ["falling_to_another", "int *a, int *n", "for (int i = 5; i < *n; i--) a[i] = 0;"],
  ["any_step", "int *a, int s", "for (int i = 3; i < a[0]; i += s) a[i] = -100;"],
  ["unequal", "int *a", "for (int i = 0; i != a[5]; i++) if (a[5] < 0) a[i] = i + 1;"],
  ["loaded_step", "int *a", "for (int i = 0; i < 100; i += a[0]) if (a[0] == 0) a[0] = 50;"],
  ["cancelled", "int *a", "for (int i = a[2] + 1; i != a[2]; i++) a[i & 3] = i + 1;"],
  [
    "too_long",
    "unsigned long *a",
    "for (unsigned long i = 0; i < a[5]; i++) { a[i + 6] = 1; if (a[5] >> 62) a[5] = 3; }",
  ],
  ["inner", "int *a", "for (int k = 0; k < 2; k++) for (int i = 10; i < a[3]; i--) a[i] = 0;"],
];
// What an earlier iteration or a promise says of memory is not what the last loop of each finds there.
const SHIFT = "for (int i = 0; i < 10; i++) a[i + (*n > 0)] = a[i];";
const TWO = "int *restrict n, int *restrict a";
const outdated = [
  ["earlier_test", TWO, `for (int k = 0; k < 4; k++) { if (*n > k) break; ${SHIFT} *n = 1; }`],
  ["outer_falling", TWO, `for (int k = 0; k < *n; k--) { ${SHIFT} *n = -100; }`],
  ["outer_unequal", TWO, `for (int k = 5; k != *n; k++) { if (*n < 5) ${SHIFT} *n = k + 1; }`],
  [
    "earlier_loop",
    TWO,
    `for (int k = 0; ; k++) { *n = k; if (*n > 3 - k) break; if (k > 8) return; } if (*n < 3) ${SHIFT}`,
  ],
  [
    "promised",
    "int *a, int j, int k",
    "for (int i = 0; i < 10; i++) { int x = a[k]; a[j] = x + 1; __builtin_assume(a[k] == x + 1); }",
  ],
];
const checked = [
  ["other_pointer", "int *n, int *a", "for (int i = 0; i != *n; i++) a[i] = i + 1;", "n[0] >= 0"],
  ["other_step", "int *n, int *a, int s", "for (int i = 0; i < *n; i += s) a[i] = -9;", "s > 0 || n[0] <= 0"],
];
const bounds = await compileC(
  [...overwriting, ...outdated, ...checked]
    .map(([name, parameters, body]) => `void ${name}(${parameters}) { ${body} }`)
    .join("\n"),
  { flags: ["--target=x86_64-linux-gnu"] },
);

function audited(name) {
  const [{ loops }] = analyzeModule(bounds, { only: (fn) => fn.name === name });
  expect(auditFunction(bounds.symbol(name), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
  return loops;
}

test.each(overwriting)("%s, which overwrites its bound, is not parallel", (name) => {
  for (const { verdict } of audited(name)) expect(["carried", "unknown"]).toContain(verdict);
});

test.each(outdated)("the last loop of %s is not parallel", (name) => {
  expect(audited(name).at(-1).verdict).not.toBe("parallel");
});

test("a transformation is not allowed on a check that lets the loop overwrite its bound", () => {
  const { legality } = checkTransformations(bounds, ["reverse(other_pointer#1)"]);
  expect(["unknown", "illegal"]).toContain(legality);
});

test.each(checked)("%s is checked to run towards its bound", (name, _parameters, _body, expression) => {
  expect(audited(name)[0].requires).toContainEqual({ kind: "check", expression });
});

test("a witness that lists only some of the data on its way assumes the rest", async () => {
  const late = await compileC(
    "void f(int *restrict a, int *x, int n) { for (int i = 0; i < n; i++) { a[i % 150] = 0; if (x[i]) break; } }",
  );
  const { witness } = analyzeModule(late)[0].loops[0].dependences.find(({ kind }) => kind === "output");
  expect(witness).toMatchObject({
    sink: ["150"],
    assumes: [{ text: "no earlier iteration leaves this loop" }],
  });
});
