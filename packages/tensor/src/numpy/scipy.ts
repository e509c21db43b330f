/** The arrays in which `scipy.sparse.save_npz` keeps a matrix. */
import { InputError } from "@x/base";
import { fromCoo, fromCsr, toCoo, toCsr } from "../arrays";
import { convert, transpose } from "../convert";
import { type EntryList, moveEntries } from "../entry-list";
import { formatName, isDense, parseFormat } from "../format";
import { defaultSparseFormat } from "../pack";
import { checkShape } from "../shape";
import { fillField, storedCount, type Tensor } from "../tensor";
import { type ReadOptions, shapeToRead } from "../text/reading";
import { quote } from "../text/scanner";
import { equalsAt, filledValues } from "../values";
import { type NumpyArray, printNumpyArray, printValues, valuesOf } from "./npy";

type Arrays = ReadonlyMap<string, NumpyArray>;

function refuse(message: string): never {
  throw new InputError({ message });
}

function named(arrays: Arrays, name: string): NumpyArray {
  return arrays.get(name) ?? refuse(`the archive lacks the array '${name}' of a SciPy matrix`);
}

function integers(arrays: Arrays, name: string): NumpyArray["elements"] {
  const { kind, elements } = named(arrays, name);
  return kind === "i" || kind === "u" ? elements : refuse(`the array '${name}' must hold integers`);
}

const numbers = (elements: NumpyArray["elements"]) => Array.from(elements as ArrayLike<number>, Number);

/** Row-major blocks or diagonals, with the place that `locate` gives each element. Their zeros are padding. */
function fromPadded(
  list: Omit<EntryList, "coordinates">,
  locate: (at: number) => [number, number] | undefined,
): EntryList {
  const count = storedCount(list);
  const [rows, columns, targets] = [
    new Int32Array(count),
    new Int32Array(count),
    new Int32Array(count).fill(-1),
  ];
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const place = equalsAt(list.type, list.values, at, list.type === "i64" ? 0n : 0) ? undefined : locate(at);
    if (place === undefined) continue;
    if (place.some((key) => (key | 0) !== key)) refuse("the matrix has an index that is out of range");
    [rows[at], columns[at], targets[at]] = [...place, kept++];
  }
  return moveEntries({ ...list, coordinates: [rows, columns] }, targets, kept);
}

export function fromScipyArrays(arrays: Arrays, options: ReadOptions): Tensor {
  const layout = String.fromCharCode(
    ...numbers(named(arrays, "format").elements)
      .slice(0, 8)
      .map((code) => code & 255),
  );
  const declared = numbers(integers(arrays, "shape"));
  checkShape(declared);
  if (layout !== "coo" && declared.length !== 2)
    refuse(`a ${quote(layout)} array of order ${declared.length} can't be read`);
  const { kept, shape } = shapeToRead(declared, options);
  const data = named(arrays, "data");
  if (data.isColumnMajor && data.shape.length > 1) refuse("the array 'data' must be in C order");
  const { type, values } = valuesOf(data, options);
  const fill = arrays.get("fill_value")?.elements[0] ?? options.fill;
  const storage = { type, fill, combine: options.combine };
  // Integers are handed on as such, so that a sum of duplicates is exact.
  const given = (data.kind === "i" || data.kind === "u") && type === "f64" ? data.elements : values;
  const [height = 0, width = 0] = declared;
  let tensor: Tensor;
  if (layout === "csr" || layout === "csc") {
    const rows = { indptr: integers(arrays, "indptr"), indices: integers(arrays, "indices"), data: given };
    tensor = fromCsr({ ...rows, shape: layout === "csr" ? declared : [width, height] }, storage);
    if (layout === "csc") tensor = transpose(tensor);
  } else if (layout === "coo") {
    tensor = fromCoo(
      { shape: declared, coordinates: listedCoordinates(arrays, declared.length), values: given },
      storage,
    );
  } else if (layout === "dia") {
    const [offsets, length = 1] = [numbers(integers(arrays, "offsets")), data.shape[1]];
    if (offsets.length !== data.shape[0]) refuse("the arrays 'data' and 'offsets' don't fit together");
    const locate = (at: number): [number, number] | undefined => {
      const [column, row] = [at % length, (at % length) - offsets[Math.floor(at / length)]!];
      return row >= 0 && row < height && column < width ? [row, column] : undefined;
    };
    tensor = fromCoo(fromPadded({ shape: declared, type, values }, locate), storage);
  } else if (layout === "bsr") {
    const [, tall = 1, wide = 1] = data.shape;
    const [starts, columns] = [numbers(integers(arrays, "indptr")), numbers(integers(arrays, "indices"))];
    let row = 0;
    const locate = (at: number): [number, number] => {
      const block = Math.floor(at / (tall * wide));
      while (starts[row + 1]! <= block) row++;
      return [row * tall + (Math.floor(at / wide) % tall), columns[block]! * wide + (at % wide)];
    };
    tensor = fromCoo(fromPadded({ shape: declared, type, values }, locate), storage);
  } else refuse(`unknown SciPy format ${quote(layout)}`);
  if (kept.length === declared.length)
    return options.format === undefined ? tensor : convert(tensor, options.format);
  const entries = toCoo(tensor);
  const format = parseFormat(options.format ?? defaultSparseFormat(shape, storedCount(tensor)), shape.length);
  return fromCoo(
    { ...entries, shape, coordinates: kept.map((dimension) => entries.coordinates[dimension]!) },
    { type, format },
  );
}

