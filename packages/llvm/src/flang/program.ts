import { entryOf, groupsByKey, InputError } from "@x/base";
import {
  type Annex,
  annexOf,
  constructsIn,
  type Declared,
  type FortranScope,
  type FortranSymbol,
  type LoopExtent,
  originOf,
  SymbolTable,
} from "@x/flang";
import type { GlobalVariable, SourcePosition, StructType, Subprogram } from "@x/ir";
import type { ReadOptions } from "../options";
import type { Source } from "../source";

/** With one of these, a variable may be reached through a pointer or another dummy argument (Fortran 2018, 15.5.2.13). */
const SHARING = ["target", "volatile", "asynchronous", "bind(c)"];

export function has(symbol: FortranSymbol | undefined, attribute: string): boolean {
  return symbol?.attributes.includes(attribute) === true;
}

/** What is known of a module that flang has compiled, beyond its IR. */
export class FortranProgram {
  /** Undefined for IR that the user has made. */
  readonly annex: Annex | undefined;
  readonly names: SymbolTable;
  readonly #commons = new Map<string, Declared[]>();
  #loopsByLine: Map<string, LoopExtent[]> | undefined;

  /** Whether bodies are rewritten for the analyses. */
  readonly raises: boolean;
  /** For IR without an annex: its source is known to declare no target. */
  readonly lacksTargets: boolean;

  constructor({ text, file }: Source, { asWritten, lacksTargets }: ReadOptions) {
    this.raises = !asWritten;
    this.lacksTargets = lacksTargets === true;
    try {
      this.annex = annexOf(text);
      this.names = new SymbolTable(this.annex?.scopes ?? []);
      for (const scope of this.names.scopes) this.#addCommons(scope);
    } catch {
      throw new InputError({ file, message: "its last line is damaged; is the file cut short?" });
    }
  }

  #addCommons(scope: FortranScope): void {
    for (const symbol of scope.symbols) {
      const name =
        symbol.kind === "common" && (symbol.bindName ?? (symbol.name ? `${symbol.name}_` : "__BLNK__"));
      if (name) entryOf(this.#commons, name, () => []).push({ symbol, scope });
    }
  }

