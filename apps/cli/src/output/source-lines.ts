import type { MarkedPosition } from "@x/driver";
import type { Position } from "@x/loop-report";
import { splitAtColumn } from "@x/source";

/** A position in a line of text. */
export interface Spot {
  readonly text: string;
  /** In UTF-16 units, from 0. */
  readonly index: number;
}

/** Characters of a line, from `start` up to, but without, `end`. */
export interface Extent {
  readonly start: number;
  readonly end: number;
}

/** The lines of the files that a report names, each file read once. */
export class SourceLines {
  private readonly files = new Map<string, readonly string[] | undefined>();

  constructor(private readonly read: (file: string) => string | undefined) {}

  /** What to underline for a position: its access, else its word, and without a column its whole line. */
  extentAt(file: string, at: MarkedPosition): Extent {
    const { text, index } = this.at(file, at) ?? { text: "", index: 0 };
    const whole = { start: text.search(/\S|$/), end: text.trimEnd().length };
    if (at.column === 0) return whole;
    if (at.extent === undefined)
      return { start: index, end: index + (/^[\p{L}\w$]+/u.exec(text.slice(index))?.[0].length ?? 1) };
    const indexOf = (column: number) => this.at(file, { ...at, column })?.index ?? 0;
    const { from, to } = at.extent;
    return { start: Math.max(indexOf(from), whole.start), end: to === null ? whole.end : indexOf(to) };
  }

  /** `undefined` if the file is gone, or is too short. */
  at(file: string, { line, column }: Position): Spot | undefined {
    if (!this.files.has(file)) this.files.set(file, this.read(file)?.split(/\r\n|\r|\n/));
    const text = this.files.get(file)?.[line - 1];
    if (text === undefined) return undefined;
    const mark = Number(text.startsWith("\ufeff"));
    return { text: text.slice(mark), index: Math.max(splitAtColumn(text, column)[0].length - mark, 0) };
  }
}
