import type { Polynomial } from "@x/base";
import { type Formula, holds } from "../formula";
import { nearestToZero } from "../interval";
import type { Terms } from "../terms";
import { compute, type Variable } from "../variable";

/** Values for all variables: the given ones, then by definition, and otherwise as small as their ranges allow. */
export class Valuation {
  readonly #derived = new Map<string, bigint>();
  /** The first variable seen for each operator and operand values, which later ones must agree with. */
  readonly #applications = new Map<string, string>();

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

  of(polynomial: Polynomial): bigint {
    return polynomial.evaluate(this.value);
  }

  satisfies(formula: Formula): boolean {
    return holds(formula, this.value);
  }

  /** The applications of operators that have been given a value so far, one for each distinct question. */
  applications(): Variable[] {
    return [...this.#applications.values()].map((name) => this.terms.get(name));
  }

  /** An earlier variable that applies the same operator to the same values, if there is one. */
  twinOf({ name, definition }: Variable): string | undefined {
    if (definition.kind !== "apply") return undefined;
    const key = `${definition.operator.name} ${definition.operands.map((operand) => this.of(operand)).join()}`;
    const twin = this.#applications.get(key);
    if (twin === undefined) this.#applications.set(key, name);
    return twin === name ? undefined : twin;
  }

  #free(variable: Variable): bigint {
    const twin = this.twinOf(variable);
    return twin === undefined ? nearestToZero(variable.range) : this.value(twin);
  }
}
