import type { Budget } from "@x/base";
import type { Row } from "../solver/row";
import { solve } from "../solver/solve";
import { halfSpaces, mapRows, plainlyImplies, type System, withInequalities } from "../solver/system";
import { definitionOf, divisionsOf, extent } from "./divisions";
import { quantifierFree } from "./quantifiers";
import { simplifyAll } from "./simplify";

/** `second` with its locals renumbered to follow those of `first`. */
function apart(first: System, second: System, width: number): System {
  const shift = extent(first, width) - width;
  if (shift === 0) return second;
  return mapRows(second, (row) => (row.last < width ? row : row.renamed((v) => (v < width ? v : v + shift))));
}

export function concatenate(first: System, second: System): System {
  return {
    equalities: [...first.equalities, ...second.equalities],
    inequalities: [...first.inequalities, ...second.inequalities],
  };
}

/** The intersection of two pieces, not simplified. */
export function conjoin(first: System, second: System, width: number): System {
  return concatenate(first, apart(first, second, width));
}

/**
 * Disjoint, non-empty and unsimplified pieces of `piece` less `hole`, whose locals are divisions. With those
 * defined on both sides, A − (c₁ ∧ c₂ ∧ …) = (A ∧ ¬c₁) ∪ (A ∧ c₁ ∧ ¬c₂) ∪ …. Undefined if the two do not meet.
 */
function carve(piece: System, hole: System, width: number, budget: Budget): System[] | undefined {
  const moved = apart(piece, hole, width);
  if (solve(concatenate(piece, moved), budget) === undefined) return undefined;
  let inside = withInequalities(piece, ...divisionsOf(moved, width).flatMap(definitionOf));
  // A cut that the others make needless would only split a fragment in two.
  let cuts = halfSpaces(moved).filter((row) => !plainlyImplies(inside, row));
  for (const cut of cuts.toReversed()) {
    const others: Row[] = cuts.filter((row) => row !== cut);
    if (solve(withInequalities(inside, ...others, cut.complement()), budget) === undefined) cuts = others;
  }
  return cuts.map((cut) => {
    const fragment = withInequalities(inside, cut.complement());
    inside = withInequalities(inside, cut);
    return fragment;
  });
}

/** The pieces less the holes. */
export function difference(
  pieces: readonly System[],
  holes: readonly System[],
  width: number,
  budget: Budget,
): System[] {
  let left = [...pieces];
  for (const whole of holes) {
    if (whole.inequalities.length > 0 && extent(whole, width) > width) {
      // Eliminating quantifiers can be dear, and is of no use for a hole that misses.
      if (left.every((piece) => solve(conjoin(piece, whole, width), budget) === undefined)) continue;
    }
    for (const hole of quantifierFree(whole, width, budget)) {
      left = left.flatMap((piece) => {
        const fragments = carve(piece, hole, width, budget);
        return fragments === undefined ? [piece] : simplifyAll(fragments, width, budget);
      });
    }
  }
  return left;
}

/** Whether every point of the piece is in one of the others. Stops at the first fragment that is not. */
export function isCovered(piece: System, cover: readonly System[], width: number, budget: Budget): boolean {
  const holes = cover.flatMap((other) => quantifierFree(other, width, budget));
  const coveredFrom = (fragment: System, first: number): boolean => {
    for (let k = first; k < holes.length; k++) {
      const rest = carve(fragment, holes[k]!, width, budget);
      if (rest === undefined) continue;
      const smaller = extent(fragment, width) === width ? rest : simplifyAll(rest, width, budget);
      return smaller.every((part) => coveredFrom(part, k + 1));
    }
    return false;
  };
  return coveredFrom(piece, 0);
}
