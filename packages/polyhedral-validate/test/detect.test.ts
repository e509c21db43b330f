import { FunctionFacts } from "@x/dependence/ir";
import { prepareForAnalysis } from "@x/ir";
import { IntegerSet, Relation } from "@x/presburger";
import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { detectScops, modelScop, printScops } from "../src/ir";

const SOURCE = `void opaque(void);
struct vector { int n; float *data; };
void sequence(int n, float *a) { for (int i = 0; i < n; i++) a[i] = 0; a[0] = 1; for (int i = n; i > 0; i -= 2) a[i] += 1; }
void parted(int n, float *a) { for (int i = 0; i < n; i++) a[i] = 0; opaque(); for (int i = 0; i < n; i++) a[i] = 1; }
void shaped(int n, int m, float *a) { for (int i = n - 1; i >= 0; i--) for (int j = i; j < m; j++) a[i * m + j] = 0; }
void member(struct vector *v) { for (int i = 0; i < v->n; i++) if (v->data[i] < 0) v->data[i] = 0; }
void guarded(int n, float *a) { for (int i = 0; i < n && i < 50; i++) if (i % 3 == 1 || i > n / 2) a[i] = 0; }
void narrow(float *a) { for (int i = 0; i < 600; i++) a[(unsigned char)i] = 0; }
void gather(int n, int *at, float *a) { for (int i = 0; i < n; i++) a[at[i]] = 0; }
void square(int n, float *a) { for (int i = 0; i < n; i++) a[i * i] = 0; }
void search(int *a) { for (int i = 0; a[i] != 0; i++) a[i] = 1; }
void shrinking(int *n) { for (int i = 0; i < *n; i++) *n -= 1; }
void calls(int n) { for (int i = 0; i < n; i++) opaque(); }
void rows(int n, float **a) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = 0; }
void chosen(int n, float *a) { for (int i = 0; i < n; i++) if (a[i] > 0) for (int j = 0; j < n; j++) a[j] = 0; }
void escape(int n, float *a) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { if (i + j > 9) return; a[j] = 0; } }
void shared(int n, volatile int *a) { for (int i = 0; i < n; i++) a[i] = 0; }
`;
const module = await compileC(SOURCE);
const prepared = (name) => prepareForAnalysis(module.functions.find((fn) => fn.name === name));

function modelOf(name) {
  const facts = new FunctionFacts(prepared(name));
  return modelScop(facts, detectScops(facts).scops[0]);
}

test.each([
  ["sequence", [2], []],
  ["parted", [1, 1], []],
  ["shaped", [2], []],
  ["member", [1], []],
  ["guarded", [1], []],
  ["gather", [], ["subscript"]],
  ["square", [], ["subscript"]],
  ["search", [], ["bound"]],
  ["shrinking", [], ["bound"]],
  ["calls", [], ["call"]],
  ["rows", [1], ["base"]],
  ["chosen", [1], ["control"]],
  ["escape", [], ["control", "control"]],
  ["shared", [], ["instruction"]],
])("%s has parts with %j loops, and rejections %j", (name, sizes, kinds) => {
  const { scops, rejections } = detectScops(new FunctionFacts(prepared(name)));
  expect(scops.map(({ loops }) => loops.length)).toEqual(sizes);
  expect([...rejections.values()].map(({ kind }) => kind)).toEqual(kinds);
  const line = SOURCE.split("\n").findIndex((text) => text.startsWith(`void ${name}(`)) + 1;
  for (const rejection of rejections.values()) expect(rejection.line).toBe(line);
});

test.each([
  [
    "sequence",
    "[n] -> { S3[i] -> a[i] : 0 <= i < n; S3_2[] -> a[0]; S3_3[i] -> a[i] : 0 < i <= n and (n - i) mod 2 = 0 }",
  ],
  ["shaped", "[n, m] -> { S5[i, j] -> a[i, j] : 0 <= i < n and i <= j < m }"],
  ["member", "[n] -> { S6[i] -> data[i] : 0 <= i < n }"],
  ["guarded", "[n] -> { S7[i] -> a[i] : 0 <= i < n and i < 50 and (i mod 3 = 1 or 2i > n) }"],
  ["narrow", "{ S8[i] -> a[i mod 256] : 0 <= i < 600 }"],
])("%s writes %s", (name, expected) => {
  const { statements, context } = modelOf(name);
  const writes = statements.flatMap(({ accesses }) => accesses.filter(({ kind }) => kind === "write"));
  const found = Relation.empty().union(...writes.map(({ relation }) => relation));
  expect(
    found.intersectParameters(context).equals(Relation.parse(expected).intersectParameters(context)),
    `${found}`,
  ).toBe(true);
});

test("a store under a condition on data is uncertain, and a bound in memory is an assumption", () => {
  const { statements, assumptions } = modelOf("member");
  expect(statements[0].accesses.map(({ kind, isCertain }) => [kind, isCertain])).toEqual([
    ["read", true],
    ["write", false],
  ]);
  expect(assumptions.map(({ kind }) => kind)).toEqual(["invariant"]);
});

test("the printed model has Polly's headings, and all that follows := can be read back", () => {
  const text = [...printScops(prepared("sequence"))].join("");
  expect(text).toMatch(/^Detected Scops in Function sequence\nValid Region for Scop: for\.cond => \S+\n/);
  const written = [...text.matchAll(/(\w+) := (.*)/g)];
  expect(written.length).toBeGreaterThan(15);
  for (const [, label, notation] of written)
    expect(`${(["Context", "Domain"].includes(label) ? IntegerSet : Relation).parse(notation)}`).toContain(
      "{",
    );
});
