// Divides one level among loops that run one after another, after Quilleré, Rajopadhye and Wilde, "Generation of
// Efficient Nested Loops from Polyhedra" (2000).

import { groupBy, Polynomial } from "@x/base";
import {
  type Conjunction,
  gist,
  halfSpaces,
  isFeasible,
  negative,
  nonnegative,
  OWN,
  renaming,
  substitute,
  textOf,
} from "../conjunction";
import { components } from "../graph";
import { levelName, type Piece } from "./pieces";
import type { Scope } from "./scope";

/** The pieces that run somewhere in a polyhedron over the current and outer levels. */
export interface Region {
  readonly constraints: Conjunction;
  readonly pieces: readonly Piece[];
}

/** What one loop scans. */
export interface Stretch {
  readonly regions: readonly Region[];
  /** Whether it is a single region that its pieces reach beyond, so that the loop must keep exactly within it. */
  readonly isCut: boolean;
}

/** Separation that would give more loops than this yields to one loop with guards. */
const MOST_REGIONS = 24;

/** Groups that can run one after another, since for no values of the outer levels do they interleave. */
function ordered(regions: readonly Region[], { level, context, budget }: Scope): Region[][] {
  const later = renaming([levelName(level)], () => `${OWN}later`);
  const notAfter = nonnegative(later(levelName(level))!.minus(Polynomial.variable(levelName(level))));
  return components(regions, (a, b) =>
    isFeasible([...context, ...a.constraints, ...substitute(b.constraints, later), notAfter], budget),
  );
}

/** A − (c₁ ∧ c₂ ∧ …) = (A ∧ ¬c₁) ∪ (A ∧ c₁ ∧ ¬c₂) ∪ …, with outer constraints first. */
function without(region: Region, hole: Conjunction, { context, budget }: Scope): Region[] {
  const inside = [...context, ...region.constraints];
  if (!isFeasible([...inside, ...hole], budget)) return [region];
  const cuts = gist(halfSpaces(hole).map(nonnegative), inside, budget);
  return cuts.map(({ form }, k) => ({
    constraints: [...region.constraints, ...cuts.slice(0, k), negative(form)],
    pieces: region.pieces,
  }));
}

/** Disjoint regions in order, in each of which the same pieces run throughout. Undefined if there is no such list. */
function separated(overlapping: readonly Region[], scope: Scope): Region[] | undefined {
  let regions: Region[] = [];
  for (const added of overlapping) {
    const divided = regions.flatMap((region) => {
      const constraints = [...region.constraints, ...added.constraints];
      if (!isFeasible([...scope.context, ...constraints], scope.budget)) return [region];
      return [
        { constraints, pieces: [...region.pieces, ...added.pieces] },
        ...without(region, added.constraints, scope),
      ];
    });
    let fresh = [added];
    for (const earlier of overlapping.slice(0, overlapping.indexOf(added)))
      fresh = fresh.flatMap((region) => without(region, earlier.constraints, scope));
    regions = [...divided, ...fresh];
    if (regions.length > MOST_REGIONS) return undefined;
  }
  const groups = ordered(regions, scope);
  return groups.length === regions.length ? groups.flat() : undefined;
}

/** The loops for the next level, in order. */
export function stretchesOf(pieces: readonly Piece[], separate: boolean, scope: Scope): Stretch[] {
  const shadow = (piece: Piece): Conjunction => piece.shadows[scope.level + 1]!;
  const regions = groupBy(pieces, (piece) => shadow(piece).map(textOf).sort().join()).map((alike) => ({
    constraints: shadow(alike[0]!),
    pieces: alike,
  }));
  return ordered(regions, scope).flatMap((group): Stretch[] => {
    const parts = separate && group.length > 1 ? separated(group, scope) : undefined;
    return parts?.map((region) => ({ regions: [region], isCut: true })) ?? [{ regions: group, isCut: false }];
  });
}
