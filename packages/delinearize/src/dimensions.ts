import { gcd, Polynomial } from "@x/base";
import { divideNearest } from "./subscripts";

/** Which of the shapes that fit the strides is wanted. */
export interface DimensionOptions {
  /** Whether constant strides make dimensions too. Default: true. */
  readonly constantSizes?: boolean;
  /**
   * Whether a stride `2*m` means rows of `2*m`, rather than every second row of `m`. Longer rows are in bounds
   * whenever shorter ones are. Default: true.
   */
  readonly longRows?: boolean;
}

/**
 * The sizes of all dimensions but the outermost, outermost first, for strides in elements with positive leading
 * coefficients. The innermost size is the one that divides the other strides best; the quotients give the rest.
 */
export function findArrayDimensions(
  strides: readonly Polynomial[],
  { constantSizes = true, longRows = true }: DimensionOptions = {},
): Polynomial[] {
  const sizes: Polynomial[] = [];
  for (let rest = strides; ; ) {
    const size = (constantSizes ? constantSize(rest) : undefined) ?? parametricSize(rest, longRows);
    if (size === undefined) return sizes;
    sizes.unshift(size);
    rest = rest.map((stride) => divideNearest(stride, size).quotient).filter(({ isZero }) => !isZero);
  }
}

/** The least constant stride that steps over a smaller one, or that is part of all parametric strides. */
function constantSize(strides: readonly Polynomial[]): Polynomial | undefined {
  const constants = [...new Set(strides.flatMap(({ constant }) => constant ?? []))].sort((a, b) =>
    Number(a - b),
  );
  const parametric = strides.filter(({ degree }) => degree > 0);
  const index = constants.findIndex(
    (candidate, position) =>
      candidate > 1n &&
      (position > 0 || parametric.length > 0) &&
      parametric.every(({ content }) => content % candidate === 0n),
  );
  if (index < 0) return undefined;
  // Of two neighbours, one is a diagonal's stride and the other the row's. Rows are more often even.
  const size = constants[index]!;
  const isAntidiagonal = size % 2n === 1n && constants[index + 1] === size + 1n && parametric.length === 0;
  return Polynomial.of(isAntidiagonal ? size + 1n : size);
}

function primitivePart(polynomial: Polynomial): Polynomial {
  const sign = polynomial.monomials[0]!.coefficient < 0n ? -1n : 1n;
  return polynomial.dividedBy(sign * polynomial.content).quotient;
}

/** The product of the variables that all monomials share. */
function commonFactors(strides: readonly Polynomial[]): Polynomial {
  const [first, ...others] = strides.flatMap(({ monomials }) => monomials.map(({ factors }) => factors));
  const shared = [...new Set(first)].filter((name) => others.every((factors) => factors.includes(name)));
  return Polynomial.sum([{ coefficient: 1n, factors: shared }]);
}

function parametricSize(strides: readonly Polynomial[], longRows: boolean): Polynomial | undefined {
  const parametric = strides.filter(({ degree }) => degree > 0);
  if (parametric.length === 0) return undefined;
  const lowest = Math.min(...parametric.map(({ degree }) => degree));
  const candidates = [
    ...parametric.filter(({ degree }) => degree === lowest).map(primitivePart),
    commonFactors(parametric),
  ].filter(({ degree }) => degree > 0);

  // A constant remainder is a diagonal walk; a parametric one leaves a subscript that is not affine.
  const misfit = (size: Polynomial): number =>
    parametric.reduce((total, stride) => {
      const { remainder } = stride.dividedBy(size);
      return total + (remainder.isZero ? 0 : remainder.degree === 0 ? 1 : parametric.length + 1);
    }, 0);
  const size = candidates
    .map((candidate) => ({ candidate, misfit: misfit(candidate) }))
    .reduce((best, next) => (next.misfit < best.misfit ? next : best)).candidate;
  if (!longRows) return size;
  return size.times(
    parametric.reduce((common, stride) => gcd(common, stride.dividedBy(size).quotient.content), 0n),
  );
}
