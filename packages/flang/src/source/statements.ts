import type { SourceForm } from "./form";
import { type Line, readLine, splitLines } from "./lines";

/** A statement, an OpenMP directive or a line for the preprocessor. Lines and columns count from 1. */
export interface Statement {
  readonly kind: "code" | "directive" | "preprocessor";
  /** As written, with its lines joined. It has no label and no comment, and a directive has no `!$omp`. */
  readonly text: string;
  /** For matching in either form: in lower case, without blanks, and with each character literal as `''`. */
  readonly compact: string;
  readonly label: number | undefined;
  readonly line: number;
  /** Of the first character of `text`. */
  readonly column: number;
  readonly endLine: number;
  /** A `;` joins it to another statement on its first or its last line. */
  readonly sharesLine: boolean;
  /** Some of it is behind `!$`, and so is code only under OpenMP. */
  readonly isConditional: boolean;
}

type Draft = { -readonly [Key in keyof Statement]: Statement[Key] };

/** Joins lines into statements. It keeps its place in a character literal from one line to the next. */
class Joiner {
  readonly statements: Draft[] = [];
  #open: Draft | undefined;
  #quote: string | undefined;
  /** The characters that are left of a Hollerith constant, such as `5Hit's!`. */
  #hollerith = 0;
  /** In free form, the last line ended in `&`. */
  #continues = false;

  constructor(readonly isFixed: boolean) {}

  add(line: Line, number: number): void {
    const isContinued = this.isFixed ? line.isContinuation : this.#continues;
    if (!isContinued || this.#open?.kind !== line.kind) this.#close();
    const { text } = line;
    let at = 0;
    let label = line.label;
    if (this.#open !== undefined && !this.isFixed) at = /^\s*&/.exec(text)?.[0].length ?? 0;
    this.#continues = false;
    for (; at < text.length; at++) {
      const character = text[at]!;
      const isLiteral = this.#quote !== undefined || this.#hollerith > 0;
      if (
        character === "&" &&
        !this.isFixed &&
        (isLiteral ? /^\s*$/ : /^\s*(!|$)/).test(text.slice(at + 1))
      ) {
        this.#continues = true;
        break;
      }
      if (character === "!" && !isLiteral) break;
      if (character === ";" && !isLiteral) {
        this.#close();
        label = undefined;
        continue;
      }
      if (this.#open === undefined) {
        if (/\s/.test(character)) continue;
        const digits = this.isFixed ? undefined : /^\d{1,5}(?=\s)/.exec(text.slice(at))?.[0];
        if (digits !== undefined && label === undefined) {
          label = Number(digits);
          at += digits.length;
          continue;
        }
        this.#start(line, number, at, label);
      }
      this.#append(character, line, number);
    }
    // Only a comment line or a blank one may follow a label that has nothing beside it.
    if (this.#open === undefined && label !== undefined) this.#start(line, number, at, label);
  }

  #start({ kind, start }: Line, line: number, at: number, label: number | undefined): void {
    const last = this.statements.at(-1);
    const sharesLine = last?.endLine === line;
    if (sharesLine) last.sharesLine = true;
    const place = { line, column: start + at + 1, endLine: line };
    this.#open = { kind, text: "", compact: "", label, ...place, sharesLine, isConditional: false };
    this.statements.push(this.#open);
  }

  #append(character: string, { isConditional }: Line, line: number): void {
    const open = this.#open!;
    open.text += character;
    if (/\S/.test(character)) open.endLine = line;
    open.isConditional ||= isConditional === true;
    if (this.#hollerith > 0) {
      this.#hollerith--;
    } else if (this.#quote !== undefined) {
      if (character === this.#quote) this.#quote = undefined;
    } else if (character === "'" || character === '"') {
      this.#quote = character;
      // A doubled quote reads as the end of one literal and the start of the next.
      if (!open.compact.endsWith("''")) open.compact += "''";
    } else if (/\S/.test(character)) {
      const count = /h/i.test(character) ? /(?<=[(,/=])\d+$/.exec(open.compact.slice(-8))?.[0] : undefined;
      if (count !== undefined) this.#hollerith = Number(count);
      open.compact = count
        ? `${open.compact.slice(0, -count.length)}''`
        : open.compact + character.toLowerCase();
    }
  }

  #close(): void {
    this.#open = this.#quote = undefined;
    this.#hollerith = 0;
  }
}

/**
 * The statements and OpenMP directives of a source, in order. It is read as written: both arms of an `#if` are there,
 * and no macro is expanded. Lines behind `!$` count as code.
 * @example
 * ```ts
 * import { readStatements } from "@x/flang";
 *
 * const statements = readStatements("x = 1; y = x + &\n  2 ! three\n", { isFixed: false });
 * console.log(statements.map(({ compact }) => compact).join(" | ")); // → x=1 | y=x+2
 * ```
 */
export function readStatements(text: string, form: SourceForm): Statement[] {
  const joiner = new Joiner(form.isFixed);
  const lines = splitLines(text);
  for (let index = 0; index < lines.length; index++) {
    const line = readLine(lines[index]!, form);
    if (line?.kind !== "preprocessor") {
      if (line !== undefined) joiner.add(line, index + 1);
      continue;
    }
    const first = index + 1;
    let joined = line.text;
    while (joined.endsWith("\\") && index + 1 < lines.length) joined = joined.slice(0, -1) + lines[++index];
    joiner.statements.push({
      kind: "preprocessor",
      text: joined,
      compact: joined.replace(/\s+/g, "").toLowerCase(),
      label: undefined,
      line: first,
      column: line.start + 1,
      endLine: index + 1,
      sharesLine: false,
      isConditional: false,
    });
  }
  return joiner.statements.map((statement) => ({ ...statement, text: statement.text.trimEnd() }));
}

/** A compact text with `()` in place of each outermost pair of parentheses or brackets and all between them. */
export function skeletonOf(compact: string): string {
  let depth = 0;
  let skeleton = "";
  for (const character of compact) {
    if (character === "(" || character === "[") skeleton += depth++ === 0 ? "(" : "";
    else if (character === ")" || character === "]") skeleton += --depth === 0 ? ")" : "";
    else if (depth === 0) skeleton += character;
  }
  return skeleton;
}

/** Whether a statement assigns, or defines a statement function. No word is reserved, so ask this before any keyword. */
export function isAssignment({ compact }: Statement): boolean {
  return /^[\w$]+(\(\)|%[\w$]+)*=[^,]*$/.test(skeletonOf(compact));
}
