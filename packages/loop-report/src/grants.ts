import { checkChoice, entryOf, InputError } from "@x/base";
import { C, type IrFunction, type LanguageDirectives, type Subprogram } from "@x/ir";
import type { OutlinedLoop } from "@x/loop-analysis";
import type { WrittenFact } from "./facts";

/** The five facts that a loop may require. */
export const FACT_KINDS = ["distinct", "rows", "unique", "increasing", "range"] as const;

/** One of {@link FACT_KINDS}. */
export type FactKind = (typeof FACT_KINDS)[number];

/** What the user grants. */
export interface GrantOptions {
  /** Kinds of fact that are granted everywhere. */
  readonly assume?: readonly FactKind[];
  /** The text of a file, named as in the debug information. Its `// loopscope: assume` comments grant facts. */
  readSource?(file: string): string | undefined;
  /** The value of a bound such as `CAP` in the comment on this line, if it is a constant. */
  constantAt?(expression: string, file: string, line: number): bigint | undefined;
}

/** A fact in a comment. */
export interface CommentedFact extends WrittenFact {
  readonly file: string;
  readonly line: number;
}

const DIRECTIVE = /^\s*(?:\/\/+|\/\*+|\*|!+)\s*loopscope\s*:(.*?)(?:\*\/\s*)?$/i;
/** What may stand between a comment and what it is about: other comments, blank lines and pragmas. */
const TRANSPARENT = /^\s*($|\/\/|\/\*(?!.*\*\/\s*\S)|\*(\s|\/|$)(?!.*;)|!|#\s*pragma\b)/;
/** Lines of a function's head, such as its result type or `template`, that may precede its name. */
const MAX_HEAD_LINES = 4;
const USAGE = "a fact is distinct(a, b, ...), rows(a), unique(a), increasing(a) or range(a, low, high)";

/** Splits at the commas that no brackets enclose. Undefined if those don't match. */
function splitAtCommas(text: string): string[] | undefined {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += "([".includes(character) ? 1 : ")]".includes(character) ? -1 : 0;
    if (depth < 0) return undefined;
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return depth === 0 ? parts.map((part) => part.trim()) : undefined;
}

/** The facts that one line grants. Throws `InputError` if it is a comment for Loopscope that makes no sense. */
export function factsInComment(text: string, file: string, line: number): CommentedFact[] {
  const directive = DIRECTIVE.exec(text)?.[1];
  if (directive === undefined) return [];
  const fail = (message: string): never => {
    throw new InputError({ file, line, message, help: USAGE });
  };
  const list =
    /^\s*assume\s(.*?)[\s;.]*(\/\/.*)?$/i.exec(directive)?.[1] ??
    fail("expected `assume` and some facts after `loopscope:`");
  return (splitAtCommas(list) ?? fail("the brackets in this comment don't match")).map((item) => {
    const [, name = "", inside = ""] = /^(\w+)\s*\((.*)\)$/.exec(item) ?? [];
    const kind = FACT_KINDS.find((each) => each === name.toLowerCase());
    const operands = splitAtCommas(inside) ?? [];
    const fits = kind === "distinct" ? operands.length >= 2 : operands.length === (kind === "range" ? 3 : 1);
    return kind !== undefined && fits && !operands.includes("")
      ? { kind, operands, file, line }
      : fail(`${item} is no fact`);
  });
}

function normalise(operand: string): string {
  return operand
    .replace(/\s+/g, "")
    .replace(/^(this->|::)/, "")
    .replace(/(\.|->)(data|get)\(\)$/, "");
}

/** Where a loop's statement starts. */
export type LoopStart = Pick<OutlinedLoop["heading"], "file" | "line" | "column">;

/** Undefined for a loop without debug information. */
function subprogramOf({ places }: OutlinedLoop, fn: IrFunction): Subprogram | undefined {
  return places.position && fn.subprogram();
}

/** Decides which facts the user has granted, by a comment or for the whole run. */
export class Grants {
  readonly #lines = new Map<string, readonly string[]>();

  constructor(readonly options: GrantOptions = {}) {
    for (const kind of options.assume ?? []) checkChoice("assume", kind, FACT_KINDS);
  }

  /** Whether a comment says that an index array of the loop has no repeats. It suits `FunctionOptions`. */
  readonly prefersUnique = (loop: OutlinedLoop, fn: IrFunction): boolean =>
    this.#commentsOn(loop.heading, subprogramOf(loop, fn)).some(({ kind }) => kind === "unique");

  isGranted(fact: WrittenFact, loop: OutlinedLoop, fn: IrFunction): boolean {
    return this.isGrantedAt(fact, loop.heading, subprogramOf(loop, fn));
  }

  /** Likewise for the statement that starts at a place in a function. */
  isGrantedAt(
    { kind, operands }: WrittenFact,
    start: LoopStart,
    subprogram: Subprogram | undefined,
  ): boolean {
    if (this.options.assume?.includes(kind)) return true;
    const [array, ...rest] = operands.map(normalise);
    const comments = this.#commentsOn(start, subprogram).filter((comment) => comment.kind === kind);
    if (kind === "distinct") {
      const separates = (a: string, b: string): boolean =>
        comments.some(
          ({ operands: [first, ...others] }) => normalise(first!) === a && others.map(normalise).includes(b),
        );
      return rest.every((other) => separates(array!, other) || separates(other, array!));
    }
    return comments.some((comment) => {
      if (normalise(comment.operands[0]!) !== array) return false;
      return rest.every((bound, side) => this.#isWithin(comment, side, bound));
    });
  }

  /** Whether the lower (side 0) or upper bound in a comment is at least as tight as the one that is needed. */
  #isWithin({ operands, file, line }: CommentedFact, side: number, needed: string): boolean {
    const given = operands[side + 1]!;
    if (normalise(given) === needed) return true;
    const literal = (text: string): bigint | undefined =>
      /^-?(0|[1-9]\d*)$/.test(text) ? BigInt(text) : undefined;
    const [ours, theirs] = [literal(needed), literal(given) ?? this.options.constantAt?.(given, file, line)];
    return ours !== undefined && theirs !== undefined && (side === 0 ? theirs >= ours : theirs <= ours);
  }

  #commentsOn(heading: LoopStart, subprogram: Subprogram | undefined): CommentedFact[] {
    if (subprogram === undefined) return [];
    const { directives } = subprogram.language ?? C;
    const lines = this.#linesOf(subprogram.file.name, directives);
    let head = subprogram.line;
    const isPartOfHead = (text = ";"): boolean => !TRANSPARENT.test(text) && directives.mayOpenFunction(text);
    while (head > subprogram.line - MAX_HEAD_LINES && isPartOfHead(lines[head - 2])) head--;
    // A comment is about the first statement on the next line.
    const before = this.#linesOf(heading.file, directives)[heading.line - 1]?.slice(
      0,
      Math.max(heading.column - 1, 0),
    );
    const own = before?.includes(";") ? [] : this.#above(heading.file, heading.line, directives);
    return [...own, ...this.#above(subprogram.file.name, head, directives)];
  }

  #above(file: string, line: number, directives: LanguageDirectives): CommentedFact[] {
    const lines = this.#linesOf(file, directives);
    const facts: CommentedFact[] = [];
    for (let at = line - 1; at >= 1 && at <= lines.length; at--) {
      const text = lines[at - 1]!;
      if (!TRANSPARENT.test(text) && !DIRECTIVE.test(text)) break;
      facts.push(...factsInComment(text, file, at));
    }
    return facts;
  }

  #linesOf(file: string, { canonical }: LanguageDirectives): readonly string[] {
    return entryOf(this.#lines, file, () => {
      const text = this.options.readSource?.(file) ?? "";
      return /loopscope\s*:/i.test(text) ? text.split(/\r\n|\n|\r/).map((line) => canonical(line, file)) : [];
    });
  }
}
