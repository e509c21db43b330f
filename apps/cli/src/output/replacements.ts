import { editsOf, type Hunk } from "@x/rewrite";
import type { SourceFile } from "@x/source";

/** A line, and a number of UTF-16 units into it, both from 0. */
export interface Caret {
  readonly line: number;
  readonly character: number;
}

/** An edit, as editors count places. */
export interface Replacement {
  readonly range: { readonly start: Caret; readonly end: Caret };
  readonly newText: string;
}

/** The edits that apply some hunks to their file, with the helpers that they need. */
export function replacementsOf(file: SourceFile, hunks: readonly Hunk[]): Replacement[] {
  const caretAt = (index: number): Caret => {
    // Editors don't count a byte-order mark.
    const start = file.lineStart(index) || Number(file.text.startsWith("\ufeff"));
    return { line: file.positionAt(index).line - 1, character: Math.max(index - start, 0) };
  };
  return editsOf(file, hunks).map(({ start, end, text }) => ({
    range: { start: caretAt(start), end: caretAt(end) },
    newText: text,
  }));
}
