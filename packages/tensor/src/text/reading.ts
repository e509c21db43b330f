import { InputError } from "@x/base";
import type { StorageOptions } from "../arrays";
import { maxBytes } from "../memory";
import { keptDimensions, maxSize, showShape } from "../shape";
import { quote, type Scanner } from "./scanner";

/** How to read a tensor file. Values are f64, or complex for a complex file, unless `type` says otherwise. */
export interface ReadOptions extends StorageOptions {
  /** The name that messages give the file. */
  readonly file?: string | undefined;
  /** The sizes of a FROSTT tensor, which are otherwise its largest coordinates. A Matrix Market header must agree. */
  readonly shape?: readonly number[] | undefined;
  /** The order that the caller needs. Dimensions of size 1 are dropped to reach it, so an n×1 matrix is a vector. */
  readonly order?: number | undefined;
  /** Entries that take more bytes than this are refused. The default and the most is 4 GiB. */
  readonly memoryLimit?: number | undefined;
}

export function memoryLimit(options: ReadOptions): number {
  return Math.min(options.memoryLimit ?? maxBytes, maxBytes);
}

/** Reads a coordinate that counts from 1, and returns it counted from 0. */
export function readCoordinate(scanner: Scanner, what: string, size: number): number {
  const coordinate = scanner.readNatural(what);
  if (coordinate === 0)
    scanner.fail(
      "found the coordinate 0, but coordinates count from 1",
      "If the file is zero-based, add 1 to every coordinate.",
    );
  if (coordinate > size) {
    scanner.fail(
      `${quote(scanner.field())} is out of range for ${what}: the ${size === maxSize ? "limit" : "size"} is ${size}`,
    );
  }
  return coordinate - 1;
}

/** The dimensions of a file that give a tensor of the order. */
export function dimensionsToRead(shape: readonly number[], order = shape.length): number[] {
  const kept = keptDimensions(shape, order);
  if (kept !== undefined) return kept;
  const held = shape.length === 0 ? "a scalar" : `a tensor of order ${shape.length} (${showShape(shape)})`;
  throw new InputError({
    message: `the file holds ${held}, but ${order === 0 ? "a scalar" : `one of order ${order}`} is needed`,
  });
}

/** Runs a reader, and names the file in errors that come from storing what it read. */
export function inFile<T>(file: string | undefined, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError({ ...error.diagnostic, file }) : error;
  }
}
