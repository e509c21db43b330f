import { isNonnegative, Polynomial } from "@x/base";
import { type Constant, type Expr, type Loop, type Signedness, UNBOUNDED, type Unknown } from "@x/scev";
import { all, any, less } from "./formula";
import type { Terms } from "./terms";

/** What the leaves of an expression stand for. */
export interface Leaves {
  /** The value under this reading; with none, any polynomial that is congruent to it. */
  unknown(unknown: Unknown, signedness: Signedness | undefined): Polynomial;
  counter(loop: Loop): Polynomial;
}

/** Σ cₙ·C(k, n), where C(k, n) = k·(k − 1)⋯(k − n + 1) / n!. Over one denominator the division often cancels. */
function newtonSum(terms: Terms, coefficients: readonly Polynomial[], k: Polynomial): Polynomial {
  if (coefficients.length === 2) return coefficients[0]!.plus(coefficients[1]!.times(k));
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
  return new Translator(terms, leaves).read(root, signedness);
}

/** Translates each expression once, however many others it is a part of. */
export class Translator {
  readonly #congruents = new Map<Expr, Polynomial>();

  constructor(
    readonly terms: Terms,
    readonly leaves: Leaves,
  ) {}

  /** The value under this reading. An unbounded integer has only one. */
  read(expr: Expr, signedness: Signedness): Polynomial {
    if (expr.kind === "unknown") return this.leaves.unknown(expr, signedness);
    const congruent = this.#congruent(expr);
    return expr.width === UNBOUNDED ? congruent : this.terms.wrap(congruent, expr.width, signedness);
  }

  /** Equal to the expression modulo 2^width. */
  #congruent(expr: Expr): Polynomial {
    if (expr.kind === "constant") return Polynomial.of(expr.value);
    let result = this.#congruents.get(expr);
    if (result === undefined) {
      result = this.#translate(expr);
      this.#congruents.set(expr, result);
    }
    return result;
  }

  #translate(expr: Exclude<Expr, Constant>): Polynomial {
    const { terms, leaves } = this;
    switch (expr.kind) {
      case "sext":
        return this.read(expr.operands[0], "signed");
      case "zext":
        return this.read(expr.operands[0], "unsigned");
      case "unknown":
        return leaves.unknown(expr, undefined);
      case "trunc":
      case "ptrtoint":
        return this.#congruent(expr.operands[0]);
      case "add":
        return expr.operands.map((operand) => this.#congruent(operand)).reduce((a, b) => a.plus(b));
      case "mul":
        return expr.operands.map((operand) => this.#congruent(operand)).reduce((a, b) => a.times(b));
      case "udiv": {
        const dividend = this.read(expr.operands[0], "unsigned");
        return floorQuotient(terms, dividend, this.read(expr.operands[1], "unsigned"), expr);
      }
      case "recurrence": {
        const coefficients = expr.operands.map((operand) => this.#congruent(operand));
        return newtonSum(terms, coefficients, leaves.counter(expr.loop));
      }
      case "smax":
      case "smin":
      case "umax":
      case "umin":
      case "umin_seq":
        return expr.operands
          .map((operand) => this.read(operand, expr.kind.startsWith("s") ? "signed" : "unsigned"))
          .reduce((a, b) => terms.extreme(expr.kind.endsWith("max") ? "max" : "min", a, b));
    }
  }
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
