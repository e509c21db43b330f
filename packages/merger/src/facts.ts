import { type Expression, operandsOf } from "./expression";
import { indicesOf } from "./subscript";
import { isInteger } from "./types";

/** The value of a real literal under negations and casts, rounded as its type rounds it. */
export function literalValue(expression: Expression): number | undefined {
  const { type } = expression;
  let value: number | undefined;
  if (expression.kind === "constant") value = Number(expression.value);
  else if (expression.kind === "unary" && (expression.operator === "neg" || expression.operator === "cast")) {
    value = literalValue(expression.operand);
    if (value !== undefined && expression.operator === "neg") value = -value;
  }
  if (value === undefined) return undefined;
  if (type === "f32") return Math.fround(value);
  if (!isInteger(type)) return value;
  return Number.isInteger(value) && Math.abs(value) < 2 ** (type === "i32" ? 31 : 63) ? value : undefined;
}

/** False only if the value is always present and neither zero nor NaN, so that 0 divided by it is 0. */
export function mayBeZero(expression: Expression): boolean {
  const value = literalValue(expression);
  if (value !== undefined) return value === 0 || Number.isNaN(value);
  if (expression.kind === "tensor" || expression.kind === "invariant") return !expression.nonzero;
  if (expression.kind !== "unary") return true;
  const { operator, operand, type } = expression;
  // Narrowing can round to zero, and a complex divisor can overflow into NaN.
  const widens = operator === "cast" && type === "f64" && operand.type !== "complex";
  return !(widens || operator === "neg" || operator === "abs" || operator === "conj") || mayBeZero(operand);
}

/** Whether the value stays the same as `index` varies or, without an index, as any does. */
export function isInvariant(expression: Expression, index?: string): boolean {
  return !freeIndices(expression).some((free) => index === undefined || free === index);
}

/** The indices that the value depends on. */
export function freeIndices(expression: Expression): string[] {
  if (expression.kind === "index") return [expression.index];
  const used =
    expression.kind === "tensor"
      ? expression.levels.flatMap((level) => indicesOf(level.subscript))
      : operandsOf(expression).flatMap(freeIndices);
  return [...new Set(used)].filter((index) => expression.kind !== "reduce" || index !== expression.index);
}
