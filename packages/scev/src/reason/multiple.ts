import { abs, gcd } from "@x/base";
import { type Expr, reading, UNBOUNDED } from "../expression";
import { fold, SMALL } from "../traverse";
import type { Premises } from "./premises";

/** A larger product is not searched for powers of two. */
const MAX_POWER_SIZE = 99;

/** The greatest constant known to divide the unsigned value; 0 if the value is 0. */
export function multipleOf(root: Expr, premises: Premises): bigint {
  if (root.size > SMALL)
    return fold<bigint>(root, (expr, operands) => multipleFrom(expr, operands, premises));
  return multipleFrom(
    root,
    root.operands.map((operand) => multipleOf(operand, premises)),
    premises,
  );
}

function multipleFrom(expr: Expr, operands: readonly bigint[], { knowledge, multiples }: Premises): bigint {
  const zeros = expr.kind === "unknown" ? knowledge.unknown?.(expr)?.trailingZeros : undefined;
  let multiple = zeros === undefined ? structural(expr, operands) : 1n << BigInt(zeros);
  for (let index = 0; index < multiples.length; index++) {
    const [subject, divisor] = multiples[index]!;
    if (subject === expr) multiple = (multiple * divisor) / gcd(multiple, divisor);
  }
  return multiple;
}

/** Adding a multiple of 2^width keeps only the factors of 2. */
function wrapped(multiple: bigint, width: number): bigint {
  return width === UNBOUNDED || multiple === 1n ? multiple : reading(multiple & -multiple, width, "unsigned");
}

function structural(expr: Expr, operands: readonly bigint[]): bigint {
  switch (expr.kind) {
    case "constant":
      return abs(reading(expr.value, expr.width, "unsigned"));
    case "unknown":
    case "udiv":
      return 1n;
    case "sext":
      return wrapped(operands[0]!, expr.operands[0].width);
    case "mul":
      return operands.reduce((a, b) => wrapped(a * b, expr.width));
    case "trunc":
    case "add":
    case "recurrence":
      return wrapped(operands.reduce(gcd), expr.width);
    default:
      return operands.reduce(gcd);
  }
}

/** Whether at most one bit is 1. */
export function isPowerOfTwo(expr: Expr, premises: Premises): boolean {
  switch (expr.kind) {
    case "constant": {
      const bits = reading(expr.value, expr.width, "unsigned");
      return (bits & (bits - 1n)) === 0n;
    }
    case "unknown":
      return premises.knowledge.unknown?.(expr)?.isPowerOfTwo ?? false;
    case "mul":
    case "zext":
    case "trunc":
      return expr.size <= MAX_POWER_SIZE && expr.operands.every((operand) => isPowerOfTwo(operand, premises));
    default:
      return false;
  }
}
