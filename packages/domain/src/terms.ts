import { abs, floorDiv, max, min, Polynomial, type PolynomialLike } from "@x/base";
import { reading, type Signedness } from "@x/scev";
import { atomsOf, FALSE, type Formula, isAtom, keyOf, mapForms, TRUE } from "./formula";
import {
  addIntervals,
  divideInterval,
  hull,
  type Interval,
  isNonnegative,
  isWithin,
  magnitude,
  multiplyIntervals,
  scaleInterval,
  typeRange,
} from "./interval";
import {
  compute,
  type Definition,
  isInside,
  type Operator,
  partsOf,
  type Scope,
  type Variable,
} from "./variable";

/** Rewrites polynomials, and the definitions that they depend on. */
export type Rewrite = (polynomial: Polynomial) => Polynomial;

/**
 * The variables of a family of polynomials. Whatever is not polynomial (division, wrap-around, a choice) is a
 * variable with a definition, and equal definitions share one variable.
 */
export class Terms {
  readonly #variables = new Map<string, Variable>();
  readonly #defined = new Map<string, Polynomial>();
  readonly #leaves = new Map<Formula, readonly string[]>();
  readonly #products = new Map<Formula, readonly string[]>();
  readonly #copies = new Map<Scope | undefined, Rewrite>();

  get(name: string): Variable {
    const variable = this.#variables.get(name);
    if (variable === undefined) throw new RangeError(`${name} is not a variable of these terms`);
    return variable;
  }

