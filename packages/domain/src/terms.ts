import {
  abs,
  divideInterval,
  floorDiv,
  hull,
  type Interval,
  isNonnegative,
  isWithin,
  magnitude,
  max,
  min,
  multiplyIntervals,
  Polynomial,
  type PolynomialLike,
  typeRange,
} from "@x/base";
import { reading, type Signedness } from "@x/scev";
import { all, FALSE, type Formula, isAtom, keyOf, mapForms, TRUE } from "./formula";
import { type Replacement, type Rewrite, rewriterOf } from "./rewrite";
import {
  compute,
  type Definition,
  isInside,
  type Operator,
  partsOf,
  type Scope,
  type Variable,
} from "./variable";

/** Up to this many variables, a list is searched faster than a set is built. */
const FEW = 32;

/**
 * The variables of a family of polynomials. Whatever is not polynomial (division, wrap-around, a choice) is a
 * variable with a definition, and equal definitions share one variable.
 */
export class Terms {
  readonly #variables = new Map<string, Variable>();
  readonly #defined = new Map<string, Polynomial>();
  readonly #copies = new Map<Scope | undefined, Rewrite>();
  readonly #renamed = new Map<Scope | undefined, Map<Formula, Formula>>();

  get(name: string): Variable {
    const variable = this.#variables.get(name);
    if (variable === undefined) throw new RangeError(`${name} is not a variable of these terms`);
    return variable;
  }

