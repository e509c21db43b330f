import type { Budget } from "@x/base";
import { type Constraint, Names } from "./constraints";
import { leastPoint, origin } from "./solver/dual-simplex";
import type { Int } from "./solver/int";
import type { Row } from "./solver/row";
import { halfSpaces, tidy } from "./solver/system";

/**
 * Constraints on integer variables that are at least 0, with their lexicographically least solution. It is
 * immutable, and adding constraints resumes from that solution, which suits a branching search.
 */
export class IntegerProgram {
  private constructor(
    private readonly names: Names,
    private readonly rows: readonly Row[],
    private readonly tableau: readonly Int[][],
    private readonly point: readonly Int[],
  ) {}

  /** With no constraint. The first variable is the most important to keep small. */
  static over(variables: readonly string[]): IntegerProgram {
    const names = new Names(variables);
    return new IntegerProgram(names, [], origin(names.list.length), []);
  }

  /** A variable's value in the least solution. */
  value(variable: string): bigint {
    this.#check([variable]);
    return BigInt(this.point[this.names.number(variable)] ?? 0);
  }

  /**
   * With more constraints, or undefined if they leave no solution. That is sure to be found if the variables are
   * bounded. When the budget runs out, this unwinds to the caller's `withinBudget`.
   */
  with(constraints: readonly Constraint[], budget: Budget): IntegerProgram | undefined {
    for (const { form } of constraints) this.#check(form.variables());
    const added = tidy(this.names.system(constraints));
    if (added === undefined) return undefined;
    const rows = [...this.rows, ...halfSpaces(added)];
    const tableau = this.tableau.map((line) => line.slice());
    budget.spend(constraints.length + tableau.length);
    const point = leastPoint(tableau, rows, budget);
    return point && new IntegerProgram(this.names, rows, tableau, point);
  }

  #check(variables: readonly string[]): void {
    const stranger = variables.find((name) => !this.names.has(name));
    if (stranger !== undefined) throw new RangeError(`the program has no variable ${stranger}`);
  }
}
