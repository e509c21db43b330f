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
  const neutral = kind === "all" ? TRUE : FALSE;
  const absorbing = kind === "all" ? FALSE : TRUE;
  let first = neutral;
  let parts: Formula[] | undefined;
  let size = 0;
  for (let k = 0; k < operands.length; k++) {
    const operand = operands[k]!;
    if (operand === absorbing) return absorbing;
    if (operand === neutral) continue;
    if (first === neutral) {
      first = operand;
      size = sizeOf(operand);
      continue;
    }
    parts ??= first.kind === kind ? first.parts.slice() : [first];
    // The parts of one junction already differ from each other.
    const known = parts.length;
    const added = operand.kind === kind ? operand.parts : [operand];
    for (let j = 0; j < added.length; j++) {
      if (isAmong(added[j]!, parts, known)) continue;
      parts.push(added[j]!);
      size += sizeOf(added[j]!);
    }
  }
  return parts === undefined || size === sizeOf(first) ? first : { kind, parts, size };
}

function isAmong(formula: Formula, others: readonly Formula[], count: number): boolean {
  const form = isAtom(formula) ? formula.form : undefined;
  for (let k = 0; k < count; k++) {
    const other = others[k]!;
    if (other === formula) return true;
    if (form !== undefined && other.kind === formula.kind && form.equals((other as Atom).form)) return true;
  }
  return false;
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
  const atoms: Atom[] = [];
  collectAtoms(formula, atoms);
  return atoms;
}

function collectAtoms(formula: Formula, atoms: Atom[]): void {
  if (isAtom(formula)) atoms.push(formula);
  else for (let k = 0; k < formula.parts.length; k++) collectAtoms(formula.parts[k]!, atoms);
}

/** The same formula about other forms. It is the same object if no form changes. */
export function mapForms(formula: Formula, map: (form: Polynomial) => Polynomial): Formula {
  if (isAtom(formula)) {
    const form = map(formula.form);
    return form === formula.form ? formula : atom(formula.kind, form);
  }
  let parts: Formula[] | undefined;
  for (let k = 0; k < formula.parts.length; k++) {
    const part = mapForms(formula.parts[k]!, map);
    if (part !== formula.parts[k]) parts ??= formula.parts.slice(0, k);
    parts?.push(part);
  }
  return parts === undefined ? formula : junction(formula.kind, parts);
}

/** The formula's truth for these values. */
export function holds(formula: Formula, value: (name: string) => bigint): boolean {
  if (isAtom(formula)) return satisfies(formula.kind, formula.form.evaluate(value));
  const decisive = formula.kind === "any";
  for (let k = 0; k < formula.parts.length; k++)
    if (holds(formula.parts[k]!, value) === decisive) return decisive;
  return !decisive;
}

/** Text that is equal for equal formulas. */
export function keyOf(formula: Formula): string {
  if (formula === FALSE) return "false";
  if (!isAtom(formula)) return `(${formula.parts.map(keyOf).join(formula.kind === "all" ? " && " : " || ")})`;
  return `${formula.form} ${formula.kind === "nonnegative" ? ">=" : formula.kind === "zero" ? "==" : "!="} 0`;
}
