import { add, floorDiv, gcd, type Int, mul, neg } from "./int";

const HASH_PRIME = 32749;
const BIG_HASH_PRIME = BigInt(HASH_PRIME);

/** A small integer that stands for a coefficient, and changes sign with it. */
function residue(c: Int): number {
  if (typeof c !== "number") return Number(c % BIG_HASH_PRIME);
  return c < HASH_PRIME && c > -HASH_PRIME ? c : c % HASH_PRIME;
}

/** An immutable sparse affine form: constant + Σ coefficients[k]·x[variables[k]]. */
export class Row {
  /** The gcd of the coefficients; 0 for a constant. */
  readonly content: Int;
  /** A hash of the linear part that changes sign with it. */
  readonly hash: number;
  /** The highest variable, or −1 for a constant. */
  readonly last: number;

  constructor(
    /** Strictly increasing. */
    readonly variables: readonly number[],
    /** Never zero. */
    readonly coefficients: readonly Int[],
    readonly constant: Int,
    /** A bit set: the labels of the given rows that this one was derived from. */
    readonly labels: number = 0,
  ) {
    let content: Int = 0;
    let hash = 0;
    for (let k = 0; k < variables.length; k++) {
      const c = coefficients[k]!;
      const isUnit = c === 1 || c === -1;
      if (content !== 1) content = isUnit ? 1 : gcd(content, c);
      const seed = Math.imul(variables[k]! + 1, 0x61c88647);
      hash = (hash + Math.imul(isUnit ? c : residue(c), Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d))) | 0;
    }
    this.content = content;
    this.last = variables.length === 0 ? -1 : variables[variables.length - 1]!;
    this.hash = hash === -0x80000000 ? 0 : hash; // The one 32-bit integer with no negative.
  }

  static constant(value: Int): Row {
    return new Row([], [], value);
  }

  /** coefficient·x[variable] + constant, for a coefficient other than 0. */
  static term(variable: number, coefficient: Int = 1, constant: Int = 0): Row {
    return new Row([variable], [coefficient], constant);
  }

  /** From distinct variables in any order, with coefficients that may be 0. */
  static unordered(
    variables: readonly number[],
    coefficients: readonly Int[],
    constant: Int,
    labels = 0,
  ): Row {
    const sorted: number[] = [];
    const values: Int[] = [];
    for (let k = 0; k < variables.length; k++) {
      if (coefficients[k] === 0) continue;
      let place = sorted.length;
      for (; place > 0 && sorted[place - 1]! > variables[k]!; place--) {
        sorted[place] = sorted[place - 1]!;
        values[place] = values[place - 1]!;
      }
      sorted[place] = variables[k]!;
      values[place] = coefficients[k]!;
    }
    return new Row(sorted, values, constant, labels);
  }

  coefficient(variable: number): Int {
    const { variables } = this;
    for (let k = 0; k < variables.length; k++) if (variables[k] === variable) return this.coefficients[k]!;
    return 0;
  }

  /** a·this + b·other, for a, b ≠ 0. */
  combine(a: Int, other: Row, b: Int): Row {
    const left = this.variables;
    const right = other.variables;
    const variables: number[] = [];
    const coefficients: Int[] = [];
    let i = 0;
    let j = 0;
    while (i < left.length || j < right.length) {
      const variable = j === right.length || (i < left.length && left[i]! < right[j]!) ? left[i]! : right[j]!;
      let value: Int = i < left.length && left[i] === variable ? this.coefficients[i++]! : 0;
      if (a !== 1) value = mul(a, value);
      if (j < right.length && right[j] === variable) {
        const term = b === 1 ? other.coefficients[j++]! : mul(b, other.coefficients[j++]!);
        value = value === 0 ? term : add(value, term);
      }
      if (value === 0) continue;
      variables.push(variable);
      coefficients.push(value);
    }
    const constant = add(mul(a, this.constant), mul(b, other.constant));
    return new Row(variables, coefficients, constant, this.labels | other.labels);
  }

  plus(other: Row): Row {
    return this.combine(1, other, 1);
  }

  minus(other: Row): Row {
    return this.combine(1, other, -1);
  }

  times(factor: Int): Row {
    if (factor === 0) return Row.constant(0);
    const coefficients = this.coefficients.map((c) => mul(c, factor));
    return new Row(this.variables, coefficients, mul(this.constant, factor), this.labels);
  }

  negated(): Row {
    return new Row(this.variables, this.coefficients.map(neg), neg(this.constant), this.labels);
  }

  shifted(amount: Int): Row {
    return new Row(this.variables, this.coefficients, add(this.constant, amount), this.labels);
  }

  /** The same form, as something that rests on these labels too. */
  labelled(labels: number): Row {
    return new Row(this.variables, this.coefficients, this.constant, this.labels | labels);
  }

  /** The inequality that holds exactly where `this ≥ 0` fails. */
  complement(): Row {
    return new Row(this.variables, this.coefficients.map(neg), add(neg(this.constant), -1));
  }

  /** ⌊this / divisor⌋, for a positive divisor of the content. */
  dividedBy(divisor: Int): Row {
    const coefficients = this.coefficients.map((c) => floorDiv(c, divisor));
    return new Row(this.variables, coefficients, floorDiv(this.constant, divisor), this.labels);
  }

  /** The strongest inequality with the same integer solutions as `this ≥ 0`. */
  tightened(): Row {
    return this.content > 1 ? this.dividedBy(this.content) : this;
  }

  without(variable: number): Row {
    const k = this.variables.indexOf(variable);
    return k < 0
      ? this
      : new Row(
          this.variables.toSpliced(k, 1),
          this.coefficients.toSpliced(k, 1),
          this.constant,
          this.labels,
        );
  }

  /** Precondition: `rename` is injective on the variables that occur. */
  renamed(rename: (variable: number) => number): Row {
    return Row.unordered(this.variables.map(rename), this.coefficients, this.constant);
  }

  /** Replaces a variable by a form, which may mention it. */
  substitute(variable: number, value: Row): Row {
    const c = this.coefficient(variable);
    return c === 0 ? this : this.without(variable).combine(1, value, c);
  }

  /** A variable with no entry in `point` is 0. */
  evaluate(point: readonly Int[]): Int {
    let total = this.constant;
    for (let k = 0; k < this.variables.length; k++) {
      total = add(total, mul(this.coefficients[k]!, point[this.variables[k]!] ?? 0));
    }
    return total;
  }

  /** 1 if the linear parts are equal, −1 if they are opposite, and otherwise 0. */
  alignment(other: Row): number {
    const { variables, coefficients } = this;
    if (variables.length !== other.variables.length) return 0;
    const same = variables.length === 0 || coefficients[0] === other.coefficients[0];
    for (let k = 0; k < variables.length; k++) {
      const theirs = other.coefficients[k]!;
      if (variables[k] !== other.variables[k] || coefficients[k] !== (same ? theirs : neg(theirs))) return 0;
    }
    return same ? 1 : -1;
  }

  equals(other: Row): boolean {
    return this.hash === other.hash && this.constant === other.constant && this.alignment(other) === 1;
  }
}
