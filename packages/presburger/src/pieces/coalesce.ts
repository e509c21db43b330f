import type { Budget } from "@x/base";
import type { Row } from "../solver/row";
import { Simplex } from "../solver/simplex";
import { halfSpaces, type System } from "../solver/system";
import { isCovered } from "./difference";
import { divisionsOf, extent } from "./divisions";
import { simplify } from "./simplify";

interface Candidate {
  readonly piece: System;
  readonly rows: readonly Row[];
  readonly relaxation: Simplex;
}

function candidate(piece: System, budget: Budget): Candidate {
  const rows = halfSpaces(piece);
  const relaxation = new Simplex(rows, budget);
  relaxation.findVertex();
  return { piece, rows, relaxation };
}

/** Whether some constraint of `a` keeps `b` more than one step away, so that no merge is likely. */
function separates(a: Candidate, b: Candidate, width: number): boolean {
  return a.rows.some((row) => row.last < width && (b.relaxation.upperBound(row) ?? 0) < -1);
}

/**
 * The constraints of `a` that hold on `b`. An equality e = 0 of `a` on which `b` lies at e = ±1, or wholly to one
 * side, also lets a constraint c turn about the ridge, to c ± e.
 */
function shared(a: Candidate, b: Candidate): Row[] {
  const hinges = a.piece.equalities.filter(
    (e) => !b.relaxation.implies(e) || !b.relaxation.implies(e.negated()),
  );
  return a.rows.flatMap((row) => {
    if (b.relaxation.implies(row)) return [row];
    const turned = hinges.flatMap((hinge) => [row.plus(hinge), row.minus(hinge)]);
    return turned.filter((other) => other.content !== 0 && b.relaxation.implies(other));
  });
}

/** One piece for the union of two, if the constraints that hold on both enclose nothing else. */
function merge(a: Candidate, b: Candidate, width: number, budget: Budget): System | undefined {
  if (separates(a, b, width) || separates(b, a, width)) return undefined;
  // ∃z A ∪ ∃z B = ∃z (A ∪ B), so locals with the same number can be compared as if they were visible.
  const all = Math.max(extent(a.piece, width), extent(b.piece, width));
  const hull: System = { equalities: [], inequalities: [...shared(a, b), ...shared(b, a)] };
  if (isCovered(hull, [a.piece, b.piece], all, budget)) return simplify(hull, width, budget);
  if (all === width) return undefined;
  const holds = (outer: System, inner: System): boolean =>
    divisionsOf(outer, width).length === extent(outer, width) - width &&
    isCovered(inner, [outer], width, budget);
  return holds(a.piece, b.piece) ? a.piece : holds(b.piece, a.piece) ? b.piece : undefined;
}

/** The same union in fewer pieces, found by merging pairs. */
export function coalesce(pieces: readonly System[], width: number, budget: Budget): System[] {
  if (pieces.length < 2) return [...pieces];
  const done: Candidate[] = [];
  for (const piece of pieces) {
    let current = candidate(piece, budget);
    for (let k = done.length - 1; k >= 0; k--) {
      const merged = merge(done[k]!, current, width, budget);
      if (merged === undefined) continue;
      done.splice(k, 1);
      current = candidate(merged, budget);
      k = done.length;
    }
    done.push(current);
  }
  return done.map(({ piece }) => piece);
}
