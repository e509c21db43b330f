/** What C and JavaScript print alike. */
import type { Body, Constant, Expr, Operation, Place, Statement, Variable } from "../code/ir";

import { indent, type Names } from "./names";

/** An expression, and how tightly its outermost operator binds. */
export interface Text {
  readonly text: string;
  readonly precedence: number;
}

export const precedences = {
  select: 1,
  or: 2,
  and: 3,
  bits: 4,
  compare: 5,
  shift: 6,
  add: 7,
  mul: 8,
  prefix: 9,
  atom: 10,
};

export const atom = (text: string): Text => ({
  text,
  precedence: text.startsWith("-") ? precedences.prefix : precedences.atom,
});

function wrapped({ text, precedence }: Text, weakest: number): string {
  return precedence < weakest ? `(${text})` : text;
}

export function called(name: string, operands: readonly Text[]): Text {
  return atom(`${name}(${operands.map(({ text }) => text).join(", ")})`);
}

export function prefixed(prefix: string, operand: Text): Text {
  return { text: `${prefix}${wrapped(operand, precedences.atom)}`, precedence: precedences.prefix };
}

export function infix(left: Text, symbol: string, right: Text, precedence: number): Text {
  // Readers, and compilers' warnings, want brackets inside bit operations and around `&&` within `||`.
  const isOnBits = precedence === precedences.bits || precedence === precedences.shift;
  const side = (operand: Text, weakest: number) =>
    wrapped(
      operand,
      isOnBits
        ? precedences.prefix
        : operand.precedence === precedences.and && precedence === precedences.or
          ? precedences.atom
          : weakest,
    );
  return { text: `${side(left, precedence)} ${symbol} ${side(right, precedence + 1)}`, precedence };
}

const symbols: Partial<Record<Operation["name"], readonly [string, number]>> = {
  add: ["+", precedences.add],
  sub: ["-", precedences.add],
  mul: ["*", precedences.mul],
  div: ["/", precedences.mul],
  and: ["&", precedences.bits],
  or: ["|", precedences.bits],
  xor: ["^", precedences.bits],
  shl: ["<<", precedences.shift],
  shr: [">>", precedences.shift],
  eq: ["==", precedences.compare],
  ne: ["!=", precedences.compare],
  lt: ["<", precedences.compare],
  le: ["<=", precedences.compare],
  gt: [">", precedences.compare],
  ge: [">=", precedences.compare],
};

/** An operation that has an operator, with no regard for its type's overflow or rounding. */
export function withOperator({ name, type }: Operation, operands: readonly Text[]): Text | undefined {
  const [a, b, c] = operands as [Text, Text, Text];
  if (name === "select") {
    const text = `${wrapped(a, precedences.or)} ? ${wrapped(b, precedences.or)} : ${c.text}`;
    return { text, precedence: precedences.select };
  }
  if (name === "neg" || name === "not") return prefixed(name === "neg" ? "-" : "!", a);
  if (type === "bool" && (name === "and" || name === "or"))
    return infix(a, name === "and" ? "&&" : "||", b, precedences[name]);
  const symbol = symbols[name];
  return symbol && infix(a, symbol[0], b, symbol[1]);
}

/** The statements that each language words in its own way. */
export type Special = Extract<
  Statement,
  {
    kind:
      | "allocate"
      | "clear"
      | "trim"
      | "free"
      | "require"
      | "move"
      | "stop"
      | "parallel"
      | "quads"
      | "prefetch";
  }
>;

export abstract class BracePrinter {
  /** What the function being printed hands to its fallback. */
  parameters: readonly string[] = [];

  constructor(readonly names: Names) {}

  protected abstract constant(constant: Constant): Text;
  protected abstract operation(operation: Operation, operands: readonly Text[]): Text;
  /** What stands before the name in a declaration. */
  protected abstract declarator(variable: Variable, mutable: boolean): string;
  protected abstract special(statement: Special): string[];

  text(expr: Expr): Text {
    switch (expr.kind) {
      case "variable":
        return atom(this.names.of(expr));
      case "constant":
        return this.constant(expr);
      case "load":
        return this.element(expr, expr);
      case "call":
        return called(
          expr.routine.name,
          expr.operands.map((part) => this.text(part)),
        );
      case "operation":
        return this.operation(
          expr,
          expr.operands.map((part) => this.text(part)),
        );
    }
  }

  /** The memory at a place, as it is read or written with a value like `model`. */
  protected element(place: Place, _model: Expr): Text {
    return atom(this.place(place));
  }

  expr(expr: Expr): string {
    return this.text(expr).text;
  }

  protected place({ array, index, offset }: Place): string {
    const at = this.text(index);
    const scaled = array.element === "complex" ? infix(atom("2"), "*", at, precedences.mul) : at;
    const whole = offset === 0 ? scaled : infix(scaled, "+", atom(String(offset)), precedences.add);
    return `${this.names.of(array)}[${whole.text}]`;
  }

  body(body: Body): string[] {
    return body.flatMap((statement) => this.statement(statement));
  }

  protected nested(body: Body): string[] {
    return this.names.scoped(() => indent(this.body(body)));
  }

  private statement(statement: Statement): string[] {
    switch (statement.kind) {
      case "let": {
        const { variable } = statement;
        const value = this.expr(statement.value);
        return [`${this.declarator(variable, variable.mutable)}${this.names.declare(variable)} = ${value};`];
      }
      case "assign":
        return [this.assignment(this.names.of(statement.variable), statement.value)];
      case "store":
        return [this.store(statement)];
      case "if":
        return this.conditional(statement);
      case "while":
        return [`while (${this.expr(statement.condition)}) {`, ...this.nested(statement.body), "}"];
      case "for":
        return this.names.scoped(() => {
          const [from, to] = [this.expr(statement.from), this.expr(statement.to)];
          const name = this.names.declare(statement.counter);
          const head = `for (${this.declarator(statement.counter, true)}${name} = ${from}; ${name} < ${to}; ${name}++) {`;
          return [head, ...this.nested(statement.body), "}"];
        });
      case "nest":
        return this.body(statement.body);
      case "perform":
        return [`${this.expr(statement.call)};`];
      case "comment":
        return ["", `// ${statement.text}`];

      default:
        return this.special(statement);
    }
  }

  protected store(statement: Extract<Statement, { kind: "store" }>): string {
    return this.assignment(this.element(statement, statement.value).text, statement.value);
  }

  protected assignment(target: string, value: Expr): string {
    const text = this.expr(value);
    if (value.kind === "operation" && value.name === "add" && text.startsWith(`${target} + `)) {
      const [base, step] = value.operands.map((part) => this.expr(part));
      if (base === target) return step === "1" ? `${target}++;` : `${target} += ${step};`;
    }
    return `${target} = ${text};`;
  }

  private conditional({ condition, body, otherwise }: Extract<Statement, { kind: "if" }>): string[] {
    const head = [`if (${this.expr(condition)}) {`, ...this.nested(body)];
    const [only] = otherwise;
    if (only === undefined) return [...head, "}"];
    if (only.kind !== "if" || otherwise.length > 1)
      return [...head, "} else {", ...this.nested(otherwise), "}"];
    const [first, ...rest] = this.conditional(only);
    return [...head, `} else ${first}`, ...rest];
  }
}
