import { Polynomial } from "@x/base";
import type { Constraint } from "@x/presburger";
import {
  type Conjunction,
  coefficientOf,
  gist,
  halfSpaces,
  isFeasible,
  negative,
  nonnegative,
  project,
} from "../conjunction";
import { keyOf } from "../quasi-affine";
import { innermostLevel, levelName, levelOf, type Piece } from "./pieces";
import type { Scope } from "./scope";

/** A loop over tiles of this size, and the loop over the points of one. */
interface Tiling {
  readonly tile: number;
  readonly point: number;
  readonly size: bigint;
}

function flaggedTilings({ members, statement }: Piece, firstInner: number): Tiling[] {
  return members.slice(0, firstInner).flatMap(({ values, separateFull }, tile) => {
    const { affine, floors } = values[statement]!;
    if (!separateFull || !affine.isZero || floors.length !== 1 || floors[0]!.coefficient !== 1n) return [];
    const { numerator, divisor: size } = floors[0]!;
    const point = members.findIndex((member) => keyOf(member.values[statement]!) === keyOf(numerator));
    return point < firstInner ? [] : [{ tile, point, size }];
  });
}

/**
 * A condition on the levels bound so far under which each flagged tile is full, wherever inside it its point loop
 * begins. Each bound of that loop must hold at the tile's end on its side. The places where it fails project to a
 * polyhedron, and the negation of any one of its constraints rules them all out. Empty if no test is of use.
 */
export function fullTileCondition(pieces: readonly Piece[], scope: Scope): Conjunction {
  const { level, context, budget } = scope;
  const conditions: Constraint[] = [];
  for (const piece of pieces) {
    for (const { tile, point, size } of flaggedTilings(piece, level)) {
      const first = Polynomial.variable(levelName(tile)).times(size);
      for (const bound of halfSpaces(piece.shadows[point + 1]!)) {
        const slope = coefficientOf(bound, levelName(point));
        if (slope === 0n) continue;
        const end = slope > 0n ? first : first.plus(size - 1n);
        const fails = negative(bound.substitute((name) => (name === levelName(point) ? end : undefined)));
        const known = [...context, ...conditions, ...piece.shadows[level]!];
        const failures = [...piece.shadows[point]!, fails];
        if (!isFeasible([...known, ...failures], budget)) continue;
        const faces = gist(
          halfSpaces(project(failures, (name) => levelOf(name) < level, budget)).map(nonnegative),
          known,
          budget,
        )
          .map(({ form }) => form)
          .sort((a, b) => innermostLevel(b) - innermostLevel(a));
        const face = faces.find((form) => coefficientOf(form, levelName(tile)) * slope < 0n) ?? faces[0];
        if (face !== undefined) conditions.push(negative(face));
      }
    }
  }
  return gist(conditions, context, budget);
}
