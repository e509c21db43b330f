import { isAbsent, yieldsValue } from "./absence";
import { type Access, accessesOf, type Expression, operandsOf } from "./expression";
import { isSparse, type Loop, toLoop } from "./levels";

/** A set of coordinates, as a condition on which operands have an entry. */
export type Space =
  /** Every coordinate, because of the subexpression `cause`. */
  | { readonly kind: "all"; readonly cause: Expression }
  | { readonly kind: "none" }
  | { readonly kind: "entries"; readonly access: Access }
  | { readonly kind: "intersection" | "union"; readonly left: Space; readonly right: Space };

const none: Space = { kind: "none" };

function intersection(left: Space, right: Space): Space {
  if (left.kind === "none" || right.kind === "all") return left;
  return right.kind === "none" || left.kind === "all" ? right : { kind: "intersection", left, right };
}

function union(left: Space, right: Space): Space {
  if (left.kind === "all" || right.kind === "none") return left;
  return right.kind === "all" || left.kind === "none" ? right : { kind: "union", left, right };
}

/**
 * The coordinates of a loop at which some lattice point applies, in size linear in the expression.
 * Outside them the expression is absent. `all` and `none` occur only at the top.
 */
export function iterationSpace(expression: Expression, loop: Loop | string): Space {
  const driver = toLoop(loop);
  return presence(expression, (access) => isSparse(driver.levelKind(access)));
}

/** Like {@link iterationSpace}, for any choice of the tensor uses that may lack an entry. */
export function presence(node: Expression, mayLackEntry: (access: Access) => boolean): Space {
  if (isAbsent(node)) return none;
  if (node.kind === "tensor" && mayLackEntry(node)) return { kind: "entries", access: node };
  const spaces = operandsOf(node).map((operand) => presence(operand, mayLackEntry));
  const [left, right] = spaces;
  if (
    left === undefined ||
    yieldsValue(
      node,
      spaces.map(() => false),
    )
  )
    return { kind: "all", cause: node };
  if (right === undefined) return left;
  const [leftAlone, rightAlone] = [yieldsValue(node, [true, false]), yieldsValue(node, [false, true])];
  const space =
    leftAlone && rightAlone
      ? union(left, right)
      : leftAlone
        ? left
        : rightAlone
          ? right
          : intersection(left, right);
  // Blame the operator that spreads a dense operand over a sparse one.
  return space.kind === "all" && left.kind !== right.kind ? { kind: "all", cause: node } : space;
}

/**
 * The number of points in the optimised lattice, found without building it. It is exact when no sparse
 * operand is used twice, and otherwise an upper bound.
 */
export function latticeSize(expression: Expression, loop: Loop | string): number {
  const driver = toLoop(loop);
  const mayLackEntry = (access: Access) => isSparse(driver.levelKind(access));
  const { points } = countPoints(expression, mayLackEntry);
  return Math.min(points, 2 ** accessesOf(expression).filter(mayLackEntry).length);
}

/** `total` says that one of the points needs no sparse operand, so the node is never missing. */
function countPoints(
  node: Expression,
  mayLackEntry: (access: Access) => boolean,
): { points: number; total: boolean } {
  const counts = operandsOf(node).map((operand) => countPoints(operand, mayLackEntry));
  const [left, right] = counts;
  if (left === undefined) {
    if (isAbsent(node)) return { points: 0, total: false };
    return { points: 1, total: node.kind !== "tensor" || !mayLackEntry(node) };
  }
  const fills = yieldsValue(
    node,
    counts.map(() => false),
  );
  if (right === undefined)
    return { points: left.points + Number(fills && !left.total), total: fills || left.total };
  const leftAlone = !right.total && (fills || yieldsValue(node, [true, false]));
  const rightAlone = !left.total && (fills || yieldsValue(node, [false, true]));
  return {
    points:
      left.points * right.points +
      (leftAlone ? left.points : 0) +
      (rightAlone ? right.points : 0) +
      Number(fills && !left.total && !right.total),
    total: fills || (left.total && (right.total || leftAlone)) || (right.total && rightAlone),
  };
}

/**
 * Whether the expression is absent wherever `output` is, so that `output = expression` can update the
 * output's values in place, with no new entries: true for `x * b` and `x / 2`, false for `x + b`.
 */
export function isSingleCondition(expression: Expression, output: Access): boolean {
  const needsOutput = (space: Space): boolean => {
    switch (space.kind) {
      case "all":
        return false;
      case "none":
      case "entries":
        return true;
      case "intersection":
        return needsOutput(space.left) || needsOutput(space.right);
      case "union":
        return needsOutput(space.left) && needsOutput(space.right);
    }
  };
  return needsOutput(presence(expression, (access) => access === output));
}
