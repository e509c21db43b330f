import { badField, gcd, Polynomial } from "@x/base";
import { type DimensionOptions, findArrayDimensions } from "./dimensions";
import { collectStrides, type IsCounter, walksOf } from "./strides";
import { computeAccessFunctions } from "./subscripts";

/**
 * offset = elementSize · ((s₀ · size₁ + s₁) · size₂ + s₂ …), as polynomials. It is a guess until
 * 0 ≤ sₖ < sizeₖ is shown for every k ≥ 1.
 */
export interface PolynomialShape {
  /** In bytes. Smaller than the one asked for if some offset is no multiple of that. */
  readonly elementSize: bigint;
  /** Of all dimensions but the outermost, outermost first. Empty for a flat array. */
  readonly sizes: readonly Polynomial[];
  /** For each offset, its subscripts, outermost first. */
  readonly subscripts: readonly (readonly Polynomial[])[];
  /** Whether every subscript is linear in the counters, with constant coefficients. */
  readonly affine: boolean;
}

/** How to look for a shape. */
export interface ShapeOptions extends DimensionOptions {
  /** The sizes, if they are declared. */
  readonly sizes?: readonly Polynomial[];
}

/**
 * One shape for several byte offsets into an array.
 * @example
 * ```ts
 * import { Polynomial } from "@x/base";
 * import { recoverShape } from "@x/delinearize";
 *
 * // a[i * n + j], of doubles
 * const [i, j, n] = [Polynomial.variable("i"), Polynomial.variable("j"), Polynomial.variable("n")];
 * const shape = recoverShape([i.times(n).plus(j).times(8n)], 8n, (name) => name !== "n");
 * console.log(`${shape.sizes}: ${shape.subscripts}`); // → n: i,j
 * ```
 */
export function recoverShape(
  offsets: readonly Polynomial[],
  elementSize: bigint,
  isCounter: IsCounter,
  options: ShapeOptions = {},
): PolynomialShape {
  if (typeof elementSize !== "bigint") throw badField("elementSize", "a bigint", elementSize);
  for (const [index, offset] of offsets.entries())
    if (!(offset instanceof Polynomial)) throw badField(`offsets[${index}]`, "a Polynomial", offset);
  if (elementSize <= 0n) throw new RangeError("an element has at least one byte");
  const unit = offsets.reduce((common, { content }) => gcd(common, content), elementSize);
  const elements = offsets.map((offset) => offset.dividedBy(unit).quotient);
  const sizes =
    options.sizes?.map((size, index, all) =>
      index === all.length - 1 ? size.times(elementSize / unit) : size,
    ) ?? findArrayDimensions(collectStrides(elements, isCounter), options);
  const subscripts = elements.map((offset) => computeAccessFunctions(offset, sizes, isCounter));
  const affine = subscripts
    .flat()
    .flatMap((subscript) => walksOf(subscript, isCounter))
    .every(({ counters, stride }) => counters.degree === 1 && stride.degree === 0);
  return { elementSize: unit, sizes, subscripts, affine };
}
