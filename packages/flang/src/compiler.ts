import type { SourceLine } from "@x/base";
import type { SourceForm } from "./source/form";
import type { ModuleNames } from "./source/units";

/** A Fortran file, and how it is built. */
export interface FortranFile {
  readonly file: string;
  /** The source, if it is not to be read from `file`. */
  readonly text?: string;
  /** What `file` and relative paths in `flags` are relative to. */
  readonly directory?: string;
  /** As the user's build passes them to gfortran, ifx or flang. */
  readonly flags?: readonly string[];
}

/** A file that defines modules. */
export interface ModuleFile extends FortranFile, ModuleNames {}

/** A file to compile. */
export interface FortranCompilation extends FortranFile {
  /** The files that define the modules which it needs, each after those that it needs itself. See `orderModules`. */
  readonly modules?: readonly ModuleFile[];
  /** Contents that replace those on the disk, by absolute path: an editor's unsaved files, or patched ones. */
  readonly buffers?: Readonly<Record<string, string | Uint8Array>>;
  /**
   * Compiles with `-fopenmp`, so that flang checks the directives and outlines their regions. By default they leave no
   * trace in the IR, although `_OPENMP` is defined and the lines behind `!$` are code.
   */
  readonly lowersDirectives?: boolean;
  /** What to compile in place of the file's own lines. Positions in the IR are those that these lines give. */
  readonly lines?: readonly SourceLine[];
  readonly signal?: AbortSignal;
}

/** A compiled file, as plain data. Its paths are absolute. */
export interface CompiledFortran {
  /** Unoptimised IR with debug information, and with an annex that `annexOf` reads. */
  readonly ir: string;
  readonly form: SourceForm;
  /** The source as written, with each included file in its place. Comments and lines for the preprocessor stay. */
  readonly lines: readonly SourceLine[];
  /** Whether `_OPENMP` is defined. It is, unless the flags say `-fno-openmp` or the file compiles only without it. */
  readonly openmp: boolean;
  /** Flags that were left out although they might matter. */
  readonly ignoredFlags: readonly string[];
  /** The files that the result depends on. Some don't exist, and would hide another if they did. */
  readonly inputs: readonly string[];
}

/** A source with each included file in its place, and a blank line for each that the preprocessor skips. */
export interface ActiveText {
  readonly lines: readonly SourceLine[];
  readonly form: SourceForm;
}

/** A flang. */
export interface FortranCompiler {
  /** Its name or path. */
  readonly name: string;
  /** Differs between two compilers that may give different results. */
  readonly identity: string;
  /** Rejects with an `InputError` if the source, or a module that it needs, doesn't compile. */
  compile(compilation: FortranCompilation): Promise<CompiledFortran>;
  /** @param openmp Whether `_OPENMP` is defined. */
  readActive(compilation: FortranCompilation, openmp: boolean): Promise<ActiveText>;
}
