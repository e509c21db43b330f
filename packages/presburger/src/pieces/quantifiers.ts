import type { Budget } from "@x/base";
import { type Bounds, boundsOn, realShadow } from "../solver/elimination";
import { abs, add, floorDiv, type Int, max, mul, neg, sub } from "../solver/int";
import { unmetDarkConditions } from "../solver/projection";
import type { Row } from "../solver/row";
import { type System, variablesOf, withEqualities, withInequalities } from "../solver/system";
import { divisionsOf, unpinned } from "./divisions";
import { simplifyAll } from "./simplify";

/** One way to get rid of a local, as cases whose union is the piece. */
interface Split {
  readonly cost: Int;
  cases(): System[];
}

/**
 * If any value of z fits, the extreme one does, and it is within one step of some bound a·z + l ≥ 0 on that
 * side: a·z + l < a. When l has no other unknown local, that makes z a division.
 */
function byTightestBound(system: System, variable: number, side: readonly Row[]): Split {
  const tight = (row: Row): Row => row.negated().shifted(add(abs(row.coefficient(variable)), -1));
  return { cost: side.length, cases: () => side.map((row) => withInequalities(system, tight(row))) };
}

/**
 * The Omega test's split. A point outside the dark shadow has a·z + l ≤ (m·a − m − a) / m for some bound on one
 * side, where m is the largest coefficient on the other: finitely many equalities.
 */
function bySplinters(
  system: System,
  bounds: Bounds,
  dark: readonly Row[],
  side: readonly Row[],
  budget: Budget,
): Split {
  const size = (row: Row): Int => abs(row.coefficient(bounds.variable));
  const opposite = side === bounds.lower ? bounds.upper : bounds.lower;
  const m = opposite.map(size).reduce(max);
  const counts = side.map((row) => add(floorDiv(sub(mul(m, size(row)), add(m, size(row))), m), 1));
  const cost = counts.reduce(add, 1);
  const cases = (): System[] => {
    budget.spend(Number(cost));
    const splinters = side.flatMap((row, k) =>
      Array.from({ length: Number(counts[k]) }, (_, offset) =>
        withEqualities(system, row.shifted(neg(offset))),
      ),
    );
    return [{ equalities: system.equalities, inequalities: [...realShadow(bounds), ...dark] }, ...splinters];
  };
  return { cost, cases };
}

function cheapestSplit(system: System, width: number, budget: Budget): System[] | undefined {
  const unknown = unpinned(divisionsOf(system, width), width);
  const splits: Split[] = [];
  for (const variable of variablesOf(system.inequalities).filter(unknown)) {
    const bounds = boundsOn(system.inequalities, variable);
    const dark = unmetDarkConditions(bounds, system.equalities, budget);
    if (dark.length === 0) return [{ equalities: system.equalities, inequalities: realShadow(bounds) }];
    for (const side of [bounds.lower, bounds.upper]) {
      const alone = side.every((row) => row.variables.filter(unknown).length === 1);
      splits.push(
        alone ? byTightestBound(system, variable, side) : bySplinters(system, bounds, dark, side, budget),
      );
    }
  }
  return splits.length === 0 ? undefined : splits.reduce((a, b) => (b.cost < a.cost ? b : a)).cases();
}

/** Pieces with the same union in which every local is a division. Precondition: the piece is simplified. */
export function quantifierFree(piece: System, width: number, budget: Budget): System[] {
  const cases = cheapestSplit(piece, width, budget);
  if (cases === undefined) return [piece];
  return simplifyAll(cases, width, budget).flatMap((simpler) => quantifierFree(simpler, width, budget));
}
