import { entryOf } from "@x/base";
import { fits } from "../facts";
import type { CallSite } from "../summary/flow";
import { type FileSummary, type FunctionSummary, LOCAL, type VariableSummary } from "../summary/types";

/** One file's definition of a function. */
export interface Definition extends FunctionSummary {
  readonly file: number;
}

/** If a program defines one of these, the libraries call it, or a summary takes it for theirs. */
const INTERPOSED =
  /^([mc]alloc|realloc|free|posix_memalign|aligned_alloc|memalign|qsort|_Zn[wa].*|_Zd[la]Pv.*)$/;

/** Decides what each name stands for, as a linker would, and which functions can be entered from outside. */
export class Linker {
  readonly definitions: readonly Definition[];
  readonly #functions = new Map<string, Definition[]>();
  readonly #variables = new Map<string, VariableSummary[]>();
  readonly #aliases = new Map<string, string>();
  readonly #callees = new Map<Definition, (Definition | undefined)[]>();

  constructor(
    readonly files: readonly FileSummary[],
    readonly isWholeProgram: boolean,
  ) {
    this.definitions = files.flatMap(({ functions }, file) =>
      functions.map((summary) => ({ ...summary, file })),
    );
    for (const definition of this.definitions)
      entryOf(this.#functions, qualified(definition.file, definition.name), () => []).push(definition);
    files.forEach(({ variables, aliases }, file) => {
      for (const variable of variables)
        entryOf(this.#variables, qualified(file, variable.name), () => []).push(variable);
      for (const [alias, target] of aliases)
        this.#aliases.set(qualified(file, alias), qualified(file, target));
    });
  }

  /** A name that means the same in all files. */
  symbolOf(file: number, name: string): string {
    const symbol = qualified(file, name);
    return this.#aliases.get(symbol) ?? symbol;
  }

  /** The definitions of a variable. A linker merges them. */
  variablesNamed(symbol: string): readonly VariableSummary[] {
    return this.#variables.get(symbol) ?? [];
  }

  /** Whether a variable keeps the initializer that is seen. */
  isConstant(symbol: string): boolean {
    const all = this.variablesNamed(symbol);
    return all.length > 0 && all.every(({ isConstant, linkage }) => isConstant && linkage !== "replaceable");
  }

  isFunction(symbol: string): boolean {
    return this.#functions.has(symbol);
  }

  /** The definition that a file's use of a name runs, if there is exactly one that can't be replaced. */
  functionNamed(file: number, name: string): Definition | undefined {
    const all = this.#functions.get(this.symbolOf(file, name)) ?? [];
    if (all.length === 1) return all[0]!.linkage === "replaceable" ? undefined : all[0];
    const strong = all.filter(({ linkage }) => linkage === "external" || linkage === "local");
    if (strong.length > 0) return strong.length === 1 ? strong[0] : strong.find((each) => each.file === file);
    return all.every(({ linkage }) => linkage === "inline") ? all[0] : undefined;
  }

  /** For each call of a function, the definition that it names, if its arguments fit. */
  calleesOf(caller: Definition): readonly (Definition | undefined)[] {
    return entryOf(this.#callees, caller, () =>
      caller.flow.calls.map((call) => {
        const callee = this.#named(caller, call);
        return callee && fits(call.signature, callee) ? callee : undefined;
      }),
    );
  }

  /** The functions that may be called from code that isn't seen, whether or not their addresses escape. */
  entries(): Set<Definition> {
    const entries = new Set(this.definitions.filter((definition) => this.#isEntry(definition)));
    const called = new Set<Definition | undefined>();
    for (const caller of this.definitions) {
      const callees = this.calleesOf(caller);
      caller.flow.calls.forEach((call, index) => {
        const callee = this.#named(caller, call);
        called.add(callee);
        if (callee && !callees[index]) entries.add(callee);
      });
    }
    // Without a `main`, the program starts somewhere that it doesn't call itself.
    if (!this.#functions.has("main"))
      for (const definition of this.definitions)
        if (definition.linkage === "external" && !called.has(definition)) entries.add(definition);
    return entries;
  }

  #named(caller: Definition, { callee }: CallSite): Definition | undefined {
    return typeof callee === "string" ? this.functionNamed(caller.file, callee) : undefined;
  }

  #isEntry(definition: Definition): boolean {
    const { file, name, linkage, flow, isExported } = definition;
    if (linkage === "local") return !this.isWholeProgram && this.#isAliased(definition);
    const all = this.#functions.get(qualified(file, name))!;
    if (linkage === "inline") {
      // The linker may pick any copy, and each leads to the static functions of its own file.
      const isTied = flow.calls.some(({ callee }) => typeof callee === "string" && callee.startsWith(LOCAL));
      const isOverridable = all.some((each) => each.linkage === "replaceable");
      return isOverridable || (isTied && all.length > 1) || (!this.isWholeProgram && (isExported || isTied));
    }
    const isAmbiguous =
      linkage === "replaceable" || all.filter((each) => each.linkage === "external").length > 1;
    return !this.isWholeProgram || isAmbiguous || name === "main" || INTERPOSED.test(name);
  }

  #isAliased({ file, name }: Definition): boolean {
    return this.files[file]!.aliases.some(([alias, target]) => target === name && !alias.startsWith(LOCAL));
  }

  /** Whether code that isn't seen can name a variable. */
  isExposed(symbol: string): boolean {
    const all = this.variablesNamed(symbol);
    if (all.length === 0 || symbol.startsWith("llvm.")) return true;
    if (this.isWholeProgram) return false;
    return all[0]!.linkage !== "local" || this.#aliasTargets().has(symbol);
  }

  #targets: Set<string> | undefined;

  #aliasTargets(): Set<string> {
    this.#targets ??= new Set(this.#aliases.values());
    return this.#targets;
  }
}

function qualified(file: number, name: string): string {
  return name.startsWith(LOCAL) ? `${file}${name}` : name;
}
