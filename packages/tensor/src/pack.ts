import { bucketRows, canonicalRows, isCanonical } from "./compress";
import type { DuplicateRule } from "./duplicates";
import { accumulate, combineDuplicates, type EntryList, moveValues, sortEntries } from "./entry-list";
import { type Format, formatName, parseFormat } from "./format";
import { checkRoom } from "./memory";
import { fillField, type Level, storedCount, type Tensor } from "./tensor";
import { bytesPerValue, type Fill } from "./values";

/** CSR for a matrix, unless its row positions would dwarf its entries; otherwise every level compressed. */
export function defaultSparseFormat(shape: readonly number[], count: number): Format {
  const csr = shape.length === 2 && shape[0]! <= Math.max(16 * count, 1 << 20);
  return parseFormat(csr ? "csr" : "csf", shape.length);
}

export interface PackOptions extends DuplicateRule {
  /** Dense levels are padded with it. */
  readonly fill?: Fill | undefined;
  /** The dimensions in whose order the entries are known to be sorted, with no duplicates. */
  readonly sortedBy?: readonly number[];
}

/** Stores entries in a format, sorting them and combining duplicates. Precondition: coordinates are in range. */
export function pack(list: EntryList, format: Format, options: PackOptions = {}): Tensor {
  const { shape, type } = list;
  const { fill, sortedBy } = options;
  const isSorted = sortedBy?.join() === format.order.join();
  const { levels, values } =
    packRows(list, format, options) ??
    packSorted(isSorted ? list : combineDuplicates(sortEntries(list, format.order), options), format, fill);
  return { shape, format, type, levels, values, ...fillField(type, fill) };
}

type Storage = Pick<Tensor, "levels" | "values">;

/** CSR and CSC need no sort of the whole list. */
function packRows(list: EntryList, format: Format, options: PackOptions): Storage | undefined {
  const { shape, type } = list;
  if (format.levels.join() !== "dense,compressed") return undefined;
  const [outer, inner] = format.order as [number, number];
  checkRoom(4 * (shape[outer]! + 1), shape, formatName(format));
  const given = bucketRows(
    list.coordinates[outer]!,
    list.coordinates[inner]!,
    type,
    list.values,
    shape[outer]!,
  );
  let rows: typeof given | undefined = given;
  // Entries that were sorted in either order reach each row in order.
  if (options.sortedBy === undefined && !isCanonical(given.positions, given.coordinates, shape[inner]!)) {
    if (type === "complex") return undefined;
    const { positions, coordinates, values } = given;
    const own =
      values === list.values
        ? { positions, coordinates: coordinates.slice(), values: values.slice() }
        : given;
    rows = canonicalRows(own, type, options);
  }
  if (rows === undefined) return undefined;
  const { positions, coordinates, values } = rows;
  return { levels: [{ kind: "dense" }, { kind: "compressed", positions, coordinates }], values };
}

function packSorted(list: EntryList, format: Format, fill: Fill | undefined): Storage {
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
    const below = format.levels[level + 1];
    if (level === 0 && (below === undefined || below === "singleton")) {
      extent = count;
      return { kind, positions: Int32Array.of(0, count), coordinates: keys };
    }
    checkRoom(4 * (extent + 1), shape, formatName(format));
    const positions = new Int32Array(extent + 1);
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
  return { levels, values: extent === count ? list.values : moveValues(list, parents, extent, fill) };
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
