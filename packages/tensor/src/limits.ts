import { InputError } from "@x/base";

/** Coordinates and positions are 32-bit. */
export const maxSize = 2 ** 31 - 1;

/** The most that one tensor may take, which is all that a WebAssembly kernel can address. */
export const maxBytes = 2 ** 32;

export function showShape(shape: readonly number[]): string {
  return shape.length === 0 ? "scalar" : shape.join("x");
}

export function showBytes(bytes: number): string {
  return bytes < 2 ** 30
    ? `${Math.ceil(bytes / 2 ** 20)} MiB`
    : `${Number((bytes / 2 ** 30).toPrecision(3))} GiB`;
}

export function checkShape(shape: readonly number[]): void {
  if (shape.every((size) => Number.isInteger(size) && size >= 0 && size <= maxSize)) return;
  throw new InputError({
    message: `each size in the shape ${showShape(shape)} must be an integer from 0 to ${maxSize}`,
  });
}

/** Refuses, before it is allocated, an array that dense levels have made too large. */
export function checkRoom(bytes: number, shape: readonly number[], format: string): void {
  if (bytes <= maxBytes) return;
  throw new InputError({
    message: `a ${showShape(shape)} tensor in format '${format}' needs ${showBytes(bytes)}, and the limit is ${showBytes(maxBytes)}`,
    help: "Store it with compressed levels, such as 'csf'.",
  });
}
