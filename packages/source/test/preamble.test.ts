import { createWasmCompiler, frontEndOf } from "@x/clang";
import { findSystemCompiler } from "@x/clang/node";
import { expect, test } from "vitest";
import { readTranslationUnit } from "../src";
import { haveSameUserText } from "../src/preamble";

const compiler = findSystemCompiler();

const outline = (unit) =>
  unit.nodes().map(({ kind, name, type, range }) => [kind, name, type?.canonical, range?.start].join());

test.skipIf(!compiler).each([
  ["headers come first", "#define NDEBUG\n#include <vector>\nusing std::vector;\n#include <cassert>\n", true],
  [
    "a test of a header's macro comes before it",
    "#ifndef EOF\nint early;\n#endif\n#include <cstdio>\n#include <vector>\n",
    false,
  ],
  [
    "a call comes before a better overload",
    "int abs(char);\nauto early = abs(1.5f);\n#include <cmath>\n#include <vector>\n",
    false,
  ],
])(
  "the library is precompiled only where the tree stays the same: %s",
  async (_name, opening, isPrecompiled) => {
    const unit = {
      file: "test.cpp",
      text: `${opening}void f(std::vector<int> &v) { for (auto &x : v) x++; }\n`,
    };
    const { withPreamble, ...plain } = frontEndOf(compiler, unit, await compiler.compile(unit));
    let dumped = 0;
    const counting = (text) => ({
      inspect: (args, onOutput) =>
        withPreamble(text).inspect(
          args,
          onOutput &&
            ((piece) => {
              dumped += piece.length;
              onOutput(piece);
            }),
        ),
    });
    const read = (frontEnd) => readTranslationUnit(frontEnd, { read: () => unit.text });
    expect(outline(await read({ ...plain, withPreamble: counting }))).toEqual(outline(await read(plain)));
    expect(dumped > 0).toBe(isPrecompiled);
    expect(dumped).toBeLessThan(1e6);
  },
);

test("the WebAssembly clang, whose dumps are slow, leaves a preamble out of them too", async () => {
  const wasm = createWasmCompiler();
  const preamble = "#include <stdio.h>\n";
  const unit = { file: "test.c", text: `${preamble}int greet(void) { return puts("hello"); }\n` };
  const frontEnd = frontEndOf(wasm, unit, await wasm.compile(unit));
  const quick = frontEnd.withPreamble(preamble);
  expect(haveSameUserText(await frontEnd.inspect(["-E"]), await quick.inspect(["-E"]))).toBe(true);
  const dump = await quick.inspect(["-fsyntax-only", "-Xclang", "-ast-dump=json"]);
  expect(dump).toContain('"greet"');
  expect(dump).not.toContain('"fopen"');
});
