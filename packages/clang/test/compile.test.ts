import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { findCompiler, findSystemCompiler } from "@x/clang/node";
import { afterAll, describe, expect, test } from "vitest";

const directory = mkdtempSync(join(tmpdir(), "clang test "));
afterAll(() => rmSync(directory, { recursive: true }));
for (const [name, text] of Object.entries({
  "size.h": "#define SIZE 7",
  "src/size.h": "#define SIZE 8",
  "inc/named.h": "static inline int unused_in_header(void) { return SIZE; }",
  "src/é.c": `\uFEFF#include "../size.h"\r
#define HEADER <named.h>\r
#include HEADER\r
#include <limits.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
_Static_assert(SIZE == 7, "the header above");
_Static_assert(SIZE_MAX == (size_t)-1 && LONG_MAX == __LONG_MAX__ && PTRDIFF_MAX == __PTRDIFF_MAX__, "limits");
_Static_assert(_Generic((int64_t)0, __INT64_TYPE__: 1, default: 0), "the type that alias tags name");
static void unused(int *a) {
#pragma omp parallel for num_threads(SIZE)
  for (int i = 0; i < _OPENMP; i++) a[i] = omp_get_thread_num();
}`,
})) {
  mkdirSync(dirname(join(directory, name)), { recursive: true });
  writeFileSync(join(directory, name), text);
}

const system = findSystemCompiler();

describe.each([findCompiler({ clang: "wasm" }), ...(system ? [system] : [])])("$name", (compiler) => {
  test("compiles a project's file as the target's C library would", async () => {
    const flags = ["-Iinc", "-O0", "-mno-such-feature"];
    const { ir, lines, isSystemFile, ignoredFlags } = await compiler.compile({
      file: "src/é.c",
      directory,
      flags,
    });
    expect(ir).toMatch(/define.*@unused\(/);
    expect(ir).toMatch(/define.*@unused_in_header\(/);
    expect(ir).toContain("!tbaa");
    expect(ir).not.toContain("__kmpc");
    expect(lines).toContainEqual({
      file: "src/é.c",
      line: 12,
      text: "#pragma omp parallel for num_threads(7)",
    });
    const files = [...ir.matchAll(/DIFile\(filename: "([^"]+\.h)"/g)].map(([, file]) => file);
    expect(files.filter((file) => !isSystemFile(file))).toEqual(["inc/named.h"]);
    expect(ignoredFlags).toEqual(["-mno-such-feature"]);
  });

  test("a class whose constructor is elsewhere keeps its members' names", async () => {
    const text = "struct Grid { Grid(); int rows; }; int f(Grid &grid) { return grid.rows; }";
    const { ir } = await compiler.compile({ file: "grid.cpp", text });
    expect(ir).toContain('DW_TAG_member, name: "rows"');
  });

  test("buffers replace files, and the syntax tree counts their bytes", async () => {
    const source = '#include "../size.h"\n#ifdef _OPENMP\nint edited[SIZE];\n#endif\n';
    const buffers = { [join(directory, "size.h")]: "#define SIZE 9", [join(directory, "src/é.c")]: source };
    const unit = { file: "src/é.c", directory, buffers };
    const { ir, dialect, inputs } = await compiler.compile(unit);
    expect(ir).toMatch(/@edited = .*\[9 x i32\]/);
    expect(inputs.files.map((file) => resolve(directory, file))).toContain(join(directory, "size.h"));
    let dump = "";
    await compiler.inspect(unit, dialect, ["-fsyntax-only", "-Xclang", "-ast-dump=json"], (piece) => {
      dump += piece;
    });
    expect(JSON.parse(dump).inner.at(-1).loc.offset).toBe(source.indexOf("edited"));
  });

  test("a file that refuses OpenMP is compiled without it", async () => {
    const { dialect } = await compiler.compile({ file: "a.c", text: "#ifdef _OPENMP\n#error no\n#endif\n" });
    expect(dialect.openmp).toBe(false);
  });

  test("an error has its place, in text that is not on disk too", async () => {
    await expect(
      compiler.compile({ file: "a b.c", text: "int f(void) {\n  return x;\n}" }),
    ).rejects.toMatchObject({
      diagnostic: { file: "a b.c", line: 2, column: 10, message: "use of undeclared identifier 'x'" },
    });
  });
});

test.runIf(system && process.arch === "x64")(
  "unused functions are kept beside vector intrinsics",
  async () => {
    const text = `#include <immintrin.h>
    struct s { int (*f)(void); } table[] = { (int (*)(void)){0} };
    __attribute__((cold)) static inline float *first(void) { return 0; }
    static int second(int (*f)(void)) { return '}'; }`;
    const { ir } = await system.compile({ file: "simd.c", text });
    expect([...ir.matchAll(/^define.*@(\w+)\(/gm)].map(([, name]) => name)).toEqual(["first", "second"]);
  },
);

test("a clang that isn't there is the user's error", () => {
  expect(() => findCompiler({ clang: join(directory, "clang") })).toThrow("not found, or not a clang");
});
