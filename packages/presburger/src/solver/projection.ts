import type { Budget } from "@x/base";
import {
  type Bounds,
  boundsOn,
  cancelEverywhere,
  chooseVariable,
  darkConditions,
  euclidStep,
  realShadow,
  smallestTerm,
} from "./elimination";
import { abs } from "./int";
import { dropImplied, minimise } from "./redundancy";
import type { Row } from "./row";
import { Simplex } from "./simplex";
import { solve } from "./solve";
import { halfSpaces, mapRows, type System, tidy } from "./system";

/** Implied rows are weeded out before a step that would add more rows than this. */
const MOST_GROWTH = 8;

/** The dark-shadow conditions that the real shadow, within the equalities, does not already imply. */
export function unmetDarkConditions(bounds: Bounds, equalities: readonly Row[], budget: Budget): Row[] {
  const simplex = new Simplex(halfSpaces({ equalities, inequalities: realShadow(bounds) }), budget);
  return simplex.findVertex() ? darkConditions(bounds).filter((row) => !simplex.implies(row)) : [];
}

/** Removes the implied inequalities. Undefined if the relaxation is empty. */
function weed({ equalities, inequalities }: System, budget: Budget): System | undefined {
  const needed = dropImplied(inequalities, halfSpaces({ equalities, inequalities: [] }), budget);
  return needed && { equalities, inequalities: needed };
}

/** The equality with a variable to remove that has the smallest coefficient, and that variable. */
export function chooseEquality(
  equalities: readonly Row[],
  doomed: (variable: number) => boolean,
): { row: Row; variable: number } | undefined {
  let best: { row: Row; variable: number } | undefined;
  for (const row of equalities) {
    const variable = smallestTerm(row, doomed);
    if (variable < 0) continue;
    if (best === undefined || abs(row.coefficient(variable)) < abs(best.row.coefficient(best.variable))) {
      best = { row, variable };
    }
  }
  return best;
}

/** A convex superset of the integer projection, and whether it is known to be no larger. Undefined if empty. */
export function convexProjection(
  start: System,
  doomed: (variable: number) => boolean,
  budget: Budget,
): { system: System; exact: boolean } | undefined {
  if (solve(start, budget) === undefined) return undefined;
  // Every step keeps the image of that point, so none of them can find a contradiction.
  let system = tidy(start)!;
  let exact = true;
  let weeded = false;
  for (; ; system = tidy(system)!) {
    budget.spend(1 + (system.inequalities.length >> 2));
    const equality = chooseEquality(system.equalities, doomed);
    if (equality !== undefined) {
      const { row, variable } = equality;
      const unit = abs(row.coefficient(variable)) === 1;
      if (unit || row.variables.filter(doomed).length === 1) {
        exact &&= unit;
        system = cancelEverywhere(system, row, variable);
      } else {
        const value = euclidStep(row, variable);
        system = mapRows(system, (other) => other.substitute(variable, value));
      }
      continue;
    }
    const choice = chooseVariable(system.inequalities, doomed);
    if (choice === undefined) return { system: minimise(system, budget)!, exact };
    weeded = !weeded && (choice.growth > MOST_GROWTH || !choice.exact);
    if (weeded) {
      system = weed(system, budget)!;
      continue;
    }
    const bounds = boundsOn(system.inequalities, choice.variable);
    budget.spend(bounds.lower.length * bounds.upper.length);
    exact &&= choice.exact || unmetDarkConditions(bounds, system.equalities, budget).length === 0;
    system = { equalities: system.equalities, inequalities: realShadow(bounds) };
  }
}
