// Generated code is a list of lines, indented relative to the statement that it replaces.

import { type Node, partsOf, type Range, type SourceFile } from "@x/source";
import { applyEdits, type Edit } from "./edits";

/** No generated line is longer, unless one name or expression is. */
export const MAX_COLUMNS: number = 120;

/** How the code around a statement is laid out. */
export interface Style {
  /** Of the statement's line. */
  readonly indent: string;
  /** What one more level adds. */
  readonly step: string;
  readonly newline: string;
}

/** The layout in use at a loop. */
export function styleAt(loop: Node): Style {
  const { file, start } = loop.range!;
  const indent = file.indentAt(start);
  const { body } = partsOf(loop);
  const inner = (body.kind === "CompoundStmt" ? body.children[0] : body)?.range;
  const deeper = inner?.file === file ? file.indentAt(inner.start) : "";
  const outer = loop.parent?.range?.file === file ? file.indentAt(loop.parent.range.start) : "";
  const [step = "  "] = [difference(deeper, indent), difference(indent, outer)].filter((each) =>
    /^( {2,8}|\t)$/.test(each),
  );
  return { indent, step, newline: file.newlineAt(start) };
}

function difference(deeper: string, indent: string): string {
  return deeper.startsWith(indent) ? deeper.slice(indent.length) : "";
}

/** Whether the lines of a range can be indented: no literal or token in it runs on over a line end. */
export function canIndent({ file, start, end }: Range): boolean {
  const runsOn = (text: string) => /[\r\n]/.test(text);
  return (
    !/\S\\[ \t]*[\r\n]+\S/.test(file.text.slice(start, end)) &&
    !file
      .layout()
      .literals.some(
        (each) => start <= each.start && each.start < end && runsOn(file.text.slice(each.start, each.end)),
      )
  );
}

/** The user's own text as lines, with those of the edits made that lie within it. Precondition: {@link canIndent}. */
export function linesOf({ file, start, end }: Range, edits: readonly Edit[] = []): string[] {
  const own = edits
    .filter((edit) => start <= edit.start && edit.end <= end)
    .map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
  const indent = file.indentAt(start);
  return applyEdits(file.text.slice(start, end), own)
    .split(/\r\n?|\n/)
    .map((line, at) =>
      at === 0 ? line : line.startsWith(indent) ? line.slice(indent.length) : line.trimStart(),
    );
}

/** One level deeper. */
export function indented(lines: readonly string[], { step }: Style): string[] {
  return lines.map((line) => (line === "" ? line : step + line));
}

/** `head {`, the lines one level deeper, and `}`. The head may take several lines. */
export function block(head: string | readonly string[], lines: readonly string[], style: Style): string[] {
  const heads = typeof head === "string" ? [head] : head;
  return [...heads.slice(0, -1), `${heads.at(-1)} {`.trimStart(), ...indented(lines, style), "}"];
}

/** Joins `if (…) { … }` and the lines of its `else`. */
export function withElse(statement: readonly string[], lines: readonly string[], style: Style): string[] {
  return [...statement.slice(0, -1), ...block("} else", lines, style)];
}

/** The columns that are left for a line that is nested `depth` levels within the statement. A tab counts as 8. */
export function roomAt({ indent, step }: Style, depth: number): number {
  return Math.max(MAX_COLUMNS - (indent + step.repeat(depth)).replaceAll("\t", " ".repeat(8)).length, 40);
}

/**
 * Breaks generated code at spaces into lines that fit, where it can after `&&`, `||` or a comma outside the most
 * parentheses.
 * @param ending Follows each line but the last, such as the backslash that continues a directive.
 */
export function wrapped(code: string, room: number, ending = ""): string[] {
  const lines: string[] = [];
  let rest = code;
  let depth = 0;
  for (let width = room; rest.length > width; width = room - 4) {
    let best: { at: number; cost: number; depth: number } | undefined;
    for (let at = 0, level = depth; at < rest.length && (at <= width - ending.length || !best); at++) {
      level += Number("([".includes(rest[at]!)) - Number(")]".includes(rest[at]!));
      if (rest[at] !== " ") continue;
      const isJoint = /(&&|\|\||[,;])$/.test(rest.slice(0, at)) || level === 0;
      const cost = 4 * level + (isJoint ? 0 : 10) + (at < width / 3 ? 20 : 0);
      if (best === undefined || cost <= best.cost) best = { at, cost, depth: level };
    }
    if (best === undefined) break;
    lines.push(rest.slice(0, best.at) + ending);
    rest = rest.slice(best.at + 1);
    depth = best.depth;
  }
  return [...lines, rest].map((line, at) => (at === 0 ? line : `    ${line}`));
}

/** A comment in the form that every dialect of C takes. */
export function commentLines(text: string, room: number): string[] {
  const lines = [""];
  for (const word of text.replaceAll("*/", "* /").replaceAll("/*", "/ *").split(" ")) {
    if (`/* ${lines.at(-1)} ${word} */`.length > room) lines.push(word);
    else lines.push(`${lines.pop()} ${word}`.trimStart());
  }
  return lines.map((line, at) => `${at === 0 ? "/*" : "  "} ${line}${at === lines.length - 1 ? " */" : ""}`);
}

/** Lines as the text that takes a statement's place. Its first line has no indentation of its own. */
export function joined(lines: readonly string[], { indent, newline }: Style): string {
  return lines.map((line, at) => (at === 0 || line === "" ? line : indent + line)).join(newline);
}

/**
 * The edit that puts lines in place of a span that starts a statement. They start on a line of their own.
 * To insert them above the statement, give an empty span and an empty last line.
 */
export function replacement(
  file: SourceFile,
  start: number,
  end: number,
  lines: readonly string[],
  style: Style,
): Edit {
  const before = file.text.slice(file.lineStart(start), start);
  const text = joined(lines, style) + (lines.at(-1) === "" ? style.indent : "");
  if (before === style.indent) return { start, end, text };
  const blanks = before.length - before.trimEnd().length;
  return { start: start - blanks, end, text: style.newline + style.indent + text };
}
