import {
  constructsIn,
  type Declared,
  type FortranScope,
  type FortranSymbol,
  type ProgramUnit,
  type SymbolTable,
} from "@x/flang";

/** A variable, as one program unit sees it. */
export interface Variable extends Declared {
  /** What that unit calls it. */
  readonly name: string;

  /** Whether there is one for the whole program, or for all calls of the unit: it is saved, common, or not the unit's own. */
  readonly isStatic: boolean;
}

/** What the sharing rules ask about the variables of one program unit. */
export class UnitScope {
  readonly #own: FortranScope | undefined;
  readonly #savesAll: boolean;

  constructor(
    readonly names: SymbolTable,
    readonly unit: ProgramUnit,
  ) {
    [this.#own] = names.scopesOf(unit);
    this.#savesAll = unit.declarations.some(({ compact }) => compact === "save");
  }

  /** @param isInBlock Whether a `block` construct around the use declares the name. */
  variable(name: string, isInBlock = false): Variable | undefined {
    const own = this.#own;
    const inner = isInBlock && own !== undefined ? constructsIn(own) : [];
    const found = this.names.lookUp(this.names.entryIn(inner, name)?.scope ?? own, name);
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
      [...this.names.chainOf(this.#own), ...this.names.scopes].flatMap(
        ({ symbols }) => symbols.find(isIt) ?? [],
      )[0]?.members ?? []
    );
  }

  /** Whether the unit can declare a variable of a derived type, and a copy of its bytes is a copy of its value. */
  isPlainType(name: string): boolean {
    const isFlat = (type: string): boolean =>
      this.names
        .named(type)
        .filter(({ kind }) => kind === "type")
        .flatMap(({ symbols }) => symbols)
        .every(({ attributes, type }) => {
          const inner = attributes.includes("pointer") ? undefined : /^type\((\w+)/.exec(type ?? "")?.[1];
          return !attributes.includes("allocatable") && (inner === undefined || isFlat(inner));
        });
    return this.names.entryIn(this.names.chainOf(this.#own), name) !== undefined && isFlat(name);
  }
}
