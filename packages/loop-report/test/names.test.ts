import { Interpreter } from "@x/ir";
import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const TYPES = `
class Closed { int n; float *d; public: Closed(float *d) : n(4), d(d) {}
  int size() const { return n; } float &operator[](int i) { return d[i]; } };
struct First { int n = 0; }; struct Second { int n = 4; float *d; };
struct Both : First, Second { Both(float *p) { d = p; } };
struct Hiding : Second { int n = 0; Hiding(float *p) { d = p; } };
struct Guarded : private Second { Guarded(float *p) { d = p; } float &at(int i) { return d[i]; } };`;

/** The parameter that wraps the array `a`, what comes before the loop, and the loop's bound and element. */
const CASES = {
  private_members: ["Closed &m", "", "m.size()", "m[i]"],
  private_members_of_a_copy: ["Closed m", "", "m.size()", "m[i]"],
  member_of_two_bases: ["Both &m", "", "m.Second::n", "m.d[i]"],
  hidden_member: ["Hiding &m", "", "m.Second::n", "m.d[i]"],
  private_base: ["Guarded &m", "", "4", "m.at(i)"],
  hidden_by_an_enumerator: ["Closed &m", "int n = m.size(), k = n; { enum { n = 0 };", "k", "m[i]"],
  hidden_by_an_extern: ["Closed &m", "int n = m.size() - 1, k = n + 1; { extern int n;", "k", "m[i]"],
};

const fileOf = (bodyOf) =>
  [
    `${TYPES} extern "C" { int n; }`,
    ...Object.entries(CASES).map(
      ([
        name,
        [parameter, before, bound, element],
      ]) => `extern "C" bool ${name}(${parameter}, float *b) { ${before}
        ${bodyOf(name, `for (int i = 0; i < ${bound}; i++) ${element} = b[i + 1];`)} ${before && "}"} }
      extern "C" int try_${name}() { float a[8], b[8]; ${parameter.replace("&", "")}(a + 2); return 2 * ${name}(m, b) + ${name}(m, a); }`,
    ),
  ].join("\n");

const options = { language: "c++" };
const reports = analyzeModule(
  await compileC(
    fileOf((_, loop) => `${loop} return true;`),
    options,
  ),
);
const checksOf = (name) =>
  reports.find((report) => report.name === name).loops[0].requires.map(({ expression }) => `(${expression})`);
const checked = await compileC(
  fileOf((name) => `return ${checksOf(name).join(" && ")};`),
  options,
);

test.each(Object.keys(CASES))("a check compiles, and holds for separate arrays only: %s", (name) => {
  expect(new Interpreter().run(checked.symbol(`try_${name}`), [])).toMatchObject({
    kind: "returned",
    value: 2n,
  });
});

test("a method names its own members, and readers are told the names of all", async () => {
  const module = await compileC(
    "class C { int n; float *d; void f(float *); }; void C::f(float *b) { for (int i = 0; i < n; i++) d[i] = b[i + 1]; }",
    options,
  );
  expect(analyzeModule(module)[0].loops[0].requires[0].expression).toContain("(long)this->d ");
  expect(reports[0].loops[0].dependences.map(({ array }) => array)).toContain("m.d");
});

test("a static member that may be private is in no check", async () => {
  const module = await compileC(
    `class C { static int n; public: static int size() { return n; } }; int C::n;
    void f(float *a, float *b) { for (int i = 0; i < C::size(); i++) a[i] = b[i + 1]; }`,
    options,
  );
  expect(analyzeModule(module)[0].loops[0]).toMatchObject({
    requires: [{ fact: "distinct(a, b)" }],
    tripCount: "max(C::n, 0)",
  });
});

test("a variable whose value mentions a lost pointer twice still stands for it", async () => {
  const module = await compileC(`void f(long n, long m, char *a, char *b) {
    char *x = a + (b - a > 3 ? b - a : 3), *y = a + m + n + 1;
    a = 0;
    for (long i = 0; i < n; i++) x[i] = y[i] + b[i];
  }`);
  expect(analyzeModule(module)[0].loops[0].verdict).toBe("conditional");
});

test.each([
  ["for (float *d = a + n, *e = b; d >= a; d -= 2, e += 4) d[1] = e[2];", ["d[1]", "e[2]"]],
  ["for (int i = 0; i < n; i++) *s->next++ = a[i];", ["s->next[0]"]],
  ["for (int i = 1; i < n; i++) s->items[i].y = s->items[i - 1].y;", ["s->items[i].y", "s->items[i - 1].y"]],
])("accesses are named as the source spells them: %s", async (loop, texts) => {
  const module = await compileC(`struct S { float *next; int n; struct { int x, y, z; } items[]; };
    void f(int n, float *a, float *b, struct S *s) { n *= n + *a; ${loop} }`);
  const [{ dependences, reasons }] = analyzeModule(module)[0].loops;
  const report = JSON.stringify([dependences.map(({ source, sink }) => [source.text, sink.text]), reasons]);
  for (const text of texts) expect(report).toContain(text.replace(/\[0\]$/, ""));
  expect(report).not.toMatch(/char \*|accessed on line/);
});

test.each([
  ["for (unsigned i = 0; i < s->i; i++)", "(unsigned int)s->i"],
  ["for (int i = 0; i < (int)s->u; i++)", "max((int)s->u, 0)"],
  ["for (int i = 0; i < (signed char)s->c; i++)", "max((signed char)s->c, 0)"],
  ["for (unsigned i = 0; i < 2 * s->u + 1; i++)", "(unsigned)(2 * s->u + 1)"],
])("a trip count keeps the casts that change a value in memory: %s", async (header, tripCount) => {
  const module = await compileC(`struct S { int i; unsigned u; unsigned char c; };
    void f(struct S *restrict s, int *restrict a) { ${header} a[i] = 0; }`);
  expect(analyzeModule(module)[0].loops[0].tripCount).toBe(tripCount);
});
