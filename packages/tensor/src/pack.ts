import {
  accumulate,
  type EntryList,
  moveEntries,
  moveValues,
  sortEntries,
  sumDuplicates,
} from "./entry-list";
import { type Format, formatName, parseFormat } from "./format";
import { checkRoom } from "./memory";
import { type Level, storedCount, type Tensor } from "./tensor";
import { asElement, bytesPerValue, equalsAt } from "./values";

/** CSR for a matrix, unless its row positions would dwarf its entries; otherwise every level compressed. */
export function defaultSparseFormat(shape: readonly number[], count: number): Format {
  const csr = shape.length === 2 && shape[0]! <= Math.max(16 * count, 1 << 20);
  return parseFormat(csr ? "csr" : "csf", shape.length);
}

/**
 * Stores entries in a format, sorting them and summing duplicates. Dense levels are padded with `fill`, or zero.
 * Precondition: coordinates are in range.
 */
export function pack(unsorted: EntryList, format: Format, fill?: number | bigint): Tensor {
  const list = sumDuplicates(sortEntries(unsorted, format.order));
  const { shape, type } = list;
  const count = storedCount(list);
  /** The position of each entry in the level built last, which has `extent` positions. */
  const parents = new Int32Array(count);
  let extent = 1;
  const levels = format.levels.map((kind, level): Level => {
    const keys = list.coordinates[format.order[level]!]!;
    if (kind === "singleton") return { kind, coordinates: keys };
    if (kind === "dense") {
      const size = shape[format.order[level]!]!;
      descendDense(parents, keys, size);
      extent *= size;
      return { kind };
    }
    checkRoom(4 * (extent + 1), shape, formatName(format));
    const positions = new Int32Array(extent + 1);
    const below = format.levels[level + 1];
    const coordinates = descendCompressed(
      parents,
      keys,
      positions,
      below === undefined || below === "singleton",
    );
    extent = coordinates.length;
    return { kind, positions, coordinates };
  });
  checkRoom(extent * bytesPerValue(type), shape, formatName(format));
  return {
    shape,
    format,
    type,
    levels,
    values: extent === count ? list.values : moveValues(list, parents, extent, fill),
  };
}

function descendDense(parents: Int32Array, keys: Int32Array, size: number): void {
  for (let entry = 0; entry < keys.length; entry++) parents[entry] = parents[entry]! * size + keys[entry]!;
}

function descendCompressed(
  parents: Int32Array,
  keys: Int32Array,
  positions: Int32Array,
  onePerEntry: boolean,
): Int32Array {
  const coordinates = onePerEntry ? keys : new Int32Array(keys.length);
  let length = 0;
  let previous = -1;
  for (let entry = 0; entry < keys.length; entry++) {
    const parent = parents[entry]!;
    if (onePerEntry || parent !== previous || keys[entry] !== keys[entry - 1]) {
      positions[parent + 1]!++;
      if (!onePerEntry) coordinates[length] = keys[entry]!;
      length++;
    }
    previous = parent;
    parents[entry] = length - 1;
  }
  accumulate(positions);
  return length === keys.length ? coordinates : coordinates.slice(0, length);
}

/** Every stored entry, in storage order. */
export function unpack({ shape, format, type, levels, values }: Tensor): EntryList {
  const count = storedCount({ type, values });
  const coordinates = new Array<Int32Array>(shape.length);
  const ancestors = new Int32Array(count);
  for (let entry = 0; entry < count; entry++) ancestors[entry] = entry;
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    const dimension = format.order[depth]!;
    coordinates[dimension] = ascend(levels[depth]!, shape[dimension]!, ancestors);
  }
  return { shape, coordinates, type, values };
}

/** Gives the coordinate at each of some ascending positions of a level, and replaces them by their parents. */
function ascend(level: Level, size: number, positions: Int32Array): Int32Array {
  if (level.kind === "singleton") return level.coordinates;
  const keys = new Int32Array(positions.length);
  if (level.kind === "dense") {
    for (let entry = 0; entry < keys.length; entry++) {
      const parent = (positions[entry]! / size) | 0;
      keys[entry] = positions[entry]! - parent * size;
      positions[entry] = parent;
    }
    return keys;
  }
  const { positions: starts, coordinates } = level;
  for (let entry = 0, parent = 0; entry < keys.length; entry++) {
    const position = positions[entry]!;
    while (starts[parent + 1]! <= position) parent++;
    keys[entry] = coordinates[position]!;
    positions[entry] = parent;
  }
  return keys;
}

/** The stored entries, without the `fill`, or the zeros, that a dense last level pads in. */
export function unpackEntries(tensor: Tensor, fill?: number | bigint): EntryList {
  const list = unpack(tensor);
  if (tensor.format.levels.at(-1) !== "dense") return list;
  const targets = new Int32Array(storedCount(list));
  const value = asElement(list.type, fill ?? 0);
  let kept = 0;
  for (let entry = 0; entry < targets.length; entry++)
    targets[entry] = equalsAt(list.type, list.values, entry, value) ? -1 : kept++;
  return kept === targets.length ? list : moveEntries(list, targets, kept);
}
