import { expect } from "vitest";
import { carried, needs, parallel, reduction } from "./expectations";

const unknown = { verdict: "unknown" };

/** Loops that look as if they had another answer, in the form of `idioms`. */
export const pitfalls = {
  value_stored_back: [
    "int n, int *a",
    "int s = 0; for (int i = 0; i < n; i++) s = i == 3 ? a[i] : s; use(s);",
    carried("scalar"),
  ],
  unused_value_stored_back: [
    "int n, int *a",
    "int s = 0; for (int i = 0; i < n; i++) s = a[i] ? i : s;",
    carried("scalar"),
  ],
  sum_stored_back: [
    "int n, int *a",
    "int s = 0; for (int i = 0; i < n; i++) s = i == 3 ? s + a[i] : s; use(s);",
    needs(reduction("+", "s")),
  ],
  sum_of_one_term: [
    "int n, int *a",
    "int s = 0; for (int i = 0; i < n; i++) if (i == 3) s += a[i]; use(s);",
    parallel,
  ],
  sum_of_two_terms: [
    "int n, int *a",
    "int s = 0; for (int i = 0; i < n; i++) if (i == 3 || i == 4) s += a[i]; use(s);",
    needs(reduction("+", "s")),
  ],
  and_that_guards_a_load: [
    "int *x, int n",
    "int ok = 1; for (int i = 0; i < n; i++) ok = ok && x[i]; use(ok);",
    needs({ ...reduction("&", "ok"), speculates: true }),
  ],
  and_that_guards_a_load_in_bounds: [
    "void",
    "int ok = 1; for (int i = 0; i < 200; i++) ok = ok && table[i]; use(ok);",
    needs(expect.not.objectContaining({ speculates: true })),
  ],
  choice_that_flips_a_flag: [
    "int *x, int n",
    "int on = 1; for (int i = 0; i < n; i++) { int v = x[i] > 0; on = on ? v : 1; } use(on);",
    carried("scalar"),
  ],
  and_of_any_first_value: [
    "int *x, int n, int ok",
    "for (int i = 0; i < n; i++) ok = x[i] && ok; use(ok);",
    carried("scalar"),
  ],
  flag_set_both_ways: [
    "int *x, int n",
    "int on = 0; for (int i = 0; i < n; i++) if (x[i] == 1) on = 1; else if (x[i] == 2) on = 0; use(on);",
    carried("scalar"),
  ],
  element_that_is_read_where_no_update_runs: [
    "long *restrict a, long *restrict s",
    "for (int i = 0; i < 3; i++) for (int k = 0; k < 4; k++) { if (i > 0) a[i] += k; s[k] = a[0]; }",
    {},
    {
      verdict: "conditional",
      requires: expect.arrayContaining([expect.objectContaining({ kind: "check" })]),
    },
  ],
  section_that_wraps: [
    "int *restrict b",
    "for (unsigned i = 0; i < 3; i++) for (int j = 0; j < 4; j++) b[i - 1] = b[i] = 0;",
    {},
    { verdict: "conditional" },
  ],
  element_of_a_narrowed_subscript: [
    "int *restrict b",
    "for (long i = 1L << 32; i < (1L << 32) + 2; i++) for (int j = 0; j < 4; j++) b[(int)i] += j;",
    parallel,
    { verdict: "conditional" },
  ],
  rectangle_around_an_element_that_is_read: [
    "int off, int (*restrict b)[4]",
    "for (int i = 0; i < 8; i++) { b[2][0] += b[0][0]; b[0][off] += 1; }",
    {},
  ],
  section_beside_an_element_that_is_read: [
    "long n, long step",
    "for (long j = 0; j < n; j++) for (long k = 0; k < n; k++) table[k * step + 32] += table[0];",
    { requires: expect.not.arrayContaining([expect.objectContaining({ variable: "table" })]) },
    {},
  ],
  counter_in_memory: [
    "int n, int *restrict a",
    "for (count = 0; count < n; count++) a[0] = 1;",
    carried("output", { values: { n: "2" } }),
  ],
  counter_in_memory_that_runs_once: [
    "int *restrict a",
    "for (count = 0; count < 1; count++) a[0] = 1;",
    unknown,
  ],
  switch_that_was_just_cleared: [
    "int n, int *restrict a",
    "count = 0; for (int i = 0; i < n; i++) if (count) a[i + 1] = a[i];",
    unknown,
  ],
  switch_that_nothing_sets: [
    "int n, int *restrict a",
    "for (int i = 0; i < n; i++) if (never_set) a[i + 1] = a[i];",
    { verdict: "parallel", restsOnCallers: true },
  ],
  switch_that_another_function_sets: [
    "int n, int *restrict a",
    "for (int i = 0; i < n; i++) if (set_elsewhere) a[i + 1] = a[i];",
    carried("flow", { assumes: [expect.objectContaining({ text: "set_elsewhere can be 1" })] }),
  ],
  table_that_nothing_fills: [
    "int n, int *restrict a",
    "static char on[20]; for (int i = 0; i < n; i++) if (on[n & 7]) a[i + 1] = a[i];",
    unknown,
  ],
  switch_that_an_initialiser_clears: [
    "int n, int *restrict a",
    "int on[2] = {0, 1}; for (int i = 0; i < n; i++) if (on[0]) a[i + 1] = a[i];",
    unknown,
  ],
  switch_that_an_initialiser_sets: [
    "int n, int *restrict a",
    "int on[2] = {0, 1}; for (int i = 0; i < n; i++) if (on[1]) a[i + 1] = a[i];",
    carried("flow", { assumes: [] }),
  ],
  table_that_memset_clears: [
    "int n, int *restrict a, int *restrict on",
    "if (n < 0) return; __builtin_memset(on, 0, 4L * n); for (int i = 0; i < n; i++) if (on[i]) a[i + 1] = a[i];",
    unknown,
  ],
  table_that_memset_misses: [
    "int n, int *restrict a, int *restrict on",
    "__builtin_memset(on, 0, 4); for (int i = 0; i < n; i++) if (on[1]) a[i + 1] = a[i];",
    carried("flow", { assumes: [expect.objectContaining({ text: "on[1] can be 1" })] }),
  ],
  table_from_calloc: [
    "int n, int *restrict a",
    "int *on = __builtin_calloc(n, 4); for (int i = 0; i < n; i++) if (on[i]) a[i + 1] = a[i];",
    { verdict: "parallel" },
  ],
  switch_that_a_call_returns: [
    "int n, int *restrict a",
    "int get(void); if (get() == 7) for (int i = 0; i < n; i++) a[i + 1] = a[i];",
    carried("flow", { assumes: [expect.objectContaining({ text: "the result of get can be 7" })] }),
  ],
  not_in_the_first_round: [
    "int n, int *restrict a",
    "int first = 1; for (int t = 0; t < 3; t++) { for (int i = 0; i < n; i++) if (!first) a[i + 1] = a[i]; first *= t; }",
    {},
    carried("flow", { source: ["1", "0"] }),
  ],
};

/** With a null `o`, each must pass its check. */
export const nullable = {
  optional_offset: [
    "int n, int *o, int *a, int *b",
    "for (int i = 0; i < n; i++) a[i] = b[i + (o ? *o : 1)];",
    { verdict: "conditional" },
  ],
  optional_term: [
    "int n, int *o, int *a, int *b",
    "for (int i = 0; i < n; i++) { a[i] = b[i + 1]; if (o) a[i] += b[*o + i]; }",
    { verdict: "conditional" },
  ],
  optional_output: [
    "int n, struct vector *o, float *b",
    "for (int i = 0; i < n; i++) if (o) o->data[i] = b[i + 1];",
    { verdict: "conditional" },
  ],
};
