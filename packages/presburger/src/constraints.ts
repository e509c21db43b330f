import { type Budget, badField, checkChoice, Polynomial, type Undecided, withinBudget } from "@x/base";
import { fromBig, type Int } from "./solver/int";
import { minimum } from "./solver/optimum";
import { convexProjection } from "./solver/projection";
import { rationalProjection } from "./solver/rational";
import { Row } from "./solver/row";
import { smallPoint } from "./solver/small-point";
import { solve } from "./solver/solve";
import type { System } from "./solver/system";

/** `form = 0` or `form ≥ 0`, over integer variables. The form has degree at most 1. */
export interface Constraint {
  readonly kind: "zero" | "nonnegative";
  readonly form: Polynomial;
}

/** A solution that gives every variable a value, or the proof that there is none. */
export type PointResult =
  { readonly kind: "point"; readonly point: Map<string, bigint> } | { readonly kind: "empty" } | Undecided;

/** A conjunction that holds on the integer projection. If `exact`, it holds nowhere else. */
export interface Shadow {
  readonly kind: "shadow";
  readonly constraints: Constraint[];
  readonly exact: boolean;
}

/** The least or greatest value of a form over integer points. */
export type Extremum =
  | { readonly kind: "value"; readonly value: bigint }
  | { readonly kind: "unbounded" }
  | { readonly kind: "empty" }
  | Undecided;

/** Numbers variables in the order in which they are met. */
export class Names {
  readonly list: string[] = [];
  readonly #numbers = new Map<string, number>();

  constructor(first: readonly string[] = []) {
    for (const name of first) this.number(name);
  }

  has(name: string): boolean {
    return this.#numbers.has(name);
  }

  number(name: string): number {
    let number = this.#numbers.get(name);
    if (number === undefined) {
      number = this.list.push(name) - 1;
      this.#numbers.set(name, number);
    }
    return number;
  }

  row(form: Polynomial): Row {
    if (form.degree > 1) throw new RangeError(`${form} is not affine`);
    const { monomials } = form;
    const last = monomials.at(-1);
    const constant = last?.factors.length === 0 ? fromBig(last.coefficient) : 0;
    const count = monomials.length - (constant === 0 ? 0 : 1);
    // This runs for every constraint of every question, so it sorts as it goes into arrays of the right size.
    const variables = new Array<number>(count);
    const coefficients = new Array<Int>(count);
    for (let k = 0; k < count; k++) {
      const variable = this.number(monomials[k]!.factors[0]!);
      let place = k;
      for (; place > 0 && variables[place - 1]! > variable; place--) {
        variables[place] = variables[place - 1]!;
        coefficients[place] = coefficients[place - 1]!;
      }
      variables[place] = variable;
      coefficients[place] = fromBig(monomials[k]!.coefficient);
    }
    return new Row(variables, coefficients, constant);
  }

  system(constraints: readonly Constraint[]): System {
    const equalities: Row[] = [];
    const inequalities: Row[] = [];
    for (const { kind, form } of constraints) {
      if (kind !== "zero" && kind !== "nonnegative")
        throw badField("a constraint's kind", '"zero" or "nonnegative"', kind);
      if (!(form instanceof Polynomial)) throw badField("a constraint's form", "a Polynomial", form);
      (kind === "zero" ? equalities : inequalities).push(this.row(form));
    }
    return { equalities, inequalities };
  }

  form({ variables, coefficients, constant }: Row): Polynomial {
    const terms = variables.map((v, k) => ({
      coefficient: BigInt(coefficients[k]!),
      factors: [this.list[v]!],
    }));
    return Polynomial.sum([...terms, { coefficient: BigInt(constant), factors: [] }]);
  }

  constraints({ equalities, inequalities }: System): Constraint[] {
    return [
      ...equalities.map((row): Constraint => ({ kind: "zero", form: this.form(row) })),
      ...inequalities.map((row): Constraint => ({ kind: "nonnegative", form: this.form(row) })),
    ];
  }
}

/** An integer solution with values as near 0 as they cheaply can be. Complete, for unbounded systems too. */
export function findPoint(constraints: readonly Constraint[], budget: Budget): PointResult {
  const names = new Names();
  const system = names.system(constraints);
  return withinBudget((): PointResult => {
    const values = smallPoint(system, budget);
    if (values === undefined) return { kind: "empty" };
    const point = new Map<string, bigint>();
    for (let k = 0; k < names.list.length; k++) point.set(names.list[k]!, BigInt(values[k] ?? 0));
    return { kind: "point", point };
  });
}

/** Whether there is an integer solution: {@link findPoint} without the work of making it small. */
export function hasPoint(constraints: readonly Constraint[], budget: Budget): boolean | Undecided {
  return withinBudget(() => solve(new Names().system(constraints), budget) !== undefined);
}

/**
 * Projects onto the variables to keep: a superset of the integer projection, tightened by gcds and without
 * redundant constraints. A system with no solution gives exactly `−1 ≥ 0`.
 */
export function shadow(
  constraints: readonly Constraint[],
  keep: (name: string) => boolean,
  budget: Budget,
): Shadow | Undecided {
  return project(convexProjection, constraints, keep, budget);
}

function project(
  method: typeof convexProjection,
  constraints: readonly Constraint[],
  keep: (name: string) => boolean,
  budget: Budget,
): Shadow | Undecided {
  const names = new Names();
  const system = names.system(constraints);
  const kept = names.list.map((name) => keep(name));
  return withinBudget((): Shadow => {
    const result = method(system, (variable) => !kept[variable], budget);
    return result === undefined
      ? { kind: "shadow", constraints: [{ kind: "nonnegative", form: Polynomial.of(-1n) }], exact: true }
      : { kind: "shadow", constraints: names.constraints(result.system), exact: result.exact };
  });
}

/**
 * Projects the rational solutions onto the variables to keep: exact, with no rounding and no redundant inequality.
 * A system with no rational solution gives `−1 ≥ 0`.
 */
export function rationalShadow(
  constraints: readonly Constraint[],
  keep: (name: string) => boolean,
  budget: Budget,
): Shadow | Undecided {
  return project(rationalProjection, constraints, keep, budget);
}

/** The exact minimum or maximum of an affine form over the integer solutions. */
export function extremum(
  constraints: readonly Constraint[],
  form: Polynomial,
  sense: "min" | "max",
  budget: Budget,
): Extremum {
  checkChoice("sense", sense, ["min", "max"]);
  const names = new Names();
  const system = names.system(constraints);
  const sign = sense === "min" ? 1n : -1n;
  return withinBudget((): Extremum => {
    const least = minimum(system, names.row(form.times(sign)), budget);
    return typeof least === "string" ? { kind: least } : { kind: "value", value: sign * BigInt(least) };
  });
}
