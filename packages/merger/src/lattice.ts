import { isAbsent, withOperands, yieldsValue } from "./absence";
import { type Access, absent, type Expression, operandsOf } from "./expression";
import { isSparse, type Loop, toLoop } from "./levels";

/** Stands in a point for what has a value at every coordinate: an invariant, an index, or `exp(0)`. */
export const synthetic: Access = Object.freeze({
  kind: "tensor",
  type: "f64",
  name: "_",
  levels: [],
  nonzero: false,
});

/** One case of a loop: what to compute at a coordinate where all of `operands` have an entry. */
export interface LatticePoint {
  readonly operands: readonly Access[];
  readonly expression: Expression;
}

/**
 * The cases of a loop, from most operands to fewest. At each coordinate the first point whose sparse
 * operands are all present applies, and if there is none the result is absent.
 */
export type Lattice = readonly LatticePoint[];

/** Joins the expressions of two points. */
export type Join = (left: Expression, right: Expression) => Expression;

/** The same points with new expressions. */
export function mapLattice(lattice: Lattice, map: (expression: Expression) => Expression): Lattice {
  return lattice.map(({ operands, expression }) => ({ operands, expression: map(expression) }));
}

/** Where both have a value: a point for each pair. */
export function conjunction(left: Lattice, right: Lattice, join: Join): Lattice {
  return left.flatMap((p) =>
    right.map((q) => ({
      operands: [...new Set([...p.operands, ...q.operands])],
      expression: join(p.expression, q.expression),
    })),
  );
}

/** Where either has a value: the conjunction, then each side as it is. */
export function disjunction(left: Lattice, right: Lattice, join: Join): Lattice {
  return combination(
    left,
    right,
    join,
    (alone) => alone,
    (alone) => alone,
  );
}

/** The conjunction, then each side for which a mapping is given. */
export function combination(
  left: Lattice,
  right: Lattice,
  join: Join,
  leftAlone?: (expression: Expression) => Expression,
  rightAlone?: (expression: Expression) => Expression,
): Lattice {
  return [
    ...conjunction(left, right, join),
    ...(leftAlone === undefined ? [] : mapLattice(left, leftAlone)),
    ...(rightAlone === undefined ? [] : mapLattice(right, rightAlone)),
  ];
}

/** The lattice before optimisation, which is the same in every loop. It can have 2ⁿ points. */
export function buildLattice(expression: Expression): Lattice {
  return expand(expression, (lattice) => lattice);
}

/**
 * The lattice without the points that can never apply. It equals `optimizeLattice(buildLattice(…))`, but
 * optimises each subexpression, so dense operands never multiply the points.
 * @example
 * ```ts
 * import { binary, compressed, optimizedLattice, printExpression, tensor } from "@x/merger";
 *
 * const sum = binary("add", tensor("a", [compressed("i")]), tensor("b", [compressed("i")]));
 * console.log(optimizedLattice(sum, "i").map(({ expression }) => printExpression(expression)).join("; "));
 * // → a(i) + b(i); a(i); b(i)
 * ```
 */
export function optimizedLattice(expression: Expression, loop: Loop | string): Lattice {
  const driver = toLoop(loop);
  return expand(expression, (lattice) => optimizeLattice(lattice, driver));
}

function expand(node: Expression, tidy: (lattice: Lattice) => Lattice): Lattice {
  const [first, second] = operandsOf(node);
  if (first === undefined) {
    return isAbsent(node)
      ? []
      : [{ operands: [node.kind === "tensor" ? node : synthetic], expression: node }];
  }
  const apply = (...operands: Expression[]) => withOperands(node, operands);
  const nothing = operandsOf(node).map(({ type }) => absent(type));
  const elsewhere = apply(...nothing);
  const fills = !isAbsent(elsewhere);
  // A side that yields nothing still needs its points if the last point would otherwise take their place.
  const points =
    second === undefined
      ? mapLattice(expand(first, tidy), apply)
      : combination(
          expand(first, tidy),
          expand(second, tidy),
          apply,
          fills || yieldsValue(node, [true, false]) ? (left) => apply(left, nothing[1]!) : undefined,
          fills || yieldsValue(node, [false, true]) ? (right) => apply(nothing[0]!, right) : undefined,
        );
  return tidy(fills ? [...points, { operands: [synthetic], expression: elsewhere }] : points);
}

/** The operands of a point that can lack an entry in this loop. */
export function sparseOperands(point: LatticePoint, loop: Loop | string): Access[] {
  const driver = toLoop(loop);
  return point.operands.filter((access) => access !== synthetic && isSparse(driver.levelKind(access)));
}

/** The order of points: whether `upper` needs all that `lower` needs, and more. */
export function isAbove(upper: LatticePoint, lower: LatticePoint): boolean {
  const needs = (point: LatticePoint) => point.operands.filter((access) => access !== synthetic);
  return (
    needs(upper).length > needs(lower).length &&
    needs(lower).every((access) => upper.operands.includes(access))
  );
}

/** Whether two points need the same sparse operands, so that they apply at the same coordinates. */
export function differOnlyInDense(a: LatticePoint, b: LatticePoint, loop: Loop | string): boolean {
  const [ofA, ofB] = [sparseOperands(a, loop), sparseOperands(b, loop)];
  return ofA.length === ofB.length && ofA.every((access) => ofB.includes(access));
}

/** Drops each point that differs only in dense levels from an earlier one. */
export function optimizeLattice(lattice: Lattice, loop: Loop | string): Lattice {
  const bits = new Map<Access, bigint>();
  const seen = new Set<bigint>();
  return lattice.filter((point) => {
    let key = 0n;
    for (const access of sparseOperands(point, loop)) {
      if (!bits.has(access)) bits.set(access, 1n << BigInt(bits.size));
      key |= bits.get(access)!;
    }
    return !seen.has(key) && seen.add(key);
  });
}

/** The points that can apply while a loop runs over the operands of `point`: itself and those below it. */
export function pointsUnder(lattice: Lattice, point: LatticePoint, loop: Loop | string): Lattice {
  const running = sparseOperands(point, loop);
  return lattice.filter((other) => sparseOperands(other, loop).every((access) => running.includes(access)));
}

/**
 * The operands that the loop for a point of an optimised lattice must advance. Dense ones are found by
 * position, so at most one stays, to count through every coordinate, and only if some point needs that.
 */
export function simplifyCondition(lattice: Lattice, point: LatticePoint, loop: Loop | string): Access[] {
  const sparse = sparseOperands(point, loop);
  if (lattice.every((other) => sparseOperands(other, loop).length > 0)) return sparse;
  const driver = toLoop(loop);
  const counter = point.operands.find(
    (access) => access !== synthetic && driver.levelKind(access) === "dense",
  );
  return [...sparse, counter ?? synthetic];
}
