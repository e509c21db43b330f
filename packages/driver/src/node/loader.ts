import { resolve } from "node:path";
import { type Diagnostic, entryOf, InputError, once } from "@x/base";
import {
  type Compiled,
  type CompiledData,
  CompileError,
  type Compiler,
  compiledFrom,
  frontEndOf,
} from "@x/clang";
import { findCompiler } from "@x/clang/node";
import {
  type CompiledFortran,
  type FortranCompiler,
  formOf,
  mayDeclareTargets,
  readStatements,
} from "@x/flang";
import { type FlangOptions, findFlang } from "@x/flang/node";
import type { Module } from "@x/ir";
import { type ReadOptions, readModule } from "@x/llvm";
import { readTranslationUnit } from "@x/source";
import type { Buffers, LoadedUnit, Unit } from "../unit";
import { checkSize, displayPath, readBytes, readText, statOf, withAbsolutePaths } from "./files";

/** How to turn source into IR. */
export interface LoaderOptions extends FlangOptions {
  /** A program's name or path, or `wasm`. By default the system's clang, and otherwise the WebAssembly build. */
  readonly clang?: string;
  /** Also look at the functions of system headers. */
  readonly systemHeaders?: boolean;
  /** Called while the calling thread loads the WebAssembly clang. */
  readonly onClangProgress?: (loadedBytes: number, totalBytes: number) => void;
}

export interface LoadRequest {
  readonly unit: Unit;
  readonly buffers: Buffers;
  /** In shared memory: not 0 once the run is cancelled. */
  readonly cancellation: Int32Array;
  /** Stops a clang that is running. */
  readonly signal?: AbortSignal;
  /** What its compiler made of the unit earlier in the run. */
  readonly compiled?: CompiledData | CompiledFortran;
  /** For Fortran, compiles with `-fopenmp`. */
  readonly lowersDirectives?: boolean;
  /** An IR file from flang is not rewritten for the analyses. */
  readonly asWritten?: boolean;
  readonly onRead?: (path: string) => void;
  readonly onProgress?: (fraction: number) => void;
}

/** IR doesn't say which headers were the system's, but the languages' own libraries are easy to tell. */
const STANDARD_LIBRARY = /\/include\/(.*\/)?(c\+\+|bits)\/|\/lib\/clang\/[\d.]+\/include\/|^\/rustc\//;

/** Turns units into IR, with one clang that is looked for when it is first needed. */
export class Loader {
  /** Throws an `InputError` if the clang that the user named can't be used. */
  readonly compiler: () => Compiler;
  /** Throws an `InputError` if there is none. */
  readonly flang: () => FortranCompiler;

  constructor(readonly options: LoaderOptions) {
    this.compiler = once(() => findCompiler({ clang: options.clang, onProgress: options.onClangProgress }));
    this.flang = once(() => findFlang(options));
  }

  /** Differs between two compilers that may make different things of a unit. */
  identityFor({ kind }: Unit): string | undefined {
    if (kind !== "fortran") return kind === "source" ? this.compiler().identity : undefined;
    try {
      return this.flang().identity;
    } catch {
      // Loading the unit reports that.
      return undefined;
    }
  }

  async load(request: LoadRequest): Promise<LoadedUnit> {
    const { unit, buffers } = request;
    const throwIfCancelled = () => {
      if (Atomics.load(request.cancellation, 0) !== 0) throw new Error("cancelled");
    };
    throwIfCancelled();
    const fortran = unit.kind === "fortran" ? await this.compileFortran(request) : undefined;
    const kept =
      request.compiled && "dialect" in request.compiled ? compiledFrom(request.compiled) : undefined;
    const compiled = kept ?? (unit.kind === "source" ? await this.compile(request) : undefined);
    throwIfCancelled();
    const irName = unit.kind === "ir" ? unit.name : `${unit.name} (as IR)`;
    const ir = (compiled ?? fortran)?.ir ?? unit.text ?? readText(unit.file, buffers);
    const module = readModule(ir, irName, unit.kind === "ir" ? optionsForIr(ir, request) : {});
    const isSystem = compiled?.isSystemFile ?? ((file: string) => STANDARD_LIBRARY.test(file));
    const paths = new Map([[irName, irName]]);
    const bytesOf = (path: string) => {
      if (path === unit.name && unit.text !== undefined) return Buffer.from(unit.text);
      request.onRead?.(path);
      return readBytes(path, buffers);
    };
    const pathOf = (file: string) =>
      entryOf(paths, file, () => pathIn(unit, compiled ? "." : directoryOf(module, file), file));
    const frontEnd = () =>
      frontEndOf(this.compiler(), { ...unit, buffers, signal: request.signal }, compiled!);
    return {
      unit,
      module,
      compiled,
      fortran,
      notes: notesOn(compiled ?? fortran),
      isWanted: (file) => file === undefined || this.options.systemHeaders === true || !isSystem(file),
      pathOf,
      read: (path) => bytesOf(path)?.toString(),
      readBytes: bytesOf,
      inspect: (args, onOutput) => frontEnd().inspect(args, onOutput),
      compilePreprocessed: (text, everything) =>
        this.compiler().compilePreprocessed({ ...unit, buffers }, compiled!.dialect, text, everything),
      readFortran: (file) =>
        this.flang().readActive({ ...(file ?? unit), buffers, signal: request.signal }, fortran!.openmp),
      compileFortran: async (lines) => {
        const flags = [...(unit.flags ?? []), fortran!.openmp ? "-fopenmp" : "-fno-openmp"];
        return (await this.flang().compile({ ...unit, flags, lines, buffers, signal: request.signal })).ir;
      },
      readSource: (wantsBody) => readTranslationUnit(frontEnd(), { pathOf, read: bytesOf, wantsBody }),
      withBuffers: (edited, options) =>
        this.load({
          ...request,
          ...options,
          unit: Object.hasOwn(edited, unit.name) ? { ...unit, text: undefined } : unit,
          buffers: { ...buffers, ...withAbsolutePaths(edited) },
          compiled: undefined,
        }),
      throwIfCancelled,
      reportProgress: ({ irLine }) => request.onProgress?.(irLine / (module.functions.at(-1)!.irLine + 1)),
    };
  }

