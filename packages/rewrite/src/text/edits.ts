import type { SourceFile, Span } from "@x/source";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

/** Replaces a span of a file's text. */
export interface Edit extends Span {
  readonly text: string;
}

/** The text with the edits made. Precondition: they don't overlap. Insertions at one place keep their order. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < done) throw new Error(`two edits overlap at index ${edit.start}`);
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/**
 * The edits as a patch for `git apply` or `patch -p1`, in the file's own encoding and with its own line ends.
 * @param name The path to write in the header, with `/` as its separator.
 */
export function unifiedDiff(file: SourceFile, edits: readonly Edit[], name: string = file.path): Uint8Array {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(
    "a",
    "b",
    file.text,
    applyEdits(file.text, edits),
    undefined,
    undefined,
    options,
  );
  const hunks = file.encode(patch.slice(patch.indexOf("@@")));
  const header = new TextEncoder().encode(`--- ${headerName("a", name)}\n+++ ${headerName("b", name)}\n`);
  const bytes = new Uint8Array(header.length + hunks.length);
  bytes.set(header);
  bytes.set(hunks, header.length);
  return edits.length === 0 ? new Uint8Array() : bytes;
}

/** As git writes it: `patch` ends a name at its first space unless a tab follows, and reads C's escapes within quotes. */
function headerName(side: string, name: string): string {
  const path = `${side}/${name.replace(/^\//, "")}`;
  if (/["\\\t\r\n]/.test(path)) return JSON.stringify(path);
  return path.includes(" ") ? `${path}\t` : path;
}
