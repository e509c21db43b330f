import type { LineEdit, Position } from "@x/loop-report";
import { splitAtColumn } from "@x/source";

/** The source with a comment on a line of its own above a loop, indented as the loop's line is. */
export function withCommentAbove(source: string, { line, column }: Position, comment: string): string {
  const lines = source.split(/\r\n?|\n/);
  const text = lines[line - 1]!;
  const indent = /^\s*/.exec(text)![0];
  // A comment is about the first statement on the next line, so the loop must start one.
  const [before, loop] = splitAtColumn(text, column);
  const kept = before.trim() === "" ? [] : [before.trimEnd()];
  return lines.toSpliced(line - 1, 1, ...kept, indent + comment, indent + loop).join("\n");
}

/** The source with edits made. Their columns count bytes. Precondition: they don't overlap. */
export function withEdits(source: string, edits: readonly LineEdit[]): string {
  const lines = source.split(/\r\n?|\n/);
  for (const { line, column, endColumn, text } of edits.toSorted((a, b) => b.column - a.column)) {
    const old = lines[line - 1]!;
    lines[line - 1] = splitAtColumn(old, column)[0] + text + splitAtColumn(old, endColumn)[1];
  }
  return lines.join("\n");
}
