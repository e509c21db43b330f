/** constant + Σ coefficient · index. No coefficient is zero. */
export interface AffineForm {
  readonly coefficients: ReadonlyMap<string, bigint>;
  readonly constant: bigint;
}

export function affineConstant(constant: bigint): AffineForm {
  return { coefficients: new Map(), constant };
}

export function affineIndex(index: string): AffineForm {
  return { coefficients: new Map([[index, 1n]]), constant: 0n };
}

/** `a + factor · b`. */
export function addScaled(a: AffineForm, factor: bigint, b: AffineForm): AffineForm {
  const coefficients = new Map(a.coefficients);
  for (const [index, coefficient] of b.coefficients) {
    const sum = (coefficients.get(index) ?? 0n) + factor * coefficient;
    if (sum === 0n) coefficients.delete(index);
    else coefficients.set(index, sum);
  }
  return { coefficients, constant: a.constant + factor * b.constant };
}

export function printAffine({ coefficients, constant }: AffineForm): string {
  const terms = [...coefficients].map(([index, factor]) =>
    factor === 1n ? index : factor === -1n ? `-${index}` : `${factor}*${index}`,
  );
  if (constant !== 0n || terms.length === 0) terms.push(String(constant));
  return terms.join("+").replaceAll("+-", "-");
}
