import { floorDiv, Polynomial, type PolynomialLike } from "@x/base";

/** `form ≥ 0`, `form = 0` or `form ≠ 0`. The form is not constant, and its coefficients have no common factor. */
export interface Atom {
  readonly kind: "nonnegative" | "zero" | "nonzero";
  readonly form: Polynomial;
}

/** A conjunction or disjunction. No part has the same kind as the whole. */
export interface Junction {
  readonly kind: "all" | "any";
  readonly parts: readonly Formula[];
  /** The number of atoms when written out. */
  readonly size: number;
}

/** A condition on integers, with negations pushed into the atoms. */
export type Formula = Atom | Junction;

/** The empty conjunction. Every formula that folds to true is this object. */
export const TRUE: Formula = { kind: "all", parts: [], size: 0 };

/** The empty disjunction. Every formula that folds to false is this object. */
export const FALSE: Formula = { kind: "any", parts: [], size: 0 };

/** Whether the formula is a single comparison. */
export function isAtom(formula: Formula): formula is Atom {
  return formula.kind !== "all" && formula.kind !== "any";
}

/** The number of atoms in the formula when written out. */
export function sizeOf(formula: Formula): number {
  return isAtom(formula) ? 1 : formula.size;
}

function satisfies(kind: Atom["kind"], value: bigint): boolean {
  return kind === "nonnegative" ? value >= 0n : (value === 0n) === (kind === "zero");
}

function atom(kind: Atom["kind"], form: Polynomial): Formula {
  const constant = form.constantTerm;
  if (form.degree === 0) return satisfies(kind, constant) ? TRUE : FALSE;
  const leading = form.monomials[0]!.coefficient;
  const flip = kind !== "nonnegative" && leading < 0n;
  if (leading === 1n || leading === -1n) return { kind, form: flip ? form.negated() : form };
  // g·p + c ≥ 0 ⇔ p + ⌊c / g⌋ ≥ 0, and g·p + c = 0 needs g | c.
  const varying = form.minus(constant);
  const divisor = varying.content;
  if (kind !== "nonnegative" && constant % divisor !== 0n) return kind === "zero" ? FALSE : TRUE;
  const reduced =
    divisor === 1n ? form : varying.dividedBy(divisor).quotient.plus(floorDiv(constant, divisor));
  return { kind, form: flip ? reduced.negated() : reduced };
}

/** a ≥ b. */
export function atLeast(a: PolynomialLike, b: PolynomialLike): Formula {
  return atom("nonnegative", Polynomial.of(a).minus(b));
}

/** a < b. */
export function less(a: PolynomialLike, b: PolynomialLike): Formula {
  return atom("nonnegative", Polynomial.of(b).minus(a).minus(1n));
}

/** a = b. */
export function equal(a: PolynomialLike, b: PolynomialLike): Formula {
  return atom("zero", Polynomial.of(a).minus(b));
}

/** low ≤ value ≤ high. */
export function between(low: PolynomialLike, value: PolynomialLike, high: PolynomialLike): Formula {
  return all(atLeast(value, low), atLeast(high, value));
}

function junction(kind: Junction["kind"], operands: readonly Formula[]): Formula {
  const [neutral, absorbing] = kind === "all" ? [TRUE, FALSE] : [FALSE, TRUE];
  const parts: Formula[] = [];
  let size = 0;
  for (const operand of operands) {
    if (operand === absorbing) return absorbing;
    for (const part of operand.kind === kind ? operand.parts : [operand]) {
      if (parts.some((other) => isSame(other, part))) continue;
      parts.push(part);
      size += sizeOf(part);
    }
  }
  return parts.length === 0 ? neutral : parts.length === 1 ? parts[0]! : { kind, parts, size };
}

function isSame(a: Formula, b: Formula): boolean {
  return a === b || (a.kind === b.kind && isAtom(a) && isAtom(b) && a.form.equals(b.form));
}

/** The conjunction. */
export function all(...parts: Formula[]): Formula {
  return junction("all", parts);
}

/** The disjunction. */
export function any(...parts: Formula[]): Formula {
  return junction("any", parts);
}

/** The negation. */
export function not(formula: Formula): Formula {
  switch (formula.kind) {
    case "nonnegative":
      return { kind: "nonnegative", form: formula.form.negated().minus(1n) };
    case "zero":
      return { kind: "nonzero", form: formula.form };
    case "nonzero":
      return { kind: "zero", form: formula.form };
    case "all":
      return junction("any", formula.parts.map(not));
    case "any":
      return junction("all", formula.parts.map(not));
  }
}

/** The parts of a conjunction; any other formula is its own only conjunct. */
export function conjuncts(formula: Formula): readonly Formula[] {
  return formula.kind === "all" ? formula.parts : [formula];
}

/** Every atom, in order. */
export function atomsOf(formula: Formula): Atom[] {
  return isAtom(formula) ? [formula] : formula.parts.flatMap(atomsOf);
}

/** The same formula about other forms. It is the same object if no form changes. */
export function mapForms(formula: Formula, map: (form: Polynomial) => Polynomial): Formula {
  if (isAtom(formula)) {
    const form = map(formula.form);
    return form === formula.form ? formula : atom(formula.kind, form);
  }
  const parts = formula.parts.map((part) => mapForms(part, map));
  return parts.every((part, index) => part === formula.parts[index])
    ? formula
    : junction(formula.kind, parts);
}

/** The formula's truth for these values. */
export function holds(formula: Formula, value: (name: string) => bigint): boolean {
  if (isAtom(formula)) return satisfies(formula.kind, formula.form.evaluate(value));
  const decisive = formula.kind === "any";
  for (const part of formula.parts) if (holds(part, value) === decisive) return decisive;
  return !decisive;
}

/** Text that is equal for equal formulas. */
export function keyOf(formula: Formula): string {
  if (!isAtom(formula)) return `(${formula.parts.map(keyOf).join(formula.kind === "all" ? " && " : " || ")})`;
  return `${formula.form} ${formula.kind === "nonnegative" ? ">=" : formula.kind === "zero" ? "==" : "!="} 0`;
}
