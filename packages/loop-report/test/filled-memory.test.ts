import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const PRELUDE = `
void *memset(void *, int, __SIZE_TYPE__), *memcpy(void *, const void *, __SIZE_TYPE__), *calloc(__SIZE_TYPE__, __SIZE_TYPE__);
double fabs(double);
struct Pair { int *f; int a[64], b[64]; };
volatile int port; int shared[64]; static const double table[2] = { -1, 0 };
__attribute__((noinline)) static void clear(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
__attribute__((noinline)) static void reset(int *p) { do *p = 0; while (*p); }
__attribute__((noinline)) static void wipe(int *p) { do memset(p, 0, 256); while (*p); }
__attribute__((noinline)) static void *cleared(int n) { port = 1; return calloc(n, 1); }
__attribute__((noinline)) static void outer(int *p, int n) { do clear(p, n); while (*p); }
__attribute__((noinline)) static void loud(int *p, int n) { port = 1; for (int i = 0; i < n; i++) p[i] = 0; }
__attribute__((noinline)) static void loud_shared(int n) { port = 1; for (int i = 0; i < n; i++) shared[i] = 0; }`;
const PARAMETERS =
  "double *restrict x, int *restrict f, int *restrict g, double *restrict d, double *restrict e, struct Pair *restrict s, int n, int k";
const EACH = "for (int i = 0; i < n; i++)";

