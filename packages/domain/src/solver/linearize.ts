import { entryOf, type Monomial, Polynomial } from "@x/base";
import type { Terms } from "../terms";

const LINEARIZED = /* @__PURE__ */ new WeakMap<Terms, Map<string, Polynomial>>();

/** The polynomial as scale · primitive, where the primitive part has coprime coefficients and leads with a plus. */
function split(polynomial: Polynomial): { scale: bigint; primitive: Polynomial } {
  const scale = polynomial.monomials[0]!.coefficient < 0n ? -polynomial.content : polynomial.content;
  return { scale, primitive: polynomial.dividedBy(scale).quotient };
}

/**
 * The factor to pull out first: the simplest parametric stride, such as the row length `n + 1`. That makes
 * (n + 1)·i − (n + 1)·i′ one product, whose sign follows from that of i − i′.
 */
function simplestStride(terms: Terms, form: Polynomial): Polynomial {
  const strides = new Map<string, Monomial[]>();
  const depthOf = (name: string): number => {
    const { scope, definition } = terms.get(name);
    return (scope?.depth ?? 0) + (definition.kind === "counter" ? 0.5 : 0);
  };
  for (const { coefficient, factors } of form.monomials) {
    if (factors.length === 0) continue;
    const fastest = factors.reduce((a, b) => (depthOf(b) > depthOf(a) ? b : a));
    if (depthOf(fastest) === 0) continue;
    const stride = strides.get(fastest) ?? [];
    stride.push({ coefficient, factors: factors.toSpliced(factors.indexOf(fastest), 1) });
    strides.set(fastest, stride);
  }
  const candidates = [...strides.values()].map(Polynomial.sum).filter(({ degree }) => degree > 0);
  candidates.sort((a, b) => a.degree - b.degree || a.monomials.length - b.monomials.length);
  const stride = candidates[0] === undefined ? undefined : split(candidates[0]).primitive;
  const usable = stride !== undefined && form.dividedBy(stride).quotient.degree > 0;
  if (usable) return stride;
  const uses = (name: string): number =>
    form.monomials.filter(({ factors }) => factors.length > 1 && factors.includes(name)).length;
  return Polynomial.variable(form.monomials[0]!.factors.reduce((a, b) => (uses(b) > uses(a) ? b : a)));
}

/** An equal form of degree at most 1, in which variables stand for the products. */
export function linearize(terms: Terms, form: Polynomial): Polynomial {
  if (form.degree <= 1) return form;
  // Comparisons of one value differ in their sign and their constant.
  const sign = form.monomials[0]!.coefficient < 0n ? -1n : 1n;
  const core = form.minus(form.constantTerm).times(sign);
  let known = LINEARIZED.get(terms);
  if (known === undefined) {
    known = new Map();
    LINEARIZED.set(terms, known);
  }
  return entryOf(known, core.toString(), () => factor(terms, core))
    .times(sign)
    .plus(form.constantTerm);
}

function factor(terms: Terms, form: Polynomial): Polynomial {
  const stride = simplestStride(terms, form);
  const { quotient, remainder } = form.dividedBy(stride);
  const { scale, primitive } = split(quotient);
  const product = terms.product(linearize(terms, stride), linearize(terms, primitive));
  return product.times(scale).plus(linearize(terms, remainder));
}
