import { InputError } from "@x/base";
import { checkStorageOptions, type StorageOptions } from "../arrays";
import { maxBytes } from "../memory";
import { checkField } from "../records";
import { checkShape, keptDimensions, maxSize, showShape } from "../shape";
import { quote, type Scanner } from "./scanner";

/** How to read a tensor file. Values are f64, or complex for a complex file, unless `type` says otherwise. */
export interface ReadOptions extends StorageOptions {
  /** The name that messages give the file. */
  readonly file?: string | undefined;
  /** The sizes of a FROSTT tensor, which are otherwise its largest coordinates. A file with a header must agree. */
  readonly shape?: readonly number[] | undefined;
  /** The order that the caller needs. Dimensions of size 1 are dropped to reach it, so an n×1 matrix is a vector. */
  readonly order?: number | undefined;
  /** Entries that take more bytes than this are refused. The default and the most is 4 GiB. */
  readonly memoryLimit?: number | undefined;
}

export function checkReadOptions(options: ReadOptions, others: readonly string[] = []): void {
  checkStorageOptions(options, ["file", "shape", "order", "memoryLimit", ...others]);
  const { shape, order = 0, memoryLimit = 0 } = options;
  if (shape !== undefined) checkShape(shape);
  checkField(Number.isInteger(order) && order >= 0, "order", "a whole number", order);
  checkField(
    typeof memoryLimit === "number" && memoryLimit >= 0,
    "memoryLimit",
    "a number of bytes",
    memoryLimit,
  );
}

/** The dimensions to keep of a file whose header gives its shape, and their sizes. */
export function shapeToRead(
  declared: readonly number[],
  options: ReadOptions,
  line?: number,
): { kept: number[]; shape: number[] } {
  const kept = dimensionsToRead(declared, options.order ?? options.shape?.length);
  const shape = kept.map((dimension) => declared[dimension]!);
  if (options.shape === undefined || [shape, declared].map(showShape).includes(showShape(options.shape)))
    return { kept, shape };
  throw new InputError({
    line,
    message: `the file is ${showShape(declared)}, but its shape was given as ${showShape(options.shape)}`,
  });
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
