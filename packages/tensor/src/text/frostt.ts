import { exactIntegers } from "../duplicates";
import { firstEntries } from "../entry-list";
import { parseFormat } from "../format";
import { showBytes } from "../memory";
import { defaultSparseFormat, pack } from "../pack";
import { checkShape, maxSize, showShape } from "../shape";
import type { Tensor } from "../tensor";
import { allocateValues, bytesPerValue, wordsOf } from "../values";
import { lookAhead, type Source } from "./lines";
import { fillToRead, readNotes } from "./notes";
import {
  checkReadOptions,
  dimensionsToRead,
  inFile,
  memoryLimit,
  type ReadOptions,
  readCoordinate,
  shapeToRead,
} from "./reading";
import { Scanner } from "./scanner";
import { readValue } from "./value-reader";

const maxOrder = 64;

/**
 * Reads a FROSTT file: on each line an entry's coordinates, counted from 1, and its value. A lone number is
 * a scalar. The two header lines that MLIR writes may come first. Duplicates are combined. Bad input throws an
 * `InputError` that names the line.
 */
export function parseFrostt(source: Source, options: ReadOptions = {}): Tensor {
  checkReadOptions(options);
  return inFile(options.file, () => {
    const [hasHeader, whole] = lookAhead(source, (start) => startsWithHeader(new Scanner(start), options));
    return read(new Scanner(whole), hasHeader, options);
  });
}

/**
 * A header is the order and the number of entries, then the sizes. Without one, all lines have equally many fields.
 * So only the two lines of an empty matrix could also be a vector, as which they are read unless the caller or a
 * comment says otherwise.
 */
function startsWithHeader(scanner: Scanner, { order, shape }: ReadOptions): boolean {
  const { extended } = readNotes(scanner);
  const lines: string[][] = [];
  for (; lines.length < 3 && scanner.nextFields(); scanner.skipLine()) lines.push(scanner.peekFields());
  const [first, sizes, entry] = lines;
  if (
    first?.length !== 2 ||
    sizes?.length !== Number(first[0]) ||
    ![...first, ...sizes].every((field) => /^\d+$/.test(field))
  )
    return false;
  if (sizes.length !== 2) return true;
  return entry === undefined ? extended === true || (order ?? shape?.length) === 2 : entry.length > 2;
}

function readHeader(scanner: Scanner): { sizes: number[]; count: number; line: number } {
  const { line } = scanner;
  const [order, count] = [scanner.readNatural("the order"), scanner.readNatural("the number of entries")];
  scanner.skipLine();
  scanner.nextFields();
  const sizes = Array.from({ length: order }, () => scanner.readNatural("a size"));
  scanner.skipLine();
  return { sizes, count, line };
}

function read(scanner: Scanner, hasHeader: boolean, options: ReadOptions): Tensor {
  const notes = readNotes(scanner);
  const { complex } = notes;
  const type = options.type ?? (complex ? "complex" : "f64");
  const fill = fillToRead(scanner, type, notes.fill, options.fill);
  const header = hasHeader ? readHeader(scanner) : undefined;
  if (header !== undefined) shapeToRead(header.sizes, options, header.line);
  const declared = header?.sizes ?? options.shape ?? notes.sizes;
  if (declared !== undefined) checkShape(declared);
  const isEmpty = !scanner.nextFields();
  if (isEmpty && !declared?.length) {
    const help = options.order === 0 ? undefined : "Give its shape to read it as an empty tensor.";
    scanner.fail("the file has no entries", help, 1);
  }
  const order = isEmpty ? declared!.length : Math.max(scanner.peekFields().length - (complex ? 2 : 1), 0);
  const counted = `${order} coordinate${order === 1 ? "" : "s"}`;
  if (order > maxOrder) scanner.fail(`the line has ${counted}, and the limit is ${maxOrder}`);
  if (declared !== undefined && declared.length !== order)
    scanner.fail(`the line has ${counted}, but the shape ${showShape(declared)} needs ${declared.length}`);
  const layout = `${counted} and a value, which is what line ${scanner.line} has`;
  const names = Array.from({ length: order }, (_, dimension) => `coordinate ${dimension + 1}`);
  const limits = declared ?? names.map(() => maxSize);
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
  if (header !== undefined && header.count !== count)
    scanner.fail(
      `the header announces ${header.count} entries, but the file has ${count}`,
      undefined,
      header.line,
    );
  const full = declared ?? sizes;
  const kept = dimensionsToRead(full, options.order);
  const shape = kept.map((dimension) => full[dimension]!);
  const list = firstEntries(
    { shape, coordinates: kept.map((dimension) => keys[dimension]!), type, values },
    count,
  );
  return pack(list, parseFormat(options.format ?? defaultSparseFormat(shape, count), shape.length), {
    fill,
    combine: options.combine,
    integersUpTo: scanner.sawLargeReal ? exactIntegers(type) - 1 : Infinity,
  });
}

function copiedInto(larger: Int32Array, old: Int32Array): Int32Array {
  larger.set(old);
  return larger;
}
