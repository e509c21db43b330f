import { InputError } from "@x/base";
import { toValues } from "./cast";
import { isCanonical } from "./compress";
import { convert } from "./convert";
import { type Combiner, combinerNames, exactIntegers } from "./duplicates";
import { type FormatLike, parseFormat } from "./format";
import { ascendsFromZero, firstOutOfRange } from "./inspect";
import { defaultSparseFormat, pack } from "./pack";
import { checkArray, checkChoice, checkField, checkOptions, tensorRecord } from "./records";
import { checkShape, showShape } from "./shape";
import { fillField, type Level, storedCount, type Tensor } from "./tensor";
import { unpack, unpackEntries } from "./unpack";
import {
  allocateValues,
  type Fill,
  type Scalar,
  typeOfArray,
  type Values,
  type ValueType,
  valueTypes,
} from "./values";

/** How to store a new tensor. */
export interface StorageOptions {
  /** By default dense data stays dense, and entries are compressed. */
  readonly format?: FormatLike | undefined;
  /** By default that of the values given. With `complex`, a `Float64Array` holds interleaved parts. */
  readonly type?: ValueType | undefined;
  /** What the elements that aren't stored stand for, if not 0. Dense data loses these elements in a sparse format. */
  readonly fill?: Fill | undefined;
  /** What becomes of entries with the same coordinates. By default they are summed. */
  readonly combine?: Combiner | undefined;
}

/** Refuses unknown options, besides `others`, and wrong values of those for storage. */
export function checkStorageOptions(options: StorageOptions, others: readonly string[] = []): void {
  checkOptions(options, ["format", "type", "fill", "combine", ...others]);
  const { type, fill, combine } = options;
  checkChoice("type", type, valueTypes);
  checkField(["undefined", "number", "bigint"].includes(typeof fill), "fill", "a real number", fill);
  if (typeof combine !== "function") checkChoice("combine", combine, combinerNames);
}

/** Coordinates or positions in any kind of array. */
export type IndexArray = ArrayLike<number> | ArrayLike<bigint>;

/** Entries as parallel arrays, like `coords` and `data` of SciPy's `coo_array`. */
export interface Coo<Indices = Int32Array, Data = Values> {
  readonly shape: readonly number[];
  /** One array for each dimension, counting from 0. */
  readonly coordinates: readonly Indices[];
  readonly values: Data;
  /** What the other elements stand for, if not 0. */
  readonly fill?: Fill | undefined;
}

/** A matrix by rows, with the fields of SciPy's `csr_array`. */
export interface Csr<Indices = Int32Array, Data = Values> {
  readonly shape: readonly number[];
  readonly indptr: Indices;
  readonly indices: Indices;
  readonly data: Data;
  /** What the other elements stand for, if not 0. */
  readonly fill?: Fill | undefined;
}

function refuse(message: string): never {
  throw new InputError({ message });
}

/** A tensor with no entries. */
export function zeros(
  shape: readonly number[],
  format: FormatLike = "dense",
  type: ValueType = "f64",
): Tensor {
  checkShape(shape);
  checkChoice("type", type, valueTypes);
  return fromCoo(
    { shape, coordinates: shape.map(() => []), values: allocateValues(type, 0) },
    { format, type },
  );
}

/** A tensor of order 0. */
export function scalar(value: Scalar, type?: ValueType): Tensor {
  return fromDense([], [value], { type });
}

/** A tensor from all its elements in row-major order. It shares a typed array that needs no change. */
export function fromDense(
  shape: readonly number[],
  elements: ArrayLike<Scalar>,
  options: StorageOptions = {},
): Tensor {
  checkShape(shape);
  checkArray("elements", elements);
  checkStorageOptions(options);
  const type = options.type ?? typeOfArray(elements);
  const values = toValues(elements, type);
  const [size, count] = [shape.reduce((a, b) => a * b, 1), storedCount({ type, values })];
  if (count !== size) refuse(`a ${showShape(shape)} tensor has ${size} elements, but ${count} were given`);
  const levels = shape.map(() => ({ kind: "dense" }) as const);
  const format = { levels: levels.map(({ kind }) => kind), order: shape.map((_, dimension) => dimension) };
  const tensor = { shape, format, type, levels, values, ...fillField(type, options.fill) };
  return options.format === undefined ? tensor : convert(tensor, options.format);
}

/** All elements in row-major order: the tensor's own array if it is stored that way. */
export function toDense(tensor: Tensor): Values {
  return convert(tensor, "dense").values;
}

/** An array of whole numbers as an `Int32Array`: itself if it is one. What doesn't fit becomes −1. */
function toIndices(field: string, keys: IndexArray): Int32Array {
  if (keys instanceof Int32Array) return keys;
  checkArray(field, keys);
  const indices = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) {
    const given = keys[at]!;
    const key = typeof given === "bigint" ? Number(given) : given;
    indices[at] = (key | 0) === key ? key : -1;
  }
  return indices;
}

/** Up to what size the whole numbers in an array are known to be meant as integers. */
function integersIn(values: ArrayLike<Scalar>, type: ValueType): number {
  if (values instanceof Float64Array || values instanceof Float32Array) return 0;
  return ArrayBuffer.isView(values) || typeof values[0] === "bigint" ? Infinity : exactIntegers(type);
}

