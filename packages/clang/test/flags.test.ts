import { filterFlags, languageOf, parseDiagnostics } from "@x/clang";
import { expect, test } from "vitest";

const kept = (flags) => filterFlags(flags.split(" ")).kept.join(" ");

test.each([
  ["-D N=4 -DM -U X -I inc -Iother -isystem sys", "-DN=4 -DM -UX -Iinc -Iother -isystemsys"],
  ["-std=c11 --std c99 -std=gnu23", "-std=c11 -std=c99 -std=gnu2x"],
  ["-target armv7-none-eabi -m32 -march=znver2", "--target=armv7-none-eabi -m32 -march=znver2"],
  ["-fwrapv -fno-strict-aliasing -fno-strict-overflow", "-fwrapv -fno-strict-aliasing -fno-strict-overflow"],
  ["-fno-builtin -fno-builtin-sqrt -funsigned-char", "-fno-builtin -fno-builtin-sqrt -funsigned-char"],
  ["-Ofast -O0 -O3", "-ffast-math"],
  ["-Wp,-DA,-MD,x.d -Xclang -include -Xclang pch.h", "-DA -includepch.h"],
  ["-I @list -include -pch", "-I./@list -include./-pch"],
])("keeps the meaning of %s", (flags, expected) => {
  expect(kept(flags)).toBe(expected);
});

test.each([
  "-c -o -DX.o -MD -MF -DX.d -MT x -MJ x.json -g -flto=thin -fsanitize=address -fprofile-generate",
  "-D_FORTIFY_SOURCE=2 -D _FORTIFY_SOURCE -Wp,-D_FORTIFY_SOURCE=3 -Werror x.c",
  "-fplugin=x.so -fpass-plugin=x.so -Xclang -load -Xclang x.so -mllvm -stats -B tools -wrapper x",
  "-save-temps -ftime-trace -fmodules -fstack-usage -fproc-stat-report=x --config x.cfg @flags",
  "-Xclang -module-dependency-dir -Xclang x -Xclang -include-pch -Xclang x.pch --serialize-diagnostics x",
])("drops %s", (flags) => {
  expect(kept(flags)).toBe("");
});

test("names the flags that it doesn't know, and notes the language and OpenMP", () => {
  expect(filterFlags(["-O2", "-Wall", "-fnew-semantics", "-x", "c++", "-fopenmp=libomp"])).toEqual({
    kept: [],
    unrecognized: ["-fnew-semantics"],
    language: "c++",
    openmp: true,
  });
});

test("extensions tell the language", () => {
  const files = ["a.c", "a.h", "a.C", "a.CPP", "a.hpp", "a.ll"];
  expect(files.map(languageOf)).toEqual(["c", "c", "c++", "c++", "c++", undefined]);
});

test("diagnostics get their place and excerpt", () => {
  const output = `In file included from a.c:1:
C:\\my files\\b.h:2:5: fatal error: 'x.h' file not found
  2 | #include "x.h"
clang-22: error: unknown argument: '-fx'
2 errors generated.
`;
  expect(parseDiagnostics(output)).toEqual([
    {
      severity: "error",
      file: "C:\\my files\\b.h",
      line: 2,
      column: 5,
      message: "'x.h' file not found",
      help: '  2 | #include "x.h"',
    },
    { severity: "error", message: "unknown argument: '-fx'" },
  ]);
});
