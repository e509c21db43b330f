import { constantValue, type Expr, UNBOUNDED } from "../expression";
import { difference, type Operand, type OperandComparison, slack } from "./comparison";
import { multipleOf } from "./multiple";
import { isEquality } from "./predicate";
import type { Prover } from "./prover";

/** An operand about which only the prover's premises are known. */
export function operandOf(prover: Prover, expr: Expr): Operand {
  return { expr, integer: (signedness) => prover.integer(expr, signedness) };
}

/** Whether the comparison holds, or undefined if that can't be shown either way. */
export function decide(prover: Prover, comparison: OperandComparison): boolean | undefined {
  const { predicate, left, right } = comparison;
  if (!isEquality(predicate)) {
    const room = slack(comparison);
    return prover.atLeast(room, 0n) ? true : prover.atMost(room, -1n) ? false : undefined;
  }
  const gap = left.expr.context.sub(left.expr, right.expr);
  if (gap.kind === "constant") return (gap.value === 0n) === (predicate === "eq");
  if (differsInLowBits(prover, gap)) return predicate === "ne";
  const integers = [
    difference(comparison, "unsigned"),
    difference(comparison, "signed"),
    prover.integer(gap, "unsigned"),
  ];
  for (const integer of new Set(integers)) {
    if (prover.isNonZero(integer)) return predicate === "ne";
    if (prover.atLeast(integer, 0n) && prover.atMost(integer, 0n)) return predicate === "eq";
  }
  return undefined;
}

/** As 2x + 1 differs from 0. */
function differsInLowBits(prover: Prover, gap: Expr): boolean {
  const offset = gap.kind === "add" ? constantValue(gap.operands[0]) : undefined;
  if (offset === undefined || gap.width === UNBOUNDED) return false;
  const multiple = multipleOf(gap.context.offset(gap, -offset), prover.premises);
  return multiple === 0n || offset % (multiple & -multiple) !== 0n;
}
