import type { Compilation, Compiled, Compiler } from "./compiler";
import { asOperand, type Language } from "./flags";

/** Runs clang again on a file that it has compiled. `@x/source` reads the AST through this. */
export interface FrontEnd {
  readonly file: string;
  readonly language: Language;
  /** See {@link Compiler.inspect}. */
  inspect(args: readonly string[], onOutput?: (piece: string) => void): Promise<string>;
  /** The same front end, which first reads a precompiled header of this text. Absent if a flag includes a file. */
  withPreamble?(text: string): Pick<FrontEnd, "inspect">;
  isSystemFile(file: string): boolean;
  /** If clang calls the file `<stdin>`, the bytes that it read before the file's first character. */
  readonly inputOffset: number;
}

/** What comes before a file that clang reads from standard input, to give it its name. */
export function pipePrefix(file: string): string {
  return `#line 1 ${JSON.stringify(file)}\n`;
}

/** The front end for the result of a compilation. */
export function frontEndOf(compiler: Compiler, compilation: Compilation, compiled: Compiled): FrontEnd {
  const { dialect } = compiled;
  const withPreamble = (preamble?: string): Pick<FrontEnd, "inspect"> => ({
    inspect: (args, onOutput) => compiler.inspect({ ...compilation, preamble }, dialect, args, onOutput),
  });
  // A file that a flag includes would become part of the preamble.
  const takesPreamble = !dialect.flags.some((flag) => /^-i(nclude|macros)/.test(flag));
  return {
    file: compilation.file,
    language: dialect.language,
    ...withPreamble(),
    ...(takesPreamble && { withPreamble }),
    isSystemFile: compiled.isSystemFile,
    inputOffset: new TextEncoder().encode(pipePrefix(asOperand(compilation.file))).length,
  };
}
