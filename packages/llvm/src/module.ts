import type {
  AliasType,
  DataLayout,
  GlobalAlias,
  GlobalSymbol,
  GlobalVariable,
  Instruction,
  IrFunction,
  Language,
  Module,
  Target,
} from "@x/ir";
import { C, FORTRAN } from "@x/ir";
import { Context } from "./context";
import { DATA_TAG, DESCRIPTOR_TAG } from "./flang/descriptors";
import { LazyFunction } from "./functions";
import { readGlobal } from "./globals";
import { findMentions } from "./mentions";
import type { ReadOptions } from "./options";
import { Outline, type SymbolExtent } from "./outline";
import { Source } from "./source";

class TextModule implements Module {
  readonly file: string;
  readonly sourceName: string | undefined;
  readonly target: Target;
  readonly language: Language;
  readonly layout: DataLayout;
  readonly functions: readonly IrFunction[];
  readonly #outline: Outline;
  readonly #context: Context;
  readonly #symbols = new Map<string, GlobalVariable | GlobalAlias | IrFunction>();
  #mentions: Map<string, SymbolExtent[]> | undefined;

  constructor(source: Source, options: ReadOptions) {
    this.#outline = new Outline(source);
    this.#context = new Context(source, this.#outline, (name) => this.symbol(name), options);
    this.file = source.file;
    this.sourceName = this.#outline.sourceName;
    this.layout = this.#context.layout;
    this.target = this.layout.target;
    this.language = this.#context.fortran ? FORTRAN : C;
    this.functions = this.#outline.definitions.map(({ name }) => this.symbol(name) as IrFunction);
  }

  symbol(name: string): GlobalVariable | GlobalAlias | IrFunction | undefined {
    let symbol = this.#symbols.get(name);
    if (symbol) return symbol;
    const extent = this.#outline.symbols.get(name);
    if (!extent) return undefined;
    symbol = extent.isFunction
      ? new LazyFunction(this.#context, extent, this)
      : readGlobal(this.#context, extent);
    this.#symbols.set(name, symbol);
    return symbol;
  }

  globals(): (GlobalVariable | GlobalAlias)[] {
    const symbols = [...this.#outline.symbols.keys()].map((name) => this.symbol(name)!);
    return symbols.filter((symbol) => symbol.kind !== "function");
  }

  aliasType(name: string): AliasType | undefined {
    if (this.#context.fortran?.raises)
      return [DATA_TAG, DESCRIPTOR_TAG].find(({ access }) => access.name === name)?.access;
    return this.#context.annotations.aliasTypeNamed(name);
  }

  *mayMention({ name }: GlobalSymbol): Iterable<GlobalVariable | GlobalAlias | IrFunction> {
    this.#mentions ??= findMentions(this.#context.source, this.#outline);
    for (const extent of this.#mentions.get(name) ?? []) yield this.symbol(extent.name)!;
  }

  line(number: number): string {
    const { text, lineStarts } = this.#context.source;
    return text.slice(lineStarts[number - 1], lineStarts[number]);
  }
}

/**
 * Reads the IR text of LLVM 14 to 22. Only the outline is read now: each function, global and metadata node is
 * read when it is first asked for. Bad input throws a located `InputError`, now or then.
 * @example
 * ```ts
 * import { readModule } from "@x/llvm";
 *
 * const [twice] = readModule(`define i32 @twice(i32 %x) {
 *   %sum = add i32 %x, %x
 *   ret i32 %sum
 * }`).functions;
 * console.log(twice?.body()?.blocks[0]?.instructions.map(({ op }) => op).join()); // → add,ret
 * ```
 */
export function readModule(text: string, file = "<input>", options: ReadOptions = {}): Module {
  return new TextModule(new Source(text, file), options);
}

/** Frees a function's body, if it was read from text. The next `body()` reads it again, into new objects. */
export function releaseBody(fn: IrFunction): void {
  if (fn instanceof LazyFunction) fn.release();
}

/** The line of an instruction as it was written, without its metadata. `module` must come from {@link readModule}. */
export function instructionText(module: Module, instruction: Instruction): string {
  if (!(module instanceof TextModule)) throw new Error("the module was not read from text");
  const line = module.line(instruction.irLine);
  return /^("[^"]*"|[^";,]|,(?!\s*!))*/.exec(line)![0].trim();
}
