import { type Access, cast, type Expression, invariant, operandsOf, type Reducer } from "./expression";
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
  /**
   * `present` if `value` has an entry, and otherwise `absent`. It is asked for only where that can depend on values:
   * above a selection, a reduction or a user-defined operation.
   */
  ifPresent(value: T, present: T, absent: T, type: ValueType): T;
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
  const branch = (type: ValueType, result: Expression | undefined): T =>
    result === undefined ? builder.absent(type) : visit(cast(result, type));
  const choose = (operand: Expression, bound: Expression, type: ValueType, present: T, absent: () => T): T =>
    mayVanish(operand) ? builder.ifPresent(visit(bound), present, absent(), type) : present;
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
        const value = bind(node.operand);
        const { present, absent } = node.branches;
        return choose(node.operand, value, type, branch(type, present?.(value)), () => branch(type, absent));
      }
      case "customBinary": {
        const [left, right] = [bind(node.left), bind(node.right)];
        const { branches } = node;
        const withLeft = choose(node.right, right, type, branch(type, branches.overlap?.(left, right)), () =>
          branch(type, branches.left?.(left)),
        );
        return choose(node.left, left, type, withLeft, () =>
          choose(node.right, right, type, branch(type, branches.right?.(right)), () => builder.absent(type)),
        );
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

/** Whether a value can be absent although all its tensors are present. */
function mayVanish(node: Expression): boolean {
  const decides = ["absent", "select", "reduce", "customUnary", "customBinary"].includes(node.kind);
  return decides || operandsOf(node).some(mayVanish);
}
