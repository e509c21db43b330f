import { gcd } from "@x/base";
import { formsOf } from "../algebra/node";
import type { Expr } from "../expression";

/** A recurrence is an atom only in the form `{0,+,…,+,0,+,x}`, which is x · C(k, degree). */
export interface Term {
  readonly atom: Expr;
  /** Never 0. */
  readonly coefficient: bigint;
}

/** constant + Σ coefficient · atom, over the unbounded integers. No atom occurs twice. */
export interface Linear {
  readonly constant: bigint;
  readonly terms: readonly Term[];
}

function placeOf(terms: readonly Term[], atom: Expr): number {
  for (let index = 0; index < terms.length; index++) if (terms[index]!.atom === atom) return index;
  return -1;
}

/** 0 for an atom that the form doesn't have. */
export function coefficientIn({ terms }: Linear, atom: Expr): bigint {
  const place = placeOf(terms, atom);
  return place < 0 ? 0n : terms[place]!.coefficient;
}

export function mentions({ terms }: Linear, atom: Expr): boolean {
  return placeOf(terms, atom) >= 0;
}

function accumulate(terms: Term[], atom: Expr, coefficient: bigint): void {
  const place = placeOf(terms, atom);
  const total = place < 0 ? coefficient : terms[place]!.coefficient + coefficient;
  if (total !== 0n) terms[place < 0 ? terms.length : place] = { atom, coefficient: total };
  else if (place >= 0) terms.splice(place, 1);
}

export function linearize(expr: Expr): Linear {
  const forms = formsOf(expr);
  if (forms.linear === undefined) {
    const terms: Term[] = [];
    forms.linear = { constant: collect(expr, terms), terms };
  }
  return forms.linear;
}

/** Adds the terms of an expression to `terms`, and returns its constant. */
function collect(expr: Expr, terms: Term[]): bigint {
  if (expr.kind === "constant") return expr.value;
  const { context, operands } = expr;
  const first = operands[0];
  if (expr.kind === "add") return operands.reduce((constant, term) => constant + collect(term, terms), 0n);
  if (expr.kind === "mul" && first!.kind === "constant") {
    accumulate(terms, operands.length === 2 ? operands[1]! : context.mul(...operands.slice(1)), first!.value);
    return 0n;
  }
  if (expr.kind !== "recurrence") {
    accumulate(terms, expr, 1n);
    return 0n;
  }
  const constant = collect(first!, terms);
  const zeros: Expr[] = [];
  for (let degree = 1; degree < operands.length; degree++) {
    zeros.push(context.constant(0n, expr.width));
    const step = linearize(operands[degree]!);
    const unit = { atom: context.constant(1n, expr.width), coefficient: step.constant };
    for (const { atom, coefficient } of step.constant === 0n ? step.terms : [...step.terms, unit]) {
      accumulate(terms, context.recurrence([...zeros, atom], expr.loop), coefficient);
    }
  }
  return constant;
}

export function single(atom: Expr, coefficient: bigint, constant = 0n): Linear {
  return { constant, terms: [{ atom, coefficient }] };
}

function scaledTerms(terms: readonly Term[], factor: bigint): Term[] {
  const scaled = terms.slice();
  for (let index = 0; factor !== 1n && index < terms.length; index++) {
    const { atom, coefficient } = terms[index]!;
    scaled[index] = { atom, coefficient: coefficient * factor };
  }
  return scaled;
}

/** p·a + q·b, for p ≠ 0. */
export function combine(p: bigint, a: Linear, q: bigint, b: Linear): Linear {
  const terms = scaledTerms(a.terms, p);
  for (let index = 0; index < b.terms.length; index++) {
    const { atom, coefficient } = b.terms[index]!;
    accumulate(terms, atom, q * coefficient);
  }
  return { constant: p * a.constant + q * b.constant, terms };
}

export function negated({ constant, terms }: Linear): Linear {
  return { constant: -constant, terms: scaledTerms(terms, -1n) };
}

/** The greatest common divisor of the coefficients; 1 if there are none. */
export function contentOf({ terms }: Linear): bigint {
  let content = 0n;
  for (let index = 0; index < terms.length; index++) {
    const { coefficient } = terms[index]!;
    if (coefficient === 1n || coefficient === -1n) return 1n;
    content = gcd(content, coefficient);
  }
  return content === 0n ? 1n : content;
}

/** The terms alone, divided by their content: form = content · primitive + form.constant. */
export function primitiveOf({ terms }: Linear, content: bigint): Linear {
  if (content === 1n) return { constant: 0n, terms };
  return {
    constant: 0n,
    terms: terms.map(({ atom, coefficient }) => ({ atom, coefficient: coefficient / content })),
  };
}

/** Whether the terms of `a` are `sign` times those of `b`. */
export function sameTerms(a: Linear, sign: bigint, b: Linear): boolean {
  return (
    a.terms.length === b.terms.length &&
    a.terms.every(({ atom, coefficient }) => coefficientIn(b, atom) === sign * coefficient)
  );
}
