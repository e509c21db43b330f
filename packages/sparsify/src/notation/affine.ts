/** `constant + Σ coefficient · index`, with no zero coefficient. */
export interface Affine {
  readonly constant: number;
  readonly terms: ReadonlyMap<string, number>;
  /** The subscript is one index, which may stop short of the dimension's end: `x(i)` beside `x(i+1)`. */
  readonly window?: boolean;
}

export function affineConstant(constant: number): Affine {
  return { constant, terms: new Map() };
}

export function affineIndex(index: string): Affine {
  return { constant: 0, terms: new Map([[index, 1]]) };
}

/** `a + factor · b`. */
export function addScaled(a: Affine, factor: number, b: Affine): Affine {
  const terms = new Map(a.terms);
  for (const [index, coefficient] of b.terms) {
    const sum = (terms.get(index) ?? 0) + factor * coefficient;
    if (sum === 0) terms.delete(index);
    else terms.set(index, sum);
  }
  return { constant: a.constant + factor * b.constant, terms };
}

/** The index, if the subscript is nothing more and covers its whole dimension. */
export function plainIndex({ constant, terms, window }: Affine): string | undefined {
  if (constant !== 0 || terms.size !== 1 || window) return undefined;
  const [index, coefficient] = [...terms][0]!;
  return coefficient === 1 ? index : undefined;
}

export function showAffine({ constant, terms }: Affine): string {
  const parts = [...terms].map(([index, factor]) =>
    Math.abs(factor) === 1 ? `${factor < 0 ? "-" : ""}${index}` : `${factor}*${index}`,
  );
  if (constant !== 0 || parts.length === 0) parts.push(String(constant));
  return parts.join("+").replaceAll("+-", "-");
}
