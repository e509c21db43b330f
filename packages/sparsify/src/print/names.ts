import type { Variable } from "../code/ir";

/**
 * An ASCII identifier for a hint. Users' names reach hints only before a suffix of the generator's, or through
 * `coordinateHint`, so none becomes a keyword, a macro or a global.
 */
function identifier(hint: string): string {
  const plain = hint
    .replaceAll("'", "")
    .replace(/[^A-Za-z0-9]+/g, "_")
    .replace(/^[_\d]+/, "");
  return plain === "" ? "v" : plain;
}

/** Gives variables names that no enclosing scope uses. */
export class Names {
  private readonly names = new Map<Variable, string>();
  private readonly inScope = new Set<string>();
  private declared: string[] = [];

  constructor(reserved: readonly string[] = []) {
    for (const name of reserved) this.inScope.add(name);
  }

  declare(variable: Variable): string {
    const stem = identifier(variable.hint);
    let name = stem;
    for (let count = 2; this.inScope.has(name); count++) name = `${stem}_${count}`;
    this.names.set(variable, name);
    this.inScope.add(name);
    this.declared.push(name);
    return name;
  }

  has(variable: Variable): boolean {
    return this.names.has(variable);
  }

  of(variable: Variable): string {
    const name = this.names.get(variable);
    if (name === undefined) throw new Error(`variable ${variable.hint} is used before it is declared`);
    return name;
  }

  scoped<T>(run: () => T): T {
    const outer = this.declared;
    this.declared = [];
    const result = run();
    for (const name of this.declared) this.inScope.delete(name);
    this.declared = outer;
    return result;
  }
}

export const indent = (lines: readonly string[]): string[] =>
  lines.map((line) => (line === "" ? line : `  ${line}`));