  private async compileFortran(request: LoadRequest): Promise<CompiledFortran> {
    const { unit, buffers, signal, compiled, lowersDirectives } = request;
    if (compiled !== undefined && "form" in compiled) return compiled;
    try {
      return await this.flang().compile({ ...unit, buffers, signal, lowersDirectives });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const file = pathIn(unit, ".", error.diagnostic.file ?? unit.file);
      const help = [
        error.diagnostic.help ?? [],
        file === unit.name ? [] : `while compiling ${unit.name}`,
      ].flat();
      throw new InputError({ ...error.diagnostic, file, help: help.join("\n") || undefined });
    }
  }

  private async compile({ unit, buffers, signal }: LoadRequest): Promise<Compiled> {
    if (unit.text === undefined && !Object.hasOwn(buffers, resolve(unit.name)))
      checkSize(unit.name, statOf(unit.name).size);
    try {
      return await this.compiler().compile({ ...unit, buffers, signal });
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const [first, ...others] = error.errors;
      const file = pathIn(unit, ".", first.file ?? unit.file);
      const help = [
        first.help ?? [],
        file === unit.name ? [] : `while compiling ${unit.name}`,
        adviceFor(first.message),
        others.length > 0 ? `and ${others.length} more error${others.length === 1 ? "" : "s"}` : [],
      ].flat();
      throw new InputError({ ...first, file, help: help.join("\n") || undefined });
    }
  }
}

/** flang's IR doesn't say which dummy arguments are targets. Its source does, if that is still where it was compiled. */
function optionsForIr(ir: string, { asWritten, buffers, onRead }: LoadRequest): ReadOptions {
  if (!ir.includes('source_filename = "FIRModule"')) return {};
  const files = ir.matchAll(/!DIFile\(filename: "(.*?)", directory: "(.*?)"/g);
  const paths = [...new Set(Array.from(files, ([, name, directory]) => resolve(directory!, name!)))];
  const lacksTargets =
    paths.length > 0 &&
    paths.every((path) => {
      onRead?.(path);
      const text = readBytes(path, buffers)?.toString();
      return text !== undefined && !mayDeclareTargets(readStatements(text, formOf(path)));
    });
  return { asWritten, lacksTargets };
}

function notesOn(compiled: Compiled | CompiledFortran | undefined): Diagnostic[] {
  if (compiled === undefined) return [];
  return [
    ...compiled.ignoredFlags.map((flag) => `ignored the compiler flag ${flag}`),
    ...("dialect" in compiled && compiled.dialect.hasStandInLibrary
      ? ["the target's headers are not installed: using musl's and libc++'s in their place"]
      : []),
  ].map((message) => ({ message }));
}

function adviceFor(message: string): string[] {
  if (message.startsWith("unknown target triple"))
    return [
      "Name a target of clang's whose types have the same widths, as in: -- --target=riscv32-unknown-elf",
    ];
  return message.endsWith("file not found")
    ? ["Give the folder that holds it after --, as in: -- -Iinclude"]
    : [];
}

function pathIn(unit: Unit, directory: string, file: string): string {
  const path = resolve(unit.directory ?? ".", directory, file);
  return path === resolve(unit.name) ? unit.name : displayPath(path);
}

function directoryOf(module: Module, file: string): string {
  const owner = module.functions.find((fn) => fn.mayHaveLoops() && fn.subprogram()?.file.name === file);
  return (owner ?? module.functions[0])?.subprogram()?.file.directory ?? ".";
}
