import {
  abs,
  C_SYNTAX,
  type ExpressionSyntax,
  type Interval,
  isNonnegative,
  isWithin,
  type Monomial,
  magnitude,
  max,
  Polynomial,
  typeRange,
} from "@x/base";
import { type Atom, atLeast, atomsOf, FALSE, type Formula, isAtom, TRUE } from "../formula";
import type { Terms } from "../terms";
import { partsOf, type Variable } from "../variable";
import type { Notation, Spelling } from "./notation";
import { unfold } from "./unfold";

/** Unwinds a printer. It is common and always caught, so it is no `Error`, which would record the stack. */
class Unprintable {}

/** Nobody reads an expression with more variables in it. */
const MAX_PRINTED_SIZE = 200;
const INT = typeRange(32, "signed");
const CAST_NAMES: Readonly<Record<number, string>> = { 8: "char", 16: "short", 32: "int" };

/** Prints one comparison or expression. With a `wide` type, every operation happens in that type. */
class Printer {
  constructor(
    readonly terms: Terms,
    readonly notation: Notation,
    /** Whether `min` and `max` may be written as calls, which suits a reader but not a compiler. */
    readonly forReading: boolean,
    readonly wide?: string,
    /** How many low bits of the sum that it prints matter. */
    readonly keptBits: number = Number.POSITIVE_INFINITY,
  ) {}

  get syntax(): ExpressionSyntax {
    return this.notation.syntax ?? C_SYNTAX;
  }

  get withoutCasts(): Printer {
    return new Printer(this.terms, this.notation, this.forReading);
  }

  condition(formula: Formula, parent?: Formula["kind"]): string {
    if (formula === TRUE || formula === FALSE) return this.syntax.truth(formula === TRUE);
    if (isAtom(formula)) return this.comparison(formula);
    const parts = formula.parts.map((part) => this.condition(part, formula.kind));
    const text = parts.join(` ${formula.kind === "all" ? this.syntax.and : this.syntax.or} `);
    return parent === undefined ? text : `(${text})`;
  }

  /** Terms go to the side on which they are positive, and a constant 1 becomes a strict comparison. */
  comparison({ kind, form }: Atom): string {
    let [greater, lesser] = [form, form.negated()].map((side) =>
      side.filter(({ coefficient }) => coefficient > 0n),
    );
    const isStrict = kind === "nonnegative" && form.constantTerm === -1n;
    if (isStrict) lesser = lesser!.minus(1n);
    if (greater!.isZero && lesser!.degree > 0 && lesser!.constantTerm !== 0n) {
      [greater, lesser] = [Polynomial.of(-lesser!.constantTerm), lesser!.minus(lesser!.constantTerm)];
    } else if (lesser!.isZero && greater!.constantTerm !== 0n) {
      [greater, lesser] = [greater!.minus(greater!.constantTerm), Polynomial.of(-greater!.constantTerm)];
    }
    const printer = this.forReading ? this : this.widenedFor([greater!, lesser!]);
    // One wide side is enough to convert the other, if that needs no arithmetic.
    const isLone = [greater!, lesser!].map((side) => this.operandRange(side) !== undefined);
    const a = (isLone[0] && !isLone[1] ? this.withoutCasts : printer).sum(greater!);
    const b = (isLone[1] && (!isLone[0] || greater!.degree > 0) ? this.withoutCasts : printer).sum(lesser!);
    if (kind !== "nonnegative")
      return (greater!.degree === 0 ? [b, a] : [a, b]).join(
        kind === "zero" ? " == " : ` ${this.syntax.unequal} `,
      );
    const isFlipped = greater!.degree === 0 || lesser!.monomials.length > greater!.monomials.length;
    return isFlipped ? `${b} ${isStrict ? "<" : "<="} ${a}` : `${a} ${isStrict ? ">" : ">="} ${b}`;
  }

  /** A printer in whose arithmetic these values neither overflow nor change sign. */
  widenedFor(sides: readonly Polynomial[]): Printer {
    const plain = this.withoutCasts;
    const ranges = sides.map((side) => this.operandRange(side));
    if (ranges.every((range) => range !== undefined)) {
      const isSigned = (range: Interval): boolean => !isNonnegative(range) || isWithin(range, INT);
      if (ranges.every(isNonnegative) || ranges.every(isSigned)) return plain;
    }
    const sizes = sides.map((side) => this.sizeOf(side));
    if (sizes.includes(undefined)) return plain;
    const size = (sizes as bigint[]).reduce(max);
    if (size <= INT.max) return plain;
    const type = this.notation.wideTypes.find(({ bits }) => size <= typeRange(bits, "signed").max);
    if (type === undefined) throw new Unprintable();
    return new Printer(this.terms, this.notation, false, type.name);
  }

  /** The range of a constant or of a lone variable, which needs no arithmetic. */
  operandRange(side: Polynomial): Interval | undefined {
    if (side.degree === 0) return { min: side.constantTerm, max: side.constantTerm };
    const name = side.variables()[0]!;
    return side.equals(Polynomial.variable(name))
      ? this.notation.spell(this.terms.get(name))?.range
      : undefined;
  }

