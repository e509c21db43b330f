import { once } from "@x/base";
import { descendants, functionOf, type Node, type TranslationUnit, textOf, withoutComments } from "@x/source";

/** Names for new variables at a statement. They hide nothing, and are no macros. */
export class FreshNames {
  readonly #taken = once(() => {
    const { statement } = this;
    const written = statement.range === undefined ? "" : withoutComments(textOf(statement.range));
    const parameters = functionOf(statement)?.children ?? [];
    return new Set([
      ...(written.match(/[\w$]+/g) ?? []),
      ...[...parameters, ...descendants(statement)].flatMap(({ name }) => name ?? []),
    ]);
  });

  constructor(
    private readonly unit: TranslationUnit,
    private readonly statement: Node,
  ) {}

  /** Keeps the names in some code from being given out. */
  reserve(code: string): void {
    for (const name of code.match(/[\w$]+/g) ?? []) this.#taken().add(name);
  }

  /** A name like `wish`, in which anything but letters and digits becomes `_`. None is given twice. */
  take(wish: string): string {
    const stem =
      wish
        .replace(/^this->/, "")
        .replace(/[^A-Za-z\d]+/g, "_")
        .replace(/^[_\d]+|_$/g, "") || "value";
    let name = stem;
    for (let count = 2; !this.#isFree(name); count++) name = `${stem}${count}`;
    this.#taken().add(name);
    return name;
  }

  #isFree(name: string): boolean {
    return (
      !this.#taken().has(name) && !this.unit.isEverMacro(name) && !this.unit.lookup(name, this.statement)
    );
  }
}
