import { abs, gcd } from "./integers";

/** A coefficient, never zero, times variables in sorted order. A square lists its variable twice. */
export interface Monomial {
  readonly coefficient: bigint;
  readonly factors: readonly string[];
}

/** An integer polynomial, or an integer that stands for the constant one. */
export type PolynomialLike = Polynomial | bigint;

/** Graded order, highest degree first. It is kept by multiplication, which division relies on. */
function compareFactors(a: readonly string[], b: readonly string[]): number {
  if (a.length !== b.length) return b.length - a.length;
  for (let index = 0; index < a.length; index++) {
    if (a[index] !== b[index]) return a[index]! < b[index]! ? -1 : 1;
  }
  return 0;
}

/** `factors` less `divisor`, as multisets, if it holds all of them. */
function withoutFactors(factors: readonly string[], divisor: readonly string[]): string[] | undefined {
  const rest = [...factors];
  for (const factor of divisor) {
    const index = rest.indexOf(factor);
    if (index < 0) return undefined;
    rest.splice(index, 1);
  }
  return rest;
}

/** An immutable polynomial in named variables, over the unbounded integers. */
export class Polynomial {
  #text: string | undefined;

  private constructor(
    /** In canonical order: highest degree first, the constant last. */
    readonly monomials: readonly Monomial[],
  ) {}

  static of(value: PolynomialLike): Polynomial {
    if (typeof value !== "bigint") return value;
    return new Polynomial(value === 0n ? [] : [{ coefficient: value, factors: [] }]);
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

  get constantTerm(): bigint {
    const last = this.monomials[this.monomials.length - 1];
    return last === undefined || last.factors.length > 0 ? 0n : last.coefficient;
  }

  get degree(): number {
    return this.monomials[0]?.factors.length ?? 0;
  }

  /** The greatest common divisor of the coefficients. */
  get content(): bigint {
    return this.monomials.reduce((divisor, { coefficient }) => gcd(divisor, coefficient), 0n);
  }

  variables(): string[] {
    const names: string[] = [];
    for (const { factors } of this.monomials) {
      for (const name of factors) if (!names.includes(name)) names.push(name);
    }
    return names;
  }

  mentions(test: (name: string) => boolean): boolean {
    return this.monomials.some(({ factors }) => factors.some(test));
  }

  plus(other: PolynomialLike): Polynomial {
    const [left, right] = [this.monomials, Polynomial.of(other).monomials];
    if (right.length === 0) return this;
    if (left.length === 0) return Polynomial.of(other);
    const merged: Monomial[] = [];
    let i = 0;
    let j = 0;
    while (i < left.length || j < right.length) {
      const a = left[i];
      const b = right[j];
      const order = a === undefined ? 1 : b === undefined ? -1 : compareFactors(a.factors, b.factors);
      if (order <= 0) i++;
      if (order >= 0) j++;
      if (order !== 0) merged.push(order < 0 ? a! : b!);
      else if (a!.coefficient !== -b!.coefficient) {
        merged.push({ coefficient: a!.coefficient + b!.coefficient, factors: a!.factors });
      }
    }
    return new Polynomial(merged);
  }

  minus(other: PolynomialLike): Polynomial {
    return this.plus(typeof other === "bigint" ? -other : other.negated());
  }

  negated(): Polynomial {
    return this.times(-1n);
  }

  times(other: PolynomialLike): Polynomial {
    const scale = typeof other === "bigint" ? other : other.constant;
    if (scale === 1n) return this;
    if (scale === 0n) return new Polynomial([]);
    if (scale !== undefined) {
      return new Polynomial(
        this.monomials.map(({ coefficient, factors }) => ({ coefficient: coefficient * scale, factors })),
      );
    }
    return Polynomial.sum(
      this.monomials.flatMap((a) =>
        Polynomial.of(other).monomials.map((b) => ({
          coefficient: a.coefficient * b.coefficient,
          factors: [...a.factors, ...b.factors].sort(),
        })),
      ),
    );
  }

  /**
   * this = quotient · divisor + remainder, where the divisor's leading monomial divides no monomial of the
   * remainder. Precondition: the divisor is not zero.
   */
  dividedBy(divisor: PolynomialLike): { quotient: Polynomial; remainder: Polynomial } {
    const leading = Polynomial.of(divisor).monomials[0];
    if (leading === undefined) throw new RangeError("division by the zero polynomial");
    const quotient: Monomial[] = [];
    const remainder: Monomial[] = [];
    for (let rest: Polynomial = this; !rest.isZero; ) {
      const first = rest.monomials[0]!;
      const factors = withoutFactors(first.factors, leading.factors);
      if (factors !== undefined && first.coefficient % leading.coefficient === 0n) {
        const part = { coefficient: first.coefficient / leading.coefficient, factors };
        quotient.push(part);
        rest = rest.minus(new Polynomial([part]).times(divisor));
      } else {
        remainder.push(first);
        rest = new Polynomial(rest.monomials.slice(1));
      }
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
    for (const monomial of this.monomials) {
      const index = monomial.factors.indexOf(name);
      if (index < 0) rest.push(monomial);
      else if (monomial.factors[index + 1] === name) return undefined;
      else slope.push({ coefficient: monomial.coefficient, factors: monomial.factors.toSpliced(index, 1) });
    }
    return { slope: new Polynomial(slope), rest: new Polynomial(rest) };
  }

  /** Replaces, all at once, each variable for which `replacement` gives a value. */
  substitute(replacement: (name: string) => PolynomialLike | undefined): Polynomial {
    let kept: Monomial[] | undefined;
    const products: Polynomial[] = [];
    for (let index = 0; index < this.monomials.length; index++) {
      const monomial = this.monomials[index]!;
      let product: Polynomial | undefined;
      let factors = monomial.factors;
      for (const name of monomial.factors) {
        const value = replacement(name);
        if (value === undefined) continue;
        product = product === undefined ? Polynomial.of(value) : product.times(value);
        factors = factors.toSpliced(factors.indexOf(name), 1);
      }
      if (product === undefined) kept?.push(monomial);
      else {
        kept ??= this.monomials.slice(0, index);
        products.push(product.times(new Polynomial([{ coefficient: monomial.coefficient, factors }])));
      }
    }
    return kept === undefined
      ? this
      : products.reduce((total, product) => total.plus(product), new Polynomial(kept));
  }

  evaluate(value: (name: string) => bigint): bigint {
    let total = 0n;
    for (const { coefficient, factors } of this.monomials) {
      let product = coefficient;
      for (const name of factors) product *= value(name);
      total += product;
    }
    return total;
  }

  equals(other: PolynomialLike): boolean {
    const theirs = Polynomial.of(other).monomials;
    return (
      this.monomials.length === theirs.length &&
      this.monomials.every(
        ({ coefficient, factors }, index) =>
          coefficient === theirs[index]!.coefficient && compareFactors(factors, theirs[index]!.factors) === 0,
      )
    );
  }

  /** Canonical text such as `2*i*n - j + 1`. */
  toString(): string {
    this.#text ??=
      this.monomials
        .map(({ coefficient, factors }, index) => {
          const sign = index === 0 ? (coefficient < 0n ? "-" : "") : coefficient < 0n ? " - " : " + ";
          const size = abs(coefficient);
          return sign + (size === 1n && factors.length > 0 ? factors : [size, ...factors]).join("*");
        })
        .join("") || "0";
    return this.#text;
  }
}
