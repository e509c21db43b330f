import { InputError } from "@x/base";
import { limits } from "./limits";

/** The text of one file, with line feeds as its only line ends. */
export class Source {
  readonly text: string;
  /** How deep the readers of types, constants and metadata are now. */
  private depth = 0;
  private starts: number[] | undefined;

  constructor(
    text: string,
    readonly file: string,
  ) {
    if (text.length > limits.fileSize) {
      throw new InputError({
        file,
        message: `the file is longer than the limit of ${limits.fileSize} characters`,
      });
    }
    const unmarked = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
    this.text = unmarked.includes("\r") ? unmarked.replace(/\r\n?/g, "\n") : unmarked;
  }

  /** The offset at which each line starts, and then one past the end of the text. */
  get lineStarts(): readonly number[] {
    if (!this.starts) {
      const { text } = this;
      const starts = [0];
      for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
      starts.push(text.length + 1);
      this.starts = starts;
    }
    return this.starts;
  }

  /** The line that holds an offset, counted from 1. */
  lineAt(offset: number): number {
    const starts = this.lineStarts;
    let low = 0;
    let high = starts.length - 1;
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  fail(offset: number, message: string, help?: string): never {
    const line = this.lineAt(offset);
    const column = offset - this.lineStarts[line - 1]! + 1;
    const hasOddBlank = /[^\S \t\n]/.test(this.text.slice(this.lineStarts[line - 1], this.lineStarts[line]));
    const advice = help ?? (hasOddBlank ? "This line has a non-breaking or other unusual space." : undefined);
    throw new InputError({ file: this.file, line, column, message, help: advice });
  }

  /** Runs one level of a recursive reader, within the limit on nesting. */
  nested<Result>(offset: number, read: () => Result): Result {
    if (this.depth >= limits.nesting) {
      this.fail(offset, `this refers to itself, or is nested deeper than the limit of ${limits.nesting}`);
    }
    this.depth++;
    try {
      return read();
    } finally {
      this.depth--;
    }
  }
}
