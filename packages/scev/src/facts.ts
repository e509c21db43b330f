import { badField, checkChoice, type Interval, intersectIntervals, typeRange } from "@x/base";
import { type Expr, isPolynomial, type Loop, type Signedness, UNBOUNDED } from "./expression";
import { withComparison } from "./reason/assume";
import type { OperandComparison } from "./reason/comparison";
import { decide, operandOf } from "./reason/decide";
import { leastOverLoops } from "./reason/extent";
import type { Range } from "./reason/interval";
import { congruent, distributed } from "./reason/lift";
import { multipleOf } from "./reason/multiple";
import { narrow } from "./reason/narrow";
import { PREDICATES, type Predicate } from "./reason/predicate";
import type { Knowledge, Premises } from "./reason/premises";
import { Prover } from "./reason/prover";

/**
 * What is true at one place, in the current iteration of each loop around it, and what follows. Immutable.
 * Every answer is sound, and none is complete.
 */
export class Facts {
  /** @internal */
  readonly premises: Premises;

  private constructor(premises: Premises) {
    this.premises = premises;
  }

  /** No facts yet, apart from those that hold everywhere. */
  static from(knowledge: Knowledge = {}): Facts {
    return new Facts({ knowledge, nonNegative: [], nonZero: [], multiples: [], noWrap: [] });
  }

  /** @internal */
  static of(premises: Premises): Facts {
    return new Facts(premises);
  }

  /** These facts, and `left predicate right`. */
  assuming(predicate: Predicate, left: Expr, right: Expr): Facts {
    return new Facts(
      withComparison(this.premises, compared(new Prover(this.premises), predicate, left, right)),
    );
  }

  /** These facts, and that a sum, product or recurrence doesn't wrap here: LLVM's `nsw` or `nuw`. */
  assumingNoWrap(expr: Expr, signedness: Signedness): Facts {
    if (!isPolynomial(expr)) return this;
    return new Facts({ ...this.premises, noWrap: [...this.premises.noWrap, [expr, signedness]] });
  }

  /** These facts, and that the loop takes at most `count` backedges: an invariant, unsigned number. */
  assumingMaxCount(loop: Loop, count: Expr): Facts {
    const symbolic = this.integer(count, "unsigned");
    const bounds = { symbolic, constant: this.bounds(symbolic).max };
    const earlier = this.premises.knowledge;
    const knowledge: Knowledge = {
      steps: earlier.steps,
      unknown: (unknown) => earlier.unknown?.(unknown),
      loop: (other) => (other === loop ? bounds : earlier.loop?.(other)),
    };
    return new Facts({ ...this.premises, knowledge });
  }

  /** The signed or unsigned value as an unbounded integer, with no extension around what cannot wrap. */
  integer(expr: Expr, signedness: Signedness): Expr {
    return new Prover(this.premises).integer(expr, signedness);
  }

  /** The same polynomial over the unbounded integers, with its atoms in the given reading: equal modulo 2^width. */
  congruent(expr: Expr, atoms: Signedness = "signed"): Expr {
    return congruent(new Prover(this.premises), expr, atoms);
  }

  /** An unbounded integer modulo 2^width, in machine operations wherever its parts have bounds. */
  narrow(integer: Expr, width: number): Expr {
    if (integer.width !== UNBOUNDED) return integer.context.truncate(integer, width);
    return narrow(new Prover(this.premises), integer, width);
  }

  /** Like {@link Context.extend}, but moved into whatever cannot wrap. */
  extend(expr: Expr, signedness: Signedness, width: number): Expr {
    if (width <= expr.width) return expr.context.extend(expr, signedness, width);
    const integer = this.integer(expr, signedness);
    return width === UNBOUNDED ? integer : this.narrow(integer, width);
  }

  /** Bounds of an unbounded integer, or of a machine expression's signed value. */
  bounds(expr: Expr): Interval {
    const prover = new Prover(this.premises);
    return prover.bounds(prover.integer(expr, "signed"));
  }

  /** Bounds of a machine expression's signed or unsigned value. */
  range(expr: Expr, signedness: Signedness): Range {
    if (expr.width === UNBOUNDED) throw new RangeError("an unbounded integer has `bounds`, not a range");
    const prover = new Prover(this.premises);
    const leaf = prover.bounds(expr.context.extend(expr, signedness, UNBOUNDED));
    return intersectIntervals(
      intersectIntervals(typeRange(expr.width, signedness), leaf),
      prover.bounds(prover.integer(expr, signedness)),
    );
  }

  /**
   * A lower bound of an unbounded integer that holds in all iterations that come here. It keeps the recurrences
   * whose direction or last iteration is not known.
   */
  leastOverLoops(integer: Expr): Expr {
    return leastOverLoops(new Prover(this.premises), integer);
  }

  /** Whether `left predicate right` holds, or undefined if that can't be shown either way. */
  decide(predicate: Predicate, left: Expr, right: Expr): boolean | undefined {
    const prover = new Prover(this.premises);
    return decide(prover, compared(prover, predicate, left, right));
  }

  /** Whether `left predicate right` is sure to hold. */
  proves(predicate: Predicate, left: Expr, right: Expr): boolean {
    return this.decide(predicate, left, right) === true;
  }

  /** What is known about the sign of the signed value. */
  sign(expr: Expr): "zero" | "positive" | "negative" | "non-negative" | "non-positive" | "unknown" {
    const { min = -1n, max = 1n } = this.bounds(expr);
    if (min > 0n) return "positive";
    if (max < 0n) return "negative";
    return min === 0n ? (max === 0n ? "zero" : "non-negative") : max === 0n ? "non-positive" : "unknown";
  }

  /** Whether a sum, product or recurrence equals the same operation on its operands' values. */
  cannotWrap(expr: Expr, signedness: Signedness): boolean {
    if (!isPolynomial(expr)) return false;
    if (expr.width === UNBOUNDED) return true;
    const prover = new Prover(this.premises);
    const whole = distributed(prover, expr, signedness);
    return prover.integer(expr, signedness) === whole || prover.fits(whole, expr.width, signedness);
  }

  /** The greatest constant known to divide the unsigned value; 0 if the value is 0. */
  multiple(expr: Expr): bigint {
    return multipleOf(expr, this.premises);
  }
}

export function compared(prover: Prover, predicate: Predicate, left: Expr, right: Expr): OperandComparison {
  checkChoice("predicate", predicate, PREDICATES);
  if (left?.context === undefined) throw badField("left", "an expression", left);
  if (right?.context === undefined) throw badField("right", "an expression", right);
  if (left.context !== right.context) throw new Error("an expression belongs to another context");
  if (left.width !== right.width)
    throw new RangeError(`operands have widths ${left.width} and ${right.width}`);
  return { predicate, left: operandOf(prover, left), right: operandOf(prover, right) };
}
