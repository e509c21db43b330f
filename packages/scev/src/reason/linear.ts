import { gcd } from "@x/base";
import type { Expr } from "../expression";

/**
 * constant + Σ coefficient · atom, over the unbounded integers. A recurrence is an atom only in the form
 * `{0,+,…,+,0,+,x}`, which is x · C(k, degree).
 */
export interface Linear {
  readonly constant: bigint;
  readonly terms: ReadonlyMap<Expr, bigint>;
}

function accumulate(terms: Map<Expr, bigint>, atom: Expr, coefficient: bigint): void {
  const total = (terms.get(atom) ?? 0n) + coefficient;
  if (total === 0n) terms.delete(atom);
  else terms.set(atom, total);
}

export function linearize(root: Expr): Linear {
  const { context, width } = root;
  const terms = new Map<Expr, bigint>();
  let constant = 0n;
  const collect = (expr: Expr): void => {
    const [first, ...rest] = expr.operands;
    if (expr.kind === "constant") constant += expr.value;
    else if (expr.kind === "add") expr.operands.forEach(collect);
    else if (expr.kind === "mul" && first!.kind === "constant") {
      accumulate(terms, rest.length === 1 ? rest[0]! : context.mul(...rest), first!.value);
    } else if (expr.kind === "recurrence") {
      collect(first!);
      const zeros: Expr[] = [];
      for (const operand of rest) {
        zeros.push(context.constant(0n, width));
        const step = linearize(operand);
        for (const [atom, coefficient] of [
          ...step.terms,
          [context.constant(1n, width), step.constant] as const,
        ]) {
          if (coefficient !== 0n)
            accumulate(terms, context.recurrence([...zeros, atom], expr.loop), coefficient);
        }
      }
    } else accumulate(terms, expr, 1n);
  };
  collect(root);
  return { constant, terms };
}

export function single(atom: Expr, coefficient: bigint, constant = 0n): Linear {
  return { constant, terms: new Map([[atom, coefficient]]) };
}

/** p·a + q·b, for p ≠ 0. */
export function combine(p: bigint, a: Linear, q: bigint, b: Linear): Linear {
  const terms = new Map<Expr, bigint>();
  for (const [atom, coefficient] of a.terms) terms.set(atom, p * coefficient);
  for (const [atom, coefficient] of b.terms) accumulate(terms, atom, q * coefficient);
  return { constant: p * a.constant + q * b.constant, terms };
}

const ZERO: Linear = { constant: 0n, terms: new Map() };

export function negated(form: Linear): Linear {
  return combine(-1n, form, 0n, ZERO);
}

/** form = scale · primitive + form.constant, where the primitive's coefficients are coprime and scale > 0. */
export function primitiveOf(form: Linear): { scale: bigint; primitive: Linear } {
  let scale = 0n;
  for (const coefficient of form.terms.values()) {
    scale = gcd(scale, coefficient);
    if (scale === 1n) return { scale, primitive: { constant: 0n, terms: form.terms } };
  }
  const terms = new Map([...form.terms].map(([atom, coefficient]) => [atom, coefficient / scale]));
  return { scale: scale === 0n ? 1n : scale, primitive: { constant: 0n, terms } };
}

/** Whether the terms of `a` are `sign` times those of `b`. */
export function sameTerms(a: Linear, sign: bigint, b: Linear): boolean {
  if (a.terms.size !== b.terms.size) return false;
  for (const [atom, coefficient] of a.terms) if (b.terms.get(atom) !== sign * coefficient) return false;
  return true;
}
