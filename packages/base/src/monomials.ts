/** A coefficient, never zero, times variables in sorted order. A square lists its variable twice. */
export interface Monomial {
  readonly coefficient: bigint;
  readonly factors: readonly string[];
}

export const NO_FACTORS: readonly string[] = [];

/** Graded order, highest degree first. It is kept by multiplication, which division relies on. */
export function compareFactors(a: readonly string[], b: readonly string[]): number {
  if (a === b) return 0;
  if (a.length !== b.length) return b.length - a.length;
  for (let index = 0; index < a.length; index++) {
    if (a[index] !== b[index]) return a[index]! < b[index]! ? -1 : 1;
  }
  return 0;
}

/** `factors` less `divisor`, as multisets, if it holds all of them. */
export function withoutFactors(
  factors: readonly string[],
  divisor: readonly string[],
): readonly string[] | undefined {
  let rest = factors;
  for (let k = 0; k < divisor.length; k++) {
    const index = rest.indexOf(divisor[k]!);
    if (index < 0) return undefined;
    rest = rest.length === 1 ? NO_FACTORS : rest.toSpliced(index, 1);
  }
  return rest;
}

function multiplyFactors(a: readonly string[], b: readonly string[]): readonly string[] {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const factors: string[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; )
    factors.push(j === b.length || (i < a.length && a[i]! < b[j]!) ? a[i++]! : b[j++]!);
  return factors;
}

/** left + scale · right, for a scale other than 0. Both are in canonical order, and so is the result. */
export function combine(left: readonly Monomial[], scale: bigint, right: readonly Monomial[]): Monomial[] {
  const merged: Monomial[] = [];
  const isUnit = scale === 1n;
  let i = 0;
  for (let j = 0; j < right.length; j++) {
    const b = right[j]!;
    let order = 1;
    for (; i < left.length; i++) {
      order = compareFactors(left[i]!.factors, b.factors);
      if (order >= 0) break;
      merged.push(left[i]!);
    }
    if (order !== 0) merged.push(isUnit ? b : { coefficient: scale * b.coefficient, factors: b.factors });
    else {
      const coefficient = left[i++]!.coefficient + (isUnit ? b.coefficient : scale * b.coefficient);
      if (coefficient !== 0n) merged.push({ coefficient, factors: b.factors });
    }
  }
  while (i < left.length) merged.push(left[i++]!);
  return merged;
}

/** Multiplying by one monomial keeps the order. */
export function scaled(
  monomials: readonly Monomial[],
  scale: bigint,
  factors: readonly string[],
): Monomial[] {
  const products: Monomial[] = [];
  for (let k = 0; k < monomials.length; k++) {
    const monomial = monomials[k]!;
    products.push({
      coefficient: scale * monomial.coefficient,
      factors: multiplyFactors(monomial.factors, factors),
    });
  }
  return products;
}
