import { findSystemCompiler } from "@x/clang/node";
import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const PRELUDE = `#include <algorithm>
#include <vector>
using std::vector;
struct Row { vector<int> cells; };
#define APART __attribute__((noinline))
APART void fill(vector<double> &v, int n) { v.resize(n + 1); }
APART void fill(vector<Row> &v, int n) { v.resize(n + 1); for (Row &row : v) row.cells.resize(2); }
extern "C" void bytes(vector<unsigned char> &v, int n) { for (int i = 0; i < n; i++) v[i] = i; }`;

/** The element type of `v`, the loop, and its verdict. */
const LOOPS = {
  elements_are_not_the_pointers: ["double", "for (int i = 0; i < n; i++) v[i] = v.size();", "parallel"],
  neighbours: ["double", "for (int i = 0; i < n; i++) v[i + 1] = v[i];", "carried"],
  elements_that_hold_pointers: [
    "Row",
    "for (int i = 0; i < n; i++) v[i].cells.swap(v[i + 1].cells);",
    "carried",
  ],
  maximum_into_a_reference: [
    "double",
    "for (int i = 0; i < n; i++) *best = std::max(*best, v[i]);",
    "conditional",
  ],
};

const functions = Object.entries(LOOPS).map(
  ([name, [type, loop]]) => `extern "C" void ${name}(int n, double *__restrict best) {
    vector<${type}> &v = *new vector<${type}>; fill(v, n < 0 ? 0 : n);
    ${loop}
  }`,
);
// The WebAssembly compiler takes half a minute over these headers.
const compiler = findSystemCompiler();
const module =
  compiler &&
  (await compileC("#include <vector>", { language: "c++", compiler }).catch(() => undefined)) &&
  (await compileC([PRELUDE, ...functions].join("\n"), { language: "c++", compiler }));

test.skipIf(!module).each(Object.entries(LOOPS))("%s", (name, [, , verdict]) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  const [audit] = auditFunction(module.symbol(name), loops, { inputs: 4 }).loops;
  expect(audit).toMatchObject({ claim: { verdict }, faults: [] });
  expect(audit.runs).toBeGreaterThan(0);
  expect(audit.conflict === undefined).toBe(verdict === "parallel");
});

test.skipIf(!module)("not even a byte of its storage is part of a vector itself", () => {
  expect(analyzeModule(module, { only: (fn) => fn.name === "bytes" })[0].loops[0].verdict).toBe("parallel");
});

test.each(["__1", "__2", "__ndk1"])("libc++'s vector is known in the namespace %s", async (namespace) => {
  const declared = await compileC(
    `namespace std { inline namespace ${namespace} { template <class T> struct vector { T *__begin_, *__end_; }; } }
    void f(std::vector<double> &v, int n) { for (int i = 0; i < n; i++) v.__begin_[i] = 0; }`,
    { language: "c++" },
  );
  expect(analyzeModule(declared)[0].loops[0].verdict).toBe("parallel");
});
