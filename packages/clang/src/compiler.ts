import type { SourceLine } from "@x/base";
import { type Diagnostic, InputError } from "@x/base";
import type { Language } from "./flags";
import { normalize } from "./paths";

/** A file to compile. */
export interface Compilation {
  readonly file: string;
  /** The source, if it is not to be read from `file`. */
  readonly text?: string;
  /** Contents that replace those on the disk, by absolute path: an editor's unsaved files, or patched ones. */
  readonly buffers?: Readonly<Record<string, string | Uint8Array>>;
  /** What `file`, relative paths in `flags` and relative paths in the result are relative to. */
  readonly directory?: string;
  /** As the user's build passes them. See `filterFlags`. */
  readonly flags?: readonly string[];
  /** By default that of `-x`, or of the file's extension. */
  readonly language?: Language;
  /** For `inspect`: a header to read first, precompiled, so that a dump of the AST leaves it out. */
  readonly preamble?: string;
  /** Stops the system's clang at once, and the WebAssembly one after its current step. */
  readonly signal?: AbortSignal;
}

/** What a file was taken for, of all that was tried. */
export interface Dialect {
  readonly language: Language;
  /** Those of the user's flags that clang was given. */
  readonly flags: readonly string[];
  /** Whether `_OPENMP` is defined. It is, unless the flags say `-fno-openmp` or the file compiles only without it. */
  readonly openmp: boolean;
  /** Whether the WebAssembly clang and its headers took over, because the system has none for the target. */
  readonly hasStandInLibrary?: boolean;
}

/** What a compilation read. Paths are absolute, or relative to its directory. */
export interface Inputs {
  /** The source and every header that it includes. */
  readonly files: readonly string[];
  /** The folders in which headers were looked for, whether or not they exist. */
  readonly searchPath: readonly string[];
}

/** A translation unit as plain data. Files are named as in the IR's debug information. */
export interface CompiledData {
  /** Unoptimised IR with debug information and type-based alias metadata. */
  readonly ir: string;
  /** The user's own code after preprocessing. OpenMP directives are found only here. */
  readonly lines: readonly SourceLine[];
  readonly systemFiles: readonly string[];
  /** Flags that were left out although they might matter. */
  readonly ignoredFlags: readonly string[];
  readonly dialect: Dialect;
  readonly inputs: Inputs;
}

/** A translation unit, as the analyses need it. */
export interface Compiled extends CompiledData {
  /** Whether a file that the debug information names is a system header. */
  readonly isSystemFile: (file: string) => boolean;
}

/** A compiled unit from its data, which may have been stored or sent to another thread. */
export function compiledFrom(data: CompiledData): Compiled {
  const systemFiles = new Set(data.systemFiles.map(normalize));
  return {
    ...data,
    isSystemFile: (file) => systemFiles.has(normalize(file)) || /(^|[\\/])omp\.h$/.test(file),
  };
}

/** A clang, wherever it runs. */
export interface Compiler {
  /** Its path, or `wasm`. */
  readonly name: string;
  /** The major version. */
  readonly version: number;
  /** Differs between two compilers that may give different results, such as two builds of one version. */
  readonly identity: string;

  /** Rejects with a {@link CompileError} if the source doesn't compile. */
  compile(compilation: Compilation): Promise<Compiled>;
  /**
   * What clang prints when it reads the file with the flags and macros that gave its IR, and `args` after them, such as
   * `-fsyntax-only -Xclang -ast-dump=json`. `args` are not filtered. Rejects as `compile` does. With `onOutput`, the
   * text goes there as it comes, and the result is empty.
   */
  inspect(
    compilation: Compilation,
    dialect: Dialect,
    args: readonly string[],
    onOutput?: (piece: string) => void,
  ): Promise<string>;
  /**
   * The IR of text that is already preprocessed, in the place of the file and with the flags that gave its IR. Rejects as
   * `compile` does. With `everything`, functions that nothing uses are emitted too.
   */
  compilePreprocessed(
    compilation: Compilation,
    dialect: Dialect,
    text: string,
    everything: boolean,
  ): Promise<string>;
}

/** Source that doesn't compile. Its `diagnostic` is the first of its `errors`. */
export class CompileError extends InputError {
  constructor(readonly errors: readonly [Diagnostic, ...Diagnostic[]]) {
    super(errors[0]);
  }
}
