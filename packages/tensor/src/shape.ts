import { InputError } from "@x/base";

/** The largest size of a dimension, since coordinates and positions are 32-bit. */
export const maxSize = 2 ** 31 - 1;

export function showShape(shape: readonly number[]): string {
  return shape.length === 0 ? "scalar" : shape.join("x");
}

export function checkShape(shape: readonly number[]): void {
  if (!Array.isArray(shape)) throw new InputError({ message: "'shape' must be an array of sizes" });
  if (shape.every((size) => Number.isInteger(size) && size >= 0 && size <= maxSize)) return;
  throw new InputError({
    message: `each size in the shape ${showShape(shape)} must be an integer from 0 to ${maxSize}`,
  });
}

/**
 * The dimensions that stay when those of size 1 are dropped, from the last, until `order` are left: an n×1 matrix
 * is a vector. Undefined if that can't give the order.
 */
export function keptDimensions(shape: readonly number[], order: number): number[] | undefined {
  const kept = shape.map((_, dimension) => dimension);
  for (let dimension = shape.length - 1; dimension >= 0 && kept.length > order; dimension--) {
    if (shape[dimension] === 1) kept.splice(dimension, 1);
  }
  return kept.length === order ? kept : undefined;
}
