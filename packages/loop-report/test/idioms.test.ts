import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";
import { carried } from "./expectations";
import { idioms } from "./idioms";
import { nullable, pitfalls } from "./pitfalls";

const PRELUDE = `typedef __SIZE_TYPE__ size_t;
struct vector { int n; float *data; }; struct bits { unsigned x : 3, n : 13; }; union either { float f; int n; };
int count, table[256]; extern int outer_count; extern float *outer_data;
double used; __attribute__((noinline)) void use(double x) { used = x; } void external(int);
static int never_set, set_elsewhere; void set(int x) { set_elsewhere = x; }`;

const rows = Object.entries({ ...idioms, ...pitfalls, ...nullable });
const source = [
  PRELUDE,
  ...rows.map(([name, [parameters, body]]) => `void ${name}(${parameters}) { ${body} }`),
];
const module = await compileC(source.join("\n"), { flags: ["--target=x86_64-linux-gnu"] });

test.each(rows)("%s", (name, [, , ...expected]) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops).toMatchObject(expected);
  // The oracle fills a `static` with any value, though nothing in the file sets this one.
  if (name === "switch_that_nothing_sets") return;
  // Debug information lacks the row length of a variable-length parameter, so the oracle cannot locate `c[i][j]`.
  const claims = name === "diagonal_of_a_vla" ? loops.slice(0, 2) : loops;
  const audits = auditFunction(module.symbol(name), claims).loops;
  expect(audits.flatMap(({ faults }) => faults)).toEqual([]);
  const untried = audits.filter(
    ({ claim, checks }) => /parallel|conditional/.test(claim.verdict) && checks.held === 0,
  );
  expect(untried).toEqual([]);
});

test.each(Object.keys(nullable))("%s passes its check with a null pointer", (name) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  const inputs = [{ values: { n: 5n, o: 0n }, seed: 1 }];
  const [{ checks, faults }] = auditFunction(module.symbol(name), loops, { inputs }).loops;
  expect({ ...checks, faults }).toMatchObject({ held: 1, faults: [] });
});

test("a loop that runs out of steps is unknown, and says which limit it met", () => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === "three_dimensions", steps: 5 });
  expect(loops[0]).toMatchObject({
    verdict: "unknown",
    reasons: expect.arrayContaining([
      expect.objectContaining({ kind: "budget", message: expect.stringContaining("limit of 5") }),
    ]),
  });
});

test("the accesses of a large loop that a call keeps sequential are compared on request", async () => {
  const stores = Array.from({ length: 30 }, (_, index) => `a[i + ${index}] = 0;`).join(" ");
  const large = await compileC(
    `void f(void); void g(int n, int *a) { for (int i = 0; i < n; i++) { f(); ${stores} } }`,
  );
  expect(analyzeModule(large)[0].loops).toMatchObject([
    { verdict: "unknown", reasons: [{ kind: "call" }, { kind: "skipped" }] },
  ]);
  expect(analyzeModule(large, { exhaustive: true })[0].loops).toMatchObject([carried("output")]);
});

test.each([
  ["rows", (index) => `a[${index} * n + i] += 1;`, "parallel"],
  ["guards", (index) => `if (a[100 * i + ${index}]) a[100 * i + ${index}] = 1;`, "parallel"],
  ["guards and one overlap", (index) => `if (a[99 * i + ${index}]) a[99 * i + ${index}] = 1;`, "carried"],
  ["sums", (index) => `a[${index}] += i;`, "conditional"],
])("the steps for many accesses follow their distinct differences: %s", async (_name, statement, verdict) => {
  const body = Array.from({ length: 100 }, (_, index) => statement(index)).join("\n");
  const large = await compileC(`void f(int n, int *a) { for (int i = 0; i < n; i++) { ${body} } }`);
  expect(analyzeModule(large, { steps: 150_000 })[0].loops).toMatchObject([{ verdict }]);
});

test("a loop whose check would always pass is parallel", async () => {
  // No k passes both tests, which the first question about the two stores leaves undecided.
  const dead = await compileC(`struct s { unsigned w; int v[6]; };
    void f(short m, short k, struct s *s) {
      for (short i = 1; i < s->w; i *= 2) if ((k & 3) == 0 && k == 1)
        for (short j = 1; j < 6; j *= 2) if (j < 2) switch (i & 3) {
          case 0: if (i == j) s->v[(j ^ 1) + k] = 1;
          case 1: s->v[j % 5 + i * m * k - 1] = 1;
        }
    }`);
  const [{ loops }] = analyzeModule(dead);
  expect(loops[1]).toMatchObject({ verdict: "parallel", dependences: [] });
  expect(auditFunction(dead.symbol("f"), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
});

test("a loop that an exit shows to be carried lists its dependences, and its doubts only on request", async () => {
  const searching = await compileC(`int next(int) __attribute__((const));
    void f(int n, int *a, int *b, float *stop) {
      for (int i = 1, k = 0; i < n && stop[i] > 0; i++) { a[i] = a[i - 1]; k = next(k); b[k] = 0; }
    }`);
  const [brief, full] = [false, true].map(
    (exhaustive) => analyzeModule(searching, { exhaustive })[0].loops[0],
  );
  expect(brief.dependences.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["flow", "control"]));
  expect(brief.dependences).toEqual(full.dependences);
  expect(brief.reasons).toEqual([]);
  expect(new Set(full.reasons.map(({ kind }) => kind))).toEqual(new Set(["alias", "subscript"]));
});
