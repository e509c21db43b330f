import { type Access, cast, type Expression, invariant, type Reducer } from "./expression";
import type { BinaryOperator, UnaryOperator, ValueType } from "./operators";

/** Turns the nodes of a point's expression into code, values or anything else. */
export interface Builder<T> {
  tensor(access: Access): T;
  /** No entry: the result of a user-defined operation that has no branch for this case. */
  absent(type: ValueType): T;
  constant(value: number | bigint, type: ValueType): T;
  invariant(name: string, type: ValueType): T;
  index(index: string, type: ValueType): T;
  unary(operator: UnaryOperator, operand: T, type: ValueType, operandType: ValueType): T;
  binary(operator: BinaryOperator, left: T, right: T, type: ValueType, operandType: ValueType): T;
  /** The operand is not rebuilt, because it needs a loop and a lattice of its own. */
  reduce(reducer: Reducer, index: string, operand: Expression): T;
  /** `value` if `condition` is not zero, and otherwise no entry. */
  select(condition: T, value: T, type: ValueType): T;
}

/**
 * Rebuilds an expression bottom-up, taking all its tensors to be present. User-defined operations are
 * replaced by their branches, and each operand is built once however often a branch uses it.
 */
export function rebuild<T>(expression: Expression, builder: Builder<T>): T {
  const parameters = new Map<Expression, T>();
  const bind = (operand: Expression): Expression => {
    const parameter = invariant("parameter", { type: operand.type });
    parameters.set(parameter, visit(operand));
    return parameter;
  };
  const visit = (node: Expression): T => {
    const { type } = node;
    switch (node.kind) {
      case "tensor":
        return builder.tensor(node);
      case "absent":
        return builder.absent(type);
      case "constant":
        return builder.constant(node.value, type);
      case "invariant":
        return parameters.has(node) ? (parameters.get(node) as T) : builder.invariant(node.name, type);
      case "index":
        return builder.index(node.index, type);
      case "unary":
        return builder.unary(node.operator, visit(node.operand), type, node.operand.type);
      case "binary":
        return builder.binary(node.operator, visit(node.left), visit(node.right), type, node.left.type);
      case "customUnary": {
        const { present } = node.branches;
        return present === undefined ? builder.absent(type) : visit(cast(present(bind(node.operand)), type));
      }
      case "customBinary": {
        const { overlap } = node.branches;
        return overlap === undefined
          ? builder.absent(type)
          : visit(cast(overlap(bind(node.left), bind(node.right)), type));
      }
      case "reduce":
        return builder.reduce(node.reducer, node.index, node.operand);
      case "select": {
        const value = bind(node.operand);
        return builder.select(visit(node.predicate(value)), visit(value), type);
      }
    }
  };
  return visit(expression);
}
