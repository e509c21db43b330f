import {
  type Access,
  absent,
  cast,
  constant,
  type Expression,
  operandsOf,
  type UnaryBranch,
  unary,
} from "./expression";
import { literalValue, mayBeZero } from "./facts";
import { type BinaryOperator, keepsZero } from "./operators";

type Node<Kind> = Extract<Expression, { kind: Kind }>;

export const isAbsent = (expression: Expression): boolean => expression.kind === "absent";

/**
 * The expression that remains when some tensor uses have no entry: `a * b + c` without `a` is `c`, and
 * `exp(a)` without `a` is `exp(0)`. Its kind is `absent` if nothing remains.
 */
export function withoutOperands(expression: Expression, lacksEntry: (access: Access) => boolean): Expression {
  if (expression.kind === "tensor") return lacksEntry(expression) ? absent(expression.type) : expression;
  return withOperands(
    expression,
    operandsOf(expression).map((operand) => withoutOperands(operand, lacksEntry)),
  );
}

/**
 * The node applied to restrictions of its operands, any of which may be absent. All that lattices and
 * iteration spaces know about operators comes from here. Whether the result is absent depends only on the
 * node and on which operands are absent.
 */
export function withOperands(node: Expression, operands: readonly Expression[]): Expression {
  const originals = operandsOf(node);
  if (operands.every((operand, at) => operand === originals[at] && !isAbsent(operand))) return node;
  const [first, second] = operands as [Expression, Expression];
  const nothing = absent(node.type);
  switch (node.kind) {
    case "tensor":
    case "absent":
    case "constant":
    case "invariant":
    case "index":
      return node;
    case "unary":
      return isAbsent(first) && keepsZero(node.operator)
        ? nothing
        : { ...node, operand: zeroIfAbsent(first) };
    case "binary":
      return binaryWith(node, first, second);
    case "customUnary":
      return isAbsent(first) ? cast(node.branches.absent ?? nothing, node.type) : { ...node, operand: first };
    case "customBinary":
      return customBinaryWith(node, first, second);
    case "reduce": {
      // The product, least or greatest of no zeros at all is not zero, and the index may have size 0.
      const vanishes = node.reducer === "add" || typeof node.reducer !== "string";
      return isAbsent(first) && vanishes ? nothing : { ...node, operand: zeroIfAbsent(first) };
    }
    case "select":
      return isAbsent(first) ? nothing : { ...node, operand: first };
  }
}

/** Whether the node yields a value when exactly the flagged operands have one. */
export function yieldsValue(node: Expression, present: readonly boolean[]): boolean {
  return !isAbsent(
    withOperands(
      node,
      operandsOf(node).map(({ type }, at) => (present[at] ? constant(1, type) : absent(type))),
    ),
  );
}

function zeroIfAbsent(operand: Expression): Expression {
  return isAbsent(operand) ? constant(0, operand.type) : operand;
}

function binaryWith(node: Node<"binary">, left: Expression, right: Expression): Expression {
  const { operator } = node;
  if (!isAbsent(left) && !isAbsent(right)) return { ...node, left, right };
  if (operator === "add" || operator === "or" || operator === "xor") return isAbsent(left) ? right : left;
  if (operator === "sub") return isAbsent(right) ? left : unary("neg", right);
  const known = (restricted: Expression, original: Expression) =>
    literalValue(original) ?? (isAbsent(restricted) ? 0 : undefined);
  const [a, b] = [known(left, node.left), known(right, node.right)];
  const vanishes =
    operator === "mul" ||
    operator === "and" ||
    (operator === "div" && isAbsent(left) && !mayBeZero(node.right)) ||
    ((operator === "shl" || operator === "shr" || operator === "shru") && isAbsent(left)) ||
    (a !== undefined && b !== undefined && givesZero[operator]?.(a, b));
  return vanishes ? absent(node.type) : { ...node, left: zeroIfAbsent(left), right: zeroIfAbsent(right) };
}

/** Whether an operator gives zero on a zero and a literal, in either order. */
const givesZero: Partial<Record<BinaryOperator, (a: number, b: number) => boolean>> = {
  pow: (a, b) => a === 0 && b > 0,
  min: (a, b) => Math.min(a, b) === 0,
  max: (a, b) => Math.max(a, b) === 0,
  eq: (a, b) => a !== b,
  ne: (a, b) => a === b,
  lt: (a, b) => !(a < b),
  le: (a, b) => !(a <= b),
  gt: (a, b) => !(a > b),
  ge: (a, b) => !(a >= b),
};

function customBinaryWith(node: Node<"customBinary">, left: Expression, right: Expression): Expression {
  const alone = (side: string, operand: Expression, present: UnaryBranch | undefined): Expression =>
    present === undefined || isAbsent(operand)
      ? absent(node.type)
      : {
          kind: "customUnary",
          type: node.type,
          name: `${node.name}.${side}`,
          branches: { present },
          operand,
        };
  if (isAbsent(right)) return alone("left", left, node.branches.left);
  if (isAbsent(left)) return alone("right", right, node.branches.right);
  return { ...node, left, right };
}
