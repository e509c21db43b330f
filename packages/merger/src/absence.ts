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
  const known = (restricted: Expression, original: Expression) =>
    isAbsent(restricted) ? 0 : literalValue(original);
  const vanishes =
    operator === "mul" ||
    operator === "and" ||
    (operator === "div" && isAbsent(left) && !mayBeZero(node.right)) ||
    ((operator === "shl" || operator === "shr" || operator === "shru") && isAbsent(left)) ||
    givesZero(operator, known(left, node.left), known(right, node.right));
  if (vanishes) return absent(node.type);
  if (operator === "add" || operator === "or" || operator === "xor") return isAbsent(left) ? right : left;
  if (operator === "sub") return isAbsent(right) ? left : unary("neg", right);
  return { ...node, left: zeroIfAbsent(left), right: zeroIfAbsent(right) };
}

/** Precondition: one of the two values is zero. */
function givesZero(operator: BinaryOperator, a: number | undefined, b: number | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  switch (operator) {
    case "add":
    case "sub":
    case "or":
    case "xor":
    case "ne":
      return a === b;
    case "mul":
    case "and":
      return true;
    case "shl":
    case "shr":
    case "shru":
      return a === 0;
    case "div":
      return a / b === 0;
    case "pow":
      return a === 0 && b > 0;
    case "min":
      return Math.min(a, b) === 0;
    case "max":
      return Math.max(a, b) === 0;
    case "eq":
      return a !== b;
    case "lt":
      return !(a < b);
    case "le":
      return !(a <= b);
    case "gt":
      return !(a > b);
    case "ge":
      return !(a >= b);
  }
}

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
