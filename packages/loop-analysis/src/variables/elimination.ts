import { Polynomial } from "@x/base";
import type { Variable } from "@x/domain";
import type { Symbols } from "@x/domain/ir";
import type { Equation } from "./equations";
import { identityOf } from "./holder";

/** Whether the variable can be written in terms of its operands, and so needs no name of its own. */
export function isFormula({ definition }: Variable): boolean {
  return definition.kind === "apply" ? definition.operator.format !== undefined : "operands" in definition;
}

/** divisor · variable = multiple. */
interface Solved {
  readonly multiple: Polynomial;
  readonly divisor: Polynomial;
}

/**
 * Expresses what has no name, such as an iteration number, through the source's variables. Each equation is solved
 * for one such thing, as in Gaussian elimination.
 */
export class Elimination {
  readonly #solved = new Map<string, Solved>();
  /** What the symbols for the source's variables stand for. */
  readonly #meanings = new Map<string, Polynomial>();

  constructor(
    readonly symbols: Symbols,
    readonly isNamed: (value: Polynomial) => boolean,
  ) {}

  /** The name of the new symbol for the equation's holder; undefined if the equation has nothing to solve for. */
  add({ holder, value, range, scale = 1n, unknown }: Equation): string | undefined {
    const { terms } = this.symbols;
    const known = this.forwards(value);
    const options = known.variables().flatMap((name) => {
      const line = unknown === undefined || name === unknown ? known.linearIn(name) : undefined;
      const isUsable =
        line !== undefined && this.isNamed(line.slope) && !this.isNamed(Polynomial.variable(name));
      return isUsable ? [{ variable: terms.get(name), ...line }] : [];
    });
    // A pointer gives its base. Otherwise the innermost unknown goes first, and a unit slope needs no division.
    const rank = ({ variable, slope }: (typeof options)[number]): number =>
      (this.symbols.isPointer(variable) ? 100 : 0) +
      (variable.scope?.depth ?? 0) +
      (slope.degree > 0 ? -50 : slope.content === 1n ? 0.5 : 0);
    const chosen = options.sort((a, b) => rank(b) - rank(a))[0];
    if (chosen === undefined) return undefined;
    const symbol = terms.symbol(identityOf(holder), range);
    this.#meanings.set(`${symbol}`, terms.floor(value, scale));
    this.#solved.set(chosen.variable.name, {
      multiple: symbol.times(scale).minus(chosen.rest),
      divisor: chosen.slope,
    });
    return `${symbol}`;
  }

  /** Whether the variable is a symbol for one of the source's. */
  introduced(name: string): boolean {
    return this.#meanings.has(name);
  }

  /** The same value in terms of the source's variables, as far as it can be. */
  forwards(value: Polynomial): Polynomial {
    const { terms } = this.symbols;
    let result = value;
    let parts: Variable[] | undefined;
    for (const [name, solved] of this.#solved) {
      parts ??= terms.support([result], isFormula);
      if (!parts.includes(terms.get(name))) continue;
      result = this.#without(name, solved, result);
      parts = undefined;
    }
    return result;
  }

  /** The inverse of {@link Elimination.forwards}. */
  backwards(value: Polynomial): Polynomial {
    return this.#meanings.size === 0
      ? value
      : this.symbols.terms.rewriter(({ name }) => this.#meanings.get(name))(value);
  }

  #without(name: string, { multiple, divisor }: Solved, value: Polynomial): Polynomial {
    const { terms } = this.symbols;
    const divideExactly = (form: Polynomial): Polynomial => {
      const line = form.mentions((other) => other === name) ? form.linearIn(name) : undefined;
      const slope = line?.slope.dividedBy(divisor);
      return slope?.remainder.isZero ? line!.rest.plus(slope.quotient.times(multiple)) : form;
    };
    const sign = divisor.constantTerm < 0n ? -1n : 1n;
    // The solution may mention what it solves for, as k = x − (char)k does. Such a part must stay as it is.
    const own = terms.support([multiple], isFormula);
    const isCircular = own.includes(terms.get(name));
    return terms.rewriter((variable) => {
      if (isCircular && own.includes(variable)) return variable.self;
      if (variable.name === name && divisor.degree === 0)
        return terms.quotient(multiple.times(sign), divisor.times(sign));
      // An element is named as a whole.
      return isFormula(variable) ? undefined : Polynomial.variable(variable.name);
    }, divideExactly)(value);
  }
}
