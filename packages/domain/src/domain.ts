import { Polynomial, type PolynomialLike } from "@x/base";
import {
  all,
  any,
  atLeast,
  between,
  conjuncts,
  equal,
  FALSE,
  type Formula,
  isAtom,
  less,
  mapForms,
  not,
  TRUE,
} from "./formula";
import type { Rewrite } from "./rewrite";
import type { Terms } from "./terms";
import { isInside, type Scope, type Variable } from "./variable";

/** `at(j)` holds for every j with 0 ≤ j < length: the earlier iterations did not leave the loop. */
export interface Prefix {
  readonly length: Polynomial;
  at(iteration: bigint): Formula;
}

/** A set of iterations: the values of the counters for which all of this holds. */
export interface Domain {
  readonly condition: Formula;
  /** What has no quantifier-free form. Leaving these out gives a superset. */
  readonly prefixes: readonly Prefix[];
}

/** The iterations that satisfy a formula. */
export function where(...conditions: Formula[]): Domain {
  return { condition: all(...conditions), prefixes: [] };
}

/** The iterations in all of the domains. */
export function intersect(...domains: (Domain | Formula)[]): Domain {
  const conditions: Formula[] = [];
  const prefixes: Prefix[] = [];
  for (let k = 0; k < domains.length; k++) {
    const domain = domains[k]!;
    if ("kind" in domain) conditions.push(domain);
    else {
      conditions.push(domain.condition);
      if (domain.prefixes.length > 0) prefixes.push(...domain.prefixes);
    }
  }
  return { condition: all(...conditions), prefixes };
}

/** The same domain over other variables. */
export function rewriteDomain({ condition, prefixes }: Domain, rewrite: Rewrite): Domain {
  return {
    condition: mapForms(condition, rewrite),
    prefixes: prefixes.map(({ length, at }) => ({
      length: rewrite(length),
      at: (iteration) => mapForms(at(iteration), rewrite),
    })),
  };
}

/** Moves expressions to a given iteration of a loop. */
export function inIteration(terms: Terms, loop: Scope, iteration: PolynomialLike): Rewrite {
  return terms.rewriterIn(loop, ({ name }) => (name === loop.counter ? iteration : undefined));
}

/** Whether the subject depends on something that changes in the loop, and that no counter determines. */
export function isErratic(terms: Terms, subject: Polynomial | Formula, loop: Scope): boolean {
  const varies = ({ scope }: Variable): boolean => isInside(scope, loop);
  return terms
    .support([subject], varies)
    .some((variable) => variable.definition.kind === "symbol" && varies(variable));
}

/** The iterations that a loop starts. */
export interface Iterations extends Domain {
  /** Parts of the condition that were left out, because they depend on data that each iteration makes anew. */
  readonly ignored: readonly Formula[];
  /** Whether an iteration in which `continues` holds is sure to be reached. */
  readonly isMonotonic: boolean;
}

/**
 * The k ≥ 0 for which `continues` held in every iteration before k.
 * @param continues When an iteration, numbered by the loop's counter, goes on to the next.
 */
export function iterationsOf(terms: Terms, loop: Scope, continues: Formula): Iterations {
  const k = Polynomial.variable(loop.counter);
  const [first, previous] = [inIteration(terms, loop, 0n), inIteration(terms, loop, k.minus(1n))];
  const later: Formula[] = [];
  const ignored: Formula[] = [];
  const irregular: Formula[] = [];
  let falling = 0;
  for (const part of conjuncts(continues)) {
    if (!terms.variesIn(part, loop)) {
      later.push(part);
      falling++;
    } else if (isErratic(terms, part, loop)) ignored.push(part);
    else {
      const line = isAtom(part) ? part.form.linearIn(loop.counter) : undefined;
      const isLinear =
        line !== undefined && !terms.variesIn(line.slope, loop) && !terms.variesIn(line.rest, loop);
      const slope = isLinear ? line.slope.constant : undefined;
      if (part.kind === "nonzero" && slope !== undefined)
        later.push(neverZeroBefore(terms, k, slope, line!.rest));
      else {
        // A linear form is monotonic, so its two ends decide. For a falling one, so does the last alone.
        if (part.kind !== "nonnegative" || slope === undefined || slope > 0n)
          later.push(mapForms(part, first));
        else falling++;
        later.push(mapForms(part, previous));
        if (!isLinear || part.kind === "nonzero") irregular.push(part);
        if (!isLinear) later.push(unwrappedBelow(terms, loop, part));
      }
    }
  }
  const rest = all(...irregular);
  const at = (iteration: bigint): Formula => mapForms(rest, inIteration(terms, loop, iteration));
  return {
    condition: continues === FALSE ? equal(k, 0n) : any(atLeast(0n, k), all(...later)),
    prefixes: rest === TRUE ? [] : [{ length: k, at }],
    ignored,
    isMonotonic: falling === conjuncts(continues).length,
  };
}

/** slope·j + start ≠ 0 for all j in 0 … k − 1: the root −start / slope is negative, at least k, or no integer. */
function neverZeroBefore(terms: Terms, k: Polynomial, slope: bigint, start: Polynomial): Formula {
  const [step, gap] = slope < 0n ? [-slope, start] : [slope, start.negated()];
  return any(atLeast(gap, k.times(step)), less(gap, 0n), less(0n, terms.modulo(gap, step)));
}

/**
 * In `for (i = start; i <= last; i += step)` with an i that wraps and a step that is a parameter, a step from a value
 * that passed the test does not wrap if last + step fits. Then no iteration has wrapped. True of any other test.
 */
function unwrappedBelow(terms: Terms, loop: Scope, test: Formula): Formula {
  if (test.kind !== "nonnegative") return TRUE;
  const [moving, other] = terms.support([test], () => false).filter(({ scope }) => isInside(scope, loop));
  if (moving?.definition.kind !== "wrap" || other !== undefined) return TRUE;
  const [exact] = moving.definition.operands;
  const [bound, line] = [test.form.linearIn(moving.name), exact.linearIn(loop.counter)];
  if (!bound?.slope.equals(-1n) || line === undefined || line.slope.degree === 0) return TRUE;
  if (terms.variesIn(line.slope, loop) || terms.variesIn(line.rest, loop)) return TRUE;
  const { min, max } = moving.range;
  const fits = all(
    between(min!, line.rest, max!),
    atLeast(line.slope, 0n),
    atLeast(max!, bound.rest.plus(line.slope)),
  );
  return any(equal(moving.self, exact), not(fits));
}
