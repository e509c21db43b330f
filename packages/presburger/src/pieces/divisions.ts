import { abs, add, floorDiv, type Int, mul, neg, sub } from "../solver/int";
import { Row } from "../solver/row";
import type { System } from "../solver/system";

/**
 * A piece is a {@link System} in which the variables below some width are visible, and the rest are local:
 * existentially quantified. A local is a division when the constraints pin it to ⌊numerator / divisor⌋ of
 * visible variables and earlier divisions. A piece whose locals are all divisions can be negated.
 */
export interface Division {
  readonly variable: number;
  readonly numerator: Row;
  readonly divisor: Int;
  /** The one equality, or the two opposite inequalities, that pin it. */
  readonly rows: readonly Row[];
}

/** One more than the highest variable, and at least `width`. */
export function extent({ equalities, inequalities }: System, width: number): number {
  let end = width;
  for (const row of equalities) end = Math.max(end, row.last + 1);
  for (const row of inequalities) end = Math.max(end, row.last + 1);
  return end;
}

/** numerator − divisor·variable, which lies in 0 … divisor − 1. */
export function remainderOf({ variable, numerator, divisor }: Omit<Division, "rows">): Row {
  return numerator.minus(Row.term(variable, divisor));
}

/** The two inequalities that define a division. Some value of the variable always satisfies them. */
export function definitionOf(division: Omit<Division, "rows">): Row[] {
  const remainder = remainderOf(division);
  return [remainder, remainder.negated().shifted(add(division.divisor, -1))];
}

/** From 0 ≤ f − d·z ≤ spread < d. Any f + s with s ≤ d − 1 − spread will do; a round constant is preferred. */
function divisionFrom(variable: number, upper: Row, spread: Int, rows: readonly Row[]): Division {
  const divisor = neg(upper.coefficient(variable));
  const toMultiple = sub(neg(upper.constant), mul(divisor, floorDiv(neg(upper.constant), divisor)));
  const numerator = upper.without(variable).shifted(add(toMultiple, spread) < divisor ? toMultiple : 0);
  return { variable, numerator, divisor, rows };
}

/** The locals that the constraints pin, each after those that it depends on. */
export function divisionsOf({ equalities, inequalities }: System, width: number): Division[] {
  const divisions: Division[] = [];
  const onlyUnknown = (row: Row): number | undefined => {
    if (row.last < width) return undefined;
    const unknown = row.variables.filter(
      (v) => v >= width && !divisions.some(({ variable }) => variable === v),
    );
    return unknown.length === 1 ? unknown[0] : undefined;
  };
  const next = (): Division | undefined => {
    for (const row of equalities) {
      const variable = onlyUnknown(row);
      if (variable !== undefined)
        return divisionFrom(variable, row.coefficient(variable) < 0 ? row : row.negated(), 0, [row]);
    }
    for (const row of inequalities) {
      const variable = onlyUnknown(row);
      if (variable === undefined) continue;
      const opposite = inequalities.find((other) => other.hash === -row.hash && other.alignment(row) === -1);
      if (opposite === undefined) continue;
      const spread = add(row.constant, opposite.constant);
      const c = row.coefficient(variable);
      if (spread < abs(c)) return divisionFrom(variable, c < 0 ? row : opposite, spread, [row, opposite]);
    }
    return undefined;
  };
  for (let division = next(); division !== undefined; division = next()) divisions.push(division);
  return divisions;
}

/** Tells the locals that are not among these divisions. */
export function unpinned(divisions: readonly Division[], width: number): (variable: number) => boolean {
  return (variable) => variable >= width && !divisions.some((division) => division.variable === variable);
}
