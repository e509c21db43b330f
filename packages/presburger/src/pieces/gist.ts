import type { Budget } from "@x/base";
import type { Row } from "../solver/row";
import { solve } from "../solver/solve";
import { plainlyImplies, type System, withInequalities } from "../solver/system";
import { conjoin } from "./difference";
import { definitionOf, divisionsOf } from "./divisions";
import { quantifierFree } from "./quantifiers";
import { simplifyAll } from "./simplify";

/** Pieces that agree with the given ones inside the context, without the constraints that it makes needless. */
export function gist(
  pieces: readonly System[],
  context: readonly System[],
  width: number,
  budget: Budget,
): System[] {
  const meetsContext = (system: System): boolean =>
    context.some((other) => solve(conjoin(system, other, width), budget) !== undefined);
  const loosen = (piece: System): System => {
    const defined: System = { equalities: [], inequalities: divisionsOf(piece, width).flatMap(definitionOf) };
    const conditions = piece.inequalities.filter((row) => !plainlyImplies(defined, row));
    const kept = new Set([...piece.equalities, ...conditions]);
    const current = (): System => ({
      equalities: piece.equalities.filter((row) => kept.has(row)),
      inequalities: [...defined.inequalities, ...conditions.filter((row) => kept.has(row))],
    });
    for (const row of [...kept].reverse()) {
      kept.delete(row);
      const sides: Row[] = piece.equalities.includes(row) ? [row, row.negated()] : [row];
      if (sides.some((side) => meetsContext(withInequalities(current(), side.complement())))) kept.add(row);
    }
    return current();
  };
  const relevant = pieces.flatMap((piece) => quantifierFree(piece, width, budget)).filter(meetsContext);
  return simplifyAll(relevant.map(loosen), width, budget);
}
