/** Builds CSR and CSC, the formats that most matrices go into, in one scatter. "Row" means the outer level. */
import { combineRun, type DuplicateRule } from "./duplicates";
import { accumulate, moveValues, scatter } from "./entry-list";
import { firstValues, type Values, type ValueType } from "./values";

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
  const positions = new Int32Array(size + 1);
  if (ascends(rows)) {
    for (let entry = 0; entry < rows.length; entry++) positions[rows[entry]! + 1]!++;
    accumulate(positions);
    return { positions, coordinates: columns, values };
  }
  // Each pass reaches far into one array only. Such short loops keep many cache misses under way at once.
  const targets = ranksInRows(rows, positions);
  accumulate(positions);
  addRowStarts(rows, positions, targets);
  const coordinates = scatter(columns, targets, new Int32Array(rows.length), 1);
  return { positions, coordinates, values: moveValues({ type, values }, targets, rows.length) };
}

function ascends(keys: Int32Array): boolean {
  for (let entry = 1; entry < keys.length; entry++) if (keys[entry]! < keys[entry - 1]!) return false;
  return true;
}

/** The place of each entry in its row. Leaves the length of row r in `counts[r + 1]`. */
function ranksInRows(rows: Int32Array, counts: Int32Array): Int32Array {
  const ranks = new Int32Array(rows.length);
  for (let entry = 0; entry < rows.length; entry++) ranks[entry] = counts[rows[entry]! + 1]!++;
  return ranks;
}

function addRowStarts(rows: Int32Array, starts: Int32Array, places: Int32Array): void {
  for (let entry = 0; entry < rows.length; entry++) places[entry]! += starts[rows[entry]!]!;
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