/**
 * A tensor from entries in any order. Duplicates are combined. It shares typed arrays that need no change.
 * @example
 * ```ts
 * import { fromCoo, toDense } from "@x/tensor";
 *
 * const [rows, columns] = [[1, 0, 1], [0, 1, 0]];
 * const matrix = fromCoo({ shape: [2, 2], coordinates: [rows, columns], values: [1, 5, 2] }, { format: "csr" });
 * console.log(toDense(matrix).join(" ")); // → 0 5 3 0
 * ```
 */
export function fromCoo(coo: Coo<IndexArray, ArrayLike<Scalar>>, options: StorageOptions = {}): Tensor {
  checkField(
    typeof coo === "object" && coo !== null,
    "coo",
    "a record of shape, coordinates and values",
    coo,
  );
  const { shape } = coo;
  checkShape(shape);
  checkField(Array.isArray(coo.coordinates), "coordinates", "an array of arrays", coo.coordinates);
  checkArray("values", coo.values);
  checkStorageOptions(options);
  const type = options.type ?? typeOfArray(coo.values);
  const values = toValues(coo.values, type);
  const count = storedCount({ type, values });
  if (!Number.isInteger(count)) refuse("interleaved complex values need an array of even length");
  if (coo.coordinates.length !== shape.length) {
    refuse(
      `a ${showShape(shape)} tensor needs ${shape.length} coordinate arrays, but ${coo.coordinates.length} were given`,
    );
  }
  const coordinates = coo.coordinates.map((given, dimension) => {
    const [keys, size] = [toIndices(`coordinates[${dimension}]`, given), shape[dimension]!];
    if (keys.length !== count)
      refuse(`dimension ${dimension} has ${keys.length} coordinates for ${count} values`);
    const entry = firstOutOfRange(keys, size);
    if (entry >= 0)
      refuse(
        `entry ${entry} has coordinate ${given[entry]} in dimension ${dimension}, whose size is ${size}`,
      );
    return keys;
  });
  return pack(
    { shape, coordinates, type, values },
    parseFormat(options.format ?? defaultSparseFormat(shape, count), shape.length),
    { fill: options.fill ?? coo.fill, combine: options.combine, integersUpTo: integersIn(coo.values, type) },
  );
}

/** The entries in storage order, without the padding of a dense last level. It may share the tensor's arrays. */
export function toCoo(tensor: Tensor): Coo {
  const { shape, coordinates, type, values } = unpackEntries(tensorRecord(tensor), tensor.fill);
  return { shape, coordinates, values, ...fillField(type, tensor.fill) };
}

/** A matrix from CSR arrays. As in SciPy, a row may be unsorted and hold duplicates. */
export function fromCsr(csr: Csr<IndexArray, ArrayLike<Scalar>>, options: StorageOptions = {}): Tensor {
  checkField(
    typeof csr === "object" && csr !== null,
    "csr",
    "a record of shape, indptr, indices and data",
    csr,
  );
  const { shape, indptr, indices, data } = csr;
  checkShape(shape);
  checkArray("data", data);
  checkStorageOptions(options);
  const [positions, coordinates] = [toIndices("indptr", indptr), toIndices("indices", indices)];
  if (shape.length !== 2) refuse(`CSR arrays describe a matrix, not a ${showShape(shape)} tensor`);
  if (indptr.length !== shape[0]! + 1)
    refuse(`indptr has ${indptr.length} elements, but ${shape[0]} rows need ${shape[0]! + 1}`);
  if (positions[0] !== 0 || positions.at(-1) !== indices.length) {
    refuse(`indptr must run from 0 to the number of indices, ${indices.length}`);
  }
  if (!ascendsFromZero(positions)) {
    const row = positions.findIndex((end, at) => at > 0 && end < positions[at - 1]!);
    refuse(`indptr must hold ascending integers, but ${indptr[row]} follows ${indptr[row - 1]}`);
  }
  const { type = typeOfArray(data), format = "csr", fill = csr.fill } = options;
  const values = toValues(data, type);
  if (storedCount({ type, values }) !== indices.length)
    refuse(`there are ${indices.length} indices for ${storedCount({ type, values })} values`);
  const levels: Level[] = [{ kind: "dense" }, { kind: "compressed", positions, coordinates }];
  const matrix = { shape, format: parseFormat("csr", 2), type, levels, values, ...fillField(type, fill) };
  if (isCanonical(positions, coordinates, shape[1]!)) return convert(matrix, format);
  const rows = unpack(matrix).coordinates[0]!;
  return fromCoo({ shape, coordinates: [rows, indices], values: data }, { ...options, format, fill });
}

/** The CSR arrays of a matrix: its own if it is stored that way. */
export function toCsr(matrix: Tensor): Csr {
  const { shape, type, levels, values, fill } = convert(matrix, "csr");
  const { positions, coordinates } = levels[1] as { positions: Int32Array; coordinates: Int32Array };
  return { shape, indptr: positions, indices: coordinates, data: values, ...fillField(type, fill) };
}
