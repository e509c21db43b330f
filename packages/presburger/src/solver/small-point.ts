import { Budget, withinBudget } from "@x/base";
import { abs, type Int } from "./int";
import { settle, solve } from "./solve";
import { box, halfSpaces, type System, variablesOf, withInequalities } from "./system";

/** Sizes within which a smaller point is sought. */
const LIMITS = [2, 16, 2 ** 10, 2 ** 20, 2 ** 33];
/** Elimination alone gives each variable its best value given the others; only a huge one is worth a second look. */
const HUGE = 2 ** 20;
const POLISHING_STEPS = 4000;

/** A point of the system with values as near 0 as a bounded effort gets them. */
export function smallPoint(system: System, budget: Budget): Int[] | undefined {
  let detoured = false;
  const first = solve(system, budget, () => {
    detoured = true;
  });
  if (first === undefined || (!detoured && first.every((value) => abs(value) < HUGE))) return first;
  let point = first;
  const rows = halfSpaces(system);
  const variables = variablesOf(rows);
  const size = (variable: number): Int => abs(point[variable] ?? 0);
  const allowance = new Budget(POLISHING_STEPS, budget.unit, budget);
  /** Looks for a point with the chosen variables within the limit, and no other beyond both it and its present size. */
  const shrink = (chosen: readonly number[], limit: number): boolean => {
    if (chosen.every((variable) => size(variable) <= limit)) return true;
    const boxes = variables.flatMap((v) => box(v, chosen.includes(v) || size(v) < limit ? limit : size(v)));
    const smaller = solve(withInequalities(system, ...boxes), allowance);
    if (smaller !== undefined) point = smaller;
    return smaller !== undefined;
  };
  const settleAll = (): void => {
    for (const variable of variables) if (size(variable) !== 0) settle(point, variable, rows);
  };
  settleAll();
  withinBudget(() => {
    if (LIMITS.slice(detoured ? 0 : 1, 3).some((limit) => shrink(variables, limit)) || !detoured) return;
    for (const variable of variables) LIMITS.slice(1).some((limit) => shrink([variable], limit));
  });
  settleAll();
  return point;
}