  /** The `do` constructs that start on the line of a position. */
  loopsOn(position: SourcePosition): readonly LoopExtent[] {
    const { loops = [], origins = [] } = this.annex ?? {};
    this.#loopsByLine ??= groupsByKey(loops, (loop) => {
      const { file, line } = originOf(origins, loop.line);
      return `${file}:${line}`;
    });
    return this.#loopsByLine.get(`${position.file.name}:${position.line}`) ?? [];
  }

  /** The scope whose path of names ends so. A submodule may lie between, and a definition is preferred to an interface. */
  #scopeAt(path: readonly string[], kinds: readonly FortranScope["kind"][]): FortranScope | undefined {
    const hostsOf = (scope: FortranScope) =>
      this.names.chainOf(scope).filter(({ kind }) => kind === "procedure").length;
    const fits = (scope: FortranScope): boolean =>
      kinds.includes(scope.kind) &&
      path.every((name) => this.names.chainOf(scope).some((each) => each.name === name));
    const moduleCount = (scope: FortranScope) =>
      Number(this.names.chainOf(scope).length > path.length && path.length === 1);
    return this.names
      .named(path.at(-1)!)
      .filter(fits)
      .sort(
        (a, b) =>
          moduleCount(a) - moduleCount(b) || hostsOf(a) - hostsOf(b) || b.symbols.length - a.symbols.length,
      )[0];
  }

  /** The scope of a function that this module defines. */
  scopeOf(symbol: string, subprogram: Subprogram | undefined): FortranScope | undefined {
    if (symbol === "_QQmain") return this.annex?.scopes.find(({ kind }) => kind === "program");
    if (symbol.startsWith("_Q")) return this.#scopeAt(this.#pathIn(symbol), ["procedure"]);
    return subprogram && this.#scopeAt(subprogram.qualifiedName.split("::"), ["procedure"]);
  }

  /** The names in a symbol such as `_QMgeoFareaEsum`, in which each follows a capital. The main program's is left out. */
  #pathIn(symbol: string): string[] {
    const main = this.annex?.scopes.find(({ kind }) => kind === "program")?.name ?? "";
    return Array.from(symbol.slice(2).matchAll(/[MSFPTE]C?([^A-Z]*)/g), ([, name]) => name || main);
  }

  /** The variables that a name may mean somewhere in a procedure: its own, and those of its `block` constructs. */
  meaningsOf(scope: FortranScope | undefined, name: string): Declared[] {
    const found = (scope ? [scope, ...constructsIn(scope)] : []).flatMap(
      (each) => this.names.lookUp(each, name) ?? [],
    );
    return found.filter(({ symbol }, at) => found.findIndex((other) => other.symbol === symbol) === at);
  }

  /** Whether only its own name, and dummy arguments that it is passed to, can reach a variable. */
  isExclusive({ symbol, scope }: Declared): boolean {
    return (
      !SHARING.some((attribute) => has(symbol, attribute)) &&
      !has(symbol, "craypointee") &&
      !scope.equivalences.some((names) => names.includes(symbol.name))
    );
  }

  /** The variable behind a global that holds just one, or that holds a set of equivalent ones. */
  variableOf({ name }: Pick<GlobalVariable, "name">): Declared | undefined {
    if (!/^_Q[MF].*E[^A-Z]+$/.test(name)) return undefined;
    const path = this.#pathIn(name);
    const scope = this.#scopeAt(path.slice(0, -1), ["module", "procedure", "program"]);
    const meanings = this.meaningsOf(scope, path.at(-1)!);
    return meanings.length === 1 ? meanings[0] : undefined;
  }

  /** Each declaration of a common block, by its symbol in the IR. */
  declarationsOf(common: string): readonly Declared[] {
    return this.#commons.get(common) ?? [];
  }

  /** Whether no pointer can lead into a global. */
  isUntargeted(name: string): boolean {
    const members = this.declarationsOf(name).flatMap(({ symbol, scope }) => [
      symbol,
      ...(symbol.members ?? []).map((member) => this.names.symbolIn(scope, member)),
    ]);
    const all = members.length > 0 ? members : [this.variableOf({ name })?.symbol];
    return all.every(
      (symbol) => symbol !== undefined && !SHARING.some((attribute) => has(symbol, attribute)),
    );
  }

  /** The component of a derived type that lies at an offset. */
  componentOf({ name = "" }: StructType, offset: bigint): FortranSymbol | undefined {
    const scope = /^_Q.*T[^A-Z]+$/.test(name) ? this.#scopeAt(this.#pathIn(name), ["type"]) : undefined;
    return scope?.symbols.find(
      (each) => each.kind === "variable" && each.offset === Number(offset) && each.bytes,
    );
  }

  /** The interface of a procedure that is called by this symbol from a scope, if it has one. */
  interfaceOf(
    symbol: string,
    from: FortranScope | undefined,
  ): { procedure: FortranSymbol; dummies: (FortranSymbol | undefined)[] } | undefined {
    const path = symbol.startsWith("_Q") ? this.#pathIn(symbol) : undefined;
    const owner = path ? this.#scopeAt(path.slice(0, -1), ["module"]) : from;
    const found =
      path?.length === 1 ? undefined : this.names.lookUp(owner, path?.at(-1) ?? symbol.replace(/_$/, ""));
    const scope = found?.scope.children.find(
      ({ kind, name }) => kind === "procedure" && name === found.symbol.name,
    );
    if (found === undefined || scope === undefined || found.symbol.bindName !== undefined) return undefined;
    return {
      procedure: found.symbol,
      dummies: (found.symbol.members ?? []).map((name) => this.names.symbolIn(scope, name)),
    };
  }
}
