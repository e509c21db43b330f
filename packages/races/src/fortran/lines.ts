import { entryOf } from "@x/base";
import { readStatements, type SourceForm, type SourceLine, type Statement } from "@x/flang";

/** What fits in columns 7 to 72. */
const FIELD = /.{1,66}/g;

export function statementsOf(lines: readonly SourceLine[], form: SourceForm): Statement[] {
  return readStatements(lines.map(({ text }) => text).join("\n"), form);
}

/** Gives each statement that follows a `;` a line of its own, in the same columns. */
export function oneStatementPerLine(lines: readonly SourceLine[], form: SourceForm): SourceLine[] {
  const cuts = new Map<number, number[]>();
  const statements = statementsOf(lines, form);
  statements.forEach(({ line, column }, at) => {
    if (statements[at - 1]?.endLine === line)
      entryOf(cuts, line - 1, () => []).push(lines[line - 1]!.text.lastIndexOf(";", column - 1));
  });
  return lines.flatMap((line, index) =>
    [-1, ...(cuts.get(index) ?? [])].map((cut, at, all) => ({
      ...line,
      text: " ".repeat(cut + 1) + line.text.slice(cut + 1, all[at + 1]),
    })),
  );
}

/** Adds statements to a source. Each new line has the place of the statement that it is for. */
export class LineEditor {
  readonly #before = new Map<number, SourceLine[]>();
  readonly #after = new Map<number, SourceLine[]>();
  readonly #replaced = new Map<number, readonly SourceLine[]>();

  constructor(
    readonly source: readonly SourceLine[],
    readonly form: SourceForm,
  ) {}

  get lines(): SourceLine[] {
    return this.source.flatMap((line, at) => [
      ...(this.#before.get(at + 1) ?? []),
      ...(this.#replaced.get(at + 1) ?? [line]),
      ...(this.#after.get(at + 1) ?? []),
    ]);
  }

  /** Below what is already before it. */
  before(statement: Statement, texts: readonly string[]): void {
    entryOf(this.#before, statement.line, () => []).push(...this.#written(statement, texts));
  }

  /** Above what is already before it. */
  closeBefore(statement: Statement, texts: readonly string[], owner: Statement): void {
    entryOf(this.#before, statement.line, () => []).unshift(...this.#written(owner, texts));
  }

  /** Above what is already after it, so that the constructs which are opened last are closed first. */
  after(statement: Statement, texts: readonly string[], owner = statement): void {
    entryOf(this.#after, statement.endLine, () => []).unshift(...this.#written(owner, texts));
  }

  /** Its label, if it has one, is left out. */
  replace(statement: Statement, text: string): void {
    for (let line = statement.line; line <= statement.endLine; line++) this.#replaced.set(line, []);
    this.#replaced.set(statement.line, this.#written(statement, [text]));
  }

  #written({ line }: Statement, texts: readonly string[]): SourceLine[] {
    return layOut(texts, this.form).map((text) => ({ ...this.source[line - 1]!, text }));
  }
}

/** Statements as lines. One may start with a label, or be a line for the compiler. */
export function layOut(texts: readonly string[], { isFixed }: SourceForm): string[] {
  return texts.flatMap((text) => {
    if (!isFixed || text.startsWith("!")) return text;
    const [, label = "", rest] = /^(?:(\d+) )?(.*)/.exec(text)!;
    return rest!.match(FIELD)!.map((part, at) => (at === 0 ? label.padEnd(6) : "     &") + part);
  });
}
