import type { Spot } from "./source-lines";

/** Characters from `start` up to, but without, `end`. */
export interface Extent {
  readonly start: number;
  readonly end: number;
}

const WORD = /[\p{L}\w$]/u;

/**
 * The access or call that a position belongs to. Debug information points at the operator of an assignment,
 * at the name of a member, and at the start of anything else.
 */
export function extentAt({ text, index }: Spot): Extent {
  const rest = text.slice(index);
  let start = index;
  let end = index;
  if (/^((<<|>>|[-+*/%&|^])?=(?!=)|(\+\+|--)(?!\s*[\p{L}_(*]))/u.test(rest)) {
    end = text.slice(0, index).trimEnd().length;
    start = operandStart(text, end);
    if (/(^|[;{}(),=]|else)\s*\*$/.test(text.slice(0, start))) start--;
  } else {
    if (/(\.|->)$/.test(text.slice(0, index))) start = operandStart(text, index);
    end = operandEnd(text, index + /^(\+\+|--|\*)*/.exec(rest)![0].length);
  }
  return end > start ? { start, end } : { start: index, end: index + 1 };
}

/** Runs right over names, members, subscripts and arguments. */
function operandEnd(text: string, from: number): number {
  let depth = 0;
  let at = from;
  for (; at < text.length; at++) {
    const character = text[at]!;
    if ("([".includes(character)) depth++;
    else if (depth > 0) depth -= Number(")]".includes(character));
    else if (text.startsWith("->", at) || text.startsWith("::", at)) at++;
    else if (character !== "." && !WORD.test(character)) break;
  }
  return at;
}

/** Runs left over the same. */
function operandStart(text: string, from: number): number {
  let depth = 0;
  let at = from - 1;
  for (; at >= 0; at--) {
    const character = text[at]!;
    if (")]".includes(character)) depth++;
    else if (depth > 0) depth -= Number("([".includes(character));
    else if (text.startsWith("->", at - 1) || text.startsWith("::", at - 1)) at--;
    else if (character !== "." && !WORD.test(character)) break;
  }
  return at + 1;
}
