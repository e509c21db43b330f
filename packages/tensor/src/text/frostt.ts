import { zeros } from "../arrays";
import { firstEntries } from "../entry-list";
import { parseFormat } from "../format";
import { showBytes } from "../memory";
import { defaultSparseFormat, pack } from "../pack";
import { checkShape, maxSize, showShape } from "../shape";
import type { Tensor } from "../tensor";
import { allocateValues, bytesPerValue, wordsOf } from "../values";
import type { Source } from "./lines";
import { dimensionsToRead, inFile, memoryLimit, type ReadOptions, readCoordinate } from "./reading";
import { Scanner } from "./scanner";
import { readValue } from "./value-reader";

/** FROSTT has no complex values. After this comment, a value is two fields, as in Matrix Market. */
export const complexMarker = "# values: real imaginary";

const maxOrder = 64;

/**
 * Reads a FROSTT file: on each line an entry's coordinates, counted from 1, and its value. A lone number is
 * a scalar. Duplicates are summed. Bad input throws an `InputError` that names the line.
 */
export function parseFrostt(source: Source, options: ReadOptions = {}): Tensor {
  return inFile(options.file, () => read(new Scanner(source), options));
}

function read(scanner: Scanner, options: ReadOptions): Tensor {
  if (options.shape !== undefined) checkShape(options.shape);
  let complex = false;
  for (; scanner.nextText() && scanner.atLineEnd(); scanner.skipLine()) {
    complex ||= scanner.peekLine().trim().toLowerCase().split(/\s+/).join(" ") === complexMarker;
  }
  const type = options.type ?? (complex ? "complex" : "f64");
  if (!scanner.nextFields()) {
    const given = options.shape ?? [];
    if (given.length === 0)
      scanner.fail(
        "the file has no entries",
        options.order === 0 ? undefined : "Give its shape to read it as an empty tensor.",
        1,
      );
    const shape = dimensionsToRead(given, options.order).map((dimension) => given[dimension]!);
    return zeros(shape, options.format ?? defaultSparseFormat(shape, 0), type);
  }

  const order = Math.max(scanner.peekFields().length - (complex ? 2 : 1), 0);
  const counted = `${order} coordinate${order === 1 ? "" : "s"}`;
  if (order > maxOrder) scanner.fail(`the line has ${counted}, and the limit is ${maxOrder}`);
  if (options.shape !== undefined && options.shape.length !== order) {
    scanner.fail(
      `the line has ${counted}, but the shape ${showShape(options.shape)} needs ${options.shape.length}`,
    );
  }
  const layout = `${counted} and a value, which is what line ${scanner.line} has`;
  const names = Array.from({ length: order }, (_, dimension) => `coordinate ${dimension + 1}`);
  const limits = options.shape ?? names.map(() => maxSize);
  const sizes = names.map(() => 0);
  const field = complex ? "complex" : "integer";
  const maxCount = Math.floor(memoryLimit(options) / (bytesPerValue(type) + 4 * order));
  let keys: Int32Array[] = names.map(() => new Int32Array(0));
  let values = allocateValues(type, 0);
  let count = 0;
  for (let capacity = 0; scanner.nextFields(); count++) {
    if (order === 0 && count === 1)
      scanner.fail("a scalar file holds one number, and a tensor needs coordinates before each value");
    if (count === capacity) {
      if (count === maxCount)
        scanner.fail(`the entries need more than the ${showBytes(memoryLimit(options))} of memory allowed`);
      capacity = Math.min(Math.max(2 * count, 1024), maxCount);
      keys = keys.map((old) => copiedInto(new Int32Array(capacity), old));
      const larger = allocateValues(type, capacity);
      copiedInto(wordsOf(larger), wordsOf(values));
      values = larger;
    }
    for (let dimension = 0; dimension < order; dimension++) {
      const key = readCoordinate(scanner, names[dimension]!, limits[dimension]!);
      keys[dimension]![count] = key;
      if (key >= sizes[dimension]!) sizes[dimension] = key + 1;
    }
    readValue(scanner, field, type, values, count);
    scanner.endLine(layout);
  }
  const full = options.shape ?? sizes;
  const kept = dimensionsToRead(full, options.order);
  const shape = kept.map((dimension) => full[dimension]!);
  const list = firstEntries(
    { shape, coordinates: kept.map((dimension) => keys[dimension]!), type, values },
    count,
  );
  return pack(list, parseFormat(options.format ?? defaultSparseFormat(shape, count), shape.length));
}

function copiedInto(larger: Int32Array, old: Int32Array): Int32Array {
  larger.set(old);
  return larger;
}
