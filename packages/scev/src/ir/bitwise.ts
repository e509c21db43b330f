import { Flag, type Value } from "@x/ir";
import { type Expr, reading, UNBOUNDED } from "../expression";
import { multipleOf } from "../reason/multiple";
import { twos } from "../recurrences";
import type { Analysis } from "./analysis";
import { blockOf, type Computed, isComputed, shiftAmount, widthOf } from "./operations";

function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

/** The bits that can be 1. */
export function possibleBits(analysis: Analysis, expr: Expr): bigint {
  const { everywhere } = analysis;
  if (expr.kind === "constant") return reading(expr.value, expr.width, "unsigned");
  if (expr.kind === "zext") return possibleBits(analysis, expr.operands[0]);
  const multiple = multipleOf(expr, everywhere.premises);
  if (multiple === 0n) return 0n;
  const highest = expr.kind === "recurrence" ? -1n : everywhere.range(expr, "unsigned").max;
  return ((1n << BigInt(bitLength(reading(highest, expr.width, "unsigned")))) - 1n) & -(multiple & -multiple);
}

/** Whether an `or` is a sum without carries, which wraps in neither reading. */
export function isDisjoint(analysis: Analysis, value: Computed): boolean {
  if (value.flags & Flag.disjoint) return true;
  const [left, right] = value.operands.map((operand) => analysis.use(operand, "machine", blockOf(value)));
  return (possibleBits(analysis, left!) & possibleBits(analysis, right!)) === 0n;
}

/** The other operand of a commutative operation with a constant, and that constant's unsigned value. */
function withConstant(left: Expr, right: Expr): { other: Expr; mask: bigint } | undefined {
  const [other, constant] = left.kind === "constant" ? [right, left] : [left, right];
  return constant.kind === "constant"
    ? { other, mask: reading(constant.value, constant.width, "unsigned") }
    : undefined;
}

/** `and`, `or` and `xor`, where they are arithmetic in disguise. */
export function translateBitwise(analysis: Analysis, value: Computed): Expr | undefined {
  const { context } = analysis;
  const width = widthOf(value);
  const [left, right] = value.operands.map((operand) => analysis.use(operand, "machine", blockOf(value))) as [
    Expr,
    Expr,
  ];
  if (left.kind === "constant" && right.kind === "constant") {
    const [a, b] = [left.value, right.value];
    return context.constant(value.op === "and" ? a & b : value.op === "or" ? a | b : a ^ b, width);
  }
  if (width === 1) {
    return value.op === "xor"
      ? context.add(left, right)
      : context.extremum(value.op === "and" ? "umin" : "umax", left, right);
  }
  const constant = withConstant(left, right);
  const all = (1n << BigInt(width)) - 1n;
  if (value.op === "and") return constant && masked(analysis, constant.other, constant.mask);
  if (value.op === "or" && constant?.mask === all) return context.constant(all, width);
  if (value.op === "xor" && constant !== undefined) {
    const { other, mask } = constant;
    if (mask === all / 2n + 1n) return context.add(left, right);
    // Flipping every bit that can be 1 subtracts from the mask.
    if (mask === all || (possibleBits(analysis, other) & ~mask) === 0n)
      return context.sub(context.constant(mask, width), other);
  }
  return isDisjoint(analysis, value) ? context.add(left, right) : undefined;
}

/** A run of ones, bits `low` to `high`, keeps 2^low · (⌊x / 2^low⌋ mod 2^(high − low)). */
function masked(analysis: Analysis, expr: Expr, given: bigint): Expr | undefined {
  const { context, width } = expr;
  const possible = possibleBits(analysis, expr);
  const mask = given & possible;
  if (mask === possible) return expr;
  if (mask === 0n) return context.constant(0n, width);
  const low = (possible & ((mask & -mask) - 1n)) === 0n ? 0 : twos(mask);
  const high = bitLength(mask);
  if ((((1n << BigInt(high)) - (1n << BigInt(low))) & possible) !== mask) return undefined;
  const unit = context.constant(1n << BigInt(low), width);
  const shifted = context.udiv(expr, unit);
  const kept =
    high >= bitLength(possible) ? shifted : context.zeroExtend(context.truncate(shifted, high - low), width);
  return context.mul(kept, unit);
}

/** `(x << a) >> b` with a ≥ b is x's low bits, sign-extended, times 2^(a − b). */
export function signExtensionInRegister(analysis: Analysis, value: Computed): Expr | undefined {
  const { context } = analysis;
  const amount = shiftAmount(value);
  if (amount === undefined) return undefined;
  let source: Value = value.operands[0]!;
  let addend = 0n;
  if (isComputed(source) && source.op === "add" && source.operands[1].kind === "int") {
    addend = source.operands[1].value >> amount;
    source = source.operands[0];
  }
  const raised = isComputed(source) && source.op === "shl" ? shiftAmount(source) : undefined;
  if (raised === undefined || raised < amount || !isComputed(source)) return undefined;
  const width = widthOf(value);
  const low = context.truncate(
    analysis.use(source.operands[0]!, "machine", blockOf(value)),
    width - Number(amount),
  );
  const narrow = context.offset(context.scale(low, 1n << (raised - amount)), addend);
  const integer = analysis.everywhere.extend(narrow, "signed", UNBOUNDED);
  return analysis.everywhere.narrow(integer, width);
}
