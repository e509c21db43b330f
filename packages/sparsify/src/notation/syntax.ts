/** Reads index notation into a tree that knows nothing yet of tensors, indices or functions. */
import { InputError } from "@x/base";
import { comparisonPrecedence, infixes, type Operator } from "./operators";

/** Offsets into the source, the end exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Syntax = Span &
  (
    | { readonly kind: "number"; readonly text: string }
    | { readonly kind: "name"; readonly name: string }
    | { readonly kind: "call"; readonly name: string; readonly operands: readonly Syntax[] }
    | {
        readonly kind: "operator";
        readonly operator: Operator;
        readonly operands: readonly Syntax[];
        readonly bracketed?: boolean;
      }
  );

export interface Assignment {
  readonly left: Syntax;
  readonly accumulates: boolean;
  readonly right: Syntax;
}

interface Token extends Span {
  readonly kind: "number" | "name" | "symbol" | "end";
  readonly text: string;
}

const limits = { tokens: 2000, depth: 100 };

/** An error that points at a place in the source. */
export function errorAt(source: string, offset: number, message: string, advice?: string): InputError {
  const before = source.slice(0, offset).split("\n");
  const lead = [...before.at(-1)!];
  const rest = source.slice(offset, offset + 100).split("\n")[0]!;
  const shown = lead.slice(-100);
  const excerpt = `${shown.join("")}${rest}`.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " ");
  const help = [`  ${excerpt}`, `  ${" ".repeat(shown.length)}^`, ...(advice === undefined ? [] : [advice])];
  return new InputError({
    file: "expression",
    line: before.length,
    column: lead.length + 1,
    message,
    help: help.join("\n"),
  });
}

function tokenize(source: string): Token[] {
  const pattern =
    /(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?<name>[\p{L}_][\p{L}\p{N}_]*)|(?<symbol>[=!<>+]=|[-+*/<>=(),;])|\S/gu;
  const tokens: Token[] = [];
  for (const { 0: text, index: start, groups } of source.matchAll(pattern)) {
    const kind = (["number", "name", "symbol"] as const).find((group) => groups![group] !== undefined);
    if (kind === undefined) {
      const advice = { "^": "Write pow(a, b) for a power.", "[": "Subscripts go in round brackets: A(i,j)." };
      throw errorAt(source, start, `unexpected character ${JSON.stringify(text)}`, advice[text as "^"]);
    }
    if (tokens.length === limits.tokens) {
      throw errorAt(source, start, `the expression is longer than ${limits.tokens} tokens`);
    }
    tokens.push({ kind, text, start, end: start + text.length });
  }
  const end = source.trimEnd().length;
  return [...tokens, { kind: "end", text: "", start: end, end }];
}

class Parser {
  private readonly tokens: Token[];
  private at = 0;
  private depth = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  private get next(): Token {
    return this.tokens[this.at]!;
  }

  private get consumed(): number {
    return this.tokens[this.at - 1]!.end;
  }

  accept(symbol: string): boolean {
    const found = this.next.kind === "symbol" && this.next.text === symbol;
    if (found) this.at++;
    return found;
  }

  unexpected(wanted: string, advice?: string): InputError {
    const found = this.next.kind === "end" ? "the end" : `'${this.next.text}'`;
    return errorAt(this.source, this.next.start, `expected ${wanted}, but found ${found}`, advice);
  }

  get isAtEnd(): boolean {
    return this.next.kind === "end";
  }

  /** Passes semicolons. A line end separates statements too, if a name follows it in place of an operator. */
  separator(): void {
    const startsLine =
      this.next.kind === "name" && this.source.slice(this.consumed, this.next.start).includes("\n");
    if (!this.accept(";") && !startsLine) this.finish();
    while (this.accept(";"));
  }

  finish(): void {
    if (this.next.kind !== "end") throw this.unexpected("an operator or the end");
  }

  expression(weakest = comparisonPrecedence): Syntax {
    const { start } = this.next;
    let left = this.operand();
    let compared = false;
    for (;;) {
      const infix = infixes.find(({ symbol }) => symbol === this.next.text);
      if (infix === undefined || infix.precedence < weakest) return left;
      if (compared) {
        throw errorAt(this.source, this.next.start, "comparisons don't chain", "Write (a < b) * (b < c).");
      }
      compared = infix.precedence === comparisonPrecedence;
      this.at++;
      const operands = [left, this.expression(infix.precedence + 1)];
      left = { kind: "operator", operator: infix.operator, operands, start, end: this.consumed };
    }
  }

  operand(): Syntax {
    if (++this.depth > limits.depth) {
      throw errorAt(this.source, this.next.start, `the expression nests deeper than ${limits.depth} levels`);
    }
    const operand = this.unnestedOperand();
    this.depth--;
    return operand;
  }

  private unnestedOperand(): Syntax {
    const { kind, text, start, end } = this.next;
    if (this.accept("+")) return this.operand();
    if (this.accept("-")) {
      return { kind: "operator", operator: "neg", operands: [this.operand()], start, end: this.consumed };
    }
    if (this.accept("(")) {
      const inner = this.expression();
      if (!this.accept(")")) throw this.unexpected("')'");
      return inner.kind === "operator" ? { ...inner, bracketed: true } : inner;
    }
    if (kind !== "number" && kind !== "name") throw this.unexpected("a tensor, a number or '('");
    this.at++;
    if (kind === "number") return { kind, text, start, end };
    if (!this.accept("(")) return { kind, name: text, start, end };
    const operands: Syntax[] = [];
    if (!this.accept(")")) {
      do operands.push(this.expression());
      while (this.accept(","));
      if (!this.accept(")")) throw this.unexpected("',' or ')'");
    }
    return { kind: "call", name: text, operands, start, end: this.consumed };
  }
}

export function parseAssignments(source: string): Assignment[] {
  const parser = new Parser(source);
  const assignments: Assignment[] = [];
  do {
    const left = parser.operand();
    const accumulates = parser.accept("+=");
    if (!accumulates && !parser.accept("=")) {
      throw parser.unexpected("'=' or '+='", "A statement names its result: y(i) = A(i,j) * x(j).");
    }
    assignments.push({ left, accumulates, right: parser.expression() });
    parser.separator();
  } while (!parser.isAtEnd);
  return assignments;
}

export function parseExpression(source: string): Syntax {
  const parser = new Parser(source);
  const expression = parser.expression();
  parser.finish();
  return expression;
}
