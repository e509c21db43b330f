import type { Code } from "./code";
import { isName, outermost, type Span, splitAt } from "./tokens";

/** A `for` statement. */
export interface ForLoop extends Span {
  /** What is between its parentheses. */
  readonly header: readonly string[];
  readonly body: Span;
}

/** The header of a loop in OpenMP's canonical form: `for (counter = first; counter relation bound; counter += step)`. */
export interface CountedHeader {
  readonly counter: string;
  /** Whether the header declares the counter. */
  readonly declares: boolean;
  readonly first: readonly string[];
  readonly relation: string;
  readonly bound: readonly string[];
  /** Empty for `++` and `--`. */
  readonly step: readonly string[];
}

const MIRRORED: Readonly<Record<string, string>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!=" };

/** Operators that bind no tighter than a comparison. */
const LOOSE = /^(&&|\|\||[?,&|^<>]|[<>=!]=|and|or)$/;

export function forLoopAt(code: Code, start: number): ForLoop {
  const close = code.partner(start + 1);
  const end = code.statementEnd(close + 1);
  return {
    start,
    end,
    header: code.words({ start: start + 2, end: close }),
    body: { start: close + 1, end },
  };
}

/** The variable that a header sets first. */
export function counterOf({ header }: ForLoop): string | undefined {
  const name = splitAt(splitAt(header, ";")[0]!, "=")[0]!.at(-1);
  return isName(name) ? name : undefined;
}

/** What a range-based `for` runs over. */
export function rangeOf({ header }: ForLoop): string[] | undefined {
  return splitAt(header, ";").length === 1 ? splitAt(header, ":")[1] : undefined;
}

/** The parts of a canonical header, or what to change to make it one. */
export function readHeader(loop: ForLoop): CountedHeader | string {
  const [init = [], test = [], increment = []] = splitAt(loop.header, ";");
  const [target = [], first, ...more] = splitAt(init, "=");
  const counter = counterOf(loop);
  const isPlain = !target.some((word) => word === "." || word === "->") && target[0] !== "*";
  if (
    counter === undefined ||
    first === undefined ||
    more.length > 0 ||
    !isPlain ||
    outermost(init).includes(",")
  ) {
    return "set just the counter in the header, as in `i = 0`";
  }
  const isMirrored = test[0] !== counter;
  const [name, operator = "", ...rest] = isMirrored ? test.toReversed() : test;
  const bound = isMirrored ? rest.toReversed() : rest;
  if (
    name !== counter ||
    !Object.hasOwn(MIRRORED, operator) ||
    outermost(bound).some((word) => LOOSE.test(word))
  ) {
    return `compare just ${counter} with a bound, as in \`${counter} < n\``;
  }
  const step = stepOf(increment, counter);
  if (step === undefined) return `advance just ${counter} in the header, as in \`${counter} += step\``;
  return {
    counter,
    declares: target.length > 1,
    first,
    relation: isMirrored ? MIRRORED[operator]! : operator,
    bound,
    step,
  };
}

function stepOf(increment: readonly string[], counter: string): readonly string[] | undefined {
  const [a, b, c, d] = increment;
  if (outermost(increment).includes(",")) return undefined;
  if (increment.length === 2)
    return increment.includes(counter) && /^(\+\+|--)$/.test(a === counter ? b! : a!) ? [] : undefined;
  if (a !== counter) return undefined;
  if (b === "+=" || b === "-=") return increment.slice(2);
  if (b !== "=") return undefined;
  const isSum = c === counter && (d === "+" || d === "-");
  const isFlipped = increment.at(-1) === counter && increment.at(-2) === "+";
  const step = isSum ? increment.slice(4) : increment.slice(2, -2);
  // `i = i + a - b` is (i + a) - b, which compilers refuse.
  const isOneTerm = outermost(step).every((word) => !LOOSE.test(word) && !/^([-+]|<<|>>)$/.test(word));
  return (isSum || isFlipped) && isOneTerm ? step : undefined;
}
