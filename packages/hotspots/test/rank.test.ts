import { readFileSync } from "node:fs";
import { measureLoops, parseLcov, rankLoops, workloadOf } from "@x/hotspots";
import { compileC } from "@x/testing";
import { describe, expect, test } from "vitest";

const fixture = (name) => readFileSync(new URL(`counted/${name}`, import.meta.url), "utf8");

/** Each loop's share in per cent, by its line. `statuses` names the loops that aren't parallel. */
async function sharesOf(sources, statuses = {}, counts?) {
  const workloads = [];
  for (const [unit, source] of sources.entries()) {
    const { functions } = await compileC(source);
    const loopOf = (_, { position }) => {
      const key = `${"abc"[unit]}${position.line}`;
      return { key, status: "parallel", trips: "counted", ...statuses[key] };
    };
    workloads.push(workloadOf(functions, { loopOf, countsOf: counts && (() => counts) }));
  }
  const ranks = rankLoops(workloads, counts !== undefined);
  return Object.fromEntries(
    [...ranks].map(([key, { share }]) => [key, Math.round(100 * share)]).filter(([, share]) => share > 2),
  );
}

const SEQUENTIAL = { status: "sequential" };
const UNKNOWN = { status: "unknown" };

// The tracefiles come from lcov over gcov, and from llvm-cov. The expected counts are read off the source.
describe.each(["gcov.info", "llvm-cov.info"])("%s", (name) => {
  const [counts] = parseLcov(fixture(name), name).values();

  test("gives each loop's runs and iterations", async () => {
    const { functions } = await compileC(fixture("counted.c"));
    const measured = functions.flatMap((fn) => measureLoops(fn.body(), () => counts));
    expect(
      Object.fromEntries(
        measured.map(({ loop, entries, iterations }) => [loop.position.line, [entries, iterations]]),
      ),
    ).toEqual({
      4: [1000, 300_000],
      8: [3, 6],
      9: [6, 12],
      10: [12, 24],
      16: [1, 25],
      17: [25, 1000],
      24: [1, 7],
    });
  });

  test("overrules the estimate, which favours the deepest nest", async () => {
    const shares = (profile?) => sharesOf([fixture("counted.c")], { a16: SEQUENTIAL }, profile);
    expect(Object.keys(await shares())).toContain("a8");
    expect(await shares(counts)).toEqual({ a17: 100 });
  });
});

const CALLER = `void leaf(int n, int *a);
void top(int n, int *a) {
  for (int t = 0; t < n; t++)
    for (int i = 0; i < n; i++) leaf(n, a);
}`;
const CALLEE = "void leaf(int n, int *a) { for (int j = 0; j < n; j++) a[j] += a[j + n] * a[j - n] + 1; }";

test.each([
  ["the outermost parallel loop, across files", {}, "a3"],
  ["a parallel loop inside a sequential one", { a3: SEQUENTIAL }, "a4"],
  ["a parallel loop in a callee", { a3: SEQUENTIAL, a4: UNKNOWN }, "b1"],
  ["the nearest nest, if none is parallel", { a3: SEQUENTIAL, a4: UNKNOWN, b1: SEQUENTIAL }, "b1"],
  ["the unknown loop around a short one", { a3: SEQUENTIAL, a4: UNKNOWN, b1: { trips: 3 } }, "a4"],
])("work belongs to %s", async (_owner, statuses, key) => {
  const shares = await sharesOf([CALLER, CALLEE], statuses);
  expect(Object.keys(shares)).toEqual([key]);
  expect(shares[key]).toBeGreaterThan(90);
});

test("a branch halves the work, a path that aborts has none, and recursion ends", async () => {
  const source = `void abort(void);
    static void again(int n, int *a) { if (n > 0) again(n - 1, a); }
    void f(int n, int *a) {
      if (n < 0) abort();
      for (int i = 0; i < n; i++) a[i] = 0;
      if (n > 5) for (int i = 0; i < n; i++) a[i] = 0;
      again(n, a);
    }`;
  const { a5, a6 } = await sharesOf([source]);
  expect(a5 / a6).toBeCloseTo(2, 1);
  expect(a5 + a6).toBeGreaterThan(95);
});
