// What the preprocessor removes, and so the AST can't show: comments, directives and the parentheses of macro uses.

import type { Span } from "./file";

/** A preprocessor directive, from its `#` to the end of its last line. */
export interface Directive extends Span {
  /** Such as `ifdef` or `pragma`. A line marker such as `# 12 "a.c"` is a `line`. */
  readonly name: string;
  /** What follows the name, on one line and without comments. */
  readonly argument: string;
}

/** Each list is in the order of the text. */
export interface Layout {
  readonly comments: readonly Span[];
  readonly directives: readonly Directive[];
  /** From each `#if`, `#ifdef` or `#ifndef` to the end of its `#endif`. */
  readonly conditionals: readonly Span[];
  /** String and character literals. */
  readonly literals: readonly Span[];
}

const SPLICE = String.raw`\\[ \t]*(?:\r\n?|\n)`;
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)|//(?:${SPLICE}|[^\r\n])*`;
const LITERAL = String.raw`(?:u8|[uUL])?R"(?<tag>[^\s()\\]{0,16})\([^]*?\)\k<tag>"|"(?:${SPLICE}|\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'`;
/** A number may hold a `'`, and a name may end in `R`. */
const WORD = String.raw`\d(?:'?\w|\.)*|[\w$\u0080-\ufefe]+`;
const PIECE = `(?<comment>${COMMENT})|(?<literal>${LITERAL})|(?<splice>${SPLICE})|(?<newline>[\\r\\n])|${WORD}|%:|\\S`;

export function scanLayout(text: string): Layout {
  const comments: Span[] = [];
  const literals: Span[] = [];
  const directives: Directive[] = [];
  let startsLine = true;
  let directiveStart: number | undefined;
  for (const { 0: piece, index: start, groups } of `${text}\n`.matchAll(new RegExp(PIECE, "g"))) {
    const span = { start, end: start + piece.length };
    if (groups!.comment !== undefined) comments.push(span);
    else if (groups!.newline !== undefined) {
      if (directiveStart !== undefined) directives.push(directiveAt(text, directiveStart, start));
      directiveStart = undefined;
      startsLine = true;
    } else if (groups!.splice === undefined) {
      if (groups!.literal !== undefined) literals.push(span);
      if (startsLine && (piece === "#" || piece === "%:")) directiveStart = start;
      startsLine = false;
    }
  }
  return { comments, directives, conditionals: pairConditionals(directives), literals };
}

function directiveAt(text: string, start: number, end: number): Directive {
  const line = withoutComments(text.slice(start, end).replace(new RegExp(SPLICE, "g"), ""));
  const [, name = "", argument = ""] = /^(?:#|%:)\s*([a-z_]*)\s*(.*)$/s.exec(line) ?? [];
  return { start, end, name: name === "" && /^\d/.test(argument) ? "line" : name, argument: argument.trim() };
}

function pairConditionals(directives: readonly Directive[]): Span[] {
  const regions: Span[] = [];
  const open: number[] = [];
  for (const { name, start, end } of directives) {
    if (name.startsWith("if")) open.push(start);
    else if (name === "endif" && open.length > 0) regions.push({ start: open.pop()!, end });
  }
  return regions.sort((a, b) => a.start - b.start);
}

/** Code with a space in place of each comment. */
export function withoutComments(code: string): string {
  if (!/\/[/*]/.test(code)) return code;
  return code.replace(new RegExp(PIECE, "g"), (piece) => (/^\/[/*]/.test(piece) ? " " : piece));
}

const BLANKS = new RegExp(`(?:\\s|${SPLICE}|${COMMENT})*`, "y");

/** The first index from `from` on that is neither blank nor in a comment. */
export function skipBlanks(text: string, from: number): number {
  BLANKS.lastIndex = from;
  return from + (BLANKS.exec(text)?.[0].length ?? 0);
}

const NEXT_PIECE = new RegExp(PIECE, "g");

/** The end of the parenthesised arguments that follow an index, or that index if none do. */
export function endOfArguments(text: string, from: number): number {
  NEXT_PIECE.lastIndex = skipBlanks(text, from);
  if (text[NEXT_PIECE.lastIndex] !== "(") return from;
  let depth = 0;
  for (let match = NEXT_PIECE.exec(text); match !== null; match = NEXT_PIECE.exec(text)) {
    if (match[0] === "(") depth++;
    else if (match[0] === ")" && --depth === 0) return NEXT_PIECE.lastIndex;
  }
  return from;
}
