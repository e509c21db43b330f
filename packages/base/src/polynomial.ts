import { abs, gcd } from "./integers";
import { combine, compareFactors, type Monomial, NO_FACTORS, scaled, withoutFactors } from "./monomials";

/** An integer polynomial, or an integer that stands for the constant one. */
export type PolynomialLike = Polynomial | bigint;

/** An immutable polynomial in named variables, over the unbounded integers. */
export class Polynomial {
  /** 0 for a constant. */
  readonly degree: number;
  readonly constantTerm: bigint;
  #text: string | undefined;

  private constructor(
    /** In canonical order: highest degree first, the constant last. */
    readonly monomials: readonly Monomial[],
  ) {
    const last = monomials.length === 0 ? undefined : monomials[monomials.length - 1]!;
    this.degree = last === undefined ? 0 : monomials[0]!.factors.length;
    this.constantTerm = last === undefined || last.factors.length > 0 ? 0n : last.coefficient;
  }

  static of(value: PolynomialLike): Polynomial {
    if (typeof value !== "bigint") return value;
    return new Polynomial(value === 0n ? [] : [{ coefficient: value, factors: NO_FACTORS }]);
  }

  static variable(name: string): Polynomial {
    return new Polynomial([{ coefficient: 1n, factors: [name] }]);
  }

  /** The sum of monomials in any order, each with sorted factors. */
  static sum(monomials: readonly Monomial[]): Polynomial {
    const merged: Monomial[] = [];
    for (const monomial of monomials.toSorted((a, b) => compareFactors(a.factors, b.factors))) {
      const last = merged.at(-1);
      if (last !== undefined && compareFactors(last.factors, monomial.factors) === 0) {
        merged[merged.length - 1] = {
          coefficient: last.coefficient + monomial.coefficient,
          factors: last.factors,
        };
      } else merged.push(monomial);
    }
    return new Polynomial(merged.filter(({ coefficient }) => coefficient !== 0n));
  }

  get isZero(): boolean {
    return this.monomials.length === 0;
  }

  /** The value, if no variable occurs. */
  get constant(): bigint | undefined {
    return this.degree === 0 ? this.constantTerm : undefined;
  }

  /** The greatest common divisor of the coefficients. */
  get content(): bigint {
    let divisor = 0n;
    for (let k = 0; k < this.monomials.length && divisor !== 1n; k++)
      divisor = gcd(this.monomials[k]!.coefficient, divisor);
    return divisor;
  }

  variables(): string[] {
    const names: string[] = [];
    for (let k = 0; k < this.monomials.length; k++) {
      const { factors } = this.monomials[k]!;
      for (let f = 0; f < factors.length; f++)
        if (this.degree === 1 || !names.includes(factors[f]!)) names.push(factors[f]!);
    }
    return names;
  }

  mentions(test: (name: string) => boolean): boolean {
    for (let k = 0; k < this.monomials.length; k++) {
      const { factors } = this.monomials[k]!;
      for (let f = 0; f < factors.length; f++) if (test(factors[f]!)) return true;
    }
    return false;
  }

  plus(other: PolynomialLike): Polynomial {
    if (typeof other === "bigint") return this.shifted(other);
    if (other.isZero || this.isZero) return other.isZero ? this : other;
    return new Polynomial(combine(this.monomials, 1n, other.monomials));
  }

  minus(other: PolynomialLike): Polynomial {
    if (typeof other === "bigint") return this.shifted(-other);
    return other.isZero ? this : new Polynomial(combine(this.monomials, -1n, other.monomials));
  }

  negated(): Polynomial {
    return this.times(-1n);
  }

  times(other: PolynomialLike): Polynomial {
    if (typeof other === "bigint") {
      if (other === 1n) return this;
      return new Polynomial(other === 0n ? [] : scaled(this.monomials, other, NO_FACTORS));
    }
    if (other.degree === 0) return this.times(other.constantTerm);
    let product: Monomial[] = [];
    for (let k = 0; k < this.monomials.length; k++) {
      const { coefficient, factors } = this.monomials[k]!;
      product = combine(product, 1n, scaled(other.monomials, coefficient, factors));
    }
    return new Polynomial(product);
  }

