import type { SourceLine } from "@x/base";
import type { SourceForm } from "./form";
import { readLine, splitLines } from "./lines";

/** A file that an `include` stands for. */
export interface Included {
  readonly file: string;
  readonly text: string;
}

/** Finds the file of this name, for an `include` in the file `from`. */
export type IncludeFinder = (name: string, from: string) => Included | undefined;

/** Beyond this, an `include` is left to the compiler. */
const MAX_LINES = 2_000_000;

/** The name in an `include` or `#include` line. */
export function includedBy(text: string, form: SourceForm): string | undefined {
  if (!/include/i.test(text)) return undefined;
  const line = readLine(text, form);
  if (line === undefined || line.isContinuation) return undefined;
  const pattern =
    line.kind === "preprocessor" ? /^#\s*include\s*()["<]([^">]+)/ : /^\s*include\s*(["'])(.+?)\1/i;
  return line.kind === "directive" ? undefined : pattern.exec(line.text)?.[2];
}

/**
 * The lines of a source with each included file in its place, since flang gives no position to included code. An
 * `include` stays if its file is not found, or is already open.
 */
export function expandIncludes(source: Included, form: SourceForm, find: IncludeFinder): SourceLine[] {
  const lines: SourceLine[] = [];
  const expand = ({ file, text }: Included, open: readonly string[]): void => {
    for (const [index, own] of splitLines(text).entries()) {
      const name = lines.length < MAX_LINES ? includedBy(own, form) : undefined;
      const included = name === undefined ? undefined : find(name, file);
      if (included !== undefined && !open.includes(included.file)) expand(included, [...open, included.file]);
      else lines.push({ file, line: index + 1, text: own });
    }
  };
  expand(source, [source.file]);
  return lines;
}
