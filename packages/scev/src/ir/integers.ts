import { typeRange } from "@x/base";
import type { Value } from "@x/ir";
import { type Expr, type Signedness, UNBOUNDED } from "../expression";
import { opposite } from "../reason/interval";
import { intoWindow } from "../reason/lift";
import type { Analysis } from "./analysis";
import { isDisjoint } from "./bitwise";
import { byteOffset } from "./byte-offset";
import { translatePhi, translateSelect } from "./choices";
import {
  blockOf,
  type Computed,
  copiedOperand,
  intrinsicOf,
  isExactIn,
  shiftAmount,
  widthOf,
} from "./operations";
import { extensionReading, signedDivision } from "./translate";

/**
 * The value as an unbounded integer. This is where no-wrap flags are spent: `add nsw a, b` is poison unless it
 * equals a + b, which says something about this value and nothing about other uses of its machine expression.
 */
export function integerOf(analysis: Analysis, value: Computed, signedness: Signedness): Expr | undefined {
  if (value.op === "phi" && analysis.define(value, "machine") === analysis.symbols.plain(value))
    return undefined;
  const own = fromOperands(analysis, value, signedness);
  if (own !== undefined) return own;
  const expr = analysis.define(value, "machine");
  const leaf = analysis.context.extend(expr, signedness, UNBOUNDED);
  if (expr.kind === "constant" || expr.kind === "unknown") return leaf;
  // A mask leaves a value that fits as it stands.
  if (value.op === "and") return analysis.everywhere.integer(expr, signedness);
  const other =
    value.op === "trunc"
      ? analysis.use(value.operands[0], signedness, blockOf(value))
      : fromOperands(analysis, value, opposite(signedness));
  const lifted = analysis.attempt(value, (prover) => {
    // A value that is known in one reading has the same value in the other if its sign bit is clear.
    if (other !== undefined && value.op !== "trunc") {
      const { max } = typeRange(expr.width, "signed");
      if (signedness === "signed" ? prover.atMost(other, max) : prover.atLeast(other, 0n)) return other;
    }
    const integer =
      (other && intoWindow(prover, other, expr.width, signedness)) ?? prover.integer(expr, signedness);
    return integer === leaf ? undefined : integer;
  });
  return lifted ?? leaf;
}

/** The integer that follows from the operation and its flags alone. */
function fromOperands(analysis: Analysis, value: Computed, signedness: Signedness): Expr | undefined {
  const { context } = analysis;
  const signed = signedness === "signed";
  const use = (operand: Value, view: Signedness = signedness): Expr =>
    analysis.use(operand, view, blockOf(value));
  const pair = (from = 0): [Expr, Expr] => [use(value.operands[from]!), use(value.operands[from + 1]!)];
  const copied = copiedOperand(value);
  if (copied !== undefined) return use(copied);
  switch (value.op) {
    case "add":
    case "sub":
    case "mul":
      return isExactIn(value, signedness) ? context[value.op](...pair()) : undefined;
    case "shl": {
      const amount = isExactIn(value, signedness) ? shiftAmount(value) : undefined;
      return amount === undefined ? undefined : context.scale(use(value.operands[0]), 1n << amount);
    }
    case "lshr": {
      const amount = shiftAmount(value);
      if (amount === undefined || (signed && amount === 0n)) return undefined;
      return context.udiv(use(value.operands[0], "unsigned"), context.constant(1n << amount, UNBOUNDED));
    }
    case "udiv":
      return signed ? undefined : context.udiv(...pair());
    case "ashr":
    case "sdiv":
    case "srem":
      return signed ? signedDivision(analysis, value) : undefined;
    case "or":
      return widthOf(value) > 1 && isDisjoint(analysis, value) ? context.add(...pair()) : undefined;
    case "xor": {
      const [left, right] = value.operands;
      if (right.kind !== "int" || right.value !== -1n) return undefined;
      return context.sub(use(right), use(left));
    }
    case "trunc":
      return isExactIn(value, signedness) ? use(value.operands[0]) : undefined;
    case "sext":
      return signed ? use(value.operands[0]) : undefined;
    case "zext":
      return use(value.operands[0], extensionReading(value));
    case "ptrtoint":
      return !signed && widthOf(value) >= widthOf(value.operands[0]) ? use(value.operands[0]) : undefined;
    case "getelementptr": {
      const offset = byteOffset(analysis, value, signedness);
      return offset && context.add(use(value.operands[0]), offset);
    }
    case "select":
      return translateSelect(analysis, value, signedness);
    case "phi":
      return translatePhi(analysis, value, signedness);
    case "call": {
      const name = intrinsicOf(value);
      if (name === (signed ? "smax" : "umax")) return context.extremum("smax", ...pair(1));
      if (name === (signed ? "smin" : "umin")) return context.extremum("smin", ...pair(1));
      if (name !== "abs") return undefined;
      // The magnitude of the least integer is right only in the unsigned reading.
      const [, operand, leastIsPoison] = value.operands;
      if (signed && !(leastIsPoison?.kind === "int" && leastIsPoison.value !== 0n)) return undefined;
      const integer = use(operand!, "signed");
      return context.extremum("smax", integer, context.negate(integer));
    }
    default:
      return undefined;
  }
}
