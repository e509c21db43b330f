import { type Budget, max } from "@x/base";
import { abs, add, divides, floorDiv, fromBig, type Int, neg, roundDiv, sub } from "./int";
import { reducedBasis } from "./lattice";
import { Row } from "./row";
import { Simplex } from "./simplex";
import type { System } from "./system";

/** Decides a system of lower dimension. */
type Solve = (system: System) => Int[] | undefined;

/** A variable with at most this many values is split on at once. */
const FEW_VALUES = 3;

function roundedVertex(simplex: Simplex): Int[] {
  const point: Int[] = [];
  for (const variable of simplex.variables) {
    const { numerator, denominator } = simplex.valueOf(Row.term(variable));
    point[variable] = roundDiv(numerator, denominator);
  }
  return point;
}

/**
 * Rounding moves a·x by at most ‖a‖₁/2, so a rational point with that much slack rounds to a solution.
 * One exists whenever the recession cone has full dimension.
 */
function roundInterior(rows: readonly Row[], budget: Budget): Int[] | undefined {
  const margin = (row: Row): Int =>
    floorDiv(
      row.coefficients.reduce<Int>((sum, c) => add(sum, abs(c)), 0),
      2,
    );
  // The rounded value is an integer and at least −1/2, so rounding the margin down is safe.
  const inner = new Simplex(
    rows.map((row) => row.shifted(neg(margin(row)))),
    budget,
  );
  return inner.findVertex() ? roundedVertex(inner) : undefined;
}

/** Tries the slices x[variable] = low … high from the middle outwards, where they are widest. */
function slice(rows: readonly Row[], variable: number, low: Int, high: Int, solve: Solve): Int[] | undefined {
  const attempt = (value: Int): Int[] | undefined =>
    solve({ equalities: [Row.term(variable, 1, neg(value))], inequalities: rows });
  if (high < low) return undefined;
  let down = floorDiv(add(low, high), 2);
  for (let up = add(down, 1); down >= low || up <= high; down = add(down, -1), up = add(up, 1)) {
    const point = (down >= low ? attempt(down) : undefined) ?? (up <= high ? attempt(up) : undefined);
    if (point !== undefined) return point;
  }
  return undefined;
}

/**
 * Lenstra's method. If row i ranges over [0, wᵢ] in the polyhedron, the norm Σ (aᵢ·x / wᵢ)² describes its shape
 * within a factor that depends only on the number of rows. In a basis reduced for that norm, either the last
 * coordinate takes few values or the middle slice holds a point, so the size of the coefficients hardly matters.
 * Precondition: some row is bounded above.
 */
function sliceThinnest(
  rows: readonly Row[],
  simplex: Simplex,
  solve: Solve,
  budget: Budget,
): Int[] | undefined {
  const { variables } = simplex;
  const bounded: { row: Row; width: bigint }[] = [];
  for (const row of rows) {
    const width = simplex.upperBound(row);
    if (width === 0) return solve({ equalities: [row], inequalities: rows });
    if (width !== undefined) bounded.push({ row, width: BigInt(width) });
  }
  const scale = 4n * bounded.reduce((widest, { width }) => max(widest, width), 1n);
  const matrix = bounded.map(({ row, width }) =>
    variables.map((v) => BigInt(row.coefficient(v)) * (scale / width)),
  );
  const basis = reducedBasis(matrix, variables.length, budget);
  // Old variables as forms in the new ones, which reuse their numbers.
  const old = new Map(
    variables.map((v, k) => [
      v,
      Row.unordered(
        variables,
        basis.map((vector) => fromBig(vector[k]!)),
        0,
      ),
    ]),
  );
  const changed = rows.map((row) =>
    row.variables.reduce(
      (sum, v, k) => sum.combine(1, old.get(v)!, row.coefficients[k]!),
      Row.constant(row.constant),
    ),
  );
  const relaxed = new Simplex(changed, budget);
  relaxed.findVertex();
  const thin = Row.term(variables.at(-1)!);
  const found = slice(changed, thin.last, relaxed.lowerBound(thin)!, relaxed.upperBound(thin)!, solve);
  if (found === undefined) return undefined;
  const point: Int[] = [];
  for (const [variable, form] of old) point[variable] = form.evaluate(found);
  return point;
}

/** An integer point of inequalities from which no variable can be eliminated both exactly and cheaply. */
export function search(rows: readonly Row[], solve: Solve, budget: Budget): Int[] | undefined {
  const simplex = new Simplex(rows, budget);
  if (!simplex.findVertex()) return undefined;
  const rounded = roundedVertex(simplex);
  if (rows.every((row) => row.evaluate(rounded) >= 0)) return rounded;
  const fractional = simplex.variables.filter((variable) => {
    const { numerator, denominator } = simplex.valueOf(Row.term(variable));
    return !divides(denominator, numerator);
  });
  let narrow: { variable: number; low: Int; high: Int } | undefined;
  for (const variable of fractional) {
    const low = simplex.lowerBound(Row.term(variable));
    const high = low === undefined ? undefined : simplex.upperBound(Row.term(variable));
    if (low === undefined || high === undefined) continue;
    if (sub(high, low) < (narrow ? sub(narrow.high, narrow.low) : FEW_VALUES))
      narrow = { variable, low, high };
    if (high <= low) break;
  }
  if (narrow !== undefined) return slice(rows, narrow.variable, narrow.low, narrow.high, solve);
  return roundInterior(rows, budget) ?? sliceThinnest(rows, simplex, solve, budget);
}
