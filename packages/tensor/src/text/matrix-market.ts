import { fromDense } from "../arrays";
import { firstEntries } from "../entry-list";
import { parseFormat } from "../format";
import { showBytes } from "../memory";
import { defaultSparseFormat, pack } from "../pack";

import type { Tensor } from "../tensor";
import { allocateValues, asElement, bytesPerValue, equalsAt, type Values, type ValueType } from "../values";
import type { Source } from "./lines";
import { type MarketHeader, readMarketHeader, type Symmetry } from "./market-header";
import { fillToRead } from "./notes";
import {
  checkReadOptions,
  inFile,
  memoryLimit,
  type ReadOptions,
  readCoordinate,
  shapeToRead,
} from "./reading";
import { Scanner } from "./scanner";
import { readValue } from "./value-reader";

/**
 * Reads a Matrix Market file. Entries may come in any order, duplicates are combined, and the triangle that
 * a symmetry leaves out is filled in. Bad input throws an `InputError` that names the line.
 */
export function parseMatrixMarket(source: Source, options: ReadOptions = {}): Tensor {
  checkReadOptions(options);
  return inFile(options.file, () => {
    const scanner = new Scanner(source);
    const header = readMarketHeader(scanner);
    const type = options.type ?? (header.field === "complex" ? "complex" : "f64");
    const fill = fillToRead(scanner, type, header.fill, options.fill);
    const { kept, shape } = shapeToRead(header.shape, options, header.line);
    const requested = options.format === undefined ? undefined : parseFormat(options.format, shape.length);
    const capacity = checkedCapacity(scanner, header, type, memoryLimit(options));
    const values = allocateValues(type, capacity);
    if (header.layout === "array") {
      readArray(scanner, header, type, values);
      return fromDense(shape, values, { type, format: requested, fill });
    }
    const keys = header.shape.map(() => new Int32Array(capacity));
    const count = readCoordinates(scanner, header, type, values, keys);
    const list = firstEntries(
      { shape, coordinates: kept.map((dimension) => keys[dimension]!), type, values },
      count,
    );
    const integersUpTo = header.field === "integer" || header.field === "pattern" ? Infinity : 0;
    return pack(list, requested ?? defaultSparseFormat(shape, count), {
      fill,
      combine: options.combine,
      integersUpTo,
    });
  });
}

function checkedCapacity(scanner: Scanner, header: MarketHeader, type: ValueType, limit: number): number {
  const { layout, shape, symmetry, count } = header;
  const capacity =
    layout === "array" ? shape.reduce((a, b) => a * b) : symmetry === "general" ? count : 2 * count;
  const bytes = capacity * (bytesPerValue(type) + (layout === "array" ? 0 : 4 * shape.length));
  if (bytes <= limit) return capacity;
  const message = `the header claims ${count} entries, which need ${showBytes(bytes)} of memory, and the limit is ${showBytes(limit)}`;
  return scanner.fail(message, undefined, header.line);
}

function startEntry(scanner: Scanner, header: MarketHeader, read: number): void {
  if (scanner.nextFields()) return;
  scanner.fail(
    `the file ends after ${read} of the ${header.count} entries that line ${header.line} announces`,
    undefined,
    scanner.line - 1,
  );
}

function endEntries(scanner: Scanner, header: MarketHeader): void {
  if (scanner.nextFields())
    scanner.fail(`more entries than the ${header.count} that line ${header.line} announces`);
}

/** An array file lists columns, from the diagonal down if it has a symmetry. `values` is row-major. */
function readArray(scanner: Scanner, header: MarketHeader, type: ValueType, values: Values): void {
  const { symmetry, field, count } = header;
  const [rows, columns = 1] = header.shape as [number, number?];
  const layout = `the ${field} value; an array file has one on each line`;
  for (let column = 0, read = 0; read < count; column++) {
    const top = symmetry === "general" ? 0 : symmetry === "skew-symmetric" ? column + 1 : column;
    for (let row = top; row < rows; row++) {
      startEntry(scanner, header, read++);
      readValue(scanner, field, type, values, row * columns + column);
      if (symmetry !== "general")
        reflect(scanner, symmetry, type, values, row * columns + column, column * columns + row);
      scanner.endLine(layout);
    }
  }
  endEntries(scanner, header);
}

