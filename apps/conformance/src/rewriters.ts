// Two ways to rewrite the nests of a file in place.

import { readFileSync, writeFileSync } from "node:fs";
import { frontEndOf } from "@x/clang";
import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { analyzeModule } from "@x/loop-report";
import { type OptimizeOptions, optimizeNests, patchedContent } from "@x/rewrite";
import { readTranslationUnit, SourceFile } from "@x/source";
import { optimize } from "./command";

/** Gives a note on each nest. */
export type Rewriter = (file: string) => Promise<string[]>;

/** As a user would. The patch also gives threads to other loops, and is read back. */
export function withCommand(args: readonly string[]): Rewriter {
  return async (file) => {
    const { ok, stderr } = optimize([file, "--write", ...args]);
    if (!ok) throw new Error(stderr.slice(-2000));
    return stderr.split("\n");
  };
}

/** With the optimiser alone. Nothing is read back, so a faulty rewrite is always run. */
export function withLibrary(flags: readonly string[], options: OptimizeOptions): Rewriter {
  return async (file) => {
    const compiler = findCompiler();
    const text = readFileSync(file, "utf8");
    const input = { file, text, flags };
    const compiled = await compiler.compile(input);
    const module = readModule(compiled.ir);
    // The optimiser needs the loops' places, and not their verdicts.
    const functions = analyzeModule(module, {
      only: (fn) => !compiled.isSystemFile(fn.file ?? file),
      steps: 1,
    });
    const unit = await readTranslationUnit(frontEndOf(compiler, input, compiled), {
      read: (path) => readFileSync(path),
    });
    const nests = optimizeNests(module, functions, unit, options);
    const hunks = nests.flatMap(({ change }) => change?.hunk ?? []);
    writeFileSync(file, patchedContent(new SourceFile(file, text), hunks));
    return nests.map(({ line, message }) => `${file}:${line}: ${message}`);
  };
}
