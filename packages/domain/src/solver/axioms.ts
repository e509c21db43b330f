import { floorDiv, Polynomial, typeRange } from "@x/base";
import { all, any, atLeast, between, equal, FALSE, type Formula, less, not } from "../formula";
import type { Terms } from "../terms";
import type { Definition, Variable } from "../variable";

/** Narrower integers wrap so often that the case without wrap-around is not worth trying first. */
const WIDE = 9;

/** A formula that holds exactly when the variable has its defined value; undefined if there is no linear one. */
export function axiomOf(terms: Terms, variable: Variable): Formula | undefined {
  const { self, definition, range } = variable;
  const axiom = axiomInRange(terms, variable);
  const isWide = definition.kind === "wrap" && definition.width >= WIDE;
  return isWide ? all(axiom!, between(range.min!, self, range.max!)) : axiom;
}

/** Like {@link axiomOf}, for a caller that keeps the variable within its range. */
export function axiomInRange(terms: Terms, { self: value, definition }: Variable): Formula | undefined {
  switch (definition.kind) {
    case "counter":
    case "symbol":
    case "product":
    case "apply":
      return undefined;
    case "floor": {
      const [dividend, divisor] = definition.operands;
      return between(0n, dividend.minus(value.times(divisor)), divisor.minus(1n));
    }
    case "quotient": {
      const [dividend, divisor] = definition.operands;
      const rest = dividend.minus(value.times(divisor));
      const divides = any(...[divisor, divisor.negated()].map((size) => isRemainder(rest, dividend, size)));
      return any(divides, all(equal(divisor, 0n), equal(value, 0n)));
    }
    case "remainder": {
      const [dividend, divisor] = definition.operands;
      const rest = dividend.minus(terms.quotient(dividend, divisor).times(divisor));
      const inRange = any(...[divisor, divisor.negated()].map((size) => isRemainder(value, dividend, size)));
      return any(all(equal(value, rest), inRange), all(equal(divisor, 0n), equal(value, 0n)));
    }
    case "min":
    case "max": {
      const [a, b] = definition.operands;
      const firstWins = definition.kind === "min" ? atLeast(b, a) : atLeast(a, b);
      return any(all(firstWins, equal(value, a)), all(not(firstWins), equal(value, b)));
    }
    case "choice": {
      const { condition, operands } = definition;
      return any(all(condition, equal(value, operands[0])), all(not(condition), equal(value, operands[1])));
    }
    case "wrap":
      return wrapAxiom(terms, value, definition);
  }
}

/** |rest| < size, with the dividend's sign. */
function isRemainder(rest: Polynomial, dividend: Polynomial, size: Polynomial): Formula {
  if (size.degree === 0 && size.constantTerm <= 0n) return FALSE;
  return any(
    all(atLeast(dividend, 0n), between(0n, rest, size.minus(1n))),
    all(less(dividend, 0n), between(size.negated().plus(1n), rest, 0n)),
  );
}

/** The case without wrap-around comes first: it is the cheap one, and gives the small solutions. */
function wrapAxiom(
  terms: Terms,
  value: Polynomial,
  definition: Extract<Definition, { kind: "wrap" }>,
): Formula {
  const [exact] = definition.operands;
  const { min, max } = typeRange(definition.width, definition.signedness);
  const span = max - min + 1n;
  if (definition.width < WIDE) {
    return equal(value, exact.minus(terms.floor(exact.minus(min), span).times(span)));
  }
  const range = terms.rangeOf(exact);
  const outside = (end: bigint | undefined, side: bigint, condition: Formula): Formula => {
    const turns = end === undefined ? undefined : floorDiv(end - min, span) * side;
    if (turns !== undefined && turns <= 0n) return FALSE;
    const count = turns === 1n ? Polynomial.of(side) : terms.floor(exact.minus(min), span);
    return all(condition, equal(value, exact.minus(count.times(span))));
  };
  return any(
    equal(value, exact),
    outside(range.min, -1n, less(exact, min)),
    outside(range.max, 1n, less(max, exact)),
  );
}

/**
 * What is linear about product = a·b around the point (a₀, b₀). With x = a − a₀ and y = b − b₀, the form
 * t = product − a₀·b − b₀·a + a₀·b₀ is x·y. So t is 0 on the axes, and |t| ≥ |x| + |y| − 1 off them.
 */
export function productLemma(
  product: Polynomial,
  [a, b]: readonly [Polynomial, Polynomial],
  [a0, b0]: readonly [bigint, bigint],
): Formula {
  const [x, y] = [a.minus(a0), b.minus(b0)];
  const t = product.minus(b.times(a0)).minus(x.times(b0));
  const quadrant = (xSign: bigint, ySign: bigint): Formula => {
    const [u, v] = [x.times(xSign), y.times(ySign)];
    return all(less(0n, u), less(0n, v), atLeast(t.times(xSign * ySign), u.plus(v).minus(1n)));
  };
  const axes = [all(equal(x, 0n), equal(t, 0n)), all(not(equal(x, 0n)), equal(y, 0n), equal(t, 0n))];
  const quadrants = [quadrant(1n, 1n), quadrant(1n, -1n), quadrant(-1n, 1n), quadrant(-1n, -1n)];
  // Zero sizes and strides make dull examples, so they are tried last.
  return a0 === 0n && b0 === 0n ? any(...quadrants, ...axes) : any(...axes, ...quadrants);
}
