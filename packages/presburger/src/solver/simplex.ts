import type { Budget } from "@x/base";
import { abs, add, floorDiv, type Int, mul, neg } from "./int";
import type { Row } from "./row";
import { variablesOf } from "./system";
import { accumulate, CONSTANT, DENOMINATOR, FIRST, pivot } from "./tableau";

/** A rational with a positive denominator. */
export interface Fraction {
  readonly numerator: Int;
  readonly denominator: Int;
}

/**
 * Exact linear programming over inequalities in free rational variables.
 *
 * The unknowns are the variables and then one slack for each inequality. Those in the columns are 0, and each
 * line gives another as (constant + Σ entry·column) / denominator. The search starts at the origin, so its
 * vertices tend to be near it. Bland's least-index rule ends every loop.
 */
export class Simplex {
  readonly variables: readonly number[];
  readonly #lines: Int[][] = [];
  readonly #lineUnknown: number[] = [];
  /** Indexed like a line, so the first two entries are unused. */
  readonly #columnUnknown: number[] = [-1, -1];
  /** Which unknowns must be at least 0. */
  readonly #restricted: boolean[] = [];
  readonly #budget: Budget;

  constructor(rows: readonly Row[], budget: Budget) {
    this.#budget = budget;
    this.variables = variablesOf(rows);
    for (let k = 0; k < this.variables.length; k++) {
      this.#columnUnknown.push(k);
      this.#restricted.push(false);
    }
    for (const row of rows) {
      this.#lines.push(this.#express(row));
      this.#lineUnknown.push(this.#restricted.push(true) - 1);
    }
    budget.spend(rows.length);
  }

  /** Moves to a point that satisfies every enforced inequality; false if there is none. */
  findVertex(): boolean {
    for (;;) {
      let violated = -1;
      for (let r = 0; r < this.#lines.length; r++) {
        const unknown = this.#lineUnknown[r]!;
        if (this.#lines[r]![CONSTANT]! >= 0 || !this.#restricted[unknown]) continue;
        if (violated < 0 || unknown < this.#lineUnknown[violated]!) violated = r;
      }
      if (violated < 0) return true;
      const column = this.#raisingColumn(this.#lines[violated]!);
      if (column < 0) return false;
      this.#pivot(violated, column);
    }
  }

  /** Turns an inequality, by its index, off or on. After turning one on, call {@link findVertex}. */
  enforce(index: number, on: boolean): void {
    this.#restricted[this.variables.length + index] = on;
  }

  /** The value of a form at the current vertex. Precondition: it has only this problem's variables. */
  valueOf(form: Row): Fraction {
    const line = this.#express(form);
    return { numerator: line[CONSTANT]!, denominator: line[DENOMINATOR]! };
  }

  /** The supremum of a form, or undefined if it has none. Precondition: at a feasible vertex. */
  maximum(form: Row): Fraction | undefined {
    if (form.variables.some((variable) => !this.variables.includes(variable))) return undefined;
    const objective = this.#express(form);
    this.#lines.push(objective);
    let column = this.#raisingColumn(objective);
    for (; column >= 0; column = this.#raisingColumn(objective)) {
      const blocking = this.#blockingLine(column, objective[column]! > 0);
      if (blocking < 0) break;
      this.#pivot(blocking, column);
    }
    this.#lines.pop();
    return column >= 0
      ? undefined
      : { numerator: objective[CONSTANT]!, denominator: objective[DENOMINATOR]! };
  }

  /** ⌊supremum⌋: no integer point gives the form more. */
  upperBound(form: Row): Int | undefined {
    const top = this.maximum(form);
    return top && floorDiv(top.numerator, top.denominator);
  }

  /** ⌈infimum⌉. */
  lowerBound(form: Row): Int | undefined {
    const top = this.upperBound(form.negated());
    return top === undefined ? undefined : neg(top);
  }

  /** Whether the relaxation shows that `row ≥ 0` at every integer point. */
  implies(row: Row): boolean {
    return (this.lowerBound(row) ?? -1) >= 0;
  }

  #express(form: Row): Int[] {
    const line: Int[] = [1, form.constant];
    while (line.length < this.#columnUnknown.length) line.push(0);
    for (let k = 0; k < form.variables.length; k++) {
      const unknown = this.variables.indexOf(form.variables[k]!);
      const factor = mul(form.coefficients[k]!, line[DENOMINATOR]!);
      const column = this.#columnUnknown.indexOf(unknown);
      if (column >= 0) line[column] = add(line[column]!, factor);
      else accumulate(line, factor, this.#lines[this.#lineUnknown.indexOf(unknown)]!);
    }
    return line;
  }

  /** The least unknown whose column can move so that the line grows. */
  #raisingColumn(line: readonly Int[]): number {
    let best = -1;
    for (let c = FIRST; c < line.length; c++) {
      const unknown = this.#columnUnknown[c]!;
      if (line[c] === 0 || (line[c]! < 0 && this.#restricted[unknown])) continue;
      if (best < 0 || unknown < this.#columnUnknown[best]!) best = c;
    }
    return best;
  }

  /** The restricted line that reaches 0 first when the column moves up or down. */
  #blockingLine(column: number, up: boolean): number {
    let best = -1;
    for (let r = 0; r < this.#lineUnknown.length; r++) {
      const line = this.#lines[r]!;
      const slope = line[column]!;
      if (slope === 0 || slope > 0 === up || !this.#restricted[this.#lineUnknown[r]!]) continue;
      if (best >= 0) {
        const ours = mul(line[CONSTANT]!, abs(this.#lines[best]![column]!));
        const theirs = mul(this.#lines[best]![CONSTANT]!, abs(slope));
        if (ours > theirs || (ours === theirs && this.#lineUnknown[r]! > this.#lineUnknown[best]!)) continue;
      }
      best = r;
    }
    return best;
  }

  #pivot(index: number, column: number): void {
    const entering = this.#columnUnknown[column]!;
    this.#columnUnknown[column] = this.#lineUnknown[index]!;
    this.#lineUnknown[index] = entering;
    this.#budget.spend(pivot(this.#lines[index]!, column, this.#lines));
  }
}
