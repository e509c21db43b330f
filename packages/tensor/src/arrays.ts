import { InputError } from "@x/base";
import { toValues } from "./cast";
import { convert } from "./convert";
import { type FormatLike, parseFormat } from "./format";
import { defaultSparseFormat, pack, unpackEntries } from "./pack";
import { checkShape, showShape } from "./shape";
import { storedCount, type Tensor } from "./tensor";
import { allocateValues, type Scalar, typeOfArray, type Values, type ValueType } from "./values";

/** How to store a new tensor. */
export interface StorageOptions {
  /** By default dense data stays dense, and entries are compressed. */
  readonly format?: FormatLike | undefined;
  /** By default that of the values given. With `complex`, a `Float64Array` holds interleaved parts. */
  readonly type?: ValueType | undefined;
}

/** Entries as parallel arrays, like `coords` and `data` of SciPy's `coo_array`. */
export interface Coo<Indices = Int32Array, Data = Values> {
  readonly shape: readonly number[];
  /** One array for each dimension, counting from 0. */
  readonly coordinates: readonly Indices[];
  readonly values: Data;
}

/** A matrix by rows, with the fields of SciPy's `csr_array`. */
export interface Csr<Indices = Int32Array, Data = Values> {
  readonly shape: readonly number[];
  readonly indptr: Indices;
  readonly indices: Indices;
  readonly data: Data;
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
  const type = options.type ?? typeOfArray(elements);
  const values = toValues(elements, type);
  const [size, count] = [shape.reduce((a, b) => a * b, 1), storedCount({ type, values })];
  if (count !== size) refuse(`a ${showShape(shape)} tensor has ${size} elements, but ${count} were given`);
  const format = parseFormat("dense", shape.length);
  const levels = shape.map(() => ({ kind: "dense" }) as const);
  return convert({ shape, format, type, levels, values }, options.format ?? format);
}

/** All elements in row-major order: the tensor's own array if it is stored that way. */
export function toDense(tensor: Tensor): Values {
  return convert(tensor, "dense").values;
}

/** A tensor from entries in any order. Duplicates are summed. It shares typed arrays that need no change. */
export function fromCoo(
  coo: Coo<ArrayLike<number>, ArrayLike<Scalar>>,
  options: StorageOptions = {},
): Tensor {
  const { shape } = coo;
  checkShape(shape);
  const type = options.type ?? typeOfArray(coo.values);
  const values = toValues(coo.values, type);
  const count = storedCount({ type, values });
  if (!Number.isInteger(count)) refuse("interleaved complex values need an array of even length");
  if (coo.coordinates.length !== shape.length) {
    refuse(
      `a ${showShape(shape)} tensor needs ${shape.length} coordinate arrays, but ${coo.coordinates.length} were given`,
    );
  }
  const coordinates = coo.coordinates.map((keys, dimension) => {
    if (keys.length !== count)
      refuse(`dimension ${dimension} has ${keys.length} coordinates for ${count} values`);
    const size = shape[dimension]!;
    for (let entry = 0; entry < count; entry++) {
      const key = keys[entry]!;
      if ((key | 0) !== key || key < 0 || key >= size) {
        refuse(`entry ${entry} has coordinate ${key} in dimension ${dimension}, whose size is ${size}`);
      }
    }
    return keys instanceof Int32Array ? keys : Int32Array.from(keys);
  });
  return pack(
    { shape, coordinates, type, values },
    parseFormat(options.format ?? defaultSparseFormat(shape, count), shape.length),
  );
}

/** The entries in storage order, without the zeros of a dense last level. It may share the tensor's arrays. */
export function toCoo(tensor: Tensor): Coo {
  const { shape, coordinates, values } = unpackEntries(tensor);
  return { shape, coordinates, values };
}

/** A matrix from CSR arrays. As in SciPy, a row may be unsorted and hold duplicates. */
export function fromCsr(
  { shape, indptr, indices, data }: Csr<ArrayLike<number>, ArrayLike<Scalar>>,
  options: StorageOptions = {},
): Tensor {
  if (shape.length !== 2) refuse(`CSR arrays describe a matrix, not a ${showShape(shape)} tensor`);
  if (indptr.length !== shape[0]! + 1)
    refuse(`indptr has ${indptr.length} elements, but ${shape[0]} rows need ${shape[0]! + 1}`);
  if (indptr[0] !== 0 || indptr[indptr.length - 1] !== indices.length) {
    refuse(`indptr must run from 0 to the number of indices, ${indices.length}`);
  }
  const rows = new Int32Array(indices.length);
  for (let row = 0; row < shape[0]!; row++) {
    const [start, end] = [indptr[row]!, indptr[row + 1]!];
    if (!Number.isInteger(end) || end < start)
      refuse(`indptr must hold ascending integers, but ${end} follows ${start}`);
    rows.fill(row, start, end);
  }
  return fromCoo(
    { shape, coordinates: [rows, indices], values: data },
    { ...options, format: options.format ?? "csr" },
  );
}

/** The CSR arrays of a matrix: its own if it is stored that way. */
export function toCsr(matrix: Tensor): Csr {
  const { shape, levels, values } = convert(matrix, "csr");
  const { positions, coordinates } = levels[1] as { positions: Int32Array; coordinates: Int32Array };
  return { shape, indptr: positions, indices: coordinates, data: values };
}
