import { floorDiv, Polynomial, type PolynomialLike } from "@x/base";

/** coefficient·⌊numerator / divisor⌋, with divisor > 1. */
export interface Floor {
  readonly coefficient: bigint;
  readonly numerator: QuasiAffine;
  readonly divisor: bigint;
  /** Set in generated loops where the numerator is never negative, so that C's `/` computes the floor. */
  readonly nonnegative?: boolean;
}

/** An affine form plus floors of such forms. Most have no floors. */
export interface QuasiAffine {
  readonly affine: Polynomial;
  readonly floors: readonly Floor[];
}

/** An affine form or a constant, as a {@link QuasiAffine}. */
export function affine(form: PolynomialLike): QuasiAffine {
  return { affine: Polynomial.of(form), floors: [] };
}

/** a + factor·b. */
export function addMultiple(a: QuasiAffine, factor: bigint, b: QuasiAffine): QuasiAffine {
  const floors = new Map(a.floors.map((floor) => [floorKey(floor), floor]));
  for (const floor of b.floors) {
    const key = floorKey(floor);
    const coefficient = (floors.get(key)?.coefficient ?? 0n) + factor * floor.coefficient;
    if (coefficient === 0n) floors.delete(key);
    else floors.set(key, { ...floor, coefficient });
  }
  return { affine: a.affine.plus(b.affine.times(factor)), floors: [...floors.values()] };
}

export function times(value: QuasiAffine, factor: bigint): QuasiAffine {
  return addMultiple(affine(0n), factor, value);
}

/** ⌊numerator / divisor⌋ for divisor > 0, without a floor if only the constant leaves a remainder. */
export function floorOf(numerator: QuasiAffine, divisor: bigint, nonnegative = false): QuasiAffine {
  const { quotient, remainder } = numerator.affine.dividedBy(divisor);
  if (remainder.degree > 0 || numerator.floors.some(({ coefficient }) => coefficient % divisor !== 0n)) {
    const floor = { coefficient: 1n, numerator, divisor };
    return { affine: Polynomial.of(0n), floors: [nonnegative ? { ...floor, nonnegative } : floor] };
  }
  return {
    affine: quotient.plus(floorDiv(remainder.constantTerm, divisor)),
    floors: numerator.floors.map((floor) => ({ ...floor, coefficient: floor.coefficient / divisor })),
  };
}

/** The variables that occur, some perhaps more than once. */
export function variablesOf({ affine, floors }: QuasiAffine): string[] {
  return [...affine.variables(), ...floors.flatMap(({ numerator }) => variablesOf(numerator))];
}

/** The value, if no variable occurs. */
export function constantOf(value: QuasiAffine): bigint | undefined {
  return value.floors.length === 0 ? value.affine.constant : undefined;
}

/** Equal for two floors that differ at most in their coefficients. */
export function floorKey({ numerator, divisor }: Floor): string {
  return `(${keyOf(numerator)})/${divisor}`;
}

/** Text that is equal for two values that are written alike. */
export function keyOf({ affine, floors }: QuasiAffine): string {
  return [affine, ...floors.map((floor) => `${floor.coefficient}*${floorKey(floor)}`)].join(" + ");
}
