import { floorDiv, gcd } from "@x/base";
import { type Expr, reading, UNBOUNDED } from "../expression";
import { add, coefficientOf, mul, recurrence, unscaled } from "./arithmetic";
import type { Table } from "./table";

export function udiv(table: Table, dividend: Expr, divisor: Expr): Expr {
  const { width } = dividend;
  if (dividend.kind === "constant" && dividend.value === 0n) return dividend;
  if (divisor.kind !== "constant") return table.compound("udiv", [dividend, divisor]);
  const by = reading(divisor.value, width, "unsigned");
  if (by === 0n) return divisor;
  if (by === 1n) return dividend;
  if (dividend.kind === "constant") {
    return table.constant(floorDiv(reading(dividend.value, width, "unsigned"), by), width);
  }
  if (dividend.kind === "udiv" && dividend.operands[1].kind === "constant" && by > 0n) {
    // ⌊⌊x / a⌋ / b⌋ = ⌊x / ab⌋, which is 0 if ab is beyond the width.
    const both = reading(dividend.operands[1].value, width, "unsigned") * by;
    if (reading(both, width, "unsigned") !== both) return table.constant(0n, width);
    return udiv(table, dividend.operands[0], table.constant(both, width));
  }
  if (width === UNBOUNDED && by > 0n) {
    // ⌊(g·x + c) / g·d⌋ = ⌊(x + ⌊c / g⌋) / d⌋.
    const common = gcd(variableContent(dividend, true), by);
    if (common > 1n)
      return udiv(table, scaleDown(table, dividend, common), table.constant(by / common, width));
  }
  return table.compound("udiv", [dividend, divisor]);
}

/** Recursion stays shallow: a sum's terms are products or recurrences, and those nest once for each loop. */
function variableContent(expr: Expr, skipConstant: boolean): bigint {
  if (expr.kind === "constant") return skipConstant ? 0n : expr.value;
  if (expr.kind !== "add" && expr.kind !== "recurrence") return coefficientOf(expr);
  return expr.operands.reduce(
    (content, operand, index) =>
      gcd(content, variableContent(operand, skipConstant && (expr.kind === "add" || index === 0))),
    0n,
  );
}

/** Divides every coefficient exactly, and the constant term rounding down. */
function scaleDown(table: Table, expr: Expr, by: bigint): Expr {
  if (expr.kind === "constant") return table.constant(floorDiv(expr.value, by), UNBOUNDED);
  if (expr.kind === "add" || expr.kind === "recurrence") {
    const operands = expr.operands.map((operand) => scaleDown(table, operand, by));
    return expr.kind === "recurrence" ? recurrence(table, operands, expr.loop) : add(table, operands);
  }
  return mul(table, [table.constant(coefficientOf(expr) / by, UNBOUNDED), unscaled(table, expr)]);
}
