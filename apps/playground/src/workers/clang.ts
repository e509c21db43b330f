import { CompileError, createWasmCompiler } from "@x/clang";
import type { LoadedUnit } from "@x/driver";
import { expose } from "comlink";
import { MAIN } from "./main-file";
import { attemptAsync, type Outcome, problemOf } from "./outcome";
import type { RewriteOptions } from "./rewriting";

/** IR, and whether it was compiled from the user's C. */
export interface Code {
  readonly ir: string;
  readonly isC: boolean;
}

let report: ((fraction: number) => void) | undefined;
const compiler = createWasmCompiler({ onProgress: (loaded, total) => report?.(loaded / total) });

/** These jobs bring the whole analysis, which need not delay the first compilation, so they are fetched late. */
function onUnit<T>(
  text: string,
  job: (jobs: typeof import("./rewriting"), loaded: LoadedUnit) => Promise<T>,
): Promise<Outcome<T>> {
  return attemptAsync(async () => {
    const [jobs, { loadUnit }] = await Promise.all([import("./rewriting"), import("./unit")]);
    return job(jobs, await loadUnit(compiler, text));
  });
}

async function compile(text: string): Promise<Outcome<Code>> {
  try {
    const { ir } = await compiler.compile({ file: MAIN, text });
    return { value: { ir, isC: true } };
  } catch (error) {
    return { problems: error instanceof CompileError ? error.errors : [problemOf(error)] };
  }
}

const api = {
  compile,
  advise: (text: string) => onUnit(text, (jobs, loaded) => jobs.adviseOn(loaded)),
  rewrite: (text: string, options: RewriteOptions) =>
    onUnit(text, (jobs, loaded) => jobs.rewrite(loaded, options)),
  /** Fetches clang, and compiles a loop so that the first edit finds it warm. */
  load(onProgress: (fraction: number) => void): Promise<Outcome<Code>> {
    report = onProgress;
    return compile("void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] = i; }");
  },
};

export type ClangApi = typeof api;
expose(api);