/** A matrix has `row` and `col`, and an array of any order `coords`, with a row for each dimension. */
function listedCoordinates(arrays: Arrays, order: number): NumpyArray["elements"][] {
  if (!arrays.has("coords")) return [integers(arrays, "row"), integers(arrays, "col")];
  const all = integers(arrays, "coords") as Int32Array;
  const count = all.length / order;
  return Array.from({ length: order }, (_, dimension) =>
    named(arrays, "coords").isColumnMajor
      ? all.filter((_key, at) => at % order === dimension)
      : all.subarray(dimension * count, (dimension + 1) * count),
  );
}

/** The pieces of each `.npy` member. A vector is an n×1 matrix, which every version of SciPy reads. */
export function toScipyArrays(tensor: Tensor): Map<string, Uint8Array[]> {
  const { type } = tensor;
  if (tensor.shape.length === 0)
    throw new InputError({ message: "SciPy's .npz cannot hold a scalar", help: "Use a .npy file." });
  const shape = tensor.shape.length === 1 ? [...tensor.shape, 1] : tensor.shape;
  const name = formatName(tensor.format);
  const layout = name === "csr" || name === "csc" ? name : "coo";
  const indices = (array: Int32Array, sizes = [array.length]) => printValues("i32", sizes, array);
  const members = new Map([
    ["format", printNumpyArray("|S3", [], new TextEncoder().encode(layout))],
    ["shape", printValues("i64", [shape.length], BigInt64Array.from(shape, BigInt))],
  ]);
  // SciPy takes what a file leaves out for 0, so a dense tensor leaves out nothing else.
  const { fill } = isDense(tensor.format) ? {} : fillField(type, tensor.fill);
  if (fill !== undefined) members.set("fill_value", printValues(type, [], filledValues(type, 1, fill)));
  if (layout !== "coo") {
    const { indptr, indices: columns, data } = toCsr(layout === "csr" ? tensor : transpose(tensor));
    return members
      .set("indptr", indices(indptr))
      .set("indices", indices(columns))
      .set("data", printValues(type, [columns.length], data));
  }
  const { coordinates, values } = toCoo({ ...tensor, fill });
  const count = storedCount({ type, values });
  members.set("data", printValues(type, [count], values));
  if (shape.length === 2)
    return members
      .set("row", indices(coordinates[0]!))
      .set("col", indices(coordinates[1] ?? new Int32Array(count)));
  const all = new Int32Array(shape.length * count);
  for (const [dimension, keys] of coordinates.entries()) all.set(keys, dimension * count);
  return members.set("coords", indices(all, [shape.length, count]));
}
