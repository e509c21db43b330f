import { ceilDiv, max } from "@x/base";
import { type Expr, isPolynomial, UNBOUNDED } from "../expression";
import { fold } from "../traverse";
import { linearize } from "./linear";
import type { Prover } from "./prover";

/** A larger minimum, maximum or quotient is only truncated. */
const MAX_NARROWED_SIZE = 1000;

/** An unbounded integer modulo 2^width, written in machine operations wherever its parts have bounds. */
export function narrow(prover: Prover, root: Expr, width: number): Expr {
  const { context } = root;
  return fold<Expr>(
    root,
    (expr, operands) => context.withOperands(expr, operands),
    (expr) => {
      if (isPolynomial(expr)) return undefined;
      const isOrdered = expr.kind === "smax" || expr.kind === "smin" || expr.kind === "udiv";
      if (!isOrdered || expr.size > MAX_NARROWED_SIZE) return context.truncate(expr, width);
      const narrowed =
        expr.kind === "udiv" ? narrowQuotient(prover, expr, width) : narrowExtremum(prover, expr, width);
      return context.truncate(narrowed ?? expr, width);
    },
  );
}

/** The first of `width`, then the powers of two above it, in which the integers fit as signed numbers. */
function widthFor(prover: Prover, integers: readonly Expr[], width: number): number | undefined {
  let largest = 0n;
  for (const integer of integers) {
    const bounds = prover.bounds(integer);
    if (bounds.min === undefined || bounds.max === undefined) return undefined;
    largest = max(largest, max(bounds.max, -1n - bounds.min));
  }
  const bits = largest.toString(2).length + 1;
  return bits <= width ? width : 2 ** Math.ceil(Math.log2(bits));
}

function narrowExtremum(prover: Prover, expr: Expr, width: number): Expr | undefined {
  const { context } = expr;
  const isMax = expr.kind === "smax";
  // max(a, b) = max(a + s, b + s) − s, and the shifted operands may fit where the given ones don't.
  for (const shift of shiftsOf(expr)) {
    const operands = expr.operands.map((operand) => context.add(operand, shift));
    for (const signedness of ["signed", "unsigned"] as const) {
      if (!operands.every((operand) => prover.fits(operand, width, signedness))) continue;
      const kind = signedness === "signed" ? (isMax ? "smax" : "smin") : isMax ? "umax" : "umin";
      const narrowed = operands.map((operand) => narrow(prover, operand, width));
      return context.sub(context.extremum(kind, ...narrowed), narrow(prover, shift, width));
    }
  }
  const wide = widthFor(prover, expr.operands, width);
  if (wide === undefined) return undefined;
  return context.extremum(
    isMax ? "smax" : "smin",
    ...expr.operands.map((operand) => narrow(prover, operand, wide)),
  );
}

/** Nothing, then what cancels the last operand's negative terms, without and with its constant. */
function shiftsOf({ context, operands }: Expr): Set<Expr> {
  const zero = context.constant(0n, UNBOUNDED);
  const { terms, constant } = linearize(operands.at(-1)!);
  const negative = terms.flatMap(({ atom, coefficient }) =>
    coefficient < 0n ? context.scale(atom, -coefficient) : [],
  );
  const shift = context.add(zero, ...negative);
  return new Set([zero, shift, context.offset(shift, -constant)]);
}

function narrowQuotient(prover: Prover, expr: Expr, width: number): Expr | undefined {
  const { context } = expr;
  const [dividend, divisor] = expr.operands as [Expr, Expr];
  const least = prover.lower(dividend, 0n);
  if (least === undefined || !prover.atLeast(divisor, 0n)) return undefined;
  if (least < 0n && divisor.kind !== "constant") return undefined;
  // ⌊x / d⌋ = ⌊(x + q·d) / d⌋ − q.
  const lift = least < 0n && divisor.kind === "constant" ? ceilDiv(-least, divisor.value) : 0n;
  const operands = [context.add(dividend, context.scale(divisor, lift)), divisor];
  const fits = operands.every((operand) => prover.atMost(operand, (1n << BigInt(width)) - 1n));
  const wide = fits ? width : widthFor(prover, operands, width);
  if (wide === undefined) return undefined;
  return context.offset(
    context.udiv(narrow(prover, operands[0]!, wide), narrow(prover, divisor, wide)),
    -lift,
  );
}