  /** A bound on every intermediate result; undefined for mathematical integers. */
  sizeOf(polynomial: Polynomial): bigint | undefined {
    let total = 0n;
    for (const { coefficient, factors } of polynomial.monomials) {
      let product = abs(coefficient);
      for (const name of factors) {
        const variable = this.terms.get(name);
        const spelling = this.notation.spell(variable);
        const sizes =
          spelling !== undefined
            ? [magnitude(spelling.range ?? {})]
            : variable.definition.kind === "apply"
              ? [magnitude(variable.range)]
              : variable.definition.kind === "wrap"
                ? [max(magnitude(variable.range)!, variable.definition.width === 32 ? INT.max + 1n : 0n)]
                : partsOf(variable.definition).map((part) => this.sizeOf(part));
        if (sizes.includes(undefined)) return undefined;
        product *= max(
          (sizes as bigint[]).reduce((a, b) => a + b, 0n),
          1n,
        );
      }
      total += product;
    }
    return total;
  }

  sum(polynomial: Polynomial): string {
    if (this.terms.sizeOf(polynomial) > MAX_PRINTED_SIZE) throw new Unprintable();
    const { monomials } = polynomial;
    if (monomials.length === 1 && monomials[0]!.coefficient > 0n)
      return this.product(monomials[0]!, monomials[0]!.coefficient === 1n, false);
    const rank = ({ coefficient, factors }: Monomial): number =>
      (coefficient > 0n ? 0 : 4) +
      (factors.length === 0
        ? 3
        : factors.some((name) => this.placeOf(name) === "first")
          ? 0
          : coefficient > 1n || factors.length > 1
            ? 1
            : 2);
    const isPlain = ({ coefficient, factors }: Monomial): boolean =>
      factors.length === 0 || (factors.length === 1 && abs(coefficient) === 1n);
    const ordered = monomials.toSorted((a, b) => rank(a) - rank(b));
    const parts = ordered.map((monomial, index) => {
      const sign = monomial.coefficient < 0n ? (index === 0 ? "-" : " - ") : index === 0 ? "" : " + ";
      const isAlone = monomials.length === 1 && monomial.coefficient === 1n;
      // A term that is added to a wide sum, or that a wide product is added to, is converted without a cast.
      const isConverted =
        isPlain(monomial) && (index > 0 || (sign === "" && ordered[1] !== undefined && !isPlain(ordered[1])));
      return sign + this.product(monomial, isAlone, isConverted);
    });
    return parts.join("") || "0";
  }

  placeOf(name: string): Spelling["place"] {
    return this.notation.spell(this.terms.get(name))?.place;
  }

  product({ coefficient, factors }: Monomial, isAlone: boolean, isConverted: boolean): string {
    const size = abs(coefficient);
    if (size >> 64n !== 0n && !this.forReading) throw new Unprintable();
    const { text: literal, hasType } = this.forReading
      ? { text: `${size}`, hasType: false }
      : this.syntax.literal(size, size > 1n && factors.length > 0 ? this.wide : undefined);
    if (factors.length === 0) return literal;
    const isEarly = (name: string): number => Number(this.placeOf(name) === "early");
    const operands = factors
      .toSorted((a, b) => isEarly(b) - isEarly(a))
      .map((name, index) => {
        const text = this.variable(
          this.terms.get(name),
          isAlone && factors.length === 1 && this.wide === undefined,
        );
        return this.wide === undefined || isConverted || index > 0 || hasType
          ? text
          : this.syntax.convert(text, this.wide);
      });
    return (size === 1n && factors.length > 0 ? operands : [literal, ...operands]).join(" * ");
  }

  operand(polynomial: Polynomial): string {
    const text = this.sum(polynomial);
    const [only, ...others] = polynomial.monomials;
    const kind = only?.factors.length === 1 ? this.terms.get(only.factors[0]!).definition.kind : undefined;
    const isCall = others.length === 0 && only?.coefficient === 1n && (kind === "min" || kind === "max");
    return isCall || /^[^ ]*$/.test(text) ? text : `(${text})`;
  }

