import type { Budget } from "@x/base";
import {
  boundsOn,
  cancelEverywhere,
  chooseVariable,
  euclidStep,
  realShadow,
  smallestTerm,
} from "./elimination";
import { abs, ceilDiv, floorDiv, type Int, neg } from "./int";
import type { Row } from "./row";
import { search } from "./search";
import { mapRows, type System, tidy } from "./system";

/** How to recover an eliminated variable from those that outlived it. */
type Step =
  | { readonly kind: "bounds"; readonly variable: number; readonly rows: readonly Row[] }
  | { readonly kind: "equality"; readonly variable: number; readonly row: Row }
  | { readonly kind: "substitution"; readonly variable: number; readonly row: Row };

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

/**
 * An integer point of the system, in which a missing entry is 0, or undefined if it has none.
 * Equalities go by unimodular substitution, then variables by Fourier–Motzkin while that is exact and cheap;
 * what is left goes to {@link search}.
 *
 * @param onDetour Called when a step is taken that does not keep values as near 0 as they can be.
 */
export function solve(start: System, budget: Budget, onDetour?: () => void): Int[] | undefined {
  const steps: Step[] = [];
  for (let system = tidy(start); system !== undefined; system = tidy(system)) {
    const { equalities, inequalities } = system;
    budget.spend(1 + ((equalities.length + inequalities.length) >> 2));
    if (equalities.length > 0) {
      const row = equalities.find(
        ({ coefficients }) => coefficients.includes(1) || coefficients.includes(-1),
      );
      if (row !== undefined) {
        const variable = smallestTerm(row);
        steps.push({ kind: "equality", variable, row });
        system = cancelEverywhere(system, row, variable);
      } else {
        const variable = smallestTerm(equalities[0]!);
        const value = euclidStep(equalities[0]!, variable);
        steps.push({ kind: "substitution", variable, row: value });
        system = mapRows(system, (other) => other.substitute(variable, value));
        onDetour?.();
      }
      continue;
    }
    if (inequalities.every(({ constant }) => constant >= 0)) return retrace(steps, []);
    const { variable, exact, growth } = chooseVariable(inequalities)!;
    if (!exact || growth > MOST_GROWTH) {
      onDetour?.();
      const point = search(inequalities, (smaller) => solve(smaller, budget), budget);
      return point && retrace(steps, point);
    }
    const bounds = boundsOn(inequalities, variable);
    steps.push({ kind: "bounds", variable, rows: bounds.lower.concat(bounds.upper) });
    system = { equalities, inequalities: realShadow(bounds) };
  }
  return undefined;
}
