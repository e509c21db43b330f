import { type Monomial, Polynomial } from "@x/base";

/** Says which variables change while the array is walked. All others are parameters. */
export type IsCounter = (name: string) => boolean;

/** One term of an offset: a stride in the parameters, times a product of counters. */
export interface Walk {
  readonly counters: Polynomial;
  readonly stride: Polynomial;
}

/** offset = Σ counters · stride + the terms without a counter. */
export function walksOf(offset: Polynomial, isCounter: IsCounter): Walk[] {
  const groups = new Map<string, { counters: Polynomial; stride: Monomial[] }>();
  for (const { coefficient, factors } of offset.monomials) {
    const counters = Polynomial.sum([{ coefficient: 1n, factors: factors.filter(isCounter) }]);
    if (counters.degree === 0) continue;
    const group = groups.get(counters.toString()) ?? { counters, stride: [] };
    group.stride.push({ coefficient, factors: factors.filter((name) => !isCounter(name)) });
    groups.set(counters.toString(), group);
  }
  return [...groups.values()].map(({ counters, stride }) => ({ counters, stride: Polynomial.sum(stride) }));
}

/** The distinct strides of all offsets, each with a positive leading coefficient, the simplest first. */
export function collectStrides(offsets: readonly Polynomial[], isCounter: IsCounter): Polynomial[] {
  const strides = new Map<string, Polynomial>();
  for (const { stride } of offsets.flatMap((offset) => walksOf(offset, isCounter))) {
    const positive = stride.monomials[0]!.coefficient < 0n ? stride.negated() : stride;
    strides.set(positive.toString(), positive);
  }
  return [...strides.values()].sort(
    (a, b) =>
      a.degree - b.degree ||
      a.monomials.length - b.monomials.length ||
      Number(a.monomials[0]!.coefficient - b.monomials[0]!.coefficient),
  );
}

/** The strides that mention a parameter: each is a candidate for a product of sizes. */
export function collectParametricTerms(offsets: readonly Polynomial[], isCounter: IsCounter): Polynomial[] {
  return collectStrides(offsets, isCounter).filter(({ degree }) => degree > 0);
}
