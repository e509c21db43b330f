import type { Compiler } from "@x/clang";
import { findCompiler } from "@x/clang/node";
import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";

/** How to compile, where the defaults don't do. */
export interface CompileOptions {
  readonly flags?: readonly string[];
  readonly language?: "c" | "c++";
  /** By default the system's clang, else the WebAssembly one. */
  readonly compiler?: Compiler;
  /** Whether the IR is kept for the next request of the same text. True by default. */
  readonly isKept?: boolean;
}

let defaultCompiler: Compiler | undefined;
const compiled = new Map<string, Promise<string>>();

/**
 * Compiles a text, or several files by name. Starting clang costs more than a small file does, so the files
 * become one translation unit: each keeps its name and lines, but no two may define the same thing.
 */
export async function compileC(
  sources: string | Readonly<Record<string, string>>,
  options: CompileOptions = {},
): Promise<Module> {
  const text =
    typeof sources === "string"
      ? sources
      : Object.entries(sources)
          .map(([name, source]) => `#line 1 ${JSON.stringify(name)}\n${source}\n`)
          .join("");
  defaultCompiler ??= findCompiler();
  const { flags = [], language = "c", compiler = defaultCompiler } = options;
  const key = JSON.stringify([compiler.name, language, flags, text]);
  if (!compiled.has(key)) {
    const file = language === "c" ? "test.c" : "test.cpp";
    compiled.set(
      key,
      compiler.compile({ file, text, flags }).then(({ ir }) => ir),
    );
  }
  const ir = compiled.get(key)!;
  if (options.isKept === false) compiled.delete(key);
  return readModule(await ir);
}
