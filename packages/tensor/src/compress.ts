/** Builds CSR and CSC, the formats that most matrices go into, in one scatter. "Row" means the outer level. */
import { combineRun, type DuplicateRule } from "./duplicates";
import { accumulate } from "./entry-list";
import { allocateValues, bytesPerValue, firstValues, type Values, type ValueType, wordsOf } from "./values";

export interface Rows {
  readonly positions: Int32Array;
  readonly coordinates: Int32Array;
  readonly values: Values;
}

/** Up to this length, a row is sorted by insertion. */
const shortRow = 48;

/** A coordinate times this, plus a place in the row, is exact in f64. */
const longestRow = 2 ** 22;

/** Entries by row, each row in the order given. It shares the arrays if the rows are in order already. */
export function bucketRows(
  rows: Int32Array,
  columns: Int32Array,
  type: ValueType,
  values: Values,
  size: number,
): Rows {
  // While entries are placed, next[r + 1] is the first free place of row r, and so in the end where it ends.
  const next = new Int32Array(size + 2);
  const inOrder = countRows(rows, next);
  accumulate(next);
  if (inOrder) return { positions: next.slice(1), coordinates: columns, values };
  const [coordinates, moved] = [new Int32Array(rows.length), allocateValues(type, rows.length)];
  if (values instanceof Float64Array && type === "f64")
    placeReals(rows, columns, values, next, coordinates, moved as Float64Array);
  else placeWords(rows, columns, wordsOf(values), next, coordinates, wordsOf(moved), bytesPerValue(type) / 4);
  return { positions: next.slice(0, -1), coordinates, values: moved };
}

function countRows(rows: Int32Array, counts: Int32Array): boolean {
  let descents = 0;
  for (let entry = 0, previous = 0; entry < rows.length; entry++) {
    const row = rows[entry]!;
    counts[row + 2]!++;
    descents |= row - previous;
    previous = row;
  }
  return descents >= 0;
}

function placeReals(
  rows: Int32Array,
  columns: Int32Array,
  values: Float64Array,
  next: Int32Array,
  coordinates: Int32Array,
  moved: Float64Array,
): void {
  for (let entry = 0; entry < rows.length; entry++) {
    const place = next[rows[entry]! + 1]!++;
    coordinates[place] = columns[entry]!;
    moved[place] = values[entry]!;
  }
}

function placeWords(
  rows: Int32Array,
  columns: Int32Array,
  words: Int32Array,
  next: Int32Array,
  coordinates: Int32Array,
  moved: Int32Array,
  width: number,
): void {
  for (let entry = 0; entry < rows.length; entry++) {
    const place = next[rows[entry]! + 1]!++;
    coordinates[place] = columns[entry]!;
    for (let word = 0; word < width; word++) moved[place * width + word] = words[entry * width + word]!;
  }
}

/** Whether the coordinates of each row ascend strictly from 0, and stay below `size`. */
export function isCanonical(positions: Int32Array, coordinates: Int32Array, size: number): boolean {
  for (let row = 1, entry = 0; row < positions.length; row++) {
    let previous = -1;
    for (const end = positions[row]!; entry < end; entry++) {
      const key = coordinates[entry]!;
      if (key <= previous) return false;
      previous = key;
    }
    if (previous >= size) return false;
  }
  return true;
}

/**
 * Sorts each row and combines its duplicates, in place. Gives nothing if a row is too long for that, and the
 * arrays are then spoilt.
 */
export function canonicalRows(
  { positions, coordinates, values }: Rows,
  type: Exclude<ValueType, "complex">,
  rule: DuplicateRule,
): Rows | undefined {
  let kept = 0;
  for (let row = 1, start = 0; row < positions.length; row++) {
    const end = positions[row]!;
    if (end - start > longestRow) return undefined;
    if (end - start > shortRow) sortLongRow(coordinates, values, start, end);
    else sortShortRow(coordinates, values, start, end);
    for (let next = start + 1; start < end; start = next++) {
      const key = coordinates[start]!;
      while (next < end && coordinates[next] === key) next++;
      if (next - start > 1) combineRun(type, values, rule, [start, next], kept);
      else values[kept] = values[start]!;
      coordinates[kept++] = key;
    }
    positions[row] = kept;
  }
  return {
    positions,
    coordinates: kept === coordinates.length ? coordinates : coordinates.slice(0, kept),
    values: firstValues(type, values, kept),
  };
}

function sortShortRow(coordinates: Int32Array, values: Values, start: number, end: number): void {
  for (let entry = start + 1; entry < end; entry++) {
    const key = coordinates[entry]!;
    const value = values[entry]!;
    let place = entry;
    for (; place > start && coordinates[place - 1]! > key; place--) {
      coordinates[place] = coordinates[place - 1]!;
      values[place] = values[place - 1]!;
    }
    coordinates[place] = key;
    values[place] = value;
  }
}

function sortLongRow(coordinates: Int32Array, values: Values, start: number, end: number): void {
  const keys = new Float64Array(end - start);
  for (let place = 0; place < keys.length; place++)
    keys[place] = coordinates[start + place]! * longestRow + place;
  keys.sort();
  const unsorted = values.slice(start, end);
  for (let place = 0; place < keys.length; place++) {
    const key = Math.floor(keys[place]! / longestRow);
    coordinates[start + place] = key;
    values[start + place] = unsorted[keys[place]! - key * longestRow]!;
  }
}
