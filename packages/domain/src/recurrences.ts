import { Polynomial } from "@x/base";
import { type Expr, type Loop, type Signedness, UNBOUNDED, type Unknown } from "@x/scev";
import { all, any, less } from "./formula";
import { isNonnegative } from "./interval";
import type { Terms } from "./terms";

/** What the leaves of an expression stand for. */
export interface Leaves {
  /** The value under this reading; with none, any polynomial that is congruent to it. */
  unknown(unknown: Unknown, signedness: Signedness | undefined): Polynomial;
  counter(loop: Loop): Polynomial;
}

/** Σ cₙ·C(k, n), where C(k, n) = k·(k − 1)⋯(k − n + 1) / n!. Over one denominator the division often cancels. */
function newtonSum(terms: Terms, coefficients: readonly Polynomial[], k: Polynomial): Polynomial {
  let numerator = Polynomial.of(0n);
  let denominator = 1n;
  let falling = Polynomial.of(1n);
  for (const [degree, coefficient] of coefficients.entries()) {
    const scale = BigInt(Math.max(degree, 1));
    numerator = numerator.times(scale).plus(coefficient.times(falling));
    denominator *= scale;
    falling = falling.times(k.minus(BigInt(degree)));
  }
  const { quotient, remainder } = numerator.dividedBy(denominator);
  return quotient.plus(terms.floor(remainder, denominator));
}

/** The integer that a scalar-evolution expression stands for, with wrap-around made explicit. */
export function fromExpression(terms: Terms, root: Expr, signedness: Signedness, leaves: Leaves): Polynomial {
  const done = new Map<Expr, Polynomial>();

  const read = (expr: Expr, as: Signedness): Polynomial => {
    if (expr.kind === "unknown") return leaves.unknown(expr, as);
    return expr.width === UNBOUNDED ? congruent(expr) : terms.wrap(congruent(expr), expr.width, as);
  };

  /** Equal to the expression modulo 2^width. */
  const congruent = (expr: Expr): Polynomial => {
    const result = done.get(expr) ?? translate(expr);
    done.set(expr, result);
    return result;
  };

  const translate = (expr: Expr): Polynomial => {
    switch (expr.kind) {
      case "constant":
        return Polynomial.of(expr.value);
      case "unknown":
        return leaves.unknown(expr, undefined);
      case "trunc":
      case "ptrtoint":
        return congruent(expr.operands[0]);
      case "zext":
        return read(expr.operands[0], "unsigned");
      case "sext":
        return read(expr.operands[0], "signed");
      case "add":
        return expr.operands.map(congruent).reduce((a, b) => a.plus(b));
      case "mul":
        return expr.operands.map(congruent).reduce((a, b) => a.times(b));
      case "udiv":
        return floorQuotient(
          terms,
          read(expr.operands[0], "unsigned"),
          read(expr.operands[1], "unsigned"),
          expr,
        );
      case "recurrence":
        return newtonSum(terms, expr.operands.map(congruent), leaves.counter(expr.loop));
      case "smax":
      case "smin":
      case "umax":
      case "umin":
      case "umin_seq":
        return expr.operands
          .map((operand) => read(operand, expr.kind.startsWith("s") ? "signed" : "unsigned"))
          .reduce((a, b) => terms.extreme(expr.kind.endsWith("max") ? "max" : "min", a, b));
    }
  };

  return read(root, signedness);
}

/** ⌊a / b⌋, and 0 for b = 0. Machine operands are unsigned, so there it is C's quotient. */
function floorQuotient(terms: Terms, a: Polynomial, b: Polynomial, { width }: Expr): Polynomial {
  if (b.degree === 0 && b.constantTerm > 0n) return terms.floor(a, b.constantTerm);
  const truncated = terms.quotient(a, b);
  if (width !== UNBOUNDED || (isNonnegative(terms.rangeOf(a)) && isNonnegative(terms.rangeOf(b))))
    return truncated;
  const rest = terms.remainder(a, b);
  const roundedUp = any(all(less(rest, 0n), less(0n, b)), all(less(0n, rest), less(b, 0n)));
  return truncated.minus(terms.choice(roundedUp, 1n, 0n));
}
