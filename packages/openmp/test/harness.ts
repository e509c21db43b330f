import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { analyzeModule } from "@x/loop-report";
import { checkDirectives } from "@x/openmp";

const compiler = findCompiler();

/** The advised functions of a C or C++ file. */
export async function adviseOn(text, file = "test.c") {
  const { ir, lines, isSystemFile } = await compiler.compile({ file, text });
  const reports = analyzeModule(readModule(ir), { only: (fn) => !isSystemFile(fn.file) });
  return checkDirectives(reports, { read: () => text, lines });
}

/** One file with a function `f0`, `f1`, … for each body, because starting clang is what takes the time. */
export function fileOf(prelude, bodies) {
  const parameters =
    "int n, int m, double *restrict a, double *restrict b, int *restrict c, double *p, double *q";
  return [prelude, ...bodies.map((body, at) => `double f${at}(${parameters}) {\n${body}\nreturn 0;\n}`)].join(
    "\n",
  );
}
