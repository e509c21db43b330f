// The fields of one physical line (Fortran 2018, 6.3), and the sentinels of OpenMP (5.2, 3.1 and 3.3).
import type { SourceForm } from "./form";

/** A line that is neither blank nor a plain comment. */
export interface Line {
  readonly kind: "code" | "directive" | "preprocessor";
  /** Without the sentinel, and in fixed form without the first six columns and those past the last. */
  readonly text: string;
  /** The index in the line at which `text` starts. */
  readonly start: number;
  /** Only in fixed form. */
  readonly label?: number;
  /** Only in fixed form: it continues the line before. */
  readonly isContinuation?: boolean;
  /** It starts with `!$`, and so is code only under OpenMP. */
  readonly isConditional?: boolean;
}

/** The lines of a text, whatever ends them, without a byte-order mark. */
export function splitLines(text: string): string[] {
  return text.replace(/^(\uFEFF|\xEF\xBB\xBF)/, "").split(/\r\n|\n|\r/);
}

const CONDITIONAL = { free: /^(\s*)!\$(?=[\s&]|$)/, fixed: /^()[!cC*]\$(?=[ \d]{3}|[ \d]{0,2}\t)/ };

/** The line with two blanks in place of a `!$` sentinel, as a compiler with OpenMP reads it. */
export function withoutSentinel(line: string, { isFixed }: SourceForm): string {
  return line.replace(isFixed ? CONDITIONAL.fixed : CONDITIONAL.free, "$1  ");
}

/** Undefined for a blank line or a comment. */
export function readLine(written: string, form: SourceForm): Line | undefined {
  const hash = /^\s*#/.exec(written)?.[0].length;
  if (hash !== undefined && !(form.isFixed && hash === 6))
    return { kind: "preprocessor", text: written.slice(hash - 1), start: hash - 1 };
  const text = withoutSentinel(written, form);
  const line = form.isFixed ? readFixed(text, form) : readFree(text);
  return line && text !== written ? { ...line, isConditional: true } : line;
}

function readFree(text: string): Line | undefined {
  const sentinel = /^\s*!\$omp(?=[\s&]|$)/i.exec(text)?.[0].length;
  if (sentinel !== undefined) return { kind: "directive", text: text.slice(sentinel), start: sentinel };
  return /^\s*(!|$)/.test(text) ? undefined : { kind: "code", text, start: 0 };
}

function readFixed(written: string, { lastColumn = 72, hasDebugLines }: SourceForm): Line | undefined {
  const text = hasDebugLines ? written.replace(/^d/i, " ") : written;
  const isMark = (character = " "): boolean => !/[\s0]/.test(character);
  if (/^[!c*]\$omp/i.test(text))
    return { kind: "directive", text: text.slice(6, lastColumn), start: 6, isContinuation: isMark(text[5]) };
  if (/^[cd*]/i.test(text)) return undefined;
  // A tab among the first six columns ends the label, and a digit after it marks a continuation.
  const tabbed = /^([ \d]{0,5})\t([1-9]?)/.exec(text);
  const start = tabbed?.[0].length ?? 6;
  const label = (tabbed?.[1] ?? text.slice(0, 5)).replaceAll(" ", "");
  const isContinuation = tabbed ? tabbed[2] !== "" : isMark(text[5]) && label === "";
  const field = text.slice(start, start + lastColumn - 6);
  if (label.startsWith("!") || (label === "" && !isContinuation && /^\s*(!|$)/.test(field))) return undefined;
  // An `include` line may start in any column.
  if (/^\s*include\s*["']/i.test(text)) return { kind: "code", text, start: 0 };
  return { kind: "code", text: field, start, isContinuation, ...(/^\d+$/.test(label) && { label: +label }) };
}
