import type { Expr, Signedness } from "../expression";
import { isLess, isStrict, type Predicate, signednessOf } from "./predicate";

/** A machine value, with what its owner knows beyond its expression. */
export interface Operand {
  readonly expr: Expr;
  /** Its value as an unbounded integer. */
  integer(signedness: Signedness): Expr;
}

export interface OperandComparison {
  readonly predicate: Predicate;
  readonly left: Operand;
  readonly right: Operand;
}

/** The unbounded integer that is at least 0 exactly when the order holds. Precondition: no equality. */
export function slack({ predicate, left, right }: OperandComparison): Expr {
  const signedness = signednessOf(predicate);
  const [low, high] = isLess(predicate) ? [left, right] : [right, left];
  const { context } = left.expr;
  const difference = context.sub(high.integer(signedness), low.integer(signedness));
  return context.offset(difference, isStrict(predicate) ? -1n : 0n);
}

/** left − right, as unbounded integers. */
export function difference({ left, right }: OperandComparison, signedness: Signedness): Expr {
  return left.expr.context.sub(left.integer(signedness), right.integer(signedness));
}
