// What the names in Fortran code mean, by flang's table of symbols.

import { entryOf } from "@x/base";
import type { ProgramUnit } from "./source/units";
import type { FortranScope, FortranSymbol } from "./symbols";

/** A symbol, with the scope that declares it. */
export interface Declared {
  readonly symbol: FortranSymbol;
  readonly scope: FortranScope;
}

/** The names in some code, in lower case. Those of keyword arguments are among them, and on request those of components. */
export function namesIn(
  code: string,
  { components = false }: { readonly components?: boolean } = {},
): string[] {
  const plain = code.toLowerCase().replace(/'[^']*'|"[^"]*"/g, "''");
  return plain.match(components ? /(?<![\w$])[a-z_$][\w$]*/g : /(?<![\w$]|%\s*)[a-z_$][\w$]*/g) ?? [];
}

/** The constructs in a scope that have names of their own, each before those inside it. */
export function constructsIn({ children }: FortranScope): FortranScope[] {
  return children.flatMap((child) => (child.kind === "construct" ? [child, ...constructsIn(child)] : []));
}

/** Looks names up in the scopes of a file, and of the modules that it uses. */
export class SymbolTable {
  /** Each before those inside it. */
  readonly scopes: readonly FortranScope[];
  readonly #parents = new Map<FortranScope, FortranScope | undefined>();
  readonly #byName = new Map<string, FortranScope[]>();
  readonly #symbols = new Map<FortranScope, Map<string, FortranSymbol>>();

  constructor(readonly outermost: readonly FortranScope[]) {
    const add = (scope: FortranScope, parent: FortranScope | undefined): void => {
      this.#parents.set(scope, parent);
      entryOf(this.#byName, scope.name, () => []).push(scope);
      for (const child of scope.children) add(child, scope);
    };
    for (const scope of outermost) add(scope, undefined);
    this.scopes = [...this.#parents.keys()];
  }

  /** The scopes of a name, at any depth. */
  named(name: string): readonly FortranScope[] {
    return this.#byName.get(name) ?? [];
  }

  /** A scope and those around it, innermost first. A submodule lies in its parent. */
  chainOf(scope: FortranScope | undefined): FortranScope[] {
    return scope === undefined ? [] : [scope, ...this.chainOf(this.#parents.get(scope))];
  }

  /** The scopes that may be a unit's. There are several if an interface has its name too. */
  scopesOf({ kind, name, parent }: ProgramUnit): FortranScope[] {
    if (kind === "program") return this.outermost.filter((scope) => scope.kind === "program");
    if (kind === "submodule")
      return this.named(name).filter((scope) => scope.kind === "module" && this.#parents.get(scope));
    const siblings =
      parent === undefined ? this.outermost : this.scopesOf(parent).flatMap(({ children }) => children);
    return siblings.filter((scope) => scope.kind !== "type" && scope.name === name);
  }

  /** The scope's own entry for a name. Common blocks have names of another class. */
  symbolIn(scope: FortranScope, name: string): FortranSymbol | undefined {
    const index = () =>
      new Map(scope.symbols.flatMap((each) => (each.kind === "common" ? [] : [[each.name, each]])));
    return entryOf(this.#symbols, scope, index).get(name);
  }

  /** The first of some scopes that declares a name, or brings it in by `use`. */
  entryIn(scopes: readonly FortranScope[], name: string): Declared | undefined {
    for (const scope of scopes) {
      const symbol = this.symbolIn(scope, name);
      if (symbol !== undefined && !symbol.isFromHost) return { symbol, scope };
    }
    return undefined;
  }

  /** What a name means in a scope, through hosts and modules. A `use` may have renamed it. */
  lookUp(start: FortranScope | undefined, name: string): Declared | undefined {
    const found = this.entryIn(this.chainOf(start), name);
    const use = found?.symbol.use;
    if (use === undefined) return found;
    const isModule = ({ kind }: FortranScope) => kind === "module";
    const modules = this.named(use.module).filter(isModule);
    return this.lookUp(modules.find((each) => this.outermost.includes(each)) ?? modules[0], use.name);
  }
}