  /** A new loop. Its counter's name is `label`, made unique. */
  loop(label: string, parent?: Scope): Scope {
    const scope = { parent, depth: (parent?.depth ?? 0) + 1, counter: this.#unique(label) };
    this.#add(scope.counter, { kind: "counter" }, { min: 0n }, scope);
    return scope;
  }

  /** A new unknown, which may change with each iteration of `scope`. Its name is `label`, made unique. */
  symbol(label: string, range: Interval = {}, scope?: Scope): Polynomial {
    return this.#add(this.#unique(label), { kind: "symbol" }, range, scope);
  }

  /** ⌊dividend / divisor⌋. Precondition: divisor > 0. */
  floor(dividend: Polynomial, divisor: bigint): Polynomial {
    const { quotient, remainder } = dividend.dividedBy(divisor);
    if (remainder.degree === 0) return quotient.plus(floorDiv(remainder.constantTerm, divisor));
    const range = divideInterval(this.rangeOf(dividend), divisor);
    return this.#define({ kind: "floor", operands: [dividend, Polynomial.of(divisor)] }, range);
  }

  /** The remainder in 0 … modulus − 1. Precondition: modulus > 0. */
  modulo(value: Polynomial, modulus: bigint): Polynomial {
    return value.minus(this.floor(value, modulus).times(modulus));
  }

  /** Division that rounds towards zero. */
  quotient(dividend: Polynomial, divisor: Polynomial): Polynomial {
    const [top, bottom] = [this.rangeOf(dividend), this.rangeOf(divisor)];
    const constant = divisor.constant;
    if (
      constant !== undefined &&
      constant > 0n &&
      (isNonnegative(top) || dividend.content % constant === 0n)
    ) {
      return this.floor(dividend, constant);
    }
    const size = magnitude(top);
    const limit =
      size !== undefined && constant !== undefined && constant !== 0n ? size / abs(constant) : size;
    const low = isNonnegative(top) && isNonnegative(bottom) ? 0n : limit === undefined ? undefined : -limit;
    return this.#define({ kind: "quotient", operands: [dividend, divisor] }, { min: low, max: limit });
  }

  /** The remainder that has the dividend's sign. */
  remainder(dividend: Polynomial, divisor: Polynomial): Polynomial {
    const size = magnitude(this.rangeOf(divisor));
    const limit = size === undefined ? undefined : max(size - 1n, 0n);
    const low = isNonnegative(this.rangeOf(dividend)) ? 0n : limit === undefined ? undefined : -limit;
    return this.#define({ kind: "remainder", operands: [dividend, divisor] }, { min: low, max: limit });
  }

  /** A variable for a product, which lets a linear solver see it. */
  product(left: Polynomial, right: Polynomial): Polynomial {
    const isSigned = !isNonnegative(this.rangeOf(left)) || !isNonnegative(this.rangeOf(right));
    return this.#define({ kind: "product", operands: [left, right] }, isSigned ? {} : { min: 0n });
  }

  /** The machine integer that is congruent to `value` modulo 2^width. */
  wrap(value: Polynomial, width: number, signedness: Signedness): Polynomial {
    const range = typeRange(width, signedness);
    if (isWithin(this.rangeOf(value), range)) return value;
    // Congruence lets wider wraps inside go, and coefficients shrink.
    const bare = value.substitute((name) => {
      const { definition } = this.get(name);
      return definition.kind === "wrap" && definition.width >= width ? definition.operands[0] : undefined;
    });
    const half = typeRange(width, "signed").max;
    const reduced = bare.monomials.every(({ coefficient }) => abs(coefficient) <= half)
      ? bare
      : Polynomial.sum(
          bare.monomials.map(({ coefficient, factors }) => ({
            coefficient: -reading(-coefficient, width, "signed"),
            factors,
          })),
        );
    if (reduced !== value && isWithin(this.rangeOf(reduced), range)) return reduced;
    return this.#define({ kind: "wrap", operands: [reduced], width, signedness }, range);
  }

  /** `condition ? ifTrue : ifFalse`. */
  choice(condition: Formula, ifTrue: PolynomialLike, ifFalse: PolynomialLike): Polynomial {
    const operands = [Polynomial.of(ifTrue), Polynomial.of(ifFalse)] as const;
    if (condition === TRUE || operands[0].equals(operands[1])) return operands[0];
    if (condition === FALSE) return operands[1];
    const range = hull(this.rangeOf(operands[0]), this.rangeOf(operands[1]));
    return this.#define({ kind: "choice", condition, operands }, range);
  }

  /** The smaller or larger of two values. */
  extreme(kind: "min" | "max", first: PolynomialLike, second: PolynomialLike): Polynomial {
    const [a, b] = [Polynomial.of(first), Polynomial.of(second)];
    const lead = this.rangeOf(kind === "max" ? a.minus(b) : b.minus(a));
    if (isNonnegative(lead)) return a;
    if (lead.max !== undefined && lead.max <= 0n) return b;
    const [x, y] = [this.rangeOf(a), this.rangeOf(b)];
    // The result is at least as extreme as each operand.
    const [end, pick] = kind === "max" ? (["min", max] as const) : (["max", min] as const);
    const ends = [x[end], y[end]].filter((value) => value !== undefined);
    const range = { ...hull(x, y), [end]: ends.length === 0 ? undefined : ends.reduce(pick) };
    return this.#define({ kind, operands: a.degree === 0 ? [b, a] : [a, b] }, range);
  }

  /** The result of an operator. */
  apply(operator: Operator, operands: readonly Polynomial[]): Polynomial {
    return this.#define({ kind: "apply", operator, operands }, operator.range);
  }

  /** Bounds that follow from the variables' ranges alone. */
  rangeOf({ monomials, constantTerm }: Polynomial): Interval {
    let min: bigint | undefined = constantTerm;
    let max: bigint | undefined = constantTerm;
    for (let k = 0; k < monomials.length; k++) {
      const { coefficient, factors } = monomials[k]!;
      if (factors.length === 0) break;
      let { range } = this.get(factors[0]!);
      for (let f = 1; f < factors.length; f++) range = multiplyIntervals(range, this.get(factors[f]!).range);
      if (monomials.length === 1 && coefficient === 1n) return range;
      const low = coefficient > 0n ? range.min : range.max;
      const high = coefficient > 0n ? range.max : range.min;
      min = min === undefined || low === undefined ? undefined : min + coefficient * low;
      max = max === undefined || high === undefined ? undefined : max + coefficient * high;
    }
    return { min, max };
  }

  /** How many variables occur when the polynomial is written out. Sharing can make that exponential. */
  sizeOf({ monomials }: Polynomial): number {
    let size = 0;
    for (let k = 0; k < monomials.length; k++) {
      const { factors } = monomials[k]!;
      for (let f = 0; f < factors.length; f++) size += this.get(factors[f]!).size;
    }
    return size;
  }

  /** Whether the value can change during one run of the loop. */
  variesIn(subject: Polynomial | Formula, loop: Scope): boolean {
    if (subject instanceof Polynomial)
      return subject.mentions((name) => isInside(this.get(name).scope, loop));
    if (isAtom(subject)) return this.variesIn(subject.form, loop);
    for (let k = 0; k < subject.parts.length; k++) if (this.variesIn(subject.parts[k]!, loop)) return true;
    return false;
  }

  /** The variables that these mention, directly or through the definitions of those that pass `descend`. */
  support(
    subjects: readonly (Polynomial | Formula)[],
    descend?: (variable: Variable) => boolean,
  ): Variable[] {
    const found: Variable[] = [];
    for (let k = 0; k < subjects.length; k++) this.#collect(subjects[k]!, found);
    let seen: Set<Variable> | undefined;
    for (let k = 0; k < found.length; k++) {
      const { inputs } = found[k]!;
      if (inputs.length === 0 || descend?.(found[k]!) === false) continue;
      if (found.length > FEW) seen ??= new Set(found);
      for (let j = 0; j < inputs.length; j++) {
        if (seen?.has(inputs[j]!) ?? found.includes(inputs[j]!)) continue;
        found.push(inputs[j]!);
        seen?.add(inputs[j]!);
      }
    }
    return found;
  }

  /** Adds the variables that the subject mentions directly, unless they are there. */
  #collect(subject: Polynomial | Formula, found: Variable[]): void {
    if (subject instanceof Polynomial) {
      for (let k = 0; k < subject.monomials.length; k++) {
        const { factors } = subject.monomials[k]!;
        for (let f = 0; f < factors.length; f++) {
          const variable = this.get(factors[f]!);
          if (!found.includes(variable)) found.push(variable);
        }
      }
    } else if (isAtom(subject)) this.#collect(subject.form, found);
    else for (let k = 0; k < subject.parts.length; k++) this.#collect(subject.parts[k]!, found);
  }