  /**
   * this = quotient · divisor + remainder, where the divisor's leading monomial divides no monomial of the
   * remainder. Precondition: the divisor is not zero.
   */
  dividedBy(divisor: PolynomialLike): { quotient: Polynomial; remainder: Polynomial } {
    const terms = Polynomial.of(divisor).monomials;
    if (terms.length === 0) throw new RangeError("division by the zero polynomial");
    const leading = terms[0]!;
    const quotient: Monomial[] = [];
    const remainder: Monomial[] = [];
    let rest = this.monomials;
    for (let k = 0; k < rest.length; k++) {
      const first = rest[k]!;
      const factors = withoutFactors(first.factors, leading.factors);
      if (factors === undefined || first.coefficient % leading.coefficient !== 0n) {
        remainder.push(first);
        continue;
      }
      const coefficient = first.coefficient / leading.coefficient;
      quotient.push({ coefficient, factors });
      // The divisor's other terms change only what comes later.
      if (terms.length > 1) rest = combine(rest, 1n, scaled(terms.slice(1), -coefficient, factors));
    }
    return { quotient: new Polynomial(quotient), remainder: new Polynomial(remainder) };
  }

  /** The monomials that pass `test`. */
  filter(test: (monomial: Monomial) => boolean): Polynomial {
    return new Polynomial(this.monomials.filter(test));
  }

  /** this = slope · name + rest, with `name` in neither; undefined if `name` has a higher power. */
  linearIn(name: string): { slope: Polynomial; rest: Polynomial } | undefined {
    const slope: Monomial[] = [];
    const rest: Monomial[] = [];
    for (let k = 0; k < this.monomials.length; k++) {
      const monomial = this.monomials[k]!;
      const { coefficient, factors } = monomial;
      const index = factors.indexOf(name);
      if (index < 0) rest.push(monomial);
      else if (factors.length === 1) slope.push({ coefficient, factors: NO_FACTORS });
      else if (factors.lastIndexOf(name) > index) return undefined;
      else slope.push({ coefficient, factors: factors.toSpliced(index, 1) });
    }
    return { slope: new Polynomial(slope), rest: slope.length === 0 ? this : new Polynomial(rest) };
  }

  /** Replaces, all at once, each variable for which `replacement` gives a value. */
  substitute(replacement: (name: string) => PolynomialLike | undefined): Polynomial {
    const { monomials } = this;
    let kept: Monomial[] | undefined;
    let added: Monomial[] | undefined;
    for (let k = 0; k < monomials.length; k++) {
      const { coefficient, factors } = monomials[k]!;
      let product: Polynomial | undefined;
      let others = NO_FACTORS;
      for (let f = 0; f < factors.length; f++) {
        const value = replacement(factors[f]!);
        if (value !== undefined)
          product = product === undefined ? Polynomial.of(value) : product.times(value);
        else if (factors.length > 1) others = others.concat(factors[f]!);
      }
      if (product === undefined) kept?.push(monomials[k]!);
      else {
        kept ??= monomials.slice(0, k);
        const terms = scaled(product.monomials, coefficient, others);
        added = added === undefined ? terms : combine(added, 1n, terms);
      }
    }
    return kept === undefined ? this : new Polynomial(combine(kept, 1n, added!));
  }

  evaluate(value: (name: string) => bigint): bigint {
    let total = 0n;
    for (let k = 0; k < this.monomials.length; k++) {
      const { coefficient, factors } = this.monomials[k]!;
      let product = coefficient;
      for (let f = 0; f < factors.length; f++) product *= value(factors[f]!);
      total += product;
    }
    return total;
  }

  equals(other: PolynomialLike): boolean {
    if (typeof other === "bigint") return this.degree === 0 && this.constantTerm === other;
    if (this === other) return true;
    if (this.monomials.length !== other.monomials.length) return false;
    for (let k = 0; k < this.monomials.length; k++) {
      const a = this.monomials[k]!;
      const b = other.monomials[k]!;
      if (a.factors.length !== b.factors.length) return false;
      for (let f = 0; f < a.factors.length; f++) if (a.factors[f] !== b.factors[f]) return false;
      if (a.coefficient !== b.coefficient) return false;
    }
    return true;
  }

  /** Canonical text such as `2*i*n - j + 1`. */
  toString(): string {
    if (this.#text !== undefined) return this.#text;
    let text = "";
    for (let k = 0; k < this.monomials.length; k++) {
      const { coefficient, factors } = this.monomials[k]!;
      const size = abs(coefficient);
      const product = factors.length === 1 ? factors[0]! : factors.join("*");
      text += k === 0 ? (coefficient < 0n ? "-" : "") : coefficient < 0n ? " - " : " + ";
      text += product === "" ? `${size}` : size === 1n ? product : `${size}*${product}`;
    }
    this.#text = text || "0";
    return this.#text;
  }

  private shifted(amount: bigint): Polynomial {
    if (amount === 0n) return this;
    const monomials = this.constantTerm === 0n ? this.monomials.slice() : this.monomials.slice(0, -1);
    const coefficient = this.constantTerm + amount;
    if (coefficient !== 0n) monomials.push({ coefficient, factors: NO_FACTORS });
    return new Polynomial(monomials);
  }
}
