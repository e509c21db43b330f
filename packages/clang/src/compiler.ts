import type { SourceLine } from "@x/base";
import { type Diagnostic, InputError } from "@x/base";
import type { Language } from "./flags";

/** A file to compile. */
export interface Compilation {
  readonly file: string;
  /** The source, if it is not to be read from `file`. */
  readonly text?: string;
  /** What `file`, relative paths in `flags` and relative paths in the result are relative to. */
  readonly directory?: string;
  /** As the user's build passes them. See {@link filterFlags}. */
  readonly flags?: readonly string[];
  /** By default that of `-x`, or of the file's extension. */
  readonly language?: Language;
}

/** A translation unit, as the analyses need it. Files are named as in the IR's debug information. */
export interface Compiled {
  /** Unoptimised IR with debug information and type-based alias metadata. */
  readonly ir: string;
  /** The user's own code after preprocessing. OpenMP directives are found only here. */
  readonly lines: readonly SourceLine[];
  /** Whether a file that the debug information names is a system header. */
  readonly isSystemFile: (file: string) => boolean;
  /** Flags that were left out although they might matter. */
  readonly ignoredFlags: readonly string[];
}

/** A clang, wherever it runs. */
export interface Compiler {
  /** Its path, or `wasm`. */
  readonly name: string;
  /** The major version. */
  readonly version: number;
  /** Rejects with a {@link CompileError} if the source doesn't compile. */
  compile(compilation: Compilation): Promise<Compiled>;
}

/** Source that doesn't compile. Its `diagnostic` is the first of its `errors`. */
export class CompileError extends InputError {
  constructor(readonly errors: readonly [Diagnostic, ...Diagnostic[]]) {
    super(errors[0]);
  }
}
