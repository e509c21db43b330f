import { combineRun, type DuplicateRule } from "./duplicates";
import { storedCount } from "./tensor";
import {
  bytesPerValue,
  type Fill,
  filledValues,
  firstValues,
  type Values,
  type ValueType,
  wordsOf,
} from "./values";

/** Entries in any order, with one coordinate array for each dimension. Nothing here changes one in place. */
export interface EntryList {
  readonly shape: readonly number[];
  readonly coordinates: readonly Int32Array[];
  readonly type: ValueType;
  readonly values: Values;
}

/** The list with entry `p` moved to `targets[p]` among `count`, or dropped if that is negative. */
export function moveEntries(list: EntryList, targets: Int32Array, count: number): EntryList {
  const coordinates = list.coordinates.map((from) => scatter(from, targets, new Int32Array(count), 1));
  return { ...list, coordinates, values: moveValues(list, targets, count) };
}

export function moveValues(
  { type, values }: Pick<EntryList, "type" | "values">,
  targets: Int32Array,
  count: number,
  fill?: Fill,
): Values {
  const moved = filledValues(type, count, fill);
  if (type === "f64") scatterReals(values as Float64Array, targets, moved as Float64Array);
  else scatter(wordsOf(values), targets, wordsOf(moved), bytesPerValue(type) / 4);
  return moved;
}

function scatterReals(from: Float64Array, targets: Int32Array, to: Float64Array): void {
  for (let entry = 0; entry < targets.length; entry++) {
    const target = targets[entry]!;
    if (target >= 0) to[target] = from[entry]!;
  }
}

/** Each entry is `width` words: 1, 2 or 4. */
export function scatter(from: Int32Array, targets: Int32Array, to: Int32Array, width: number): Int32Array {
  for (let entry = 0; entry < targets.length; entry++) {
    const target = targets[entry]!;
    if (target < 0) continue;
    if (width === 1) to[target] = from[entry]!;
    else {
      for (let word = 0; word < width; word += 2) {
        to[target * width + word] = from[entry * width + word]!;
        to[target * width + word + 1] = from[entry * width + word + 1]!;
      }
    }
  }
  return to;
}

/**
 * The entries in lexicographic order of the dimensions in `order`, by stable counting sorts from the last
 * to the first. Trailing dimensions that are already in order are skipped, so a transposition is one pass.
 */
export function sortEntries(list: EntryList, order: readonly number[]): EntryList {
  const count = storedCount(list);
  const keys = order.map((dimension) => list.coordinates[dimension]!);
  let unsorted = 0;
  while (unsorted < keys.length && !isSorted(keys.slice(unsorted), count)) unsorted++;
  let sorted = list;
  for (const dimension of order.slice(0, unsorted).reverse()) {
    const size = list.shape[dimension]!;
    // A dimension far larger than the entries is sorted in two digits, so that memory follows the entries.
    const digits =
      size <= Math.max(4 * count, 1 << 16)
        ? [{ shift: 0, mask: -1, buckets: size }]
        : [0, 16].map((shift) => ({ shift, mask: 0xffff, buckets: 1 << 16 }));
    for (const digit of digits)
      sorted = moveEntries(sorted, ranks(sorted.coordinates[dimension]!, digit), count);
  }
  return sorted;
}

function ranks(
  keys: Int32Array,
  { shift, mask, buckets }: { shift: number; mask: number; buckets: number },
): Int32Array {
  const starts = new Int32Array(buckets + 1);
  for (let entry = 0; entry < keys.length; entry++) starts[((keys[entry]! >> shift) & mask) + 1]!++;
  accumulate(starts);
  const targets = new Int32Array(keys.length);
  for (let entry = 0; entry < keys.length; entry++)
    targets[entry] = starts[(keys[entry]! >> shift) & mask]!++;
  return targets;
}

/** Turns counts into running totals, in place. */
export function accumulate(counts: Int32Array): void {
  for (let at = 1; at < counts.length; at++) counts[at]! += counts[at - 1]!;
}

/** Compares an entry with the one before it: positive if they are in strict order. */
export function stepAt(keys: readonly Int32Array[], entry: number): number {
  for (let level = 0; level < keys.length; level++) {
    const key = keys[level]!;
    const step = key[entry]! - key[entry - 1]!;
    if (step !== 0) return step;
  }
  return 0;
}

function isSorted(keys: readonly Int32Array[], count: number): boolean {
  for (let entry = 1; entry < count; entry++) if (stepAt(keys, entry) < 0) return false;
  return true;
}

function firstRepeat(keys: readonly Int32Array[], count: number): number {
  if (keys.length === 0) return 1;
  const [outer, inner] = [keys[0]!, keys.at(-1)!];
  for (let entry = 1; entry < count; entry++) {
    const alike = ((outer[entry]! ^ outer[entry - 1]!) | (inner[entry]! ^ inner[entry - 1]!)) === 0;
    if (alike && stepAt(keys, entry) === 0) return entry;
  }
  return count;
}

/** Leaves one entry of each run with the same coordinates. */
export function combineDuplicates(list: EntryList, rule: DuplicateRule): EntryList {
  const count = storedCount(list);
  const first = firstRepeat(list.coordinates, count);
  if (first >= count) return list;
  const values = list.values.slice();
  const targets = new Int32Array(count);
  let kept = 0;
  for (let start = 0, end = 1; start < count; start = end++) {
    for (; end < count && stepAt(list.coordinates, end) === 0; end++) targets[end] = -1;
    if (end - start > 1) combineRun(list.type, values, rule, [start, end], start);
    targets[start] = kept++;
  }
  return moveEntries({ ...list, values }, targets, kept);
}

/** The first `count` entries. */
export function firstEntries(list: EntryList, count: number): EntryList {
  const coordinates = list.coordinates.map((array) =>
    array.length === count ? array : array.slice(0, count),
  );
  return { ...list, coordinates, values: firstValues(list.type, list.values, count) };
}
