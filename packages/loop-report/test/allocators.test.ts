import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

// The loop keeps each helper from being inlined. `last` is where a careless one leaves a copy.
const PAD = "for (int k = 0; k < 3; k++) count += k;";
const rows = [
  ["plain", "return malloc(4 * n);", true],
  ["null_on_failure", "if (n > 1000) return 0; float *p = malloc(4 * n); if (!p) return 0; return p;", true],
  ["cleared", "float *p = malloc(4 * n); memset(p, 0, 4 * n); return p;", true],
  ["after_a_header", "int *p = malloc(4 * n + 16); p[0] = n; return (float *)(p + 4);", true],
  ["of_a_wrapper", "return n > 1000 ? 0 : get_plain(n);", true],
  ["keeps_a_copy", "float *p = calloc(n, 4); last = p; return p;", false],
  ["keeps_an_integer", "float *p = calloc(n, 4); long a = (long)p; last = (float *)a; return p;", false],
  ["lends_it", "float *p = calloc(n, 4); remember(p); return p;", false],
  ["leaks_through_a_local", "float *p, **q = &p; p = calloc(n, 4); share(q); return p;", false],
  ["sometimes_old", "last = calloc(n, 4); return n > 2 ? last : malloc(4 * n);", false],
  ["of_a_careless_wrapper", "return get_keeps_a_copy(n);", false],
];

const module = await compileC(
  `void *malloc(unsigned long), *calloc(unsigned long, unsigned long), *memset(void *, int, unsigned long);
  float *last; int count;
  void remember(float *p) { ${PAD} last = p; }
  void share(float **p) { ${PAD} last = *p; }
  ${rows
    .map(
      ([name, body, isNew]) => `
      float *get_${name}(int n) { ${PAD} ${body} }
      float *${name}(int n, float *given) {
        if (n < 1 || n > 100) return 0;
        float *made = get_${name}(n + 1), *from = ${isNew ? "given" : "last"};
        for (int i = 0; i < n; i++) made[i + 1] = from[i] + 1;
        return 0;
      }`,
    )
    .join("")}`,
  { flags: ["--target=x86_64-linux-gnu"] },
);

test.each(rows)("memory from a wrapper of malloc: %s", (name, _body, isNew) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  const [{ faults, conflict, runs }] = auditFunction(module.symbol(name), loops).loops;
  expect(faults).toEqual([]);
  expect(runs).toBeGreaterThan(0);
  expect(conflict === undefined).toBe(isNew);
  expect(loops[0].verdict === "parallel").toBe(isNew);
});