/** Returns the number of entries stored, reflections included. */
function readCoordinates(
  scanner: Scanner,
  header: MarketHeader,
  type: ValueType,
  values: Values,
  keys: readonly Int32Array[],
): number {
  const { symmetry, field, count } = header;
  const [rowCount, columnCount = 1] = header.shape as [number, number?];
  const [rows, columns] = keys as [Int32Array, Int32Array?];
  const layout =
    field === "pattern"
      ? "the coordinates; a pattern file has no values"
      : `the coordinates and the ${field} value`;
  /** The first line with an entry below the diagonal, and the first with one above it. */
  const firstLines = [0, 0];
  let stored = 0;
  for (let read = 0; read < count; read++) {
    startEntry(scanner, header, read);
    const row = readCoordinate(scanner, "a row", rowCount);
    const column = columns === undefined ? 0 : readCoordinate(scanner, "a column", columnCount);
    rows[stored] = row;
    if (columns !== undefined) columns[stored] = column;
    readValue(scanner, field, type, values, stored++);
    if (symmetry !== "general") {
      reflect(scanner, symmetry, type, values, stored - 1, row === column ? stored - 1 : stored);
      if (row !== column) {
        firstLines[row > column ? 0 : 1] ||= scanner.line;
        rows[stored] = column;
        columns![stored++] = row;
      }
    }
    scanner.endLine(layout);
  }
  endEntries(scanner, header);
  if (!firstLines.includes(0))
    refuseMirroredPairs(scanner, symmetry, rows, columns!, stored, Math.max(...firstLines));
  return stored;
}

/** Either triangle may list an entry. If both do, the file may mean their sum or just one of them. */
function refuseMirroredPairs(
  scanner: Scanner,
  symmetry: Symmetry,
  rows: Int32Array,
  columns: Int32Array,
  stored: number,
  line: number,
): void {
  const pairs = new BigUint64Array(stored);
  let count = 0;
  for (let entry = 0; entry < stored; entry++) {
    const [row, column] = [BigInt(rows[entry]!), BigInt(columns[entry]!)];
    if (row === column) continue;
    // The lowest bit is the side, so after sorting an entry and its mirror image are neighbours.
    pairs[count++] = row > column ? (row << 32n) | (column << 1n) : (column << 32n) | (row << 1n) | 1n;
    entry++;
  }
  const clash = pairs
    .subarray(0, count)
    .sort()
    .find((pair, at, sorted) => at > 0 && (pair ^ sorted[at - 1]!) === 1n);
  if (clash === undefined) return;
  const [row, column] = [(clash >> 32n) + 1n, ((clash & 0xffffffffn) >> 1n) + 1n];
  scanner.fail(
    `this ${symmetry} file uses both triangles from here on, and lists both (${row}, ${column}) and (${column}, ${row})`,
    "List one triangle only, or change the banner to 'general'.",
    line,
  );
}

/** Writes the mirror image of a value, or checks that a value on the diagonal is its own. */
function reflect(
  scanner: Scanner,
  symmetry: Symmetry,
  type: ValueType,
  values: Values,
  from: number,
  to: number,
): void {
  const skew = symmetry === "skew-symmetric";
  if (from === to) {
    if (skew && !equalsAt(type, values, from, asElement(type, 0)))
      scanner.fail("a skew-symmetric matrix must have zeros on its diagonal");
    if (symmetry === "hermitian" && type === "complex" && values[2 * from + 1] !== 0)
      scanner.fail("a hermitian matrix must have a real diagonal");
  } else if (type === "complex") {
    values[2 * to] = skew ? -values[2 * from]! : values[2 * from]!;
    values[2 * to + 1] = symmetry === "symmetric" ? values[2 * from + 1]! : -values[2 * from + 1]!;
  } else {
    values[to] = skew ? -values[from]! : values[from]!;
    if (skew && values[to]! < 0 && values[from]! < 0)
      scanner.fail(`${type} cannot hold the negative of ${values[from]}`);
  }
}
