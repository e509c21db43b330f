import { InputError, Polynomial } from "@x/base";
import jsep from "jsep";
import { all, any, atLeast, equal, type Formula, less, not } from "../formula";
import type { Terms } from "../terms";

/** Gives the value of a name in an expression. */
export type Lookup = (name: string) => Polynomial;

const comparisons: Readonly<Record<string, (a: Polynomial, b: Polynomial) => Formula>> = {
  "<": less,
  ">": (a, b) => less(b, a),
  "<=": (a, b) => atLeast(b, a),
  ">=": atLeast,
  "==": equal,
  "!=": (a, b) => not(equal(a, b)),
};

class Reader {
  constructor(
    readonly terms: Terms,
    readonly text: string,
    readonly lookup: Lookup,
  ) {}

  fail(message: string): never {
    throw new InputError({ message: `${message} in "${this.text}"` });
  }

  parse(): jsep.Expression {
    try {
      return jsep(this.text);
    } catch (error) {
      return this.fail((error as Error).message);
    }
  }

  integer(expression: jsep.Expression): Polynomial {
    const node = expression as jsep.CoreExpression;
    if (node.type === "Literal" && /^\d+$/.test(node.raw)) return Polynomial.of(BigInt(node.raw));
    if (node.type === "Identifier") return this.lookup(node.name);
    if (node.type === "UnaryExpression" && node.operator === "-")
      return this.integer(node.argument).negated();
    if (node.type === "BinaryExpression") return this.arithmetic(node);
    if (node.type === "ConditionalExpression") {
      return this.terms.choice(
        this.condition(node.test),
        this.integer(node.consequent),
        this.integer(node.alternate),
      );
    }
    if (node.type === "CallExpression" && node.arguments.length > 0) {
      const { name } = node.callee;
      const operands = node.arguments.map((argument) => this.integer(argument));
      if (name === "min" || name === "max") return operands.reduce((a, b) => this.terms.extreme(name, a, b));
    }
    return this.fail("expected an integer expression");
  }

  arithmetic({ operator, left, right }: jsep.BinaryExpression): Polynomial {
    const [a, b] = [this.integer(left), this.integer(right)];
    if (operator === "+") return a.plus(b);
    if (operator === "-") return a.minus(b);
    if (operator === "*") return a.times(b);
    if (operator !== "/" && operator !== "%") return this.fail(`${operator} is not one of + - * / %`);
    if (b.isZero) return this.fail("division by zero");
    return operator === "/" ? this.terms.quotient(a, b) : this.terms.remainder(a, b);
  }

  condition(expression: jsep.Expression): Formula {
    const node = expression as jsep.CoreExpression;
    if (node.type === "UnaryExpression" && node.operator === "!") return not(this.condition(node.argument));
    if (node.type !== "BinaryExpression") return this.fail("expected a comparison");
    if (node.operator === "&&" || node.operator === "||") {
      return (node.operator === "&&" ? all : any)(this.condition(node.left), this.condition(node.right));
    }
    const compare = comparisons[node.operator] ?? this.fail("expected a comparison");
    return compare(this.integer(node.left), this.integer(node.right));
  }
}

/** Reads C's `+ - * / % ?:`, `min` and `max` over the unbounded integers. Throws `InputError`. */
export function parseInteger(terms: Terms, text: string, lookup: Lookup): Polynomial {
  const reader = new Reader(terms, text, lookup);
  return reader.integer(reader.parse());
}

/** Reads comparisons of such expressions, joined by `&&`, `||` and `!`. Throws `InputError`. */
export function parseCondition(terms: Terms, text: string, lookup: Lookup): Formula {
  const reader = new Reader(terms, text, lookup);
  return reader.condition(reader.parse());
}
