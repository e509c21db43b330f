import { abs, type Budget, ceilDiv, floorDiv, max, min, Polynomial, type Undecided } from "@x/base";
import { type Constraint, findPoint } from "@x/presburger";
import { any, FALSE, type Formula, less } from "../formula";
import { nearestToZero } from "../interval";
import type { Terms } from "../terms";
import type { Variable } from "../variable";
import { axiomOf } from "./axioms";
import { linearize } from "./linearize";

/** Bounds up to this are stated at once. Those of wide types wait until a point breaks them, as few do. */
const SMALL_BOUND = 1n << 16n;

/** Constraints that share variables, directly or through each other. Immutable, so that branches can share it. */
interface Component {
  readonly constraints: readonly Constraint[];
  readonly names: readonly string[];
}

function isSatisfied({ kind, form }: Constraint, value: (name: string) => bigint): boolean {
  const result = form.evaluate(value);
  return kind === "zero" ? result === 0n : result >= 0n;
}

/** The value nearest to 0 that satisfies constraints on one variable. */
function solveAlone(constraints: readonly Constraint[]): bigint | undefined {
  let low: bigint | undefined;
  let high: bigint | undefined;
  for (const { kind, form } of constraints) {
    const [slope, constant] = [form.monomials[0]!.coefficient, form.constantTerm];
    if (kind === "zero" || slope > 0n) low = max(low ?? ceilDiv(-constant, slope), ceilDiv(-constant, slope));
    if (kind === "zero" || slope < 0n)
      high = min(high ?? floorDiv(-constant, slope), floorDiv(-constant, slope));
  }
  return low !== undefined && high !== undefined && low > high
    ? undefined
    : nearestToZero({ min: low, max: high });
}

/**
 * One case of a search: linear constraints with a point that satisfies them, and disjunctions that have not been
 * split yet. A new constraint moves only the variables that it is connected to.
 */
export class Branch {
  /** Constraints that the point may not satisfy yet. */
  #pending: Constraint[] = [];
  #isContradictory = false;

  constructor(
    readonly terms: Terms,
    readonly open: Formula[] = [],
    /** The variables that the constraints mention. */
    readonly active: Variable[] = [],
    /** How many lemmas each non-linear variable has had on the way here. */
    readonly refinements: Map<string, number> = new Map(),
    /** A value for each active variable. */
    readonly point: Map<string, bigint> = new Map(),
    private readonly components: Map<string, Component> = new Map(),
  ) {}

  /** Whether there is something new for {@link Branch.settle} to do. */
  get isUnsettled(): boolean {
    return this.#pending.length > 0 || this.#isContradictory;
  }

  copy(): Branch {
    const { terms, open, active, refinements, point, components } = this;
    const copy = new Branch(
      terms,
      open.slice(),
      active.slice(),
      new Map(refinements),
      new Map(point),
      new Map(components),
    );
    copy.#pending = this.#pending.slice();
    copy.#isContradictory = this.#isContradictory;
    return copy;
  }

  assume(formula: Formula): void {
    switch (formula.kind) {
      case "all":
        for (const part of formula.parts) this.assume(part);
        return;
      case "any":
        if (formula === FALSE) this.#isContradictory = true;
        else this.open.push(formula);
        return;
      case "nonzero":
        this.open.push(any(less(0n, formula.form), less(formula.form, 0n)));
        return;
      case "zero":
      case "nonnegative":
        this.#constrain(
          formula.form.degree === 1
            ? (formula as Constraint)
            : { kind: formula.kind, form: linearize(this.terms, formula.form) },
        );
    }
  }

  /** Moves the point until it satisfies all constraints. False if there is no such point. */
  settle(budget: Budget): boolean | Undecided {
    if (this.#isContradictory) return false;
    const value = (name: string): bigint => this.point.get(name)!;
    const broken = this.#pending.filter((constraint) => !isSatisfied(constraint, value));
    this.#pending = [];
    for (const { constraints, names } of new Set(
      broken.map(({ form }) => this.components.get(form.monomials[0]!.factors[0]!)!),
    )) {
      if (names.length === 1) {
        const alone = solveAlone(constraints);
        if (alone === undefined) return false;
        this.point.set(names[0]!, alone);
        continue;
      }
      budget.spend(constraints.length);
      const result = findPoint(constraints, budget);
      if (result.kind !== "point") return result.kind === "empty" ? false : result;
      for (const [name, coordinate] of result.point) this.point.set(name, coordinate);
    }
    return true;
  }

  #constrain(constraint: Constraint): void {
    const fresh: Variable[] = [];
    const joined: Component[] = [];
    for (const { factors } of constraint.form.monomials) {
      if (factors.length === 0) continue;
      const component = this.components.get(factors[0]!);
      if (component === undefined) fresh.push(this.terms.get(factors[0]!));
      else if (!joined.includes(component)) joined.push(component);
    }
    const constraints = [constraint];
    const names: string[] = [];
    for (const component of joined) {
      constraints.push(...component.constraints);
      names.push(...component.names);
    }
    for (const variable of fresh) {
      names.push(variable.name);
      this.active.push(variable);
      this.point.set(variable.name, nearestToZero(variable.range));
      constraints.push(...smallBounds(variable));
    }
    const merged = { constraints, names };
    for (const name of names) this.components.set(name, merged);
    this.#pending.push(constraint);
    for (const variable of fresh)
      if (variable.definition.kind === "floor") this.assume(axiomOf(this.terms, variable)!);
  }
}

function smallBounds({ name, range }: Variable): Constraint[] {
  const bounds: Constraint[] = [];
  if (range.min !== undefined && abs(range.min) <= SMALL_BOUND)
    bounds.push({ kind: "nonnegative", form: Polynomial.variable(name).minus(range.min) });
  if (range.max !== undefined && abs(range.max) <= SMALL_BOUND)
    bounds.push({ kind: "nonnegative", form: Polynomial.variable(name).negated().plus(range.max) });
  return bounds;
}
