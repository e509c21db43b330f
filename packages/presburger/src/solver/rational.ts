import type { Budget } from "@x/base";
import { boundsOn, cancelEverywhere, chooseVariable, realShadow } from "./elimination";
import { gcd } from "./int";
import { chooseEquality } from "./projection";
import { dropImplied } from "./redundancy";
import type { Row } from "./row";
import type { Simplex } from "./simplex";
import { halfSpaces, mapRows, type System } from "./system";

/** Without a common factor. Unlike tightening, this keeps every rational solution. */
function reduced(row: Row): Row {
  const common = gcd(row.content, row.constant);
  return common > 1 ? row.dividedBy(common) : row;
}

function impliesRationally(simplex: Simplex, row: Row): boolean {
  const excess = simplex.maximum(row.negated());
  return excess !== undefined && excess.numerator <= 0;
}

/**
 * The projection of a rational polyhedron, or undefined if it is empty: Gaussian elimination, then Fourier–Motzkin.
 * Implied rows go whenever a step has added rows, so their number follows the facets of the projections.
 */
export function rationalProjection(
  start: System,
  doomed: (variable: number) => boolean,
  budget: Budget,
): { system: System; exact: true } | undefined {
  let system = mapRows(start, reduced);
  for (let next = chooseEquality(system.equalities, doomed); next !== undefined; ) {
    budget.spend(1 + (system.inequalities.length >> 2));
    system = mapRows(cancelEverywhere(system, next.row, next.variable), reduced);
    next = chooseEquality(system.equalities, doomed);
  }
  const equalities = system.equalities.filter((row) => row.content !== 0 || row.constant !== 0);
  const flat = halfSpaces({ equalities, inequalities: [] });
  let rows: readonly Row[] | undefined = system.inequalities;
  for (
    let choice = chooseVariable(rows, doomed);
    choice !== undefined;
    choice = chooseVariable(rows, doomed)
  ) {
    const bounds = boundsOn(rows, choice.variable);
    budget.spend(1 + bounds.lower.length * bounds.upper.length);
    rows = realShadow(bounds).map(reduced);
    if (choice.growth > 0) rows = dropImplied(rows, flat, budget, impliesRationally);
    if (rows === undefined) return undefined;
  }
  const inequalities = dropImplied(rows, flat, budget, impliesRationally);
  return inequalities && { system: { equalities, inequalities }, exact: true };
}