/** What comes first; the test under which a loop does `x[i] = x[i - 1]`; and whether it can hold twice running. */
const ROWS = {
  untouched: ["", "f[i]", true],
  ones: [`${EACH} f[i] = 1;`, "f[i]", true],
  sevens: [`${EACH} f[i] = 7;`, "f[i]", true],
  counted_once: [`${EACH} f[i] = 0; ${EACH} f[i]++;`, "f[i] == 2", false],
  zeros: [`${EACH} f[i] = 0;`, "f[i]", false],
  zeros_by_pointer: ["for (int *p = f; p < f + n; p++) *p = 0;", "f[i]", false],
  alternating: [`${EACH} f[i] = i & 1;`, "f[i]", false],
  alternating_by_branch: [`${EACH} if (i & 1) f[i] = 1; else f[i] = 0;`, "f[i]", false],
  set_by_data: [`${EACH} if (g[i] > 2) f[i] = 1; else f[i] = 0;`, "f[i]", true],
  stored_argument: ["*f = k + 4;", "*f == 5", true],
  stored_and_compared: ["*f = k + 4;", "*f == k", false],
  stored_sum: ["if (k < 1) return; *f = k + 4;", "*f < 0", false],
  stored_product: ["if (k < 1) return; *f = k * 4;", "*f == 0", false],
  bit_field_set: [`${EACH} f[i] = (g[i] & 6) | 1;`, "f[i] & 2", true],
  bit_field_cleared: [`${EACH} f[i] = (g[i] & 6) | 1;`, "f[i] & 8", false],
  rows_and_columns: [
    `double t[64][2]; ${EACH} for (int j = 0; j < 2; j++) t[i][j] = 0;`,
    "t[i][1] > 0",
    false,
  ],
  bytes_of_integers: ["for (int i = 0; i < 4 * n; i++) ((char *)f)[i] = 0;", "f[i]", false],
  narrowed: [`char t[64]; ${EACH} t[i] = g[i] & 3;`, "t[i] > 3", false],
  initialised_floats: ["float t[64] = { 0 };", "t[i] > 0", false],
  whole_struct: ["memset(s, 0, sizeof *s);", "s->b[i]", false],
  behind_a_member_by_memset: ["memset(s->f, 0, n * sizeof *f);", "s->f[i]", false],
  clamped: [`${EACH} f[i] = g[i] < 0 ? 0 : g[i];`, "f[i] < 0", false],
  clamped_floats: [`${EACH} d[i] = e[i] < 0 ? 0 : e[i];`, "d[i] < 0", false],
  clamped_by_a_branch: [`${EACH} if (g[i] > 0) f[i] = g[i]; else f[i] = 0;`, "f[i] < 0", false],
  two_copies: [`int t[64]; ${EACH} t[i] = f[i] = g[i];`, "f[i] != t[i]", false],
  fill_under_its_own_test: ["if (n > 0) memset(d, 0, n * sizeof *d);", "d[i] > 0", false],
  helper_of_a_helper: ["outer(f, n);", "f[i]", false],
  either_branch: ["if (*g) *f = 0; else *f = 2;", "*f == 1", false],
  behind_a_member: [`${EACH} s->f[i] = 0;`, "s->f[i]", false],
  own_member: [`${EACH} s->a[i] = 0;`, "s->a[i]", false],
  other_member: [`${EACH} s->b[i] = 0;`, "s->a[i]", true],
  local_past_a_volatile: [`int t[64]; ${EACH} t[i] = 0; port = 1;`, "t[i]", false],
  null_pointers: [`int *t[64]; ${EACH} t[i] = 0;`, "t[i]", false],

  copied: [`${EACH} f[i] = g[i];`, "f[i]", true],
  copied_zeros: [`${EACH} g[i] = 0; ${EACH} f[i] = g[i];`, "f[i]", false],
  copy_compared: [`${EACH} f[i] = g[i];`, "f[i] != g[i]", false],
  shifted: [`${EACH} f[i] = g[i] + k;`, "f[i] == 3", true],
  masked_within: [`${EACH} f[i] = g[i] & 1;`, "f[i] == 1", true],
  masked_beyond: [`${EACH} f[i] = g[i] & 1;`, "f[i] == 2", false],
  doubled: [`${EACH} f[i] = 2 * g[i];`, "f[i] == 3", false],
  compared_within: [`${EACH} f[i] = g[i] > 2;`, "f[i]", true],
  compared_beyond: [`${EACH} f[i] = g[i] > 2;`, "f[i] > 1", false],
  cancelled: [`${EACH} f[i] = g[i] - g[i];`, "f[i]", false],
  one_argument: [`${EACH} f[i] = k;`, "f[i] != f[i - 1]", false],
  parity_of_argument: [`${EACH} f[i] = (i + k) & 1;`, "f[i]", false],

  floats_untouched: ["", "d[i] > 0", true],
  floats_one: [`${EACH} d[i] = 1;`, "d[i] > 0", true],
  floats_zero: [`${EACH} d[i] = 0;`, "d[i] > 0", false],
  floats_converted: [`${EACH} d[i] = 0.5;`, "(int)d[i]", false],
  floats_scaled: [`${EACH} d[i] = 2 * e[i];`, "d[i] > 3", true],
  floats_squared: [`${EACH} d[i] = e[i] * e[i];`, "d[i] < 0", false],
  floats_absolute: [`${EACH} d[i] = fabs(e[i]);`, "d[i] < 0", false],
  floats_in_a_table: ["", "table[i & 1] > 0", false],

  memset_floats: ["memset(d, 0, n * sizeof *d);", "d[i] > 0", false],
  memset_floats_tested_for_zero: ["memset(d, 0, n * sizeof *d);", "d[i] == 0", true],
  memset_either: [
    "if (k) memset(f, 0, n * sizeof *f); else memset(f, 1, n * sizeof *f);",
    "f[i] == 1",
    false,
  ],
  memset_argument: ["memset(f, k, n * sizeof *f);", "f[i] == 1", false],
  calloc_floats: ["double *t = calloc(64, sizeof *t);", "t[i] > 0", false],
  allocator_that_clears: ["int *t = cleared(256);", "t[i]", false],
  memcpy_input: ["memcpy(f, g, n * sizeof *f);", "f[i]", true],
  memcpy_zeros: [`${EACH} g[i] = 0; memcpy(f, g, n * sizeof *f);`, "f[i]", false],
  helper: ["clear(f, n);", "f[i]", false],
  helper_tested_for_zero: ["clear(f, n);", "!f[i]", true],
  helper_of_a_scalar: ["reset(f);", "*f", false],
  helper_with_memset: ["wipe(f);", "f[i]", false],
  helper_elsewhere: ["clear(g, n);", "f[i]", true],
  helper_with_unknown_effects: ["loud(f, n);", "f[i]", false],
  helper_of_a_global: ["loud_shared(n);", "shared[i]", false],
};

const module = await compileC(
  PRELUDE +
    Object.entries(ROWS)
      .map(
        ([name, [before, condition]]) => `
void ${name}(${PARAMETERS}) { if (n > 64) return; ${before}
  for (int i = 1; i < n; i++) if (${condition}) x[i] = x[i - 1]; }`,
      )
      .join(""),
  { flags: ["--target=x86_64-linux-gnu"] },
);
const inputs = Array.from({ length: 6 }, (_, seed) => ({ values: { n: 60n, k: BigInt(seed % 2) }, seed }));

test.each(Object.keys(ROWS))("a loop over filled memory is carried just if a run shows it: %s", (name) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  const { runs, conflict, faults } = auditFunction(module.symbol(name), loops.slice(-1), { inputs }).loops[0];
  expect(runs).toBeGreaterThan(0);
  expect(faults).toEqual([]);
  expect(conflict !== undefined).toBe(ROWS[name][2]);
  expect(loops.at(-1).verdict === "carried").toBe(conflict !== undefined);
});
