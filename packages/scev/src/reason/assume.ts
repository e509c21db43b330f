import { typeRange } from "@x/base";
import { constantValue, type Expr, reading, UNBOUNDED } from "../expression";
import { difference, type OperandComparison, slack } from "./comparison";
import { type Range, reinterpret } from "./interval";
import { isEquality, isLess, isStrict, type Predicate, signednessOf } from "./predicate";
import { type Premises, withNonNegative, withNonZero } from "./premises";
import { Prover } from "./prover";

export function withComparison(premises: Premises, comparison: OperandComparison): Premises {
  const { predicate, left, right } = comparison;
  if (!isEquality(predicate)) return withRangeCheck(withNonNegative(premises, slack(comparison)), comparison);
  const readings = left.expr.isPointer ? (["unsigned"] as const) : (["signed", "unsigned"] as const);
  let result = premises;
  for (const gap of new Set(readings.map((signedness) => difference(comparison, signedness)))) {
    result =
      predicate === "ne"
        ? withNonZero(result, gap)
        : withNonNegative(withNonNegative(result, gap), gap.context.negate(gap));
  }
  return predicate === "eq" && constantValue(right.expr) === 0n
    ? withZeroRemainder(result, left.expr)
    : result;
}

/** The values x, in the predicate's reading, for which `x predicate bound` holds. Precondition: no equality. */
export function satisfying(predicate: Predicate, bound: bigint, width: number): Range {
  const signedness = signednessOf(predicate);
  const { min, max } = typeRange(width, signedness);
  const end = reading(bound, width, signedness);
  const gap = isStrict(predicate) ? 1n : 0n;
  return isLess(predicate) ? { min, max: end - gap } : { min: end + gap, max };
}

/** `x − 1 <u 10` is how optimisers write 1 ≤ x ≤ 10. */
function withRangeCheck(
  premises: Premises,
  { predicate, left: { expr }, right }: OperandComparison,
): Premises {
  const { context, width } = expr;
  const offset = expr.kind === "add" ? constantValue(expr.operands[0]) : undefined;
  const bound = constantValue(right.expr);
  if (offset === undefined || bound === undefined || width === UNBOUNDED) return premises;
  const { min, max } = satisfying(predicate, bound, width);
  let result = premises;
  for (const signedness of ["signed", "unsigned"] as const) {
    const range = reinterpret({ min: min - offset, max: max - offset }, width, signedness);
    const subject = new Prover(premises).integer(context.offset(expr, -offset), signedness);
    result = withRange(result, subject, range);
  }
  return result;
}

export function withRange(premises: Premises, integer: Expr, { min, max }: Range): Premises {
  const { context } = integer;
  const below = withNonNegative(premises, context.offset(integer, -min));
  return withNonNegative(below, context.offset(context.negate(integer), max));
}

/** Recognises the two shapes that `urem` by a constant takes. */
function withZeroRemainder(premises: Premises, remainder: Expr): Premises {
  const { context } = remainder;
  const note = (subject: Expr, divisor: bigint): Premises => ({
    ...premises,
    multiples: [...premises.multiples, [subject, divisor]],
  });
  const low = remainder.kind === "zext" ? remainder.operands[0] : remainder;
  if (low.kind === "trunc") return note(low.operands[0], 1n << BigInt(low.width));
  for (const term of remainder.kind === "add" ? remainder.operands : []) {
    const quotient = term.operands[1];
    if (quotient?.kind !== "udiv") continue;
    const [dividend, divisor] = quotient.operands;
    if (divisor.kind === "constant" && divisor.value > 0n && context.urem(dividend, divisor) === remainder) {
      return note(dividend, divisor.value);
    }
  }
  return premises;
}
