import type { Budget } from "@x/base";
import { Row } from "../solver/row";
import { mapRows, type System, withInequalities } from "../solver/system";
import { coalesce } from "./coalesce";
import { difference } from "./difference";
import { extent } from "./divisions";
import { simplifyAll } from "./simplify";

/**
 * For each value of the variables below `first`, keeps the point whose variables first … width − 1 are
 * lexicographically least (sign 1) or greatest (sign −1). One variable at a time, it removes the points beaten
 * by another that agrees on all earlier variables. Where there is no extreme point, none is left.
 */
export function lexicographicExtreme(
  pieces: readonly System[],
  first: number,
  width: number,
  sign: 1 | -1,
  budget: Budget,
): System[] {
  let best = [...pieces];
  for (let variable = first; variable < width; variable++) {
    const beaten = best.map((piece) => {
      const shift = extent(piece, width) - variable;
      const rival = mapRows(piece, (row) => row.renamed((v) => (v >= variable && v < width ? v + shift : v)));
      return withInequalities(rival, new Row([variable, variable + shift], [sign, -sign], -1));
    });
    const holes = simplifyAll(beaten, width, budget); // As many as pieces: any point beats some value.
    // A piece's own rivals go first: that leaves it thin, and most other holes then miss it.
    const thin = best.flatMap((piece, k) => difference([piece], [holes[k]!], width, budget));
    const left = best.length > 1 ? difference(thin, holes, width, budget) : thin;
    best = left.length > best.length ? coalesce(left, width, budget) : left;
  }
  return best;
}

/** How two tuples compare lexicographically. */
export type Order = "<" | "<=" | "=" | ">=" | ">";

/** Disjoint conditions under which the `size` variables from `left` stand in this order to those from `right`. */
export function orderCases(left: number, right: number, size: number, order: Order): System[] {
  const sign = order.startsWith(">") ? -1 : 1;
  const gaps = Array.from({ length: size }, (_, k) => Row.unordered([left + k, right + k], [-sign, sign], 0));
  const strict = gaps.map((gap, k) => ({ equalities: gaps.slice(0, k), inequalities: [gap.shifted(-1)] }));
  return [
    ...(order === "=" ? [] : strict),
    ...(order.endsWith("=") ? [{ equalities: gaps, inequalities: [] }] : []),
  ];
}
