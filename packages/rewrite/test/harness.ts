import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { frontEndOf } from "@x/clang";
import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { advise, chooseHunks, patchedContent, surveyModule } from "@x/rewrite";
import { readTranslationUnit, SourceFile } from "@x/source";

const compiler = findCompiler();

/** The advised functions of a C or C++ file. */
export async function adviseOn(text, { file = "test.c", flags = [], ...options } = {}) {
  const input = { file, text, flags };
  const compiled = await compiler.compile(input);
  const only = (fn) => !compiled.isSystemFile(fn.file);
  const surveyed = surveyModule(readModule(compiled.ir), compiled.dialect.language, { only, ...options });
  const unit = await readTranslationUnit(frontEndOf(compiler, input, compiled), { read: () => text });
  return advise(surveyed, unit, options);
}

/** A file with its patch applied. */
export async function patch(text, { file = "test.c", reorderFloats = false, ...options } = {}) {
  const functions = await adviseOn(text, { file, ...options });
  const choice = chooseHunks(functions, { reorderFloats });
  const patched = new TextDecoder().decode(patchedContent(new SourceFile(file, text), choice.hunks));
  return { ...choice, functions, patched };
}

/** One file with a function `f0`, `f1`, … for each body, because starting clang is what takes the time. */
export function fileOf(prelude, bodies) {
  const parameters =
    "int n, int m, double *restrict a, double *restrict b, int *restrict c, double *p, double *q";
  return [prelude, ...bodies.map((body, at) => `double f${at}(${parameters}) {\n${body}\nreturn 0;\n}`)].join(
    "\n",
  );
}

/** What a program prints on four threads, or else why it didn't build or run. `files` are by name. */
export function outputOf(command, files, flags = []) {
  const cwd = mkdtempSync(join(tmpdir(), "rewrite-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const sources = Object.keys(files).filter((name) => /\.c(pp)?$/.test(name));
    const libraries = sources.some((name) => name.endsWith(".cpp")) ? ["-lstdc++", "-lm"] : ["-lm"];
    const built = spawnSync(command, ["-O1", "-w", "-fopenmp", ...flags, ...sources, ...libraries], {
      cwd,
      encoding: "utf8",
    });
    if (built.status !== 0) return `not built: ${built.stderr}`;
    const env = {
      OMP_NUM_THREADS: "4",
      OMP_WAIT_POLICY: "passive",
      KMP_USE_YIELD: "0",
      KMP_LOCK_KIND: "futex",
    };
    const { stdout, status, signal } = spawnSync(join(cwd, "a.out"), {
      env,
      encoding: "utf8",
      timeout: 60_000,
      maxBuffer: 2 ** 26,
    });
    return `${stdout}ended with ${signal ?? status}`;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const links = (command) =>
  outputOf(command, { "a.cpp": "int main() {\n#pragma omp parallel\n{}\n}" }) === "ended with 0";

/** GCC, and a clang whose OpenMP library is installed, as far as this machine has them. */
export const COMPILERS = [["gcc"], ["clang-22", "clang"]].flatMap((names) => names.find(links) ?? []);
