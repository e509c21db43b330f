import type { Budget } from "@x/base";
import { type Int, neg } from "./solver/int";
import { Row } from "./solver/row";
import { smallPoint } from "./solver/small-point";
import { Trace } from "./solver/solve";

/**
 * Constraints over numbered variables, for a caller that searches through cases: where there is no solution, it
 * learns which of them are to blame. An integer is a `number` if it is a safe one, and otherwise a `bigint`.
 */
export class LabelledSystem {
  readonly #equalities: Row[] = [];
  readonly #inequalities: Row[] = [];

  /**
   * Adds constant + Σ coefficients[k]·x[variables[k]] = 0, or ≥ 0.
   * @param variables Distinct, in any order.
   * @param labels A set of up to 31 bits.
   */
  add(
    kind: "zero" | "nonnegative",
    variables: readonly number[],
    coefficients: readonly (number | bigint)[],
    constant: number | bigint,
    labels: number,
  ): void {
    const row = Row.unordered(variables, coefficients, constant, labels);
    (kind === "zero" ? this.#equalities : this.#inequalities).push(row);
  }

  /** Adds x[variable] ≥ bound (side 1) or x[variable] ≤ bound (side −1). */
  addBound(variable: number, side: number, bound: number | bigint, labels: number): void {
    this.#inequalities.push(new Row([variable], [side], side > 0 ? neg(bound) : bound, labels));
  }

  /**
   * A solution near 0, in which a missing entry is 0. Or else a set of labels such that the constraints that have no
   * others have no solution. Call it inside `withinBudget`.
   * @param polishingSteps How many steps may go on making the solution smaller.
   */
  solve(budget: Budget, polishingSteps: number): readonly Int[] | number {
    const trace = new Trace();
    const system = { equalities: this.#equalities, inequalities: this.#inequalities };
    return smallPoint(system, budget, trace, polishingSteps) ?? trace.blame;
  }
}
