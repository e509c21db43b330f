import type { Polynomial } from "@x/base";
import { nearestToZero } from "@x/base";
import { type Formula, holds } from "../formula";
import type { Terms } from "../terms";
import { compute, type Variable } from "../variable";

/** Values for all variables: the given ones, then by definition, and otherwise as small as their ranges allow. */
export class Valuation {
  readonly #derived = new Map<string, bigint>();
  /** The result of each operator on the operand values that it has been seen with. */
  #results: Map<string, bigint> | undefined;

  constructor(
    readonly terms: Terms,
    readonly given: ReadonlyMap<string, bigint>,
  ) {}

  readonly value = (name: string): bigint => {
    let value = this.given.get(name) ?? this.#derived.get(name);
    if (value === undefined) {
      const variable = this.terms.get(name);
      value = compute(variable.definition, this.value) ?? this.#free(variable);
      this.#derived.set(name, value);
    }
    return value;
  };

  /** Whether an application has been evaluated that neither its operator nor the given values decide. */
  get hasGuessed(): boolean {
    return this.#results !== undefined;
  }

  of(polynomial: Polynomial): bigint {
    return polynomial.evaluate(this.value);
  }

  satisfies(formula: Formula): boolean {
    return holds(formula, this.value);
  }

  #free({ definition, range }: Variable): bigint {
    if (definition.kind !== "apply") return nearestToZero(range);
    const questionOf = ({ operator, operands }: typeof definition): string =>
      `${operator.name} ${operands.map((operand) => this.of(operand)).join()}`;
    if (this.#results === undefined) {
      this.#results = new Map();
      for (const [name, value] of this.given) {
        const other = this.terms.get(name).definition;
        if (other.kind === "apply") this.#results.set(questionOf(other), value);
      }
    }
    return this.#results.get(questionOf(definition)) ?? nearestToZero(range);
  }
}
