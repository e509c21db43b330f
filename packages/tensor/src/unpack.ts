/** From the levels of a tensor to a list of its entries. */
import type { EntryList } from "./entry-list";
import { type Level, storedCount, type Tensor } from "./tensor";
import { allocateValues, asElement, bytesPerValue, equalsAt, type Fill, wordsOf } from "./values";

/** Every stored entry, in storage order. */
export function unpack(tensor: Tensor): EntryList {
  const { shape, format, type, levels, values } = tensor;
  const count = storedCount(tensor);
  if (levels.at(-1)?.kind === "dense") {
    const all = new Int32Array(count);
    for (let entry = 0; entry < count; entry++) all[entry] = entry;
    return { shape, coordinates: coordinatesAt(tensor, all), type, values };
  }
  const extents = [1];
  for (const [depth, level] of levels.entries())
    extents.push(
      level.kind === "dense" ? extents[depth]! * shape[format.order[depth]!]! : level.coordinates.length,
    );
  const coordinates = new Array<Int32Array>(shape.length);
  /** The first entry below each position of the level, unless each has just one. */
  let starts: Int32Array | undefined;
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    const [level, dimension, below] = [levels[depth]!, format.order[depth]!, starts];
    const size = shape[dimension]!;
    if (level.kind === "dense") {
      coordinates[dimension] = repeated(undefined, size, below!, count);
      starts = new Int32Array(extents[depth]! + 1).map((_, parent) => below![parent * size]!);
    } else {
      coordinates[dimension] =
        below === undefined ? level.coordinates : repeated(level.coordinates, size, below, count);
      if (level.kind === "compressed")
        starts = below === undefined ? level.positions : level.positions.map((position) => below[position]!);
    }
  }
  return { shape, coordinates, type, values };
}

/** The coordinate of each position, once for each entry below it. Without `keys`, the level is dense. */
function repeated(keys: Int32Array | undefined, size: number, starts: Int32Array, count: number): Int32Array {
  const coordinates = new Int32Array(count);
  for (let position = 0, entry = 0; position + 1 < starts.length; position++) {
    const key = keys !== undefined ? keys[position]! : position < size ? position : position % size;
    for (const end = starts[position + 1]!; entry < end; entry++) coordinates[entry] = key;
  }
  return coordinates;
}

/** The coordinates at ascending positions of the last level, which are overwritten. */
function coordinatesAt({ shape, format, levels }: Tensor, positions: Int32Array): Int32Array[] {
  const coordinates = new Array<Int32Array>(shape.length);
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    const dimension = format.order[depth]!;
    coordinates[dimension] = ascend(levels[depth]!, shape[dimension]!, positions);
  }
  return coordinates;
}

/** Gives the coordinate at each of some ascending positions of a level, and replaces them by their parents. */
function ascend(level: Level, size: number, positions: Int32Array): Int32Array {
  const keys = new Int32Array(positions.length);
  for (let entry = 0, parent = 0; entry < keys.length; entry++) {
    const position = positions[entry]!;
    if (level.kind === "dense") {
      parent = (position / size) | 0;
      keys[entry] = position - parent * size;
    } else {
      if (level.kind === "singleton") parent = position;
      else while (level.positions[parent + 1]! <= position) parent++;
      keys[entry] = level.coordinates[position]!;
    }
    positions[entry] = parent;
  }
  return keys;
}

/** The stored entries, without the `fill`, or the zeros, that a dense last level pads in. */
export function unpackEntries(tensor: Tensor, fill: Fill | undefined): EntryList {
  if (tensor.format.levels.at(-1) !== "dense") return unpack(tensor);
  const { shape, type, values } = tensor;
  const [count, padding] = [storedCount(tensor), asElement(type, fill ?? 0)];
  const all = new Int32Array(count);
  let kept = 0;
  for (let entry = 0; entry < count; entry++)
    if (!equalsAt(type, values, entry, padding)) all[kept++] = entry;
  const gathered = kept === count ? values : allocateValues(type, kept);
  const [from, to, width] = [wordsOf(values), wordsOf(gathered), bytesPerValue(type) / 4];
  for (let entry = 0; entry < kept && kept < count; entry++)
    for (let word = 0; word < width; word++) to[entry * width + word] = from[all[entry]! * width + word]!;
  return { shape, coordinates: coordinatesAt(tensor, all.subarray(0, kept)), type, values: gathered };
}
