// Nests that differ from a plain product in one way that makes a new order wrong, or not known to be right.

import { beforeAll, expect, test } from "vitest";
import { optimize } from "./harness";

const PRELUDE = `
int calls, width, i;
_Thread_local double own;
union pun { double a[64][64]; long b[64][64]; } both;
struct flags { unsigned low : 4, high : 4; };
struct holder { double *data; };
static double counted(double x) { calls++; return x; }
static double peeks(double x) { if (x < 0) return 0; return both.a[0][0] + x; }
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
  ["a pointer that moves", product("*c++ += b[k * n + j];"), /not followed/],
  [
    "a pointer that may be null",
    product("if (h) c[i * n + j] += h->data[k * n + j];"),
    /only read under a condition/,
  ],
  ["a hidden name", product("{ double n = b[k * 64 + j]; c[i * 64 + j] += n; }"), /two variables called n/],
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
