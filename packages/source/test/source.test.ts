import { frontEndOf } from "@x/clang";
import { findCompiler, findSystemCompiler } from "@x/clang/node";
import { describe, expect, test } from "vitest";
import {
  declare,
  descendants,
  functionOf,
  isLoop,
  partsOf,
  readTranslationUnit,
  SourceFile,
  templateRoleOf,
  textOf,
} from "../src";

async function read(text, file = "test.c", compiler = findCompiler(), options = {}) {
  const frontEnd = frontEndOf(compiler, { file, text }, await compiler.compile({ file, text }));
  return readTranslationUnit(frontEnd, { read: () => text, ...options });
}

const compilers = [findSystemCompiler(), findCompiler({ clang: "wasm" })].filter(Boolean);

describe.each(compilers)("with $name", (compiler) => {
  test("ranges, macros, types and scopes", { timeout: 60_000 }, async () => {
    const unit = await read(
      `\uFEFF#include <stddef.h> /* é😀 */
#define ID(x) x
#define SUM 1 + 2
#define TWO a[0] = 0; a[1] = 1
#define ROOT root
typedef const double real;
int n; double root(double);
void f(double *a, real (*m)[3], size_t k) {
  static _Thread_local int calls;
  for (int i = 0; i < n; i++) a[i] = ID(m[i][k]) + SUM * ROOT(4) /* ; */ ;
  { enum { n = 3 }; while (calls) TWO; }
}
#undef SUM
void g(void) { do {} while (0); }`,
      "test.c",
      compiler,
    );
    const [first, second, third] = unit.nodes().filter(isLoop);
    expect(unit.loopsAt({ file: "test.c", line: 10, column: 3 })).toEqual([first]);
    expect(textOf(partsOf(first).body.range)).toBe("a[i] = ID(m[i][k]) + SUM * ROOT(4) /* ; */ ;");
    expect(textOf(third.range)).toBe("do {} while (0);");
    expect([first.isExact, second.isExact]).toEqual([true, false]);
    const found = (kind) => descendants(partsOf(first).body).filter((node) => node.kind === kind);
    const element = found("ArraySubscriptExpr")[1];
    expect([element.origin, element.isExact, textOf(element.spelling)]).toEqual([
      "macro-argument",
      true,
      "m[i][k]",
    ]);
    expect(found("IntegerLiteral").map((node) => [node.value, node.isExact])).toEqual([
      ["1", false],
      ["2", false],
      ["4", true],
    ]);
    expect(textOf(found("CallExpr")[0].children[0].range)).toBe("ROOT");
    expect(found("CallExpr")[0].declaration.name).toBe("root");
    expect(unit.lookup("m", first).type.canonical).toBe("const double (*)[3]");
    expect(unit.lookup("k", first).type).toMatchObject({
      kind: "integer",
      spelled: "size_t",
      isUnsigned: true,
    });
    expect(["calls", "a", "n"].map((name) => unit.lookup(name, first).storage)).toEqual([
      "thread",
      "automatic",
      "static",
    ]);
    expect(unit.lookup("n", second).kind).toBe("EnumConstantDecl");
    expect(unit.lookup("i", first)).toBeUndefined();
    expect([unit.macroAt("SUM", first)?.body, unit.macroAt("SUM", third)]).toEqual(["1 + 2", undefined]);
    const store = { file: "test.c", line: 10, column: 36 };
    expect(unit.expressionsAt(store, unit.functionNamed("f")).map((node) => node.operator)).toEqual(["="]);
    expect(unit.statementAt(store, unit.root)).toBe(partsOf(first).body);
  });
});