  /** A new loop. Its counter's name is `label`, made unique. */
  loop(label: string, parent?: Scope): Scope {
    const scope = { parent, depth: (parent?.depth ?? 0) + 1, counter: this.#unique(label) };
    this.#add({ name: scope.counter, definition: { kind: "counter" }, range: { min: 0n }, scope });
    return scope;
  }

  /** A new unknown, which may change with each iteration of `scope`. Its name is `label`, made unique. */
  symbol(label: string, range: Interval = {}, scope?: Scope): Polynomial {
    return this.#add({ name: this.#unique(label), definition: { kind: "symbol" }, range, scope });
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
    const reduced = Polynomial.sum(
      bare.monomials.map(({ coefficient, factors }) => ({
        coefficient: -reading(-coefficient, width, "signed"),
        factors,
      })),
    );
    if (isWithin(this.rangeOf(reduced), range)) return reduced;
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
  rangeOf(polynomial: Polynomial): Interval {
    let total: Interval = { min: polynomial.constantTerm, max: polynomial.constantTerm };
    for (const { coefficient, factors } of polynomial.monomials) {
      if (factors.length === 0) continue;
      const product = factors.map((name) => this.get(name).range).reduce(multiplyIntervals);
      total = addIntervals(total, scaleInterval(product, coefficient));
    }
    return total;
  }

  /** How many variables occur when the polynomial is written out. Sharing can make that exponential. */
  sizeOf({ monomials }: Polynomial): number {
    let size = 0;
    for (const { factors } of monomials) for (const name of factors) size += this.get(name).size ?? 1;
    return size;
  }

  /** Whether the value can change during one run of the loop. */
  variesIn(subject: Polynomial | Formula, loop: Scope): boolean {
    const forms = subject instanceof Polynomial ? [subject] : atomsOf(subject).map(({ form }) => form);
    return forms.some((form) => form.mentions((name) => isInside(this.get(name).scope, loop)));
  }

  /** The counters, symbols and uninterpreted applications that a formula rests on. */
  leavesOf(formula: Formula): readonly string[] {
    let leaves = this.#leaves.get(formula);
    if (leaves === undefined) {
      const isLeaf = ({ definition }: Variable): boolean =>
        !("operands" in definition) || (definition.kind === "apply" && !definition.operator.compute);
      leaves = isAtom(formula)
        ? this.support([formula], (variable) => !isLeaf(variable))
            .filter(isLeaf)
            .map(({ name }) => name)
        : formula.parts.flatMap((part) => this.leavesOf(part));
      this.#leaves.set(formula, leaves);
    }
    return leaves;
  }

  /** The products of variables, and the divisions by one, that a formula rests on. */
  productsOf(formula: Formula): readonly string[] {
    let products = this.#products.get(formula);
    if (products === undefined) {
      const own = (form: Polynomial): string[] =>
        form.monomials.flatMap(({ factors }) => (factors.length > 1 ? [factors.join()] : []));
      const within = ({ name, definition }: Variable): string[] =>
        (definition.kind === "quotient" || definition.kind === "remainder") &&
        definition.operands[1].degree > 0
          ? [name]
          : definition.kind === "apply"
            ? []
            : partsOf(definition).flatMap(own);
      products = isAtom(formula)
        ? [
            ...own(formula.form),
            ...this.support([formula], ({ definition }) => definition.kind !== "apply").flatMap(within),
          ]
        : formula.parts.flatMap((part) => this.productsOf(part));
      this.#products.set(formula, products);
    }
    return products;
  }

  /** The variables that these mention, directly or through the definitions of those that pass `descend`. */
  support(
    subjects: readonly (Polynomial | Formula)[],
    descend?: (variable: Variable) => boolean,
  ): Variable[] {
    const found = new Set<Variable>();
    const visit = ({ monomials }: Polynomial): void => {
      for (const { factors } of monomials) for (const name of factors) found.add(this.get(name));
    };
    for (const subject of subjects) {
      if (subject instanceof Polynomial) visit(subject);
      else for (const { form } of atomsOf(subject)) visit(form);
    }
    for (const variable of found)
      if (descend?.(variable) ?? true) partsOf(variable.definition).forEach(visit);
    return [...found];
  }

  /**
   * Replaces variables everywhere, inside definitions too. Results of `replace` are not rewritten again.
   * @param prepare Is applied first, to the polynomial and to every operand in it.
   */
  rewriter(
    replace: (variable: Variable, rewrite: Rewrite) => PolynomialLike | undefined,
    prepare?: Rewrite,
  ): Rewrite {
    const done = new Map<string, PolynomialLike | undefined>();
    const rewrite: Rewrite = (polynomial) =>
      (prepare?.(polynomial) ?? polynomial).substitute((name) => {
        if (!done.has(name)) {
          const variable = this.get(name);
          done.set(name, replace(variable, rewrite) ?? this.#rebuild(variable.definition, rewrite));
        }
        return done.get(name);
      });
    return rewrite;
  }

  /** Gives the counters of `loop` and of the loops in it, and the symbols that change there, a second name. */
  secondIteration(loop: Scope | undefined): Rewrite {
    let rewrite = this.#copies.get(loop);
    if (rewrite === undefined) {
      rewrite = this.rewriter((variable) => {
        if ("operands" in variable.definition) return undefined;
        if (variable.scope === undefined || !isInside(variable.scope, loop)) return undefined;
        const name = `${variable.name}'`;
        if (this.#variables.has(name)) return Polynomial.variable(name);
        return this.#add({ ...variable, name, original: variable.name });
      });
      this.#copies.set(loop, rewrite);
    }
    return rewrite;
  }

  /** The definition over rewritten operands; undefined if none changes. */
  #rebuild(definition: Definition, rewrite: Rewrite): Polynomial | undefined {
    if (!("operands" in definition)) return undefined;
    const operands = definition.operands.map(rewrite);
    const condition = definition.kind === "choice" ? mapForms(definition.condition, rewrite) : TRUE;
    const isSame = operands.every((operand, index) => operand === definition.operands[index]);
    if (isSame && (definition.kind !== "choice" || condition === definition.condition)) return undefined;
    const [a, b] = operands as [Polynomial, Polynomial];
    switch (definition.kind) {
      case "floor":
        return this.floor(a, b.constantTerm);
      case "quotient":
      case "remainder":
        return this[definition.kind](a, b);
      case "product":
        return a.times(b);
      case "min":
      case "max":
        return this.extreme(definition.kind, a, b);
      case "wrap":
        return this.wrap(a, definition.width, definition.signedness);
      case "choice":
        return this.choice(condition, a, b);
      case "apply":
        return this.apply(definition.operator, operands);
    }
  }

  #define(definition: Extract<Definition, { operands: unknown }>, range: Interval): Polynomial {
    if (range.min !== undefined && range.min === range.max) return Polynomial.of(range.min);
    const names = partsOf(definition).flatMap((part) => part.variables());
    const value = names.length === 0 ? compute(definition, () => 0n) : undefined;
    if (value !== undefined) return Polynomial.of(value);
    const key = `${definition.kind} ${detailOf(definition)} ${definition.operands.join(",")}`;
    let defined = this.#defined.get(key);
    if (defined === undefined) {
      let scope: Scope | undefined;
      for (const name of names) {
        const other = this.get(name).scope;
        if ((other?.depth ?? 0) > (scope?.depth ?? 0)) scope = other;
      }
      defined = this.#add({
        name: `$${this.#defined.size}`,
        definition,
        range,
        scope,
        size: partsOf(definition).reduce((total, part) => total + this.sizeOf(part), 1),
      });
      this.#defined.set(key, defined);
    }
    return defined;
  }

  /** Names hold no operator, so that the text of a polynomial identifies it. */
  #unique(label: string): string {
    const name = label.replace(/[^\p{L}\p{N}_.]/gu, "_").replace(/^(?=\p{N}|$)/u, "_");
    return this.#variables.has(name) ? `${name}#${this.#variables.size}` : name;
  }

  #add(variable: Variable): Polynomial {
    this.#variables.set(variable.name, variable);
    return Polynomial.variable(variable.name);
  }
}

function detailOf(definition: Definition): string {
  if (definition.kind === "wrap") return `${definition.signedness}${definition.width}`;
  if (definition.kind === "choice") return keyOf(definition.condition);
  return definition.kind === "apply" ? definition.operator.name : "";
}
