import { abs, add, floorDiv, gcd, type Int, mul, neg, roundDiv } from "./int";
import { Row } from "./row";
import type { System } from "./system";

/** Removes a variable from `row` with a multiple of an equality, keeping the row's sign. */
export function cancel(row: Row, equality: Row, variable: number): Row {
  const c = row.coefficient(variable);
  if (c === 0) return row;
  const a = equality.coefficient(variable);
  return row.combine(abs(a), equality, a > 0 ? neg(c) : c);
}

/** Uses up an equality to remove a variable. Exact over the integers if its coefficient there is ±1. */
export function cancelEverywhere(system: System, equality: Row, variable: number): System {
  const equalities: Row[] = [];
  for (const row of system.equalities) if (row !== equality) equalities.push(cancel(row, equality, variable));
  return { equalities, inequalities: system.inequalities.map((row) => cancel(row, equality, variable)) };
}

/** The eligible variable of the row with the smallest coefficient, the last on a tie; −1 if there is none. */
export function smallestTerm(row: Row, eligible?: (variable: number) => boolean): number {
  let best = -1;
  let size: Int = 0;
  for (let k = 0; k < row.variables.length; k++) {
    if (eligible !== undefined && !eligible(row.variables[k]!)) continue;
    const candidate = abs(row.coefficients[k]!);
    if (best >= 0 && candidate > size) continue;
    best = row.variables[k]!;
    size = candidate;
  }
  return best;
}

/**
 * One round of Euclid's algorithm on the coefficients of a·x + Σ bⱼ·yⱼ + c: the unimodular substitution
 * x ↦ x − Σ round(bⱼ/a)·yⱼ − round(c/a), which leaves every other term at most |a|/2 in size.
 */
export function euclidStep(row: Row, variable: number): Row {
  const a = row.coefficient(variable);
  const reduce = (b: Int): Int => (a > 0 ? neg(roundDiv(b, a)) : roundDiv(b, neg(a)));
  const coefficients = row.coefficients.map((b, k) => (row.variables[k] === variable ? 1 : reduce(b)));
  return Row.unordered(row.variables, coefficients, reduce(row.constant));
}

/** Inequalities sorted by the sign of one variable's coefficient. */
export interface Bounds {
  readonly variable: number;
  readonly lower: Row[];
  readonly upper: Row[];
  readonly others: Row[];
}

export function boundsOn(rows: readonly Row[], variable: number): Bounds {
  const bounds: Bounds = { variable, lower: [], upper: [], others: [] };
  for (let k = 0; k < rows.length; k++) {
    const c = rows[k]!.coefficient(variable);
    (c === 0 ? bounds.others : c > 0 ? bounds.lower : bounds.upper).push(rows[k]!);
  }
  return bounds;
}

/** Fourier–Motzkin: a·x + l ≥ 0 and −b·x + u ≥ 0 have a rational solution iff b·l + a·u ≥ 0. */
export function realShadow({ variable, lower, upper, others }: Bounds): Row[] {
  const rows = others.slice();
  for (const low of lower) {
    const a = low.coefficient(variable);
    for (const high of upper) {
      const b = neg(high.coefficient(variable));
      const common = a === 1 ? 1 : gcd(a, b);
      rows.push(low.combine(floorDiv(b, common), high, floorDiv(a, common)));
    }
  }
  return rows;
}

/**
 * Pugh's dark shadow: b·l + a·u ≥ (a − 1)(b − 1) leaves room for an integer. Returns those of these
 * conditions that ask more than the real shadow; with none, the real shadow is the integer projection.
 */
export function darkConditions({ variable, lower, upper }: Bounds): Row[] {
  const rows: Row[] = [];
  for (const low of lower) {
    const a = low.coefficient(variable);
    if (a === 1) continue;
    for (const high of upper) {
      const b = neg(high.coefficient(variable));
      if (b === 1) continue;
      const real = low.combine(b, high, a);
      const dark = real.shifted(neg(mul(add(a, -1), add(b, -1)))).tightened();
      const same =
        real.content === 0 ? dark.constant >= 0 || real.constant < 0 : dark.equals(real.tightened());
      if (!same) rows.push(dark);
    }
  }
  return rows;
}

/** A variable to eliminate from inequalities. */
export interface Choice {
  readonly variable: number;
  /** How many more rows its real shadow has, before duplicates go. */
  readonly growth: number;
  readonly exact: boolean;
}

/** The eligible variable whose elimination adds the fewest rows, among the exact ones if there are any. */
export function chooseVariable(
  rows: readonly Row[],
  eligible?: (variable: number) => boolean,
): Choice | undefined {
  // For each variable: lower bounds, upper bounds, and flags for a non-unit lower (1) or upper (2) one.
  const counts: number[] = [];
  for (let r = 0; r < rows.length; r++) {
    const { variables, coefficients } = rows[r]!;
    for (let k = 0; k < variables.length; k++) {
      const at = 3 * variables[k]!;
      const c = coefficients[k]!;
      while (counts.length <= at) counts.push(0, 0, 0);
      counts[c > 0 ? at : at + 1]!++;
      if (c !== 1 && c !== -1) counts[at + 2]! |= c > 0 ? 1 : 2;
    }
  }
  let best = -1;
  let bestGrowth = 0;
  let doubtful: Choice[] | undefined;
  for (let variable = counts.length / 3 - 1; variable >= 0; variable--) {
    const lower = counts[3 * variable]!;
    const upper = counts[3 * variable + 1]!;
    if (lower + upper === 0 || (eligible !== undefined && !eligible(variable))) continue;
    const growth = lower * upper - lower - upper;
    if (counts[3 * variable + 2] === 3) {
      doubtful ??= [];
      doubtful.push({ variable, growth, exact: false });
    } else if (best < 0 || growth < bestGrowth) {
      best = variable;
      bestGrowth = growth;
    }
  }
  const unit = best < 0 ? undefined : { variable: best, growth: bestGrowth, exact: true };
  if (doubtful === undefined || (unit !== undefined && unit.growth <= 0)) return unit;
  doubtful.sort((a, b) => a.growth - b.growth);
  for (const choice of doubtful) {
    if (choice.growth > 4 || (unit !== undefined && choice.growth >= unit.growth)) break;
    if (darkConditions(boundsOn(rows, choice.variable)).length === 0) return { ...choice, exact: true };
  }
  return unit ?? doubtful[0];
}