test.skipIf(!findSystemCompiler())("templates, members and operators", { timeout: 60_000 }, async () => {
  const unit = await read(
    `#include <vector>
struct Base { int size; };
template <class T> void fill(std::vector<T> &v) {
  for (int i = 0; i < 9; i++) v[i] = 0;
}
struct Grid : Base { Grid(); };
int size;
Grid::Grid() { std::vector<int> a; std::vector<float> b; fill(a); fill(b); while (size) {} }`,
    "test.cpp",
  );
  const loops = unit.loopsAt({ file: "test.cpp", line: 4, column: 3 });
  expect(loops.map(templateRoleOf)).toEqual(["pattern", "instance", "instance"]);
  const element = partsOf(loops[2]).body.children[0];
  expect([element.operator, element.type.canonical, textOf(element.range)]).toEqual(["[]", "float", "v[i]"]);
  const last = unit.nodes().findLast(isLoop);
  expect(unit.lookup("size", last).kind).toBe("FieldDecl");
  expect(unit.functionNamed("_ZN4GridC2Ev")).toBe(functionOf(last));
});

test("a function whose body isn't wanted is still declared", { timeout: 60_000 }, async () => {
  const unit = await read("int a(void) { return 1; }\nint b(void) { return a(); }", "test.c", undefined, {
    wantsBody: (name) => name === "b",
  });
  expect(unit.functions().map(({ name }) => name)).toEqual(["b"]);
  expect(unit.lookup("a", unit.functionNamed("b")).kind).toBe("FunctionDecl");
});

test("a file that isn't UTF-8 is kept byte for byte", () => {
  const bytes = Uint8Array.from([47, 42, 0x80, 0xe9, 42, 47, 13, 10, 120]);
  const file = new SourceFile("a.c", bytes);
  expect(file.encode(file.text)).toEqual(bytes);
  expect([file.indexAt(2, 1), file.newlineAt(8)]).toEqual([8, "\r\n"]);
});

test("directives and comments are told from text that looks like them", () => {
  const text = `auto s = R"x(\n#if 0 /* )" )x"; int n = 1'0; // a \\\n#no\n /* */ # if A /* b */ \\\n && B\n#endif\n# 7 "a.c"`;
  const { directives, comments, conditionals } = new SourceFile("a.cpp", text).layout();
  expect(directives.map(({ name, argument }) => [name, argument.replace(/ +/g, " ")])).toEqual([
    ["if", "A && B"],
    ["endif", ""],
    ["line", '7 "a.c"'],
  ]);
  expect([comments.length, conditionals.length]).toEqual([3, 1]);
});

test.each([
  ["double (*)[3]", "double (*p)[3]"],
  ["int *[2]", "int *p[2]"],
  ["void (*)(int)", "void (*p)(int)"],
  ["std::array<int (*)(), 2>", "std::array<int (*)(), 2> p"],
])("a variable of type %s", (type, expected) => {
  expect(declare(type, "p")).toBe(expected);
});

const ACCESSES = [
  ["a[i][j] ^= x;", "a[i][j]"],
  ["x = ^a[b[i] + 1] * 2;", "a[b[i] + 1]"],
  ["if (c) s->v[i].x ^+= 1;", "s->v[i].x"],
  ["x = s->v[i].^y + 1;", "s->v[i].y"],
  ["*(p + 1) ^= 0;", "*(p + 1)"],
  ["x = 2 * ^*p;", "*p"],
  ["h[k]^++;", "h[k]"],
  ["^++h[k];", "++h[k]"],
  ["y = ^f(x, g(1)) + 1;", "f(x, g(1))"],
];

test("a position in debug information leads to its access", { timeout: 60_000 }, async () => {
  const opening =
    "struct S { struct { int x, y; } *v; } *s; int i, j, k, c, x, y, *b, *h, *p, f(int, int), g(int);";
  const lines = ACCESSES.map(
    ([marked], at) =>
      `void f${at}(int ${marked.includes("][") ? "**" : "*"}a) {\n${marked.replace("^", "")}\n}`,
  );
  const unit = await read([opening, ...lines].join("\n"));
  const found = ACCESSES.map(([marked], at) =>
    unit.accessAt({ file: "test.c", line: 3 * at + 3, column: marked.indexOf("^") + 1 }),
  );
  expect(found.map(textOf)).toEqual(ACCESSES.map(([, access]) => access));
});
