// Writes directives and statements in either source form, and a second copy of a loop.

import { entryOf, groupsByKey } from "@x/base";
import type { Statement } from "@x/flang";
import { MAX_COLUMNS, wrapped } from "../text/lines";
import { type FortranSite, keywordsOf } from "./site";
import { wordsIn } from "./source";

const FIXED_COLUMNS = 72;
const FREE_COLUMNS = 132;

/** The lines that a patch adds around one loop. Each is whole, with its indentation. */
export class Layout {
  readonly #indent: string;
  /** What one more level adds. Fixed form has no columns to spare. */
  readonly step: string;
  readonly #isFixed: boolean;

  constructor(private readonly site: FortranSite) {
    const { source, loop, statements } = site;
    const indentOf = ({ line }: Statement) => /^[ \t]*/.exec(source.lines[line - 1]!)![0];
    this.#isFixed = source.form.isFixed;
    this.#indent = this.#isFixed
      ? " ".repeat(Math.min(Math.max(loop.start.column - 1, 6), 24))
      : indentOf(loop.start);
    const deeper = indentOf(statements[1] ?? loop.start).slice(this.#indent.length);
    const step = /^( {2,8}|\t)$/.test(deeper) ? deeper : "  ";
    // The blanks that start a continued literal may be part of it.
    const canMove = this.original().every(
      (line) => line.length + step.length <= FREE_COLUMNS - 8 && !/["'].*&\s*$/.test(line),
    );
    this.step = !this.#isFixed && canMove ? step : "";
  }

  /** The loop's own lines. */
  original(): string[] {
    const { source, loop } = this.site;
    return source.lines.slice(loop.start.line - 1, loop.end!.endLine);
  }

  indented(lines: readonly string[]): string[] {
    return lines.map((line) => (line.trim() === "" ? line : this.step + line));
  }

  directive(text: string, indent: string = this.#indent): string[] {
    const sentinel = this.#cased("!$omp");
    const start = this.#isFixed ? sentinel : indent + sentinel;
    const room = (this.#isFixed ? FIXED_COLUMNS : MAX_COLUMNS - this.step.length) - start.length - 2;
    return wrapped(this.#cased(text), Math.max(room, 40), this.#isFixed ? "" : " &").map(
      (line, at) => `${start}${at === 0 ? "" : "&"} ${at === 0 ? line : line.slice(2)}`,
    );
  }

  statement(text: string): string[] {
    const room = Math.max((this.#isFixed ? FIXED_COLUMNS : MAX_COLUMNS) - this.#indent.length, 40);
    return wrapped(this.#cased(text), room, this.#isFixed ? "" : " &").map(
      (line, at) => (this.#isFixed && at > 0 ? `     &${this.#indent.slice(6)}` : this.#indent) + line,
    );
  }

  comment(text: string): string[] {
    const start = this.#isFixed ? "!".padEnd(this.#indent.length) : `${this.#indent}! `;
    const room = Math.max((this.#isFixed ? FIXED_COLUMNS : MAX_COLUMNS) - start.length, 40);
    return text === "" ? [] : wrapped(text, room).map((line) => start + line.trimStart());
  }

  /**
   * The loop's lines with new labels and construct names, since each may be defined only once. Undefined if the loop
   * can't be written twice.
   */
  copy(): string[] | undefined {
    const { source, loop, statements, after, unit } = this.site;
    if ((after[0] ?? unit.end)?.line === loop.end!.endLine) return undefined;
    const lines = this.original();
    const replace = (line: number, pattern: RegExp, text: string): boolean => {
      const at = line - loop.start.line;
      const [code, comment = ""] = lines[at]!.split(/(!.*)/);
      const changed = code!.replace(pattern, `$1${text}`);
      lines[at] = changed + comment;
      return (
        changed !== code && changed.trimEnd().length <= (this.#isFixed ? FIXED_COLUMNS : FREE_COLUMNS - 8)
      );
    };
    const own = new Set(statements.flatMap(({ label }) => label ?? []));
    const spare =
      own.size === 0 ? new Map<number, number>() : spareLabels(unit.declarations.concat(unit.body));
    const relabel = (line: number, before: string, label: number) =>
      spare.has(label) &&
      replace(line, new RegExp(`(${before}\\s*0*)${label}(?!\\d)`, "i"), `${spare.get(label)}`);
    const names = statements.flatMap((each) => /^([\w$]+):(?!:)/.exec(keywordsOf(each))?.[1] ?? []);
    const isTaken = (name: string) => source.statements.some(({ text }) => wordsIn(text).includes(name));
    const isCopied = (statement: Statement): boolean => {
      const { label, line, endLine, text, sharesLine } = statement;
      const keywords = keywordsOf(statement).replace(/^(if\(\)|[\w$]+:)/, "");
      const [, word, target] = /^(do|goto)(\d+)/.exec(keywords) ?? [];
      const name = names.find((each) => wordsIn(text).includes(each));
      // These hold labels in other ways, or have state of their own.
      const isUnique = /^(goto\D|\d|assign|format|data|entry|save)|^call.*[(,]\*\d|::.*=/;
      if (isUnique.test(keywords) || (/::/.test(keywords) && /save/.test(keywords))) return false;
      if (own.size > 0 && /[(,](\*|err=|end=|eor=)\d/.test(statement.compact)) return false;
      if (sharesLine && (label ?? target ?? name) !== undefined) return false;
      return (
        (label === undefined || relabel(line, "^", label)) &&
        (target === undefined ||
          (word === "do" ? relabel(line, "do", +target) : relabel(endLine, "go\\s*to", +target))) &&
        (name === undefined ||
          (!isTaken(`${name}_omp`) &&
            replace(line, new RegExp(`((?<![\\w$%])${name})(?![\\w$])`, "i"), "_omp")))
      );
    };
    return statements.every(isCopied) ? lines : undefined;
  }

  /** In capitals if the `do` is. */
  #cased(text: string): string {
    return /^([\w$]+\s*:\s*)?DO/.test(this.site.loop.start.text) ? text.toUpperCase() : text;
  }
}

/** For each label of a unit, one that is not in use and is as long, so that no column moves. No two get the same. */
function spareLabels(statements: readonly Statement[]): Map<number, number> {
  const used = new Set(statements.flatMap(({ label }) => label ?? []));
  const spare = new Map<number, number>();
  for (const [digits, labels] of groupsByKey([...used], (label) => `${label}`.length)) {
    let next = 10 ** digits - 1;
    for (const label of labels) {
      while (used.has(next)) next--;
      if (next >= 10 ** (digits - 1)) entryOf(spare, label, () => next--);
    }
  }
  return spare;
}
