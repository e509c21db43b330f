import type { Budget } from "@x/base";
import { concatenate } from "../pieces/difference";
import { definitionOf } from "../pieces/divisions";
import { add, floorDiv, fromBig, type Int, mul, neg } from "../solver/int";
import { Row } from "../solver/row";
import { type System, withInequalities } from "../solver/system";
import { EVERYTHING } from "../union";
import type { Token, Tokens } from "./tokens";

/** A piecewise rational value. The guards cover everything, and define the variables that stand for floors. */
export interface Value {
  readonly cases: readonly { readonly row: Row; readonly guard: System }[];
  readonly denominator: Int;
}

export function valueOfRow(row: Row): Value {
  return { cases: [{ row, guard: EVERYTHING }], denominator: 1 };
}

function scale({ cases, denominator }: Value, by: Int, over: Int = 1): Value {
  return {
    cases: cases.map(({ row, guard }) => ({ row: row.times(by), guard })),
    denominator: mul(denominator, over),
  };
}

function constantOf({ cases, denominator }: Value): Int | undefined {
  return cases.length === 1 && denominator === 1 && cases[0]!.row.content === 0
    ? cases[0]!.row.constant
    : undefined;
}

/** Reads quasi-affine expressions. Variables are numbered in the order in which they are made. */
export class ExpressionReader {
  /** The variable for each name in scope. */
  scope = new Map<string, number>();
  variables = 0;
  /** Whether a `min` or `max` has split a value into cases. */
  branched = false;

  constructor(
    private readonly tokens: Tokens,
    private readonly budget: Budget,
  ) {}

  declare(name?: string): number {
    if (name !== undefined) this.scope.set(name, this.variables);
    return this.variables++;
  }

  /** Each case of `a` with each of `b`, as numerators over a common denominator. */
  pairUp(a: Value, b: Value): { left: Row; right: Row; guard: System }[] {
    const guards = a.cases[0]!.guard.inequalities.length + b.cases[0]!.guard.inequalities.length;
    this.budget.spend(a.cases.length * b.cases.length * (1 + guards));
    return a.cases.flatMap((x) =>
      b.cases.map((y) => ({
        left: x.row.times(b.denominator),
        right: y.row.times(a.denominator),
        guard: concatenate(x.guard, y.guard),
      })),
    );
  }

  expression(): Value {
    let sum = this.#term();
    while (this.tokens.peek().text === "+" || this.tokens.peek().text === "-") {
      const term = this.#term();
      const cases = this.pairUp(sum, term).map(({ left, right, guard }) => ({
        row: left.plus(right),
        guard,
      }));
      sum = { cases, denominator: mul(sum.denominator, term.denominator) };
    }
    return sum;
  }

  /** As in isl, a sign or a leading number applies last: `2i mod 3` is `2 * (i mod 3)`. */
  #term(): Value {
    const { tokens } = this;
    return tokens.nested(() => {
      if (tokens.accept("-")) return scale(this.#term(), -1);
      if (tokens.accept("+")) return this.#term();
      const after = tokens.peek(1);
      const multiplies =
        after.kind === "name" ||
        ["*", "(", "floor", "ceil", "floord", "ceild", "min", "max"].includes(after.text);
      if (tokens.peek().kind !== "number" || !multiplies) return this.#operators(this.#primary());
      const factor = fromBig(BigInt(tokens.next().text));
      tokens.accept("*");
      return scale(this.#term(), factor);
    });
  }

  #operators(first: Value): Value {
    const { tokens } = this;
    for (let value = first; ; ) {
      const operator = tokens.peek();
      if (tokens.accept("*"))
        value = this.#product(
          value,
          tokens.accept("-") ? scale(this.#primary(), -1) : this.#primary(),
          operator,
        );
      else if (tokens.accept("/")) value = scale(value, 1, this.#divisor());
      else if (tokens.accept("//")) value = this.#floor(scale(value, 1, this.#divisor()));
      else if (tokens.accept("mod")) value = this.#remainder(value, this.#divisor());
      else return value;
    }
  }

  #product(a: Value, b: Value, operator: Token): Value {
    const [left, right] = [constantOf({ ...a, denominator: 1 }), constantOf({ ...b, denominator: 1 })];
    if (left !== undefined) return scale(b, left, a.denominator);
    if (right !== undefined) return scale(a, right, b.denominator);
    return this.tokens.fail("this product is not affine: one factor must be a number", operator);
  }

  #divisor(): Int {
    const start = this.tokens.peek();
    const divisor = start.text === "-" ? undefined : constantOf(this.#primary());
    return divisor !== undefined && divisor > 0
      ? divisor
      : this.tokens.fail("a divisor must be a positive number", start);
  }

  #floor({ cases, denominator: divisor }: Value): Value {
    const variable = this.declare();
    const floors = cases.map(({ row, guard }) =>
      row.content === 0
        ? { row: Row.constant(floorDiv(row.constant, divisor)), guard }
        : {
            row: Row.term(variable),
            guard: withInequalities(guard, ...definitionOf({ variable, numerator: row, divisor })),
          },
    );
    return { cases: floors, denominator: 1 };
  }

  #remainder(value: Value, modulus: Int): Value {
    const step = neg(mul(modulus, value.denominator));
    const cases = this.#floor(scale(value, 1, modulus)).cases.map(({ row, guard }, k) => ({
      row: value.cases[k]!.row.combine(1, row, step),
      guard,
    }));
    return { cases, denominator: value.denominator };
  }

  #extreme(a: Value, b: Value, sign: 1 | -1): Value {
    this.branched = true;
    const cases = this.pairUp(a, b).flatMap(({ left, right, guard }) => {
      const leftWins = left.minus(right).times(sign);
      return [
        { row: left, guard: withInequalities(guard, leftWins) },
        { row: right, guard: withInequalities(guard, leftWins.complement()) },
      ];
    });
    return { cases, denominator: mul(a.denominator, b.denominator) };
  }

  #enclosed<T>(open: string, close: string, read: () => T): T {
    this.tokens.expect(open);
    const result = read();
    this.tokens.expect(close);
    return result;
  }

  #primary(): Value {
    const { tokens } = this;
    const token = tokens.peek();
    if (token.kind === "number") return valueOfRow(Row.constant(fromBig(BigInt(tokens.next().text))));
    if (token.kind === "name") {
      const variable = this.scope.get(tokens.next().text);
      const advice = `a parameter is declared as in [${token.text}] -> { … }`;
      return valueOfRow(Row.term(variable ?? tokens.fail(`unknown name '${token.text}': ${advice}`, token)));
    }
    if (token.text === "(") return this.#enclosed("(", ")", () => this.expression());
    if (token.text === "[") return this.#floor(this.#enclosed("[", "]", () => this.expression()));
    if (tokens.accept("min") || tokens.accept("max")) {
      const values = this.#enclosed("(", ")", () => tokens.list(() => this.expression()));
      return values.reduce((a, b) => this.#extreme(a, b, token.text === "max" ? 1 : -1));
    }
    if (!["floor", "floord", "ceil", "ceild"].some((word) => tokens.accept(word)))
      return tokens.expected("an expression");
    const quotient = this.#enclosed("(", ")", () => {
      const value = this.expression();
      if (!token.text.endsWith("d")) return value;
      tokens.expect(",");
      return scale(value, 1, this.#divisor());
    });
    const lift = token.text.startsWith("ceil") ? add(quotient.denominator, -1) : 0;
    return this.#floor({
      ...quotient,
      cases: quotient.cases.map(({ row, guard }) => ({ row: row.shifted(lift), guard })),
    });
  }
}
