import { gcd, type Polynomial } from "@x/base";
import type { SignOracle } from "./types";

/** Proved facts about signs. A symbol about which nothing is proved may be negative, zero or positive. */
export class Signs {
  constructor(
    private readonly oracle: SignOracle | undefined,
    /** Values known to be at least 0. */
    private readonly given: readonly Polynomial[] = [],
  ) {}

  nonNegative(value: Polynomial): boolean {
    if (value.degree === 0) return value.constantTerm >= 0n;
    const follows = (fact: Polynomial): boolean => {
      const { quotient, remainder } = value.dividedBy(fact);
      return (quotient.constant ?? -1n) >= 0n && (remainder.constant ?? -1n) >= 0n;
    };
    return this.given.some(follows) || (this.oracle?.(value, "nonnegative") ?? false);
  }

  nonPositive(value: Polynomial): boolean {
    return this.nonNegative(value.negated());
  }

  positive(value: Polynomial): boolean {
    return this.nonNegative(value.minus(1n));
  }

  negative(value: Polynomial): boolean {
    return this.positive(value.negated());
  }

  nonZero(value: Polynomial): boolean {
    if (value.degree === 0) return !value.isZero;
    return (
      neverMultiple(value, 0n) ||
      this.positive(value) ||
      this.negative(value) ||
      (this.oracle?.(value, "nonzero") ?? false)
    );
  }

  /** |value|, if its sign is known. */
  magnitude(value: Polynomial): Polynomial | undefined {
    if (this.nonNegative(value)) return value;
    return this.nonPositive(value) ? value.negated() : undefined;
  }

  /** The value that is proved to be at most all the others. */
  least(values: readonly Polynomial[]): Polynomial | undefined {
    return values.find((value) =>
      values.every((other) => other === value || this.nonNegative(other.minus(value))),
    );
  }
}

/** The gcd of `divisor` and the coefficients of the symbols in `value`. */
export function commonDivisor(value: Polynomial, divisor: bigint): bigint {
  return value.monomials.reduce(
    (g, { coefficient, factors }) => (factors.length > 0 ? gcd(g, coefficient) : g),
    divisor,
  );
}

/** Whether no values of the symbols make `value` a multiple of `divisor`. The only multiple of 0 is 0. */
export function neverMultiple(value: Polynomial, divisor: bigint): boolean {
  const common = commonDivisor(value, divisor);
  return common === 0n ? !value.isZero : value.constantTerm % common !== 0n;
}
