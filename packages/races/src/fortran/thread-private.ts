import { type ActiveText, findProgramUnits, type ProgramUnit, type Statement } from "@x/flang";
import { statementsOf } from "./lines";
import type { Variable } from "./variables";
import { wordsOf } from "./words";

/** flang's prefix for the symbols of a unit's variables. */
function prefixOf({ kind, name, parent, header }: ProgramUnit): string {
  if (kind === "submodule") return `_QM${/\((.*)\)/.exec(header!.compact)![1]!.replace(":", "S")}S${name}`;
  const own = kind === "module" ? `M${name}` : kind === "program" ? "F" : `F${name}`;
  return (parent === undefined ? "_Q" : prefixOf(parent)) + own;
}

/** The variables and `/blocks/` that a statement makes `threadprivate`. */
export function threadPrivateIn(statement: Statement): string[] {
  const words = statement.kind === "directive" ? wordsOf(statement) : undefined;
  return words?.leaves[0] === "threadprivate" ? words.clauses.toLowerCase().slice(1, -1).split(",") : [];
}

/** The variables and common blocks that `threadprivate` directives name, in a file and in the modules that it uses. */
export class ThreadPrivateSet {
  /** As the linker knows them. */
  readonly symbols = new Set<string>();
  /** Each as its scope and its name, or as `/block/`. */
  readonly #names = new Set<string>();

  constructor(texts: readonly ActiveText[]) {
    for (const { lines, form } of texts)
      if (lines.some(({ text }) => /\$omp/i.test(text))) this.#add(statementsOf(lines, form));
  }

  #add(statements: readonly Statement[]): void {
    for (const unit of findProgramUnits(statements)) {
      for (const item of [...unit.declarations, ...unit.body].flatMap(threadPrivateIn)) {
        const isBlock = item.startsWith("/");
        this.symbols.add(isBlock ? `${item.slice(1, -1)}_` : `${prefixOf(unit)}E${item}`);
        this.#names.add(isBlock ? item : `${unit.name} ${item}`);
      }
    }
  }

  has({ scope, symbol }: Variable): boolean {
    return (
      this.#names.has(`${scope.name} ${symbol.name}`) ||
      scope.symbols.some(
        ({ kind, name, members }) =>
          kind === "common" && members?.includes(symbol.name) && this.#names.has(`/${name}/`),
      )
    );
  }
}
