import { boundsOn, cancel, darkConditions } from "./elimination";
import { add, divides } from "./int";
import type { Row } from "./row";

/** The inequalities in which one variable occurs. */
class Column {
  readonly rows: Row[] = [];
  lower = 0;
  upper = 0;
  /** Of those, the ones with a coefficient other than ±1. */
  steepLower = 0;
  steepUpper = 0;
  /** The rows that fail at the origin. */
  violated = 0;

  /** How many more rows there are after Fourier–Motzkin elimination, before duplicates go. */
  get growth(): number {
    return this.lower * this.upper - this.lower - this.upper;
  }
}

/** Past this growth, an elimination is not examined pair by pair for exactness. */
const MOST_CHECKED_GROWTH = 4;

/**
 * A system that is changed in place, indexed by variable so that an elimination costs only the rows that it
 * touches. Rows are kept tightened, with only the strongest of parallel ones.
 */
export class Pool {
  /** Set for good once a constraint is false on its own, or against its opposite: the labels that this rests on. */
  contradiction: number | undefined = undefined;
  /** How many inequalities fail at the origin. */
  violated = 0;
  /** How many rows have been offered: the measure of work. */
  offered = 0;
  readonly equalities: Row[] = [];
  readonly #columns: Column[] = [];

  addEquality(row: Row): void {
    this.offered++;
    if (row.content === 0 && row.constant === 0) return;
    if (row.content === 1 || (row.content !== 0 && divides(row.content, row.constant)))
      this.equalities.push(row.tightened());
    else this.contradiction ??= row.labels;
  }

  addInequality(loose: Row): void {
    this.offered++;
    if (loose.content === 0) {
      if (loose.constant < 0) this.contradiction ??= loose.labels;
      return;
    }
    const row = loose.tightened();
    while (this.#columns.length <= row.last) this.#columns.push(new Column());
    const neighbours = this.#columns[row.last]!.rows;
    let twin: Row | undefined;
    let opposite: Row | undefined;
    for (let k = 0; k < neighbours.length; k++) {
      const other = neighbours[k]!;
      const alignment = other.hash === row.hash || other.hash + row.hash === 0 ? other.alignment(row) : 0;
      if (alignment > 0) twin = other;
      else if (alignment < 0) opposite = other;
    }
    if (twin !== undefined) {
      if (twin.constant <= row.constant) return;
      this.#index(twin, -1);
    }
    const width = opposite === undefined ? 1 : add(opposite.constant, row.constant);
    if (width > 0) this.#index(row, 1);
    else if (width < 0) this.contradiction ??= row.labels | opposite!.labels;
    else {
      this.#index(opposite!, -1);
      this.equalities.push(row.labelled(opposite!.labels));
    }
  }

  /** Removes a variable with an equality, already taken out, in which its coefficient is ±1. */
  cancel(equality: Row, variable: number): void {
    this.#rewrite(variable, (row) => cancel(row, equality, variable));
  }

  substitute(variable: number, value: Row): void {
    this.#rewrite(variable, (row) => row.substitute(variable, value));
  }

  /** Removes and returns the inequalities that mention a variable. */
  take(variable: number): Row[] {
    const rows = this.#columns[variable]?.rows.slice() ?? [];
    for (let k = rows.length - 1; k >= 0; k--) this.#index(rows[k]!, -1);
    return rows;
  }

  /**
   * A variable whose elimination is exact and adds at most this many rows, or −1. One in a violated row goes
   * first if it adds none, since the search ends as soon as the origin satisfies what is left.
   */
  cheapVariable(mostGrowth: number): number {
    const columns = this.#columns;
    let best = -1;
    let bestGrowth = mostGrowth + 1;
    let urgent = -1;
    let urgentGrowth = 1;
    for (let variable = columns.length - 1; variable >= 0; variable--) {
      const column = columns[variable]!;
      if (column.rows.length === 0 || (column.steepLower > 0 && column.steepUpper > 0)) continue;
      const { growth } = column;
      if (growth < bestGrowth) {
        best = variable;
        bestGrowth = growth;
      }
      if (growth < urgentGrowth && column.violated > 0) {
        urgent = variable;
        urgentGrowth = growth;
      }
    }
    if (bestGrowth <= 0) return urgent >= 0 ? urgent : best;
    const checked = columns.findIndex(
      ({ rows, steepLower, steepUpper, growth }, variable) =>
        steepLower > 0 &&
        steepUpper > 0 &&
        growth < Math.min(bestGrowth, MOST_CHECKED_GROWTH + 1) &&
        darkConditions(boundsOn(rows, variable)).length === 0,
    );
    return checked >= 0 ? checked : best;
  }

  /** Removes and returns the inequalities that are linked, through shared variables, to one that fails at the origin. */
  takeViolatedComponent(): Row[] {
    const variables = new Set([this.#columns.findIndex(({ violated }) => violated > 0)]);
    const rows: Row[] = [];
    for (const variable of variables) {
      for (const row of this.take(variable)) {
        rows.push(row);
        for (const other of row.variables) variables.add(other);
      }
    }
    return rows;
  }

  #rewrite(variable: number, change: (row: Row) => Row): void {
    const { equalities } = this;
    for (let k = equalities.length - 1; k >= 0; k--) {
      const row = equalities[k]!;
      if (row.coefficient(variable) === 0) continue;
      equalities[k] = equalities[equalities.length - 1]!;
      equalities.pop();
      this.addEquality(change(row));
    }
    const rows = this.take(variable);
    for (let k = 0; k < rows.length; k++) this.addInequality(change(rows[k]!));
  }

  /** Enters (1) or removes (−1) an inequality. */
  #index(row: Row, step: 1 | -1): void {
    const violated = row.constant < 0 ? step : 0;
    this.violated += violated;
    for (let k = 0; k < row.variables.length; k++) {
      const column = this.#columns[row.variables[k]!]!;
      const c = row.coefficients[k]!;
      if (c > 0) {
        column.lower += step;
        if (c !== 1) column.steepLower += step;
      } else {
        column.upper += step;
        if (c !== -1) column.steepUpper += step;
      }
      column.violated += violated;
      if (step > 0) column.rows.push(row);
      else {
        const last = column.rows.pop()!;
        if (last !== row) column.rows[column.rows.indexOf(row)] = last;
      }
    }
  }
}
