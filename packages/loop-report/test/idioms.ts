import { expect } from "vitest";
import { carried, check, fact, needs, parallel, reduction } from "./expectations";

/** Parameters, body, and what each loop's report must hold. */
export const idioms = {
  shift: [
    "int n, int *a",
    "for (int i = 1; i < n; i++) a[i] = a[i - 1];",
    {
      ...carried("flow", { values: { n: "3" }, source: ["0"], sink: ["1"], element: "a[1]" }),
      tripCount: "max(n - 1, 0)",
    },
  ],
  size_t_rows: [
    "size_t m, size_t n, double *a",
    "for (size_t i = 0; i < m; i++) for (size_t j = 0; j < n; j++) a[i * n + j] = 0;",
    parallel,
    parallel,
  ],
  unsigned_rows: [
    "unsigned m, unsigned n, double *a",
    "for (unsigned i = 0; i < m; i++) for (unsigned j = 0; j < n; j++) a[i * n + j] = 0;",
    needs(check("(__int128)m * n <= 4294967296")),
    parallel,
  ],
  three_dimensions: [
    "int l, int m, int n, float *a",
    "for (int i = 0; i < l; i++) for (int j = 0; j < m; j++) for (int k = 0; k < n; k++) a[(i * m + j) * n + k] += 1;",
    parallel,
    parallel,
    parallel,
  ],
  running_index: [
    "int m, int n, double *a",
    "int k = 0; for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[k++] = 0;",
    parallel,
    parallel,
  ],
  tiles: [
    "int n, double *a",
    "for (int t = 0; t < n; t += 32) for (int i = t; i < t + 32 && i < n; i++) a[i]++;",
    { ...parallel, tripCount: "max((n + 31) / 32, 0)" },
    { ...parallel, tripCount: "min(n - t, 32)" },
  ],
  declared_row: [
    "int m, int n, double a[][100]",
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[i][j] = 0;",
    needs(check("n <= 100")),
    parallel,
  ],
  global_bound: ["float *a", "for (int i = 0; i < count; i++) a[i] = 0;", parallel],
  overwritable_bound: [
    "int *a",
    "for (int i = 0; i < count; i++) a[i] = 0;",
    { verdict: "conditional", tripCount: null },
  ],
  member_read_only_if_the_loop_runs: [
    "struct vector *v, int n",
    "for (int i = 0; i < n; i++) v->data[i] = 0;",
    needs(check(expect.stringMatching(/^n <= 0 \|\| /))),
  ],
  first_clause_runs_after_the_check: [
    "int n, int *a, int *b",
    "int i, *q = 0; for (i = 0, q = b + 1; i < n; i++) a[i] = q[i];",
    needs(check(expect.not.stringContaining("q"))),
  ],
  diagonal_of_a_vla: [
    "int n, double c[n][n], double *restrict x",
    "for (int i = 0; i < n; i++) for (int j = i; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += x[k];",
    parallel,
    parallel,
    needs(reduction("+", "c[i][j]")),
  ],
  histogram: [
    "unsigned char *x, int n, int *restrict h",
    "for (int i = 0; i < n; i++) h[x[i]]++;",
    needs(reduction("+", "h[0:256]")),
  ],
  scatter: [
    "int *x, int n, int *restrict h",
    "for (int i = 0; i < n; i++) h[x[i]] = i;",
    needs(fact("unique(x)")),
  ],
  maximum: [
    "float *x, int n",
    "float m = 0; for (int i = 0; i < n; i++) if (x[i] > m) m = x[i]; use(m);",
    needs(reduction("max", "m")),
  ],
  all: [
    "int *x, int n",
    "int ok = 1; for (int i = 0; i < n; i++) ok = x[i] > 0 && ok; use(ok);",
    needs(reduction("&", "ok")),
  ],
  any_by_choice: [
    "int *x, int n",
    "int seen = 0; for (int i = 0; i < n; i++) { int v = x[i] == 3; seen = seen ? 1 : v; } use(seen);",
    needs(reduction("|", "seen")),
  ],
  any: [
    "int *x, int n",
    "int seen = 0; for (int i = 0; i < n; i++) { int v = x[i]; seen = seen || v == 3 || x[i] == 5; } use(seen);",
    needs(reduction("|", "seen")),
  ],
  any_in_a_bool: [
    "int *restrict x, int n, _Bool *seen",
    "*seen = 0; for (int i = 0; i < n; i++) *seen |= x[i] & 4;",
    needs(reduction("|", "seen[0]")),
  ],
  flag: [
    "int *x, int n",
    "_Bool ok = 1; for (int i = 0; i < n; i++) if (x[i] == 3) ok = 0; use(ok);",
    needs(reduction("&", "ok")),
  ],
  place_of_maximum: [
    "float *x, int n",
    "float m = 0; int k = 0; for (int i = 0; i < n; i++) if (x[i] > m) m = x[i], k = i; use(k);",
    needs({ ...reduction("max", "m"), places: ["k"], keeps: "first", reorders: false }),
  ],
  maximum_of_another_sign: [
    "int *x, int n",
    "int m = 3; for (int i = 0; i < n; i++) if ((unsigned)x[i] > m) m = x[i]; use(m);",
    carried("scalar"),
  ],
  sum_of_another_width: [
    "unsigned char *a, int n",
    "for (int i = 0; i < n; i++) *(short *)&a[2] += i;",
    carried("flow"),
  ],
  running_sum: [
    "int *restrict x, int *restrict y, int n",
    "int s = 0; for (int i = 0; i < n; i++) y[i] = s += x[i];",
    carried("scalar", { element: "s" }),
  ],
  doubling: [
    "int n, int *a",
    "for (int l = 1; l < n; l *= 2) a[l] = 0;",
    carried("scalar", { values: { n: "3" }, assumes: [] }),
  ],
  search: ["int *x, int n", "for (int i = 0; i < n; i++) if (x[i] == 3) return;", carried("control")],
  return_in_the_first_row: [
    "int *c",
    "for (int i = 0; i < 2; i++) for (int j = 0; j <= 8; j += 3) { c[j] = 0; if (j % 6 == 3) return; }",
    parallel,
    parallel,
  ],
  scratch_array: [
    "int n, double *a",
    "double t[4]; for (int i = 0; i < n; i++) { for (int j = 0; j < 4; j++) t[j] = a[4 * i + j]; for (int j = 0; j < 4; j++) a[4 * i + j] = t[3 - j]; }",
    needs({ kind: "private", variable: "t", last: false }),
    parallel,
    parallel,
  ],
  every_obstacle: [
    "int n, int *a, int *at",
    "for (int i = 0; i < n; i++) { external(i); a[at[i]] = 1; }",
    { verdict: "unknown", reasons: [{ kind: "call" }, { kind: "subscript" }, { kind: "alias" }] },
  ],
  last_value_of_two: [
    "int *a",
    "int old; for (int k = 0;; k++) { old = a[k]; if (k >= 1) break; } use(old);",
    needs({ kind: "private", variable: "old", last: true }),
  ],
  step_that_the_outer_loop_changes: [
    "struct vector *v, float *restrict a, int m",
    "int k = 0; for (int t = 0; t < m; t++) { for (int i = 0; i < v->n; i++) a[k++] = a[t * v->n + i]; v->n++; }",
    { verdict: expect.not.stringMatching("parallel") },
    { verdict: expect.not.stringMatching("parallel") },
  ],
  packed_triangle: [
    "int n, float *a",
    "int k = 0; for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) a[k++] = 0;",
    parallel,
    parallel,
  ],
  triangle_one_too_wide: [
    "int n, float *a",
    "for (int i = 0; i < n; i++) for (int j = 0; j <= i + 1; j++) a[i * (i + 1) / 2 + j] = 0;",
    carried("output"),
    parallel,
  ],
  permutation: [
    "int *a",
    "static const int to[4] = {2, 0, 3, 1}; for (int i = 0; i < 4; i++) a[to[i]] = i;",
    parallel,
  ],
  no_permutation: [
    "int *a",
    "static const int to[4] = {2, 0, 3, 2}; for (int i = 0; i < 4; i++) a[to[i]] = i;",
    carried("output", { source: ["0"], sink: ["3"], element: "a[2]" }),
  ],
  row_pointers: [
    "int n, int **rows",
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) rows[i][j] = j;",
    needs(fact("rows(rows)")),
    needs(check(expect.stringContaining("rows[i]"))),
  ],
  in_place: [
    "int n, int *a, int *b",
    "for (int i = 1; i < n; i++) b[3 * i] = a[3 * i - 1] + a[3 * i + 4];",
    needs(check(expect.stringContaining("=="))),
  ],
  not_in_place: [
    "int n, int *a, int *b",
    "for (int i = 1; i < n; i++) b[3 * i] = a[3 * i - 1] + a[3 * i + 3] + a[3 * i + 4];",
    needs(check(expect.not.stringContaining("=="))),
  ],
  bound_in_a_bit_field: [
    "struct bits *restrict s, int *a, int *b",
    "for (int i = 0; i < s->n; i++) a[i] = b[i + 1];",
    { requires: [{ kind: "check" }], tripCount: null },
  ],
  bound_in_a_union: [
    "union either *restrict s, int *a, int *b",
    "for (int i = 0; i < s->n; i++) a[i] = b[i + 1];",
    { verdict: "conditional", tripCount: "max(s->n, 0)" },
  ],
  maximum_after_rounding: [
    "double *x, int n",
    "double m = 0; for (int i = 0; i < n; i++) if ((float)x[i] > m) m = x[i]; use(m);",
    carried("scalar"),
  ],
  complex_sum: [
    "_Complex double *x, int n",
    "_Complex double s = 0; for (int i = 0; i < n; i++) s += x[i]; x[0] = s;",
    needs(reduction("+", "s")),
  ],
  put_back: [
    "int n, int *restrict a, int *restrict b",
    "int t = 0; for (int i = 0; i < n; i++) { t += a[i]; b[i] = t; t = 0; }",
    { ...parallel, private: [], inductions: [{ variable: "i" }, { variable: "t", step: "0" }] },
  ],
  declared_elsewhere: [
    "float *b",
    "for (int i = 0; i < outer_count; i++) outer_data[i] = b[i + 1];",
    { verdict: "conditional", tripCount: "max(outer_count, 0)" },
  ],
  sum_declared_elsewhere: [
    "int *restrict b",
    "for (int i = 0; i < 9; i++) outer_count += b[i];",
    needs(reduction("+", "outer_count")),
  ],
  bound_read_before_a_write: [
    "int *size, float *o, int *a, int *b",
    "int n = *size; o[0] = 0; for (int i = 0; i < n; i++) a[i] = b[i + 1];",
    needs(check(expect.not.stringContaining("size"))),
  ],
  step_towards_the_bound: ["int n, int d, int *a", "for (int i = 0; i < n; i += d) a[i] = 0;", parallel],
  rows_that_are_copied_up: [
    "int n, int m, char *a",
    "for (int i = 0; i < n; i++) __builtin_memmove(a + i * m, a + i * m + m, m);",
    carried("anti"),
  ],
  promised: [
    "int n, int m, int ld, int *a",
    "__builtin_assume(ld >= m); for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * ld + j] = 0;",
    parallel,
    parallel,
  ],
  promised_too_little: [
    "int n, int m, int ld, int *a",
    "__builtin_assume(ld >= m - 1); for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * ld + j] = 0;",
    { verdict: "conditional" },
    parallel,
  ],
  step_that_may_be_zero: [
    "int n, int d, int *a",
    "for (int i = 0, k = 0; k < n; k++, i += d) a[i] = 0;",
    needs(check("d != 0")),
  ],
  shifted_and_divided: [
    "int n, int d, int *a, int *b",
    "for (int i = 0; i < n; i++) a[i] = b[i + (1 << d)] + b[i / d];",
    { verdict: "conditional" },
  ],
  long_sum: [
    "long double *restrict s, int n",
    "for (int i = 0; i < n; i++) *s += i;",
    needs(reduction("+", "s[0]")),
  ],
  steps_are_c: [
    "int n, unsigned s, long *a",
    "long k = 0; for (int i = 0; i < n; i++) { a[i] = k; k -= s; }",
    { inductions: [{ step: "1" }, { step: "-(long)s" }] },
  ],
  last_element: ["int *a, int *e", "for (int *p = a; p < e; p++) *p = e[-1] + 1;", carried("anti")],
  copy_beside_a_dead_read: [
    "int n, short *restrict a, short *restrict b",
    "for (int i = n; i > 0; i -= 3) { if (n <= 0) a[0] = b[i]; b[0] = 0; }",
    needs({ kind: "private", variable: "b[0]" }),
  ],
  copy_at_the_end_of_a_row: [
    "int (*c)[10]",
    "for (unsigned i = 0; i < 1; i++) for (int j = 0; j < 8; j++) c[0][i + 9] = 0;",
    parallel,
    needs({ kind: "private", variable: "c[0][i + 9]" }),
  ],
  complex_functions: [
    "int n, _Complex float *restrict a",
    "for (int i = 0; i < n; i++) a[i] = __builtin_cexpf(a[i]) + __builtin_csqrt(a[i]);",
    parallel,
  ],
  assigned_in_a_loop_that_never_runs: [
    "int m",
    "int s = 0; for (int i = 0; i < m; i++) for (int j = 0; j > 1; j--) s = j; use(s);",
    parallel,
    parallel,
  ],
  section_of_unsigned_length: [
    "unsigned n, int *restrict a",
    "for (int t = 0; t < 4; t++) for (unsigned i = 1; i < n; i++) a[i] += t;",
    needs(reduction("+", "a[1:(long)((long)n - 1 > 0 ? (long)n - 1 : 0)]")),
    parallel,
  ],
  always_past_the_row: [
    "int n, int a[][8]",
    "for (int i = 0; i < n; i++) a[i][8] = a[i][0];",
    carried("flow", {
      assumes: [expect.objectContaining({ text: expect.stringContaining("declared length") })],
    }),
  ],
  first_iteration: [
    "int n, int *a",
    "for (int i = 0; i < n; i++) a[i] = a[0] + 1;",
    { verdict: "carried", suggestions: [{ kind: "peel-first" }] },
  ],
  crossing: [
    "int n, int *a",
    "for (int i = 0; i < n; i++) a[i] = a[n - 1 - i];",
    {
      verdict: "carried",
      suggestions: [{ kind: "split", message: expect.stringContaining("i = (n - 1) / 2") }],
    },
  ],
};
