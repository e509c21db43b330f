import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";
import { carried, needs, reduction } from "./expectations";

const PRELUDE = `_Noreturn void exit(int); _Noreturn void abort(void); int printf(const char *, ...); void cleanup(void);
__attribute__((noinline)) _Noreturn static void die(const char *text) { printf("%s", text); exit(1); }`;
const parallel = { verdict: "parallel", exits: 1, mayFail: true };
const each = (body) => `for (int i = 0; i < n; i++) { ${body} }`;

// Memory holds numbers below 8, so a test for 9 lets a run end.
const rows = Object.entries({
  exits: [each("if (a[i] == 9) exit(3); r[i] = a[i];"), { ...parallel, tripCount: "max(n, 0)" }],
  two_tests: [each("if (a[i] > 2 && a[i] == 9) abort(); r[i] = 1;"), parallel],
  helper: [each('if (a[i] == 9) die("no"); r[i] = 1;'), parallel],
  message: [
    'int i, t; for (i = 0; i < n; i++) { t = a[i]; if (t == 9) { printf("%d %d", i, t); exit(2); } r[i] = t; }',
    { ...parallel, private: ["t"], inductions: [{ liveAfter: false }] },
  ],
  inner_loop: [
    each("for (int j = 0; j < n; j++) { if (a[j] == 9) abort(); r[i * n + j] = 1; } r[i * n] = 2;"),
    parallel,
    parallel,
  ],
  default_case: [
    each("switch (a[i] & 1) { case 0: r[i] = 1; break; case 1: break; default: abort(); }"),
    parallel,
  ],
  sum: [`int s = 0; ${each("if (a[i] == 9) abort(); s += a[i];")} *r = s;`, needs(reduction("+", "s"))],
  dependence_behind_the_test: [each("if (a[i] == 9) abort(); r[i + 1] = r[i];"), carried("flow")],
  success: [each('if (a[i] == 9) { printf("%d", i); exit(0); }'), carried("control")],
  computed_status: [each("if (a[i] == 9) exit(i);"), carried("control")],
  other_work_first: [each("if (a[i] == 9) { cleanup(); exit(1); }"), carried("control")],
  prints_the_sum: [
    `int s = 0; ${each('s += a[i]; if (a[i] == 9) { printf("%d", s); exit(1); }')} *r = s;`,
    carried("scalar"),
  ],
  prints_an_earlier_value: [
    `int p = 0; ${each('if (a[i] == 9) { printf("%d", p); exit(1); } p = a[i];')}`,
    carried("scalar"),
  ],
  fails_after_the_loop: [
    `${each("if (a[i] == 3) return;")} if (n > 0) a[0] = 1; abort();`,
    carried("control"),
  ],
  breaks_and_fails: [`${each("if (a[i] == 3) break; r[i] = 1;")} exit(1);`, carried("control")],
});
const source = rows.map(
  ([name, [body]]) => `void ${name}(int n, int *restrict a, int *restrict r) { ${body} }`,
);
const module = await compileC([PRELUDE, ...source].join("\n"), { flags: ["--target=x86_64-linux-gnu"] });

test.each(rows)("%s", (name, [, ...expected]) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops).toMatchObject(expected);
  if (loops[0].verdict === "carried") return;
  const audits = auditFunction(module.symbol(name), loops).loops;
  expect(audits.flatMap(({ faults }) => faults)).toEqual([]);
  expect(audits[0].checks.heldWhenOrdinary).toBe(true);
});
