import type { Format } from "./format";
import { asElement, type Fill, type Values, type ValueType } from "./values";

/**
 * The arrays of one level. The root has the one position 0, and the children of position `p` are at:
 * - dense: `p·size + c` for each coordinate `c`, where `size` is that of the level's dimension;
 * - compressed: `positions[p]` up to `positions[p + 1]` (SciPy's `indptr` and `indices`);
 * - singleton: `p` itself.
 */
export type Level =
  | { readonly kind: "dense" }
  | { readonly kind: "compressed"; readonly positions: Int32Array; readonly coordinates: Int32Array }
  | { readonly kind: "singleton"; readonly coordinates: Int32Array };

/**
 * A tensor of any order, as a plain record of typed arrays. Coordinates count from 0.
 * Invariant: entries are sorted in level order, none occurs twice, and no array has spare room.
 * A stored value may be zero.
 */
export interface Tensor {
  /** The size of each dimension, in the tensor's own order. Empty for a scalar. */
  readonly shape: readonly number[];
  readonly format: Format;
  readonly type: ValueType;
  /** One for each level of the format. */
  readonly levels: readonly Level[];
  /** One for each position of the last level. */
  readonly values: Values;
  /**
   * The value of an element that isn't stored, such as ∞ in the result of a min-plus product. Without one it is 0
   * or, in a kernel, the zero of the kernel's semiring.
   */
  readonly fill?: Fill | undefined;
}

/** The `fill` field of a tensor, which is left out for 0. */
export function fillField(type: ValueType, fill: Fill | undefined): Pick<Tensor, "fill"> {
  return fill === undefined || Number(fill) === 0 ? {} : { fill: asElement(type, fill) };
}

/** The number of stored entries. */
export function storedCount({ type, values }: Pick<Tensor, "type" | "values">): number {
  return type === "complex" ? values.length / 2 : values.length;
}
