import type { Directive, MarkedFortran } from "@x/races";
import {
  bytesIn,
  type ClauseFix,
  clauseText,
  type DirectiveEditor,
  type Insertion,
  type LineReader,
} from "./fixes";
import type { LineEdit } from "./report";

const ON_INTEGERS: Readonly<Record<string, string>> = {
  "&": "iand",
  "|": "ior",
  "^": "ieor",
  "&&": ".and.",
  "||": ".or.",
};
const ON_LOGICALS: Readonly<Record<string, string>> = {
  ...ON_INTEGERS,
  "&": ".and.",
  "|": ".or.",
  "^": ".neqv.",
};

/** What `do concurrent` calls OpenMP's clauses. It has none for the others. */
const LOCALITY: Readonly<Record<string, string>> = {
  private: "local",
  firstprivate: "local_init",
  reduction: "reduce",
};

const LAST_FREE_COLUMN = 132;

/** Edits the `!$omp` lines and the `do concurrent` statements of Fortran, in either form. */
export class FortranEditor implements DirectiveEditor {
  constructor(
    readonly lineAt: LineReader,
    readonly form: MarkedFortran["form"],
  ) {}

  operatorText(operator: string, isLogical?: boolean): string {
    return (isLogical ? ON_LOGICALS : ON_INTEGERS)[operator] ?? operator;
  }

  clauseText(fix: ClauseFix): string {
    const text = clauseText({
      ...fix,
      modifier: fix.modifier && this.operatorText(fix.modifier, fix.isLogical),
    });
    return fix.directive.isConcurrent ? text.replace(fix.clause, LOCALITY[fix.clause] ?? fix.clause) : text;
  }

  isName(written: string, name: string): boolean {
    return written.toLowerCase() === name;
  }

  edit(
    { file, line, isConcurrent }: Directive,
    change: (code: string) => string,
    added?: string,
  ): LineEdit[] {
    const { isFixed, lastColumn = 72 } = this.form;
    const lines = this.#linesFrom(file, line);
    // An edit that shortens a line would draw what follows the last column into it.
    const isPlain = ({ text }: (typeof lines)[number]) =>
      !/[;'"]/.test(this.#codeOf(text)) && !(isFixed && text.trimEnd().length > lastColumn);
    if (lines.length === 0 || !lines.every(isPlain)) return [];
    return lines.flatMap(({ at, text }, index) => {
      const code = this.#codeOf(text);
      let changed = change(code);
      if (added !== undefined && index === lines.length - 1) {
        const fits = changed.length + added.length < (isFixed ? lastColumn : LAST_FREE_COLUMN);
        const sentinel = isConcurrent
          ? " ".repeat(isFixed ? 5 : code.search(/\S/))
          : /^\s*.\$omp/i.exec(code)![0];
        changed += fits ? ` ${added}` : `${isFixed ? "" : " &"}\n${sentinel}& ${added}`;
      }
      return changed === code
        ? []
        : { file, line: at, column: 1, endColumn: bytesIn(code) + 1, text: changed };
    });
  }

  insertAbove({ kind, before }: Insertion): LineEdit[] {
    if (before === undefined) return [];
    const [file, { line, column }] = [before.file.name, before];
    const text = this.lineAt(file, line) ?? "";
    const isDirective = /^\s*.\$omp/i.test(text);
    // The statement starts its line, and has no label that a jump could reach it by.
    const isFirst = isDirective || (text.search(/\S/) === column - 1 && !/^\s*(else|end|case)/i.test(text));
    const fits =
      isFirst && (kind !== "atomic" || (/^[^;]*=[^;]*$/.test(text) && !/^\s*(if|do)\b/i.test(text)));
    const indent = this.form.isFixed ? "" : /^\s*/.exec(text)![0];
    return fits ? [{ file, line, column: 1, endColumn: 1, text: `${indent}!$omp ${kind}\n` }] : [];
  }

  /** Up to its comment, or to the `&` that continues it. */
  #codeOf(text: string): string {
    return (this.form.isFixed ? /^.{0,6}[^!]*/ : /^(\s*!\$omp)?\s*&?[^!&]*/i).exec(text)![0].trimEnd();
  }

  /** A line and those that continue it. */
  #linesFrom(file: string, line: number): { at: number; text: string }[] {
    const { isFixed } = this.form;
    const lines: { at: number; text: string }[] = [];
    for (let at = line, text = this.lineAt(file, at); text !== undefined; text = this.lineAt(file, ++at)) {
      if ((isFixed ? /^(\s*$|[!c*](?!\$omp))/i : /^\s*($|!(?!\$omp))/i).test(text)) continue;
      if (isFixed && at > line && !/^(.\$omp| {5})[^\s0]/i.test(text)) break;
      lines.push({ at, text });
      if (!isFixed && !/^\s*&/.test(text.slice(this.#codeOf(text).length))) break;
    }
    return lines;
  }
}
