import { findSystemCompiler } from "@x/clang/node";
import { combineSummaries, ProgramKnowledge, summarizeModule } from "@x/program";
import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const SOURCE = `#include <algorithm>
#include <memory>
#include <vector>
using V = std::vector<double>;
struct Mesh { V old, next; };
struct Shape { virtual double area() const = 0; };
struct Square : Shape { double side = 2; double area() const override { return side * side; } };
struct Counted : Shape { mutable int calls = 0; double area() const override { return calls++; } };
V first(9), second(9);
extern "C" {
void members(Mesh &m, int n) { for (int i = 0; i < n; i++) m.next[i] = m.old[i + 1]; }
void one_member(Mesh &m, int n) { for (int i = 0; i < n; i++) m.old[i] = m.old[i + 1]; }
void arguments(V &a, V &b, int n) { for (int i = 0; i < n; i++) a[i] = b[i + 1]; }
void same_argument(V &a, V &b, int n) { for (int i = 0; i < n; i++) a[i] = b[i + 1]; }
void swapped(Mesh &m, int n) { double *p = m.old.data(); m.old.swap(m.next); for (int i = 0; i < n; i++) m.next[i] = p[i + 1]; }
void from_the_end(Mesh &m, int n) { for (int i = 0; i < n; i++) m.old[i] = m.old.end()[-i - 1]; }
void rows(std::vector<V> &g, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) g[i][j] = 1; }
void scratch(double *__restrict a, int n) { for (int i = 0; i < n; i++) { V t(n); t[i] = 1; a[i] = t[n / 2]; } }
void shared_scratch(double *__restrict a, int n) { V t(n); for (int i = 0; i < n; i++) { t[i] = 1; a[i] = t[n / 2]; } }
void owned(double *__restrict a, int n) { for (int i = 0; i < n; i++) { auto t = std::make_unique<double[]>(n); t[i] = 1; a[i] = t[0]; } }
void filled(double *a, int n) { for (int i = 0; i < n; i++) std::fill(a + 8 * i, a + 8 * i + 8, 1.0); }
void raw(double *a, double *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i + 1]; }
void virtuals(const Shape &s, double *a, int n) { for (int i = 0; i < n; i++) a[i] = s.area(); }
void counting(const Shape &s, double *a, int n) { for (int i = 0; i < n; i++) a[i] = s.area(); }
}
int main(int n, char **) {
  V a(n + 1), b(n + 1);
  arguments(a, b, n); same_argument(a, a, n); raw(first.data(), second.data(), n);
  scratch(a.data(), n); owned(a.data(), n); virtuals(Square(), a.data(), n); counting(Counted(), a.data(), n);
}`;

// The WebAssembly clang takes too long over these headers.
const compiler = findSystemCompiler();
const module = compiler && (await compileC(SOURCE, { language: "c++", compiler }));
const program =
  module &&
  new ProgramKnowledge(module, combineSummaries([summarizeModule(module)], { wholeProgram: true })[0]);

test.skipIf(!module).each([
  ["members", true],
  ["one_member", false],
  ["arguments", true],
  ["same_argument", false],
  ["swapped", false],
  ["from_the_end", false],
  ["rows", true],
  ["scratch", true],
  ["shared_scratch", false],
  ["owned", true],
  ["filled", true],
  ["raw", true],
  ["virtuals", true],
  ["counting", false],
])("%s is parallel: %s", (name, isParallel) => {
  const [{ loops }] = analyzeModule(module, { program, only: (fn) => fn.name === name });
  expect(loops[0].verdict === "parallel").toBe(isParallel);
});
