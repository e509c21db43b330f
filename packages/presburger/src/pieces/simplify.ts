import type { Budget } from "@x/base";
import {
  boundsOn,
  cancel,
  cancelEverywhere,
  chooseVariable,
  darkConditions,
  euclidStep,
  realShadow,
} from "../solver/elimination";
import { abs, ceilDiv, floorDiv, sub } from "../solver/int";
import { chooseEquality } from "../solver/projection";
import { dropImplied, exposeEqualities } from "../solver/redundancy";
import { Row } from "../solver/row";
import { Simplex } from "../solver/simplex";
import { solve } from "../solver/solve";
import { halfSpaces, mapRows, type System, tidy, variablesOf } from "../solver/system";
import { type Division, divisionsOf, extent, unpinned } from "./divisions";

/** An elimination that would add more rows than this waits until implied rows are gone. */
const MOST_GROWTH = 16;

function substitute(system: System, variable: number, value: Row): System {
  return mapRows(system, (row) => row.substitute(variable, value));
}

/**
 * The change of variable that brings a division to its normal form, in which equal divisions look alike:
 * coefficients in (−d/2, d/2], the first of them positive, and a constant in [0, d).
 */
function normalisingChange({ variable, numerator, divisor }: Division): Row | undefined {
  const half = floorDiv(divisor, 2);
  const multiples = numerator.coefficients.map((c) => ceilDiv(sub(c, half), divisor));
  const whole = Row.unordered(numerator.variables, multiples, floorDiv(numerator.constant, divisor));
  if (whole.content !== 0 || whole.constant !== 0) return whole.plus(Row.term(variable));
  return (numerator.coefficients[0] ?? 0) < 0 ? Row.term(variable, -1) : undefined;
}

function simplifyDivision(
  system: System,
  division: Division,
  divisions: readonly Division[],
): System | undefined {
  const { variable, numerator, divisor, rows } = division;
  const mentions = (row: Row): boolean => !rows.includes(row) && row.coefficient(variable) !== 0;
  if (rows.length === 1 && (system.equalities.some(mentions) || system.inequalities.some(mentions))) {
    return mapRows(system, (row) => (mentions(row) ? cancel(row, rows[0]!, variable) : row));
  }
  const change = normalisingChange(division);
  if (change !== undefined) return substitute(system, variable, change);
  const twin = divisions.find((other) => other.divisor === divisor && other.numerator.equals(numerator))!;
  if (twin !== division) return substitute(system, variable, Row.term(twin.variable));
  if (rows.length === 1 || divisions.some((other) => other.numerator.coefficient(variable) !== 0))
    return undefined;
  if (system.equalities.some(mentions)) return undefined;
  const bounds = boundsOn(system.inequalities, variable);
  return darkConditions(bounds).length > 0
    ? undefined
    : { equalities: system.equalities, inequalities: realShadow(bounds) };
}

/** One exact step towards fewer and plainer locals, if there is one that needs no case split. */
function simplifyLocals(system: System, width: number, mostGrowth: number): System | undefined {
  if (extent(system, width) === width) return undefined;
  const unit = chooseEquality(system.equalities, (variable) => variable >= width);
  if (unit !== undefined && abs(unit.row.coefficient(unit.variable)) === 1) {
    return cancelEverywhere(system, unit.row, unit.variable);
  }
  const divisions = divisionsOf(system, width);
  const unknown = unpinned(divisions, width);
  const mixed = chooseEquality(system.equalities, unknown);
  if (mixed !== undefined) return substitute(system, mixed.variable, euclidStep(mixed.row, mixed.variable));
  const choice = chooseVariable(system.inequalities, unknown);
  if (choice?.exact && choice.growth <= mostGrowth) {
    return {
      equalities: system.equalities,
      inequalities: realShadow(boundsOn(system.inequalities, choice.variable)),
    };
  }
  for (const division of divisions) {
    const simpler = simplifyDivision(system, division, divisions);
    if (simpler !== undefined) return simpler;
  }
  return undefined;
}

/** Uses each equality among visible variables to remove its last variable from the other rows. */
function triangulate(start: System, width: number): System {
  let system = start;
  for (let k = 0; k < system.equalities.length; k++) {
    const equality = system.equalities[k]!.tightened();
    const pivot = equality.last;
    if (pivot < 0 || pivot >= width) continue;
    const unit = abs(equality.coefficient(pivot)) === 1;
    const reduce = (row: Row): Row => cancel(row, equality, pivot);
    system = {
      equalities: system.equalities.map((row, index) =>
        index !== k && (unit || row.last < width) ? reduce(row) : row,
      ),
      inequalities: unit ? system.inequalities.map(reduce) : system.inequalities,
    };
  }
  return system;
}

/** Gives a value to a local for which the relaxation leaves only one. */
function fixLocal(system: System, width: number, budget: Budget): System | undefined {
  if (extent(system, width) === width) return undefined;
  const simplex = new Simplex(halfSpaces(system), budget);
  simplex.findVertex();
  for (const variable of simplex.variables.filter((v) => v >= width)) {
    const low = simplex.lowerBound(Row.term(variable));
    if (low !== undefined && low === simplex.upperBound(Row.term(variable))) {
      return substitute(system, variable, Row.constant(low));
    }
  }
  return undefined;
}

/** Numbers the locals from `width` up, divisions first. */
function compact(system: System, width: number, divisions: readonly Division[]): System {
  if (extent(system, width) === width) return system;
  const others = variablesOf([...system.equalities, ...system.inequalities]).filter(
    unpinned(divisions, width),
  );
  const order = [...divisions.map(({ variable }) => variable), ...others];
  return mapRows(system, (row) =>
    row.last < width ? row : row.renamed((v) => (v < width ? v : width + order.indexOf(v))),
  );
}

/**
 * The same set of visible points with as few locals and constraints as exact steps give, or undefined if it
 * has none. Every stored piece has been through here, so none is empty.
 */
export function simplify(start: System, width: number, budget: Budget): System | undefined {
  if (solve(start, budget) === undefined) return undefined;
  // Every step is exact, so none of them can find a contradiction.
  let system = tidy(start)!;
  for (;;) {
    budget.spend(1 + (system.inequalities.length >> 2));
    const simpler = simplifyLocals(system, width, MOST_GROWTH);
    if (simpler !== undefined) {
      system = tidy(simpler)!;
      continue;
    }
    const reduced = tidy(triangulate(system, width))!;
    const exposed =
      reduced.inequalities.length < system.inequalities.length ? reduced : exposeEqualities(reduced, budget)!;
    if (exposed.inequalities.length < system.inequalities.length) {
      system = tidy(exposed)!;
      continue;
    }
    const { equalities, inequalities } = exposed;
    const divisions = divisionsOf(exposed, width);
    const pinning = inequalities.filter((row) => divisions.some(({ rows }) => rows.includes(row)));
    const free = inequalities.filter((row) => !pinning.includes(row));
    const needed = dropImplied(free, halfSpaces({ equalities, inequalities: pinning }), budget)!;
    system = { equalities, inequalities: [...pinning, ...needed] };
    const further =
      fixLocal(system, width, budget) ?? simplifyLocals(system, width, Number.POSITIVE_INFINITY);
    if (further === undefined) return compact(system, width, divisions);
    budget.spend(further.inequalities.length);
    system = tidy(further)!;
  }
}

export function simplifyAll(systems: readonly System[], width: number, budget: Budget): System[] {
  return systems.flatMap((system) => simplify(system, width, budget) ?? []);
}
