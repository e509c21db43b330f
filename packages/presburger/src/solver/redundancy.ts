import type { Budget } from "@x/base";
import { cancel, smallestTerm } from "./elimination";
import { abs } from "./int";
import type { Row } from "./row";
import { Simplex } from "./simplex";
import { halfSpaces, type System, tidy } from "./system";

/**
 * The rows less those that the relaxation of the context and the remaining rows implies, trying the most
 * complicated first. Undefined if that relaxation is empty. By default a row need only hold at integer points.
 */
export function dropImplied(
  rows: readonly Row[],
  context: readonly Row[],
  budget: Budget,
  implies: (simplex: Simplex, row: Row) => boolean = (simplex, row) => simplex.implies(row),
): Row[] | undefined {
  const simplex = new Simplex([...rows, ...context], budget);
  if (!simplex.findVertex()) return undefined;
  const needed = rows.map(() => true);
  const order = [...rows.keys()].sort(
    (a, b) => rows[b]!.variables.length - rows[a]!.variables.length || b - a,
  );
  for (const index of order) {
    simplex.enforce(index, false);
    needed[index] = !implies(simplex, rows[index]!);
    if (!needed[index]) continue;
    simplex.enforce(index, true);
    simplex.findVertex();
  }
  return rows.filter((_, index) => needed[index]);
}

/** Gaussian elimination: each equality's pivot leaves the other equalities and, if it is a unit, the inequalities. */
function echelon(system: System): System | undefined {
  let equalities = system.equalities;
  let inequalities = system.inequalities;
  for (let k = 0; k < equalities.length; k++) {
    const equality = equalities[k]!;
    const pivot = smallestTerm(equality);
    if (pivot < 0) continue;
    equalities = equalities.map((row, index) => (index === k ? row : cancel(row, equality, pivot)));
    if (abs(equality.coefficient(pivot)) === 1)
      inequalities = inequalities.map((row) => cancel(row, equality, pivot));
  }
  return tidy({ equalities, inequalities });
}

/** Turns the inequalities that the relaxation keeps below 1 into equalities. Undefined if it is empty. */
export function exposeEqualities(system: System, budget: Budget): System | undefined {
  const simplex = new Simplex(halfSpaces(system), budget);
  if (!simplex.findVertex()) return undefined;
  const flat = system.inequalities.filter((row) => {
    const { numerator, denominator } = simplex.valueOf(row);
    return numerator < denominator && simplex.upperBound(row) === 0;
  });
  if (flat.length === 0) return system;
  return {
    equalities: [...system.equalities, ...flat],
    inequalities: system.inequalities.filter((row) => !flat.includes(row)),
  };
}

/** The same integer points with independent equalities and no implied inequality. Undefined if plainly empty. */
export function minimise(start: System, budget: Budget): System | undefined {
  let system = echelon(start);
  while (system !== undefined) {
    const exposed = exposeEqualities(system, budget);
    const reduced = exposed && echelon(exposed);
    const stable = reduced?.inequalities.length === system.inequalities.length;
    system = reduced;
    if (stable) break;
  }
  if (system === undefined) return undefined;
  const { equalities } = system;
  const inequalities = dropImplied(system.inequalities, halfSpaces({ equalities, inequalities: [] }), budget);
  return inequalities && { equalities, inequalities };
}
