import { abs, Polynomial } from "@x/base";
import type { Constraint } from "@x/presburger";
import { any, atLeast, FALSE, type Formula, less } from "../formula";
import type { Terms } from "../terms";
import type { Variable } from "../variable";
import { axiomOf } from "./axioms";
import { linearize } from "./linearize";

/** Bounds up to this are stated at once. Those of wide types wait until a point breaks them, as few do. */
const SMALL_BOUND = 1n << 16n;

/** One case of a search: linear constraints that are in force, and disjunctions that have not been split yet. */
export class Branch {
  isContradictory = false;

  constructor(
    readonly terms: Terms,
    readonly constraints: Constraint[] = [],
    readonly open: Formula[] = [],
    /** The variables that the constraints mention. */
    readonly active: Set<Variable> = new Set(),
    /** How many lemmas each non-linear variable has had on the way here. */
    readonly refinements: Map<string, number> = new Map(),
  ) {}

  copy(): Branch {
    const { terms, constraints, open, active, refinements } = this;
    return new Branch(terms, [...constraints], [...open], new Set(active), new Map(refinements));
  }

  assume(formula: Formula): void {
    switch (formula.kind) {
      case "all":
        for (const part of formula.parts) this.assume(part);
        return;
      case "any":
        if (formula === FALSE) this.isContradictory = true;
        else this.open.push(formula);
        return;
      case "nonzero":
        this.open.push(any(less(0n, formula.form), less(formula.form, 0n)));
        return;
      case "zero":
      case "nonnegative": {
        const form = linearize(this.terms, formula.form);
        this.constraints.push({ kind: formula.kind, form });
        this.#activate(form);
      }
    }
  }

  #activate(form: Polynomial): void {
    for (const { factors } of form.monomials) {
      if (factors.length === 0) continue;
      const variable = this.terms.get(factors[0]!);
      if (this.active.has(variable)) continue;
      this.active.add(variable);
      const { min, max } = variable.range;
      const self = Polynomial.variable(variable.name);
      if (min !== undefined && abs(min) <= SMALL_BOUND) this.assume(atLeast(self, min));
      if (max !== undefined && abs(max) <= SMALL_BOUND) this.assume(atLeast(max, self));
      if (variable.definition.kind === "floor") this.assume(axiomOf(this.terms, variable)!);
    }
  }
}
