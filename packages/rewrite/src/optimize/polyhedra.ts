// Questions about conjunctions of `form ≥ 0`. A product of variables counts as one more variable, so an answer is
// exact for affine forms, and otherwise errs towards "there may be such a point".

import { abs, type Budget, Polynomial, type Undecided } from "@x/base";
import { type Constraint, hasPoint, shadow } from "@x/presburger";
import { decline } from "../refusal";

/** The constraints on some variables that follow from others. */
export interface Projection {
  readonly forms: Polynomial[];
  /** Whether each of its points extends to one of the original. */
  readonly isExact: boolean;
}

export function isAffine({ degree }: Polynomial): boolean {
  return degree <= 1;
}

export function constraintsOf(forms: readonly Polynomial[]): Constraint[] {
  return forms.map((form) => ({ kind: "nonnegative", form: linearize(form) }));
}

function linearize(form: Polynomial): Polynomial {
  if (isAffine(form)) return form;
  return Polynomial.sum(
    form.monomials.map((each) =>
      each.factors.length > 1 ? { ...each, factors: [each.factors.join("*")] } : each,
    ),
  );
}

function delinearize(form: Polynomial): Polynomial {
  return Polynomial.sum(
    form.monomials.map((each) => ({ ...each, factors: each.factors.flatMap((name) => name.split("*")) })),
  );
}

/** The coefficient of a variable in an affine form. */
export function coefficientOf(form: Polynomial, name: string): bigint {
  return form.linearIn(name)!.slope.constantTerm;
}

/** No value of a counter or a parameter has this name. */
const VALUE = "$value";

export class Polyhedra {
  /** @param context What always holds for the parameters, which are never negative. */
  constructor(
    readonly budget: Budget,
    readonly context: readonly Polynomial[] = [],
  ) {}

  given(forms: readonly Polynomial[]): Polyhedra {
    return new Polyhedra(this.budget, [...this.context, ...forms]);
  }

  admits(forms: readonly Polynomial[]): boolean {
    return decided(hasPoint(constraintsOf([...this.context, ...forms]), this.budget));
  }

  proves(form: Polynomial): boolean {
    return form.constant === undefined ? !this.admits([form.negated().minus(1n)]) : form.constant >= 0n;
  }

  /** Without those that follow from the context and the others. Of two equivalent forms, the later stays. */
  irredundant(forms: readonly Polynomial[]): Polynomial[] {
    let kept = [...forms];
    for (let index = 0; index < kept.length; ) {
      const others = kept.toSpliced(index, 1);
      if (this.given(others).proves(kept[index]!)) kept = others;
      else index++;
    }
    return kept;
  }

  /** Eliminates some variables, and the products that hold them. The context takes no part. */
  project(forms: readonly Polynomial[], eliminated: ReadonlySet<string>): Projection {
    const keeps = (name: string): boolean => !name.split("*").some((factor) => eliminated.has(factor));
    const { constraints, exact } = decided(shadow(constraintsOf(forms), keeps, this.budget));
    return {
      forms: constraints
        .flatMap(({ kind, form }) => (kind === "zero" ? [form, form.negated()] : [form]))
        .map(delinearize),
      isExact: exact && forms.every(isAffine),
    };
  }

  /**
   * The bounds of a loop over one variable that covers some constraints, whatever the eliminated variables are. It
   * enforces each constraint that has the variable and none of those.
   */
  boundsOn(name: string, forms: readonly Polynomial[], eliminated: ReadonlySet<string>): Polynomial[] {
    const own = forms.filter((form) => !form.mentions((each) => eliminated.has(each)));
    const implied = own.length === forms.length ? [] : this.project(forms, eliminated).forms;
    return this.irredundant([...implied, ...own].filter((form) => coefficientOf(form, name) !== 0n));
  }

  /**
   * Bounds of a form over a domain, free of the counters. For a term such as `stride·y`, each constraint is also
   * multiplied by `stride`, which keeps it true (Handelman's relaxation).
   */
  rangeOf(form: Polynomial, domain: readonly Polynomial[], counters: ReadonlySet<string>): Range | undefined {
    const isCounter = (name: string): boolean => counters.has(name);
    const varying = form.filter(({ factors }) => factors.some(isCounter));
    const fixed = form.minus(varying);
    if (varying.isZero) return { low: form, high: form, isReached: true };
    const scales = varying.monomials
      .map(({ factors }) => factors.filter((name) => !isCounter(name)))
      .filter((factors) => factors.length > 0)
      .map((factors) => Polynomial.sum([{ coefficient: 1n, factors }]));
    const relevant = domain.filter((each) => each.mentions(isCounter));
    const difference = Polynomial.variable(VALUE).minus(varying);
    const scaled = scales.flatMap((scale) => relevant.filter(isAffine).map((each) => each.times(scale)));
    const { forms, isExact } = this.project(
      [...relevant, ...scaled, difference, difference.negated()],
      counters,
    );
    let isReached = isExact;
    const tightest = (sign: bigint): Polynomial | undefined => {
      // Each of these is at most sign·value.
      const bounds = forms
        .filter((each) => coefficientOf(each, VALUE) === sign)
        .map((each) => each.linearIn(VALUE)!.rest.negated());
      const best = bounds.find((bound) => bounds.every((other) => this.proves(bound.minus(other))));
      isReached &&= best !== undefined && forms.every((each) => abs(coefficientOf(each, VALUE)) <= 1n);
      const length = (bound: Polynomial): number => bound.plus(fixed.times(sign)).variables().length;
      return (best ?? bounds.toSorted((a, b) => length(a) - length(b))[0])?.times(sign).plus(fixed);
    };
    const [low, high] = [tightest(1n), tightest(-1n)];
    return low && high && { low, high, isReached };
  }
}

/** Both ends are included. */
export interface Range {
  readonly low: Polynomial;
  readonly high: Polynomial;
  /** Whether each end is a value that occurs, if any does. */
  readonly isReached?: boolean;
}

/** Ends the work on a nest when a budget has run out. */
export function decided<T>(answer: T | Undecided): T {
  const isUndecided =
    typeof answer === "object" && answer !== null && "kind" in answer && answer.kind === "unknown";
  return isUndecided ? decline(`the search ${(answer as Undecided).reason}`) : (answer as T);
}
