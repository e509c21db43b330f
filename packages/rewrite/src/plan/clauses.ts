const ORDER = ["private", "firstprivate", "lastprivate", "linear", "reduction"];

/** The data-sharing clauses of a directive. */
export class Clauses {
  /** The variables of each clause, by its text with `@` in their place. */
  readonly #variables = new Map<string, Set<string>>();

  add(pattern: string, variable: string): void {
    this.#variables.set(pattern, (this.#variables.get(pattern) ?? new Set<string>()).add(variable));
  }

  list(): string[] {
    const rank = (pattern: string) => ORDER.indexOf(pattern.slice(0, pattern.indexOf("(")));
    return [...this.#variables]
      .sort(([a], [b]) => rank(a) - rank(b))
      .map(([pattern, variables]) =>
        pattern.replace("@", () => [...variables].sort().join(", ")).replace(":::", ": ::"),
      );
  }
}
