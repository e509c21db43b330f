import type { Budget } from "@x/base";
import { concatenate, difference } from "../pieces/difference";
import { extent } from "../pieces/divisions";
import { simplifyAll } from "../pieces/simplify";
import { Row } from "../solver/row";
import { type System, tidy, withEqualities, withInequalities } from "../solver/system";
import { EVERYTHING } from "../union";
import { type ExpressionReader, type Value, valueOfRow } from "./expressions";
import type { Tokens } from "./tokens";

/** A disjunction. Variables that were made while reading it are existentially quantified. */
export type Formula = readonly System[];

const COMPARISONS = ["<", "<=", "=", "!=", ">=", ">"];

/** Reads conditions, into disjunctive normal form. */
export class FormulaReader {
  constructor(
    private readonly tokens: Tokens,
    private readonly expressions: ExpressionReader,
    private readonly budget: Budget,
  ) {}

  both(a: Formula, b: Formula): Formula {
    return a.flatMap((x) =>
      b.flatMap((y) => {
        this.budget.spend(1 + x.inequalities.length + y.inequalities.length);
        return tidy(concatenate(x, y)) ?? [];
      }),
    );
  }

  /** The condition that a variable has a value. */
  assign(variable: number, value: Value): Formula {
    return this.#compare(valueOfRow(Row.term(variable)), "=", value);
  }

  formula(): Formula {
    const outer = this.expressions.variables;
    const cases = [...this.#conjunction()];
    while (this.tokens.accept("or")) cases.push(...this.#conjunction());
    if (!this.tokens.accept("implies")) return cases;
    return [...this.#negate(cases, outer), ...this.tokens.nested(() => this.formula())];
  }

  #conjunction(): Formula {
    let formula = this.#literal();
    while (this.tokens.accept("and")) formula = this.both(formula, this.#literal());
    return formula;
  }

  /** The variables below `outer` are free in the formula. */
  #negate(formula: Formula, outer: number): Formula {
    const rest = difference([EVERYTHING], simplifyAll(formula, outer, this.budget), outer, this.budget);
    this.expressions.variables = rest.reduce((end, piece) => extent(piece, end), this.expressions.variables);
    return rest;
  }

  #literal(): Formula {
    const { tokens } = this;
    return tokens.nested(() => {
      const outer = this.expressions.variables;
      if (tokens.accept("not")) return this.#negate(this.#literal(), outer);
      if (tokens.accept("true")) return [EVERYTHING];
      if (tokens.accept("false")) return [];
      if (tokens.accept("exists")) return this.#exists();
      if (!this.#opensFormula()) return this.#chain();
      tokens.expect("(");
      const inner = this.formula();
      tokens.expect(")");
      return inner;
    });
  }

  /** Whether the next token is a parenthesis around a condition, not around an expression. */
  #opensFormula(): boolean {
    if (this.tokens.peek().text !== "(") return false;
    for (let ahead = 1, depth = 1; depth > 0 && this.tokens.peek(ahead).kind !== "end"; ahead++) {
      const { text } = this.tokens.peek(ahead);
      if (COMPARISONS.includes(text) || text === "true" || text === "false") return true;
      depth += text === "(" ? 1 : text === ")" ? -1 : 0;
    }
    return false;
  }

  #exists(): Formula {
    const { tokens, expressions } = this;
    const outside = expressions.scope;
    expressions.scope = new Map(outside);
    const enclosed = tokens.accept("(");
    const definitions = tokens.list((): Formula => {
      const variable = expressions.declare(tokens.name().text);
      return tokens.accept("=") ? this.assign(variable, expressions.expression()) : [EVERYTHING];
    });
    tokens.expect(":");
    const body = definitions.reduce((formula, definition) => this.both(definition, formula), this.formula());
    if (enclosed) tokens.expect(")");
    expressions.scope = outside;
    return body;
  }

  /** `0 <= i, j < n`: each value of a list against each of the next. */
  #chain(): Formula {
    const { tokens, expressions } = this;
    let formula: Formula = [EVERYTHING];
    let left = tokens.list(() => expressions.expression());
    if (!COMPARISONS.includes(tokens.peek().text)) tokens.expected("a comparison");
    while (COMPARISONS.includes(tokens.peek().text)) {
      const operator = tokens.next().text;
      const right = tokens.list(() => expressions.expression());
      for (const a of left)
        for (const b of right) formula = this.both(formula, this.#compare(a, operator, b));
      left = right;
    }
    return formula;
  }

  #compare(a: Value, operator: string, b: Value): Formula {
    if (operator === "!=") return [...this.#compare(a, "<", b), ...this.#compare(a, ">", b)];
    return this.expressions.pairUp(a, b).map(({ left, right, guard }) => {
      const excess = operator.startsWith("<") ? right.minus(left) : left.minus(right);
      if (operator === "=") return withEqualities(guard, excess);
      return withInequalities(guard, operator.endsWith("=") ? excess : excess.shifted(-1));
    });
  }
}
