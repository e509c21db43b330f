import type { FortranScope, FortranSymbol, ProgramUnit, Statement } from "@x/flang";

/** A variable, as one program unit sees it. */
export interface Variable {
  /** What that unit calls it. */
  readonly name: string;
  readonly symbol: FortranSymbol;
  /** The scope that declares it. */
  readonly scope: FortranScope;
  /** Whether there is one for the whole program, or for all calls of the unit: it is saved, common, or not the unit's own. */
  readonly isStatic: boolean;
}

/** The names in a statement, but for those of components. */
export function namesIn({ text }: Statement): string[] {
  const code = text.toLowerCase().replace(/'[^']*'|"[^"]*"/g, "''");
  return code.match(/(?<![\w$]|%\s*)[a-z_$][\w$]*/g) ?? [];
}

function constructsIn({ children }: FortranScope): FortranScope[] {
  return children.flatMap((child) => (child.kind === "construct" ? [child, ...constructsIn(child)] : []));
}

function everyScope(scopes: readonly FortranScope[]): FortranScope[] {
  return scopes.flatMap((scope) => [scope, ...everyScope(scope.children)]);
}

/** Looks up the names of one program unit in flang's table of symbols. */
export class UnitScope {
  /** Its own scope, and those of its hosts. */
  readonly #chain: FortranScope[] = [];
  readonly #all: readonly FortranScope[];
  readonly #savesAll: boolean;

  constructor(
    scopes: readonly FortranScope[],
    readonly unit: ProgramUnit,
  ) {
    this.#all = everyScope(scopes);
    this.#savesAll = unit.declarations.some(({ compact }) => compact === "save");
    const hosts: ProgramUnit[] = [];
    for (let each: ProgramUnit | undefined = unit; each !== undefined; each = each.parent)
      hosts.unshift(each);
    for (const { kind, name } of hosts) {
      const candidates = this.#chain[0]?.children ?? (kind === "submodule" ? this.#all : scopes);
      const scope = candidates.find((each) => (kind === "program" ? each.kind === kind : each.name === name));
      if (scope !== undefined) this.#chain.unshift(scope);
    }
  }

  /** @param isInBlock Whether a `block` construct around the use declares the name. */
  variable(name: string, isInBlock = false): Variable | undefined {
    const [own] = this.#chain;
    const inner = isInBlock && own !== undefined ? constructsIn(own) : [];
    const found = this.#find(name, [...inner, ...this.#chain]);
    if (found?.symbol.kind !== "variable" || found.symbol.attributes.includes("parameter")) return undefined;
    const { attributes } = found.symbol;
    const isLocal = found.scope === own || inner.includes(found.scope);
    const isSaved =
      attributes.some((each) => /^(save|initialized|indatastmt|incommonblock)$/.test(each)) ||
      (this.#savesAll && !attributes.includes("dummy"));
    return { name, ...found, isStatic: !isLocal || isSaved };
  }

  membersOf(block: string): readonly string[] {
    const isIt = ({ kind, name }: FortranSymbol) => kind === "common" && name === block;
    return (
      [...this.#chain, ...this.#all].flatMap(({ symbols }) => symbols.find(isIt) ?? [])[0]?.members ?? []
    );
  }

  /** Whether the unit can declare a variable of a derived type, and a copy of its bytes is a copy of its value. */
  isPlainType(name: string): boolean {
    const isFlat = (type: string): boolean =>
      this.#all
        .filter((scope) => scope.kind === "type" && scope.name === type)
        .flatMap(({ symbols }) => symbols)
        .every(({ attributes, type }) => {
          const inner = attributes.includes("pointer") ? undefined : /^type\((\w+)/.exec(type ?? "")?.[1];
          return !attributes.includes("allocatable") && (inner === undefined || isFlat(inner));
        });
    return this.#find(name, this.#chain) !== undefined && isFlat(name);
  }

  #find(name: string, scopes: readonly FortranScope[]): Pick<Variable, "symbol" | "scope"> | undefined {
    for (const scope of scopes) {
      const symbol = scope.symbols.find((each) => each.name === name && each.kind !== "common");
      if (symbol === undefined || symbol.isFromHost) continue;
      if (symbol.use === undefined) return { symbol, scope };
      const modules = this.#all.filter((each) => each.kind === "module" && each.name === symbol.use!.module);
      return this.#find(symbol.use.name, modules) ?? { symbol, scope };
    }
    return undefined;
  }
}