  /**
   * Replaces variables everywhere, inside definitions too. Results of `replace` are not rewritten again.
   * @param prepare Is applied first, to the polynomial and to every operand in it.
   */
  rewriter(replace: Replacement, prepare?: Rewrite): Rewrite {
    return rewriterOf(this, undefined, replace, prepare);
  }

  /** Like {@link Terms.rewriter}, but what doesn't change in the loop stays as it is, and is not looked into. */
  rewriterIn(loop: Scope | undefined, replace: Replacement): Rewrite {
    return rewriterOf(this, loop, replace, undefined);
  }

  /** Gives the counters of `loop` and of the loops in it, and the symbols that change there, a second name. */
  secondIteration(loop: Scope | undefined): Rewrite {
    let rewrite = this.#copies.get(loop);
    if (rewrite === undefined) {
      rewrite = this.rewriterIn(loop, ({ name, definition, range, scope }) => {
        if ("operands" in definition || scope === undefined) return undefined;
        return (
          this.#variables.get(`${name}'`)?.self ??
          this.#add(`${name}'`, definition, range, scope, [], 1, name)
        );
      });
      this.#copies.set(loop, rewrite);
    }
    return rewrite;
  }

  /** The formula under {@link Terms.secondIteration}. Each conjunct is converted once, and then shared. */
  inSecondIteration(loop: Scope | undefined, formula: Formula): Formula {
    const known = this.#renamed.get(loop) ?? new Map<Formula, Formula>();
    this.#renamed.set(loop, known);
    let renamed = known.get(formula);
    if (renamed === undefined) {
      renamed =
        formula.kind === "all"
          ? all(...formula.parts.map((part) => this.inSecondIteration(loop, part)))
          : mapForms(formula, this.secondIteration(loop));
      known.set(formula, renamed);
    }
    return renamed;
  }

  #define(definition: Extract<Definition, { operands: unknown }>, range: Interval): Polynomial {
    if (range.min !== undefined && range.min === range.max) return Polynomial.of(range.min);
    let key = `${definition.kind} ${detailOf(definition)}`;
    for (let k = 0; k < definition.operands.length; k++) key += `,${definition.operands[k]!.toString()}`;
    const known = this.#defined.get(key);
    if (known !== undefined) return known;
    const parts = partsOf(definition);
    const inputs: Variable[] = [];
    for (let k = 0; k < parts.length; k++) this.#collect(parts[k]!, inputs);
    const value = inputs.length === 0 ? compute(definition, () => 0n) : undefined;
    if (value !== undefined) return Polynomial.of(value);
    let scope: Scope | undefined;
    let size = 1;
    for (let k = 0; k < inputs.length; k++)
      if ((inputs[k]!.scope?.depth ?? 0) > (scope?.depth ?? 0)) scope = inputs[k]!.scope;
    for (let k = 0; k < parts.length; k++) size += this.sizeOf(parts[k]!);
    const defined = this.#add(`$${this.#defined.size}`, definition, range, scope, inputs, size);
    this.#defined.set(key, defined);
    return defined;
  }

  /** Names hold no operator, so that the text of a polynomial identifies it. */
  #unique(label: string): string {
    // Compiling the classes of Unicode takes milliseconds.
    const plain = /^[\w.]*$/.test(label) ? label : label.replace(/[^\p{L}\p{N}_.]/gu, "_");
    const name = /^(\d|$)/.test(plain) ? `_${plain}` : plain;
    return this.#variables.has(name) ? `${name}#${this.#variables.size}` : name;
  }

  #add(
    name: string,
    definition: Definition,
    range: Interval,
    scope: Scope | undefined,
    inputs: readonly Variable[] = [],
    size = 1,
    original?: string,
  ): Polynomial {
    const self = Polynomial.variable(name);
    this.#variables.set(name, { name, self, definition, range, scope, inputs, size, original });
    return self;
  }
}

function detailOf(definition: Definition): string {
  if (definition.kind === "wrap") return `${definition.signedness}${definition.width}`;
  if (definition.kind === "choice") return keyOf(definition.condition);
  return definition.kind === "apply" ? definition.operator.name : "";
}
