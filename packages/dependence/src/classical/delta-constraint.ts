import type { Polynomial } from "@x/base";
import { type Axis, combine, type Equation, equationFrom, ONE, showEquation, ZERO } from "./equation";
import { neverMultiple, Signs } from "./signs";
import type { SignOracle } from "./types";

/** Where, in the plane of one loop's source iteration i and sink iteration i′, conflicts can lie. */
export type DeltaConstraint =
  | { readonly kind: "any" }
  /** a·i − b·i′ = gap. */
  | { readonly kind: "line"; readonly a: Polynomial; readonly b: Polynomial; readonly gap: Polynomial }
  /** i′ - i = distance. */
  | { readonly kind: "distance"; readonly distance: Polynomial }
  | { readonly kind: "point"; readonly source: Polynomial; readonly sink: Polynomial }
  | { readonly kind: "empty" };

type Line = Extract<DeltaConstraint, { kind: "line" }>;

const EMPTY: DeltaConstraint = { kind: "empty" };

/** The lines that all pass through the constraint's points. */
function linesOf(constraint: DeltaConstraint): Line[] {
  switch (constraint.kind) {
    case "any":
    case "empty":
      return [];
    case "line":
      return [constraint];
    case "distance":
      return [{ kind: "line", a: ONE, b: ONE, gap: constraint.distance.negated() }];
    case "point":
      return [
        { kind: "line", a: ONE, b: ZERO, gap: constraint.source },
        { kind: "line", a: ZERO, b: ONE.negated(), gap: constraint.sink },
      ];
  }
}

function cross(p: Polynomial, q: Polynomial, r: Polynomial, s: Polynomial): Polynomial {
  return p.times(s).minus(q.times(r));
}

/** A constraint that holds wherever both do, within 0 … last. It is `first` itself when nothing was learnt. */
export function intersect(
  first: DeltaConstraint,
  second: DeltaConstraint,
  last: Polynomial | undefined,
  signs: Signs,
): DeltaConstraint {
  if (first.kind === "empty" || second.kind === "any") return first;
  if (second.kind === "empty" || first.kind === "any") return second;
  const point = first.kind === "point" ? first : second.kind === "point" ? second : undefined;
  if (point !== undefined) {
    const misses = ({ a, b, gap }: Line): boolean =>
      signs.nonZero(cross(a, b, point.sink, point.source).minus(gap));
    return linesOf(point === first ? second : first).some(misses) ? EMPTY : point;
  }
  // Cramer's rule: determinant·i and determinant·i′ are these numerators, whatever the determinant.
  const [p, q] = [linesOf(first)[0]!, linesOf(second)[0]!];
  const determinant = cross(p.b, p.a, q.b, q.a);
  const numerators = [cross(p.b, p.gap, q.b, q.gap), cross(p.a, p.gap, q.a, q.gap)];
  const simpler = first.kind === "line" && second.kind === "distance" ? second : first;
  if (determinant.isZero) return numerators.some((value) => signs.nonZero(value)) ? EMPTY : simpler;
  if (numerators.some((value) => neverMultiple(value, determinant.content))) return EMPTY;
  const solved = numerators.map((value) => value.dividedBy(determinant));
  if (!signs.nonZero(determinant) || solved.some(({ remainder }) => !remainder.isZero)) return simpler;
  const outside = (value: Polynomial): boolean =>
    signs.negative(value) || (last !== undefined && signs.positive(value.minus(last)));
  if (solved.some(({ quotient }) => outside(quotient))) return EMPTY;
  return { kind: "point", source: solved[0]!.quotient, sink: solved[1]!.quotient };
}

/** Intersects two constraints on the iterations of a loop with this trip count. */
export function intersectDeltaConstraints(
  first: DeltaConstraint,
  second: DeltaConstraint,
  trips?: Polynomial,
  oracle?: SignOracle,
): DeltaConstraint {
  return intersect(first, second, trips?.minus(1n), new Signs(oracle));
}

/** Uses a loop's constraint to remove its counters from an equation, as far as constant coefficients allow. */
export function propagate(equation: Equation, axis: Axis, constraint: DeltaConstraint): Equation {
  return linesOf(constraint).reduce((current, line) => {
    const side = line.a.constant ? "a" : line.b.constant ? "b" : undefined;
    const coefficient = side && current.terms.find((term) => term.axis === axis)?.[side];
    if (side === undefined || coefficient === undefined || coefficient.isZero) return current;
    return combine(
      line[side],
      current,
      coefficient.negated(),
      equationFrom([{ axis, a: line.a, b: line.b }], line.gap),
    );
  }, equation);
}

export function showConstraint(constraint: DeltaConstraint, axis: Axis): string {
  if (constraint.kind === "distance") return `${axis.counter}′ - ${axis.counter} = ${constraint.distance}`;
  return linesOf(constraint)
    .map(({ a, b, gap }) => showEquation({ terms: [{ axis, a, b }], gap }))
    .join(", ");
}
