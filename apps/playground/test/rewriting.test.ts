import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { explainIterations } from "@x/loop-report";
import { expect, test } from "vitest";
import { adviseOn, rewrite } from "../src/workers/rewriting";
import { loadUnit } from "../src/workers/unit";

const compiler = findCompiler();

const NESTS = `#include <math.h>
void columns(int n, double *restrict s, const double a[n][n]) {
  for (int j = 0; j < n; j++) { s[j] = 0; for (int i = 0; i < n; i++) s[j] += a[i][j]; }
}
void product(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
void relax(int steps, int n, double a[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 4;
}
void filter(int n, double a[n][n]) {
  for (long j = n - 1; j >= 0; j--)
    for (int i = 1; i < n; i++) a[i][j] += 0.5 * a[i - 1][j];
}`;

test("the optimiser's order is a new one, holds each statement once, and reverses no arrow", async () => {
  const loaded = await loadUnit(compiler, NESTS);
  const { orders } = await rewrite(loaded, { optimize: "all", reorderFloats: false });
  expect(orders.map(({ loop }) => loop.split("#")[0])).toEqual(["columns", "product", "relax", "filter"]);
  const module = readModule(loaded.compiled.ir);
  for (const given of orders) {
    const explanation = explainIterations(module, given.loop);
    const space = explanation.run({ values: { n: 7n, steps: 4n } });
    const { order, reversed } = explanation.arrange(space, given);
    expect(space.arrows.length, given.loop).toBeGreaterThan(20);
    expect(reversed, given.loop).toEqual([]);
    expect(
      space.arrows.filter(({ from, to }) => order.indexOf(from) > order.indexOf(to)),
      given.loop,
    ).toEqual([]);
    expect(order, given.loop).not.toEqual([...space.points.keys()]);
    expect(
      order.toSorted((a, b) => a - b),
      given.loop,
    ).toEqual([...space.points.keys()]);
  }
});

const DOT =
  "double f(int n, const double *x) {\n  double s = 0;\n  for (int i = 0; i < n; i++) s += x[i] * x[i];\n  return s;\n}\n";

test("a patch reorders a floating-point sum only if that is allowed", async () => {
  const loaded = await loadUnit(compiler, DOT);
  expect(await rewrite(loaded, { optimize: "threads", reorderFloats: false })).toMatchObject({
    patch: null,
    notes: [{ line: 3, message: expect.stringContaining("the box above allows that") }],
  });
  const { patch } = await rewrite(loaded, { optimize: "threads", reorderFloats: true });
  expect(patch.text).toMatch(/#pragma omp parallel for.*reduction\(\+: ?s\)/);
  expect(patch.diff).toMatch(/^--- a\/main.c\n\+\+\+ b\/main.c\n@@/);
  expect((await rewrite(loaded, { optimize: "serial", reorderFloats: true })).patch).toBeNull();
});

test("a macro may bound a granted range, as in the command", async () => {
  const source = `#define CAP 8
void f(int n, const int *restrict length, int *restrict a) {
  // loopscope: assume range(length, 0, CAP)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < length[i]; j++) a[CAP * i + j] = 0;
}`;
  expect((await adviseOn(await loadUnit(compiler, source))).loops[0].requires).toMatchObject([
    { kind: "fact", granted: true },
  ]);
});
