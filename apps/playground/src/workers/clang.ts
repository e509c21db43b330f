import { type Compiled, CompileError, createWasmCompiler, frontEndOf } from "@x/clang";
import { readSyntax, type Syntax } from "@x/source";
import { expose } from "comlink";
import { type Outcome, problemOf } from "./outcome";

/** IR, with the preprocessed source and the AST if it was compiled from C. */
export type Code = Pick<Compiled, "ir"> & Partial<Pick<Compiled, "lines">> & { readonly syntax?: Syntax };

let report: ((fraction: number) => void) | undefined;
const compiler = createWasmCompiler({ onProgress: (loaded, total) => report?.(loaded / total) });

async function compile(text: string): Promise<Outcome<Code>> {
  try {
    const input = { file: "main.c", text };
    const compiled = await compiler.compile(input);
    const syntax = await readSyntax(frontEndOf(compiler, input, compiled), {
      read: (path) => (path === input.file ? text : undefined),
    });
    return { value: { ir: compiled.ir, lines: compiled.lines, syntax } };
  } catch (error) {
    return { problems: error instanceof CompileError ? error.errors : [problemOf(error)] };
  }
}

const api = {
  compile,
  /** Fetches clang, and compiles a loop so that the first edit finds it warm. */
  load(onProgress: (fraction: number) => void): Promise<Outcome<Code>> {
    report = onProgress;
    return compile("void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] = i; }");
  },
};

export type ClangApi = typeof api;
expose(api);
