import type { SourceLine } from "@x/base";
import type { FortranScope } from "./symbols";

/** From line `start` of the text that flang read, lines come from `file`, beginning with its `line`. */
export interface Origin {
  readonly start: number;
  readonly file: string;
  readonly line: number;
}

/** A `do` construct, by the lines of the text that flang read. */
export interface LoopExtent {
  readonly isCounted: boolean;
  readonly isEndless: boolean;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** What the source says and flang's IR doesn't. It travels with the IR, in a comment at its end. */
export interface Annex {
  readonly scopes: readonly FortranScope[];
  readonly origins: readonly Origin[];
  readonly loops: readonly LoopExtent[];
}

const MARK = "\n; loopscope.annex = ";

/** IR text with its annex. It is still valid IR. */
export function withAnnex(ir: string, annex: Annex): string {
  // A reader of IR takes any `@` for the mention of a symbol.
  return `${ir}${MARK}${JSON.stringify(annex).replaceAll("@", "\\u0040")}\n`;
}

/** The annex of IR that this package has made. Throws a `SyntaxError` if it was cut short. */
export function annexOf(ir: string): Annex | undefined {
  const at = ir.lastIndexOf(MARK);
  return at < 0 ? undefined : JSON.parse(ir.slice(at + MARK.length));
}

/** The runs of consecutive lines. */
export function originsOf(lines: readonly SourceLine[]): Origin[] {
  return lines.flatMap(({ file, line }, index) =>
    lines[index - 1]?.file === file && lines[index - 1]!.line === line - 1
      ? []
      : { start: index + 1, file, line },
  );
}

/** Where a line of the text that flang read comes from. Precondition: there is at least one origin. */
export function originOf(origins: readonly Origin[], line: number): { file: string; line: number } {
  const origin = origins.findLast(({ start }) => start <= line) ?? origins[0]!;
  return { file: origin.file, line: line === 0 ? 0 : origin.line + line - origin.start };
}
