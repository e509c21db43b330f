import type { Module } from "@x/ir";
import { analyzeFunction, type FunctionAnalysis, isChosen, type ModuleOptions } from "@x/loop-analysis";
import { nameOf } from "@x/loop-analysis/internal";
import { ProgramKnowledge } from "@x/program";
import { type GrantOptions, Grants } from "./grants";
import { describeLoop } from "./loop";
import type { FunctionReport } from "./report";

/** What to analyse, and how hard to try. */
export interface AnalyzeOptions extends ModuleOptions, GrantOptions {
  /** Sees each function's results as data, before they are worded. */
  onAnalysis?(analysis: FunctionAnalysis): void;
}

/** A function's results in the source's names. */
export function describeFunction({ facts, loops }: FunctionAnalysis, grants?: Grants): FunctionReport {
  const fn = facts.prepared.body.function;
  const name = nameOf(fn);
  const linkage = name === fn.name ? {} : { linkageName: fn.name };
  return {
    name,
    ...linkage,
    target: fn.module.target.triple || null,
    loops: loops.map((loop) => describeLoop(loop, grants)),
  };
}

/**
 * A verdict for every loop of a module. Throws `InputError` if a function's body turns out to be malformed.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { analyzeModule } from "@x/loop-report";
 *
 * const text = "void scan(int n, int *a) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }";
 * const [scan] = analyzeModule(readModule((await findCompiler().compile({ file: "scan.c", text })).ir));
 * console.log(scan?.loops[0]?.verdict, scan?.loops[0]?.dependences[0]?.witness?.element); // → carried a[1]
 * ```
 */
export function analyzeModule(module: Module, options: AnalyzeOptions = {}): FunctionReport[] {
  const grants = new Grants(options);
  const shared = {
    ...options,
    prefersUnique: grants.prefersUnique,
    program: options.program ?? new ProgramKnowledge(module),
  };
  return module.functions.flatMap((fn) => {
    if (!isChosen(fn, options)) return [];
    const analysis = analyzeFunction(fn, shared);
    options.onAnalysis?.(analysis);
    const report = describeFunction(analysis, grants);
    return report.loops.length ? [report] : [];
  });
}
