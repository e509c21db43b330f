import { isCanonical } from "./compress";
import { stepAt } from "./entry-list";
import { checkArray, invalidTensor, tensorRecord } from "./records";
import { showShape } from "./shape";
import { storedCount, type Tensor } from "./tensor";
import { unpack } from "./unpack";
import { filledValues, type Scalar, valueAt } from "./values";

/** Each stored entry as its coordinates and value, in storage order. */
export function* entries(tensor: Tensor): Generator<[number[], Scalar]> {
  const { coordinates, type, values } = unpack(tensorRecord(tensor));
  for (let entry = 0; entry < storedCount(tensor); entry++) {
    yield [coordinates.map((keys) => keys[entry]!), valueAt(type, values, entry)];
  }
}

/** One element, which is the tensor's `fill`, or zero, if it isn't stored. It takes a binary search in each sparse level. */
export function elementAt(tensor: Tensor, coordinates: readonly number[]): Scalar {
  const { shape, format, type, fill } = tensorRecord(tensor);
  checkArray("coordinates", coordinates);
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
    if (start === end) return valueAt(type, filledValues(type, 1, fill), 0);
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
export function checkTensor(given: Tensor): void {
  const tensor = tensorRecord(given);
  const { shape, format, levels } = tensor;
  for (const [depth, level] of levels.entries()) {
    if (level.kind === "dense") continue;
    const size = shape[format.order[depth]!]!;
    if (level.kind === "compressed" && !ascendsFromZero(level.positions))
      invalidTensor(`the positions of level ${depth} don't ascend from 0`);
    const isUnique = level.kind === "compressed" && format.levels[depth + 1] !== "singleton";
    if (isUnique && isCanonical(level.positions, level.coordinates, size)) continue;
    if (firstOutOfRange(level.coordinates, size) >= 0)
      invalidTensor(`a coordinate of level ${depth} is out of range`);
    if (isUnique) invalidTensor("entries are unsorted or repeated");
  }
  if (!format.levels.includes("singleton")) return;
  const { coordinates } = unpack(tensor);
  const keys = format.order.map((dimension) => coordinates[dimension]!);
  for (let entry = 1, count = storedCount(tensor); entry < count; entry++)
    if (stepAt(keys, entry) <= 0) invalidTensor("entries are unsorted or repeated");
}

export function ascendsFromZero(positions: Int32Array): boolean {
  for (let at = 1; at < positions.length; at++) if (positions[at]! < positions[at - 1]!) return false;
  return positions[0] === 0;
}

/** The first entry whose coordinate is not from 0 up to `size`, or −1. */
export function firstOutOfRange(keys: Int32Array, size: number): number {
  for (let entry = 0; entry < keys.length; entry++) if (keys[entry]! >>> 0 >= size) return entry;
  return -1;
}
