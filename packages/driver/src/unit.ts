import type { Diagnostic, SourceLine } from "@x/base";
import type { Compilation, Compiled } from "@x/clang";
import type { ActiveText, CompiledFortran, FortranCompilation, ModuleFile } from "@x/flang";
import type { IrFunction, Module } from "@x/ir";
import type { ReadOptions, TranslationUnit } from "@x/source";

/** A translation unit: plain data, so that it can go to a worker. */
export interface Unit extends Omit<Compilation, "buffers" | "signal" | "preamble"> {
  /** `source` is C or C++. */
  readonly kind: "ir" | "source" | "fortran";
  /** Its path as the user would write it. */
  readonly name: string;
  /** For Fortran, the files that define the modules which it needs. */
  readonly modules?: readonly ModuleFile[];
}

/** Contents that replace those on the disk, by path. */
export type Buffers = NonNullable<Compilation["buffers"]>;

/** A unit as IR, with all that a job may read. The cache knows only of what a job reads through this. */
export interface LoadedUnit {
  readonly unit: Unit;
  readonly module: Module;
  /** Only for C and C++. */
  readonly compiled: Compiled | undefined;
  /** Only for Fortran. */
  readonly fortran?: CompiledFortran;
  readonly notes: readonly Diagnostic[];
  /** Whether the user wants to hear of the functions in a file, named as in the debug information. */
  isWanted(file: string | undefined): boolean;
  /** The path to show for a file that is named as in the debug information, or as clang names it. */
  pathOf(file: string): string;
  /** The text of a file that is named as by `pathOf`. A byte-order mark stays, because clang's columns count it. */
  read(path: string): string | undefined;
  /** The same file's bytes, as clang saw them. */
  readBytes(path: string): Uint8Array | undefined;
  /**
   * What clang prints for the unit with further arguments, such as its AST. `onOutput` takes it in pieces instead.
   * Precondition: `compiled` is present.
   */
  inspect(args: readonly string[], onOutput?: (piece: string) => void): Promise<string>;
  /** The IR of other text, already preprocessed, under the unit's flags. Precondition: `compiled` is present. */
  compilePreprocessed(text: string, everything: boolean): Promise<string>;
  /** The text that counts, of the unit or of one of its modules. Only for Fortran. */
  readFortran?(module?: ModuleFile): Promise<ActiveText>;
  /** The IR of other lines, under the unit's flags. Only for Fortran. */
  compileFortran?(lines: readonly SourceLine[]): Promise<string>;
  /** Its AST, with files named as by `pathOf`. Each call runs clang. Precondition: `compiled` is present. */
  readSource(wantsBody?: ReadOptions["wantsBody"]): Promise<TranslationUnit>;
  /** The unit compiled again with some files, named as by `pathOf`, replaced. Rejects with an `InputError`. */
  withBuffers(buffers: Buffers, options?: Pick<FortranCompilation, "lowersDirectives">): Promise<LoadedUnit>;
  /** Throws if nobody waits for the result any more. A job calls it between its steps. */
  throwIfCancelled(): void;
  /** Says that a job which goes through the module in order has come to this function. */
  reportProgress(reached: IrFunction): void;
}
