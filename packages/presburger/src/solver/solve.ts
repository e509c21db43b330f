import type { Budget } from "@x/base";
import { boundsOn, euclidStep, realShadow, smallestTerm } from "./elimination";
import { abs, ceilDiv, floorDiv, type Int, neg } from "./int";
import { Pool } from "./pool";
import type { Row } from "./row";
import { search } from "./search";
import type { System } from "./system";

/** How to recover an eliminated variable from those that outlived it. */
type Step =
  | { readonly kind: "bounds"; readonly variable: number; readonly rows: readonly Row[] }
  | { readonly kind: "equality"; readonly variable: number; readonly row: Row }
  | { readonly kind: "substitution"; readonly variable: number; readonly row: Row };

/** What a solver learns besides its answer. */
export class Trace {
  /** Whether a step was taken that does not keep values as near 0 as they can be. */
  hasDetoured = false;
  /** If there is no point, there is none either of the rows that have no labels but these. */
  blame = 0;
}

/** Fourier–Motzkin gives way to the simplex when one step would add more rows than this. */
const MOST_GROWTH = 12;

/** Moves one variable to the value nearest 0 that the inequalities allow. Precondition: they allow one. */
export function settle(point: Int[], variable: number, rows: readonly Row[]): void {
  point[variable] = 0;
  let value: Int = 0;
  for (const row of rows) {
    const c = row.coefficient(variable);
    const rest = c === 0 ? 0 : row.evaluate(point);
    if (rest >= 0) continue;
    const needed = c > 0 ? ceilDiv(neg(rest), c) : floorDiv(rest, neg(c));
    if (abs(needed) > abs(value)) value = needed;
  }
  point[variable] = value;
}

function retrace(steps: readonly Step[], point: Int[]): Int[] {
  for (let k = steps.length - 1; k >= 0; k--) {
    const step = steps[k]!;
    if (step.kind === "bounds") settle(point, step.variable, step.rows);
    else if (step.kind === "substitution") point[step.variable] = step.row.evaluate(point);
    else {
      point[step.variable] = 0;
      const rest = step.row.evaluate(point);
      point[step.variable] = step.row.coefficient(step.variable) === 1 ? neg(rest) : rest;
    }
  }
  return point;
}

/** Removes a variable with the shortest equality that has a unit coefficient, or else shrinks the smallest coefficient. */
function useEquality(pool: Pool): Step {
  const { equalities } = pool;
  let best = -1;
  for (let k = 0; k < equalities.length; k++) {
    const { coefficients } = equalities[k]!;
    if (best >= 0 && coefficients.length >= equalities[best]!.coefficients.length) continue;
    if (coefficients.includes(1) || coefficients.includes(-1)) best = k;
  }
  if (best >= 0) {
    const row = equalities.splice(best, 1)[0]!;
    const variable = smallestTerm(row);
    pool.cancel(row, variable);
    return { kind: "equality", variable, row };
  }
  const size = (row: Row): Int => abs(row.coefficient(smallestTerm(row)));
  const row = equalities.reduce((a, b) => (size(b) < size(a) ? b : a));
  const variable = smallestTerm(row);
  const value = euclidStep(row, variable);
  pool.substitute(variable, value);
  return { kind: "substitution", variable, row: value };
}

/**
 * An integer point of the system, in which a missing entry is 0, or undefined if it has none.
 * Equalities go by unimodular substitution, then variables by Fourier–Motzkin while that is exact and cheap;
 * what is left goes to {@link search}.
 */
export function solve(system: System, budget: Budget, trace: Trace = new Trace()): Int[] | undefined {
  const pool = new Pool();
  for (const row of system.equalities) pool.addEquality(row);
  for (let k = 0; k < system.inequalities.length && pool.contradiction === undefined; k++)
    pool.addInequality(system.inequalities[k]!);
  const steps: Step[] = [];
  const point: Int[] = [];
  for (let paid = 0; ; ) {
    budget.spend(1 + pool.offered - paid);
    paid = pool.offered;
    if (pool.contradiction !== undefined) {
      trace.blame = pool.contradiction;
      return undefined;
    }
    if (pool.equalities.length > 0) {
      const step = useEquality(pool);
      if (step.kind === "substitution") trace.hasDetoured = true;
      steps.push(step);
      continue;
    }
    if (pool.violated === 0) return retrace(steps, point);
    const variable = pool.cheapVariable(MOST_GROWTH);
    if (variable >= 0) {
      const rows = pool.take(variable);
      steps.push({ kind: "bounds", variable, rows });
      for (const row of realShadow(boundsOn(rows, variable))) pool.addInequality(row);
      continue;
    }
    trace.hasDetoured = true;
    const rows = pool.takeViolatedComponent();
    const found = search(rows, (smaller) => solve(smaller, budget), budget);
    if (found === undefined) {
      trace.blame = rows.reduce((labels, row) => labels | row.labels, 0);
      return undefined;
    }
    for (const row of rows) for (const other of row.variables) point[other] = found[other] ?? 0;
  }
}
