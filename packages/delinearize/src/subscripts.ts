import { abs, floorDiv, Polynomial } from "@x/base";
import { type IsCounter, walksOf } from "./strides";

/** A rising subscript that starts this close to the end of a constant row is read as starting before the next. */
const HALO = 4n;

/**
 * polynomial = quotient · size + remainder. Coefficients go to the nearest multiple, so that in rows of 100 a
 * stride of 99 is one row down and one column back.
 */
export function divideNearest(
  polynomial: Polynomial,
  size: Polynomial,
): { quotient: Polynomial; remainder: Polynomial } {
  const by = size.constant;
  if (by === undefined) return polynomial.dividedBy(size);
  const quotient = Polynomial.sum(
    polynomial.monomials.map(({ coefficient, factors }) => {
      const magnitude = abs(coefficient) < by - 1n ? 0n : (2n * abs(coefficient) + by - 1n) / (2n * by);
      return { coefficient: coefficient < 0n ? -magnitude : magnitude, factors };
    }),
  );
  return { quotient, remainder: polynomial.minus(quotient.times(by)) };
}

/** How many rows to carry so that the column is likely to lie in its row when all counters are 0. */
function carry(column: Polynomial, size: Polynomial, isCounter: IsCounter): bigint {
  const start = column.filter(({ factors }) => !factors.some(isCounter)).constant;
  if (start === undefined) return 0n;
  const walks = walksOf(column, isCounter);
  // As in `if (j > 0) a[i][j - 1]`.
  const rises = walks.length > 0 && walks.every(({ stride }) => stride.monomials[0]!.coefficient > 0n);
  if (size.constant === undefined) return start < 0n && !rises ? -1n : 0n;
  return floorDiv(start + (rises && size.constant > 4n * HALO ? HALO : 0n), size.constant);
}

/**
 * Splits an offset in elements into subscripts, outermost first: one more than there are sizes. They always
 * multiply back to the offset, but nothing says that they are in bounds.
 */
export function computeAccessFunctions(
  offset: Polynomial,
  sizes: readonly Polynomial[],
  isCounter: IsCounter,
): Polynomial[] {
  const subscripts: Polynomial[] = [];
  let rest = offset;
  for (const size of sizes.toReversed()) {
    const { quotient, remainder } = divideNearest(rest, size);
    const rows = carry(remainder, size, isCounter);
    subscripts.unshift(remainder.minus(size.times(rows)));
    rest = quotient.plus(rows);
  }
  return [rest, ...subscripts];
}