  variable(variable: Variable, isWhole: boolean): string {
    const spelling = this.notation.spell(variable);
    if (spelling !== undefined) {
      const needsCast = !this.forReading || (spelling.rereads ?? this.keptBits) < this.keptBits;
      return (
        (needsCast ? (spelling.cast ?? "") : "") + ((!this.forReading && spelling.code) || spelling.text)
      );
    }
    if (Number.isFinite(this.keptBits)) return this.withoutCasts.variable(variable, isWhole);
    const { definition } = variable;
    const { syntax, wide, forReading } = this;
    const group = (text: string): string => (isWhole ? text : `(${text})`);
    switch (definition.kind) {
      case "counter":
      case "symbol":
        throw new Unprintable();
      case "apply": {
        const text = definition.operator.format?.(
          definition.operands.map((operand) => this.operand(operand)),
        );
        if (text === undefined || !syntax.hasModularArithmetic) throw new Unprintable();
        return text;
      }
      case "product":
      case "quotient":
      case "remainder": {
        const [a, b] = definition.operands.map((operand) => this.operand(operand));
        if (definition.kind === "product") return group(`${a} * ${b}`);
        const mayBeZero = !forReading && definition.operands[1].degree > 0;
        const { text, isOperand } = syntax.divide(definition.kind, [a!, b!], {
          mayBeZero,
          forReading,
          type: wide,
        });
        return isOperand ? text : group(text);
      }
      case "floor": {
        const [dividend, divisor] = definition.operands;
        const [a, lowered] = [this.operand(dividend), this.sum(dividend.minus(divisor).plus(1n))];
        const isPlain = isNonnegative(this.terms.rangeOf(dividend));
        const rounded = isPlain
          ? a
          : syntax.choice(this.condition(atLeast(dividend, 0n), "any"), this.sum(dividend), lowered, {
              forReading,
              type: wide,
            });
        return group(
          `${rounded} / ${forReading ? divisor : syntax.literal(divisor.constantTerm, undefined).text}`,
        );
      }
      case "min":
      case "max": {
        const [a, b] = definition.operands.map((operand) => this.sum(operand));
        if (this.forReading) return `${definition.kind}(${a}, ${b})`;
        return syntax.extreme(definition.kind, a!, b!, wide);
      }
      case "choice": {
        const [a, b] = definition.operands.map((operand) => this.sum(operand));
        return syntax.choice(this.condition(definition.condition, "any"), a!, b!, { forReading, type: wide });
      }
      case "wrap": {
        const { width, signedness, operands } = definition;
        if (!syntax.hasModularArithmetic) {
          if (!forReading || width < 32 || signedness === "unsigned") throw new Unprintable();
          return isWhole ? this.sum(operands[0]) : this.operand(operands[0]);
        }
        const printer = this.forReading
          ? new Printer(this.terms, this.notation, true, undefined, width)
          : this.widenedFor(operands);
        const inner = printer.operand(operands[0]);
        const type = CAST_NAMES[width] ?? this.notation.wideTypes.find(({ bits }) => bits === width)?.name;
        if (type === undefined && (signedness === "signed" || width > 63)) throw new Unprintable();
        if (type === undefined && this.forReading) return `(${inner} & ${variable.range.max})`;
        if (type === undefined)
          return `(${width < 32 ? "int" : "long long"})(${inner} & ${variable.range.max})`;
        if (signedness === "unsigned") return `(${type === "int" ? "unsigned" : `unsigned ${type}`})${inner}`;
        return inner.startsWith(`(${type})`) && width === 64
          ? inner
          : `(${type === "char" ? "signed char" : type})${inner}`;
      }
    }
  }
}

function attempt(print: () => string): string | undefined {
  try {
    return print();
  } catch (error) {
    if (error instanceof Unprintable) return undefined;
    throw error;
  }
}

/**
 * A C expression with exactly the formula's truth, in which nothing overflows and no sign is lost.
 * Undefined if a variable has no spelling, or no type is wide enough.
 */
export function printCondition(terms: Terms, formula: Formula, notation: Notation): string | undefined {
  if (atomsOf(formula).reduce((size, { form }) => size + terms.sizeOf(form), 0) > 2 * MAX_PRINTED_SIZE)
    return undefined;
  const unfolded = unfold(terms, formula, (variable) => notation.spell(variable));
  return attempt(() => new Printer(terms, notation, false).condition(unfolded));
}

/** A value for a person to read, with `min` and `max` as calls and no casts to wider types. */
export function printInteger(terms: Terms, value: Polynomial, notation: Notation): string | undefined {
  return attempt(() => new Printer(terms, notation, true).sum(value));
}

/** A value as a C expression in which nothing overflows. */
export function printExactInteger(terms: Terms, value: Polynomial, notation: Notation): string | undefined {
  return attempt(() => new Printer(terms, notation, false).widenedFor([value]).sum(value));
}

/** What C has to compute with: the range of each variable that it can read, and the widths of its widest signed types. */
export interface Operands {
  rangeOf(variable: Variable): Interval | undefined;
  readonly widths: readonly number[];
  readonly syntax?: ExpressionSyntax;
}

/** Whether a value is a formula of the operands, or a condition can be decided from them without overflow. */
export function isComputable(terms: Terms, subject: Formula | Polynomial, operands: Operands): boolean {
  const notation: Notation = {
    syntax: operands.syntax,
    wideTypes: operands.widths.map((bits) => ({ name: "", bits })),
    spell(variable) {
      const range = operands.rangeOf(variable);
      return range && { text: "", range };
    },
  };
  const text =
    subject instanceof Polynomial
      ? printInteger(terms, subject, notation)
      : printCondition(terms, subject, notation);
  return text !== undefined;
}
