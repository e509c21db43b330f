import type { Position } from "@x/loop-report";
import { splitAtColumn } from "@x/source";

/** A position in a line of text. */
export interface Spot {
  readonly text: string;
  /** In UTF-16 units, from 0. */
  readonly index: number;
}

/** The lines of the files that a report names, each file read once. */
export class SourceLines {
  private readonly files = new Map<string, readonly string[] | undefined>();

  constructor(private readonly read: (file: string) => string | undefined) {}

  /** `undefined` if the file is gone, or is too short. */
  at(file: string, { line, column }: Position): Spot | undefined {
    if (!this.files.has(file)) this.files.set(file, this.read(file)?.split(/\r\n|\r|\n/));
    const text = this.files.get(file)?.[line - 1];
    if (text === undefined) return undefined;
    const mark = Number(text.startsWith("\ufeff"));
    return { text: text.slice(mark), index: Math.max(splitAtColumn(text, column)[0].length - mark, 0) };
  }
}
