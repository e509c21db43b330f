import { resolve } from "node:path";
import { type Diagnostic, InputError } from "@x/base";
import type { Compiled, Compiler } from "@x/clang";
import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import { printNote } from "../output/errors";
import { plural, showProgress } from "../output/terminal";
import { discover, type Unit } from "./discover";
import { checkSize, displayPath, readSource, readText, statOf } from "./files";
import type { InputOptions } from "./options";

/** A unit as IR. */
export interface Loaded {
  readonly unit: Unit;
  readonly module: Module;
  /** Only for C and C++. */
  readonly compiled: Compiled | undefined;
  /** Whether the user wants to hear of the functions in a file, named as in the debug information. */
  isWanted(file: string | undefined): boolean;
  /** The path to show for a file that is named as in the debug information. */
  pathOf(file: string): string;
  /** The text of a file that is named as by `pathOf`. */
  read(path: string): string | undefined;
  readonly notes: readonly Diagnostic[];
}

/** IR doesn't say which headers were the system's, but the languages' own libraries are easy to tell. */
const STANDARD_LIBRARY = /\/include\/(.*\/)?(c\+\+|bits)\/|\/lib\/clang\/[\d.]+\/include\/|^\/rustc\//;

/** Turns units into IR, with one clang that is looked for when it is first needed. */
export class Loader {
  private compiler: Promise<Compiler> | undefined;

  constructor(private readonly options: InputOptions) {}

  async load(unit: Unit): Promise<Loaded> {
    const compiled = unit.kind === "source" ? await this.compile(unit) : undefined;
    const irName = compiled === undefined ? unit.name : `${unit.name} (as IR)`;
    const module = readModule(compiled?.ir ?? unit.text ?? readText(unit.file), irName);
    const isSystem = compiled?.isSystemFile ?? ((file: string) => STANDARD_LIBRARY.test(file));
    const ignored = compiled?.ignoredFlags ?? [];
    return {
      unit,
      module,
      compiled,
      isWanted: (file) => file === undefined || this.options.systemHeaders === true || !isSystem(file),
      pathOf: memoize((file) =>
        file === irName ? file : pathIn(unit, compiled ? "." : directoryOf(module, file), file),
      ),
      read: (path) => (path === unit.name ? unit.text : undefined) ?? readSource(path),
      notes: ignored.map((flag) => ({ message: `ignored the compiler flag ${flag}` })),
    };
  }

  /** Rejects if the clang that the user named can't be used. */
  findCompiler(): Promise<Compiler> {
    this.compiler ??= import("@x/clang/node").then(({ findCompiler }) =>
      findCompiler({
        clang: this.options.clang,
        onProgress: (done, total) =>
          showProgress(done < total ? `Loading clang … ${Math.floor((100 * done) / total)}%` : ""),
      }),
    );
    return this.compiler;
  }

  private async compile(unit: Unit): Promise<Compiled> {
    if (unit.text === undefined) checkSize(unit.name, statOf(unit.name).size);
    try {
      return await (await this.findCompiler()).compile(unit);
    } catch (error) {
      const { CompileError } = await import("@x/clang");
      if (!(error instanceof CompileError)) throw error;
      const [first, ...others] = error.errors;
      const file = pathIn(unit, ".", first.file ?? unit.file);
      const help = [
        first.help ?? [],
        file === unit.name ? [] : `while compiling ${unit.name}`,
        first.message.endsWith("file not found")
          ? "Give the folder that holds it after --, as in: -- -Iinclude"
          : [],
        others.length > 0 ? `and ${plural(others.length, "more error")}` : [],
      ].flat();
      throw new InputError({ ...first, file, help: help.join("\n") || undefined });
    }
  }
}

/** For the commands that take one file. */
export async function loadOne(path: string, options: InputOptions): Promise<Loaded> {
  const { units, errors } = await discover([path], options.compilerFlags);
  if (errors[0] !== undefined) throw new InputError(errors[0]);
  if (units.length !== 1)
    throw new InputError({ file: path, message: `holds ${plural(units.length, "file")}: name one of them` });
  const loaded = await new Loader(options).load(units[0]!);
  loaded.notes.forEach(printNote);
  return loaded;
}

function pathIn(unit: Unit, directory: string, file: string): string {
  const path = resolve(unit.directory ?? ".", directory, file);
  return path === resolve(unit.name) ? unit.name : displayPath(path);
}

function directoryOf(module: Module, file: string): string {
  const owner = module.functions.find((fn) => fn.mayHaveLoops() && fn.subprogram()?.file.name === file);
  return (owner ?? module.functions[0])?.subprogram()?.file.directory ?? ".";
}

function memoize(compute: (key: string) => string): (key: string) => string {
  const known = new Map<string, string>();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key)!;
}
