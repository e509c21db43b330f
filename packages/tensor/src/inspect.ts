import { stepAt } from "./entry-list";
import { parseFormat } from "./format";
import { unpack } from "./pack";
import { showShape } from "./shape";
import { storedCount, type Tensor } from "./tensor";
import { allocateValues, type Scalar, valueAt } from "./values";

/** Each stored entry as its coordinates and value, in storage order. */
export function* entries(tensor: Tensor): Generator<[number[], Scalar]> {
  const { coordinates, type, values } = unpack(tensor);
  for (let entry = 0; entry < storedCount(tensor); entry++) {
    yield [coordinates.map((keys) => keys[entry]!), valueAt(type, values, entry)];
  }
}

/** One element, which is zero if it isn't stored. It takes a binary search in each sparse level. */
export function elementAt(tensor: Tensor, coordinates: readonly number[]): Scalar {
  const { shape, format, type } = tensor;
  if (
    coordinates.length !== shape.length ||
    !coordinates.every((key, d) => Number.isInteger(key) && key >= 0 && key < shape[d]!)
  ) {
    throw new RangeError(`(${coordinates.join(", ")}) is outside a ${showShape(shape)} tensor`);
  }
  let [start, end] = [0, 1];
  for (const [depth, level] of tensor.levels.entries()) {
    const dimension = format.order[depth]!;
    const key = coordinates[dimension]!;
    if (level.kind === "dense") {
      start = start * shape[dimension]! + key;
      end = start + 1;
      continue;
    }
    if (level.kind === "compressed") [start, end] = [level.positions[start]!, level.positions[end]!];
    [start, end] = [
      lowerBound(level.coordinates, start, end, key),
      lowerBound(level.coordinates, start, end, key + 1),
    ];
    if (start === end) return valueAt(type, allocateValues(type, 1), 0);
  }
  return valueAt(type, tensor.values, start);
}

function lowerBound(keys: Int32Array, start: number, end: number, key: number): number {
  let [low, high] = [start, end];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keys[middle]! < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Throws a `RangeError` unless a tensor that was put together by other code keeps the invariant of {@link Tensor}. */
export function checkTensor(tensor: Tensor): void {
  const { shape, levels, type, values } = tensor;
  const format = parseFormat(tensor.format, shape.length);
  const demand = (holds: boolean, fault: string) => {
    if (!holds) throw new RangeError(`invalid tensor: ${fault}`);
  };
  demand(levels.length === shape.length, "the number of levels differs from the order");
  demand(
    values.constructor === allocateValues(type, 0).constructor,
    `the values are not an array of ${type}`,
  );
  let extent = 1;
  for (const [depth, level] of levels.entries()) {
    const size = shape[format.order[depth]!]!;
    demand(level.kind === format.levels[depth], `level ${depth} differs from the format`);
    if (level.kind === "dense") {
      extent *= size;
      continue;
    }
    const { coordinates } = level;
    if (level.kind === "compressed") {
      const { positions } = level;
      demand(
        positions.length === extent + 1,
        `level ${depth} has ${positions.length} positions, not ${extent + 1}`,
      );
      demand(
        positions.every((position, at) => (at === 0 ? position === 0 : position >= positions[at - 1]!)),
        `the positions of level ${depth} don't ascend from 0`,
      );
      const repeats = format.levels[depth + 1] === "singleton";
      for (let parent = 0; parent < extent && !repeats; parent++) {
        for (let position = positions[parent]! + 1; position < positions[parent + 1]!; position++) {
          demand(coordinates[position]! > coordinates[position - 1]!, "entries are unsorted or repeated");
        }
      }
      extent = positions[extent]!;
    }
    demand(
      coordinates.length === extent,
      `level ${depth} has ${coordinates.length} coordinates, not ${extent}`,
    );
    demand(
      coordinates.every((key) => key >= 0 && key < size),
      `a coordinate of level ${depth} is out of range`,
    );
  }
  demand(storedCount(tensor) === extent, `there are ${storedCount(tensor)} values, not ${extent}`);
  if (!format.levels.includes("singleton")) return;
  const { coordinates } = unpack(tensor);
  const keys = format.order.map((dimension) => coordinates[dimension]!);
  for (let entry = 1; entry < extent; entry++)
    demand(stepAt(keys, entry) > 0, "entries are unsorted or repeated");
}
