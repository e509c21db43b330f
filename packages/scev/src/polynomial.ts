import { Polynomial } from "@x/base";
import type { Context } from "./context";
import { type Expr, isPolynomial } from "./expression";
import { fold } from "./traverse";

/**
 * Multiplies an expression out. The result is exact at the unbounded width, and otherwise right modulo 2^width.
 * @param nameOf Names each atom: a node that is no sum, product or recurrence, a loop's counter `{0,+,1}`, or
 * a binomial of it such as `{0,+,0,+,1}`.
 */
export function toPolynomial(root: Expr, nameOf: (atom: Expr) => string): Polynomial {
  const { context, width } = root;
  const [zero, one] = [context.constant(0n, width), context.constant(1n, width)];
  return fold<Polynomial>(
    root,
    (expr, operands) =>
      operands.reduce((total, operand, degree) => {
        if (expr.kind !== "recurrence")
          return expr.kind === "add" ? total.plus(operand) : total.times(operand);
        if (operand.isZero) return total;
        const binomial = context.recurrence([...Array(degree).fill(zero), one], expr.loop);
        return total.plus(operand.times(Polynomial.variable(nameOf(binomial))));
      }),
    (expr) => {
      if (expr.kind === "constant") return Polynomial.of(expr.value);
      return isPolynomial(expr) ? undefined : Polynomial.variable(nameOf(expr));
    },
  );
}

/** The inverse of {@link toPolynomial}. */
export function fromPolynomial(
  context: Context,
  polynomial: Polynomial,
  width: number,
  atomOf: (name: string) => Expr,
): Expr {
  const terms = polynomial.monomials.map(({ coefficient, factors }) =>
    context.mul(context.constant(coefficient, width), ...factors.map(atomOf)),
  );
  return context.add(context.constant(0n, width), ...terms);
}

/**
 * dividend = quotient · divisor + remainder, by polynomial division: the quotient takes the terms that the
 * divisor's leading term divides, and the constant term is divided rounding towards zero. Dividing by zero leaves
 * everything in the remainder.
 */
export function divide(dividend: Expr, divisor: Expr): { quotient: Expr; remainder: Expr } {
  const { context, width } = dividend;
  const atoms = new Map<string, Expr>();
  const nameOf = (atom: Expr): string => {
    atoms.set(String(atom.id), atom);
    return String(atom.id);
  };
  const [top, bottom] = [toPolynomial(dividend, nameOf), toPolynomial(divisor, nameOf)];
  let whole = Polynomial.of(0n);
  if (!bottom.isZero) {
    const { quotient, remainder } = top.dividedBy(bottom);
    whole = quotient.plus(bottom.constant === undefined ? 0n : remainder.constantTerm / bottom.constant);
  }
  const quotient = fromPolynomial(context, whole, width, (name) => atoms.get(name)!);
  return { quotient, remainder: context.sub(dividend, context.mul(quotient, divisor)) };
}
