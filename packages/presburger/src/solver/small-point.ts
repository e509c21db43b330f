import { Budget, withinBudget } from "@x/base";
import { abs, type Int, max } from "./int";
import type { Row } from "./row";
import { settle, solve, Trace } from "./solve";
import { box, halfSpaces, type System, variablesOf, withInequalities } from "./system";

/** Elimination alone gives each variable its best value given the others; only a huge one is worth a second look. */
const HUGE = 2 ** 20;
const POLISHING_STEPS = 4000;

/** The parts of a system that share no variable, and have a wanted one. */
function components({ equalities, inequalities }: System, wanted: (variable: number) => boolean): System[] {
  const parent: number[] = [];
  const root = (variable: number): number => {
    let top = variable;
    while (parent[top] !== top) top = parent[top]!;
    parent[variable] = top;
    return top;
  };
  for (const { variables, last } of [...equalities, ...inequalities]) {
    while (parent.length <= last) parent.push(parent.length);
    for (let k = 1; k < variables.length; k++) parent[root(variables[k]!)] = root(variables[0]!);
  }
  return [...new Set([...parent.keys()].filter(wanted).map(root))].map((top) => {
    const belongs = ({ last }: Row): boolean => last >= 0 && root(last) === top;
    return { equalities: equalities.filter(belongs), inequalities: inequalities.filter(belongs) };
  });
}

/** Moves a point, in place, to smaller and smaller solutions. If `thorough`, it also tries one variable at a time. */
function polish(system: System, point: Int[], thorough: boolean, budget: Budget): void {
  const rows = halfSpaces(system);
  const variables = variablesOf(rows);
  const size = (variable: number): Int => abs(point[variable] ?? 0);
  const settleAll = (): void => {
    for (const variable of variables) if (size(variable) !== 0) settle(point, variable, rows);
  };
  /** Looks for a point with the chosen variables within the limit, and no other beyond both it and its present size. */
  const shrink = (chosen: readonly number[], limit: number): boolean => {
    if (chosen.every((variable) => size(variable) <= limit)) return true;
    const boxes = variables.flatMap((v) =>
      box(v, chosen === variables || chosen[0] === v ? limit : max(limit, size(v))),
    );
    const smaller = solve(withInequalities(system, ...boxes), budget);
    if (smaller === undefined) return false;
    for (const variable of variables) point[variable] = smaller[variable] ?? 0;
    if (thorough) settleAll();
    return true;
  };
  if (thorough) settleAll();
  if (!thorough) shrink(variables, 2 ** 10);
  else if (shrink(variables, 16)) shrink(variables, 2);
  else if (!shrink(variables, 2 ** 10)) {
    for (const variable of variables) [2 ** 10, 2 ** 33].some((limit) => shrink([variable], limit));
  }
}

/** A point of the system with values as near 0 as a bounded effort gets them. */
export function smallPoint(
  system: System,
  budget: Budget,
  trace: Trace = new Trace(),
  polishingSteps: number = POLISHING_STEPS,
): Int[] | undefined {
  const point = solve(system, budget, trace);
  const detoured = trace.hasDetoured;
  if (point === undefined || polishingSteps === 0 || (!detoured && point.every((value) => abs(value) < HUGE)))
    return point;
  const allowance = new Budget(polishingSteps, budget.unit, budget);
  const large = (variable: number): boolean => abs(point[variable] ?? 0) >= (detoured ? 2 : HUGE);
  withinBudget(() => {
    for (const part of components(system, large)) polish(part, point, detoured, allowance);
  });
  return point;
}
