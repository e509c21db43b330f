// Questions about one conjunction of constraints. Each unwinds to the entry point's `withinBudget`.

import { type Budget, floorDiv, Polynomial, type PolynomialLike, type Undecided } from "@x/base";
import { type Constraint, hasPoint, rationalShadow, type Shadow, shadow } from "@x/presburger";
import { floorKey, type QuasiAffine } from "./quasi-affine";

export type Conjunction = readonly Constraint[];

/** Begins the name of each variable that this package makes up, and of no parameter. */
export const OWN = "§";

export function nonnegative(form: Polynomial): Constraint {
  return { kind: "nonnegative", form };
}

export function zero(form: Polynomial): Constraint {
  return { kind: "zero", form };
}

/** Holds exactly where `form ≥ 0` fails. */
export function negative(form: Polynomial): Constraint {
  return nonnegative(form.negated().minus(1n));
}

export function coefficientOf(form: Polynomial, name: string): bigint {
  return form.monomials.find(({ factors }) => factors[0] === name)?.coefficient ?? 0n;
}

export function textOf({ kind, form }: Constraint): string {
  return `${form} ${kind === "zero" ? "=" : ">="} 0`;
}

export function distinct(constraints: Conjunction): Constraint[] {
  return [...new Map(constraints.map((constraint) => [textOf(constraint), constraint])).values()];
}

/** Forms that are all ≥ 0 exactly where the constraints hold. */
export function halfSpaces(constraints: Conjunction): Polynomial[] {
  return constraints.flatMap(({ kind, form }) => (kind === "zero" ? [form, form.negated()] : [form]));
}

/** The strongest form with the same integer solutions of `form ≥ 0`. */
export function tightened(form: Polynomial): Polynomial {
  const linear = form.minus(form.constantTerm);
  const { content } = linear;
  return content <= 1n ? form : linear.dividedBy(content).quotient.plus(floorDiv(form.constantTerm, content));
}

export function substitute(
  constraints: Conjunction,
  replacement: (name: string) => PolynomialLike | undefined,
): Constraint[] {
  return constraints.map(({ kind, form }) => ({ kind, form: form.substitute(replacement) }));
}

/** Replaces the k-th of `names` by the variable `rename(k)`. */
export function renaming(
  names: readonly string[],
  rename: (index: number) => string,
): (name: string) => Polynomial | undefined {
  const variables = new Map(names.map((name, index) => [name, Polynomial.variable(rename(index))]));
  return (name) => variables.get(name);
}

/** Passes on a budget that has run out in one of the solver's own `withinBudget`s. */
function unwind({ reason }: Undecided, budget: Budget): never {
  budget.spend(0);
  throw new Error(`the solver stopped with steps to spare: ${reason}`);
}

export function isFeasible(constraints: Conjunction, budget: Budget): boolean {
  const answer = hasPoint(constraints, budget);
  return typeof answer === "boolean" ? answer : unwind(answer, budget);
}

/** Whether the constraint holds at every integer point of the conjunction. */
export function implies(known: Conjunction, constraint: Constraint, budget: Budget): boolean {
  if (
    known.some(
      ({ kind, form }) => (kind === "zero" || kind === constraint.kind) && form.equals(constraint.form),
    )
  )
    return true;
  return halfSpaces([constraint]).every((form) => !isFeasible([...known, negative(form)], budget));
}

/** The constraints less those that the context and the rest imply. Of several that could go, the last does. */
export function gist(constraints: Conjunction, context: Conjunction, budget: Budget): Constraint[] {
  const kept = distinct(constraints);
  for (let k = kept.length - 1; k >= 0; k--)
    if (implies([...context, ...kept.toSpliced(k, 1)], kept[k]!, budget)) kept.splice(k, 1);
  return kept;
}

function constraintsOf(result: Shadow | Undecided, budget: Budget): Constraint[] {
  return result.kind === "shadow" ? result.constraints : unwind(result, budget);
}

/** A conjunction that holds on the projection of the integer points. */
export function project(
  constraints: Conjunction,
  keep: (name: string) => boolean,
  budget: Budget,
): Constraint[] {
  return constraintsOf(shadow(constraints, keep, budget), budget);
}

export function projectRationally(
  constraints: Conjunction,
  keep: (name: string) => boolean,
  budget: Budget,
): Constraint[] {
  return constraintsOf(rationalShadow(constraints, keep, budget), budget);
}

/**
 * A value as an affine form, with a variable q for each floor ⌊e / d⌋, and the constraints 0 ≤ e − d·q < d that
 * define those. Equal floors get the same variable, whose name begins with `stem`.
 */
export function linearize(
  value: QuasiAffine,
  replacement: (name: string) => Polynomial | undefined,
  stem: string,
): { form: Polynomial; definitions: Constraint[] } {
  let form = value.affine.substitute(replacement);
  const definitions: Constraint[] = [];
  for (const floor of value.floors) {
    const numerator = linearize(floor.numerator, replacement, stem);
    const quotient = Polynomial.variable(`${stem}${floorKey(floor)}`);
    const remainder = numerator.form.minus(quotient.times(floor.divisor));
    definitions.push(
      ...numerator.definitions,
      nonnegative(remainder),
      negative(remainder.minus(floor.divisor)),
    );
    form = form.plus(quotient.times(floor.coefficient));
  }
  return { form, definitions };
}
