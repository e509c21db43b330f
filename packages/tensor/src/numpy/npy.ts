/** NumPy's `.npy` format, versions 1 to 3: a magic string, a Python literal that describes the array, and its bytes. */
import { InputError } from "@x/base";
import { fromDense, toDense } from "../arrays";
import { toValues } from "../cast";
import { convert, transpose } from "../convert";
import { showBytes } from "../memory";
import { checkField, tensorRecord } from "../records";
import type { Tensor } from "../tensor";
import { checkReadOptions, inFile, memoryLimit, type ReadOptions, shapeToRead } from "../text/reading";
import { quote } from "../text/scanner";
import { bytesPerValue, type Scalar, type Values, type ValueType } from "../values";

export const npyMagic: readonly number[] = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59];

/** By NumPy's kind and size. A complex element is two reals, and text is its code units. */
const elementTypes = {
  ...{ b1: Uint8Array, i1: Int8Array, i2: Int16Array, i4: Int32Array, i8: BigInt64Array },
  ...{ u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, u8: BigUint64Array },
  ...{ f2: Uint16Array, f4: Float32Array, f8: Float64Array, c8: Float32Array, c16: Float64Array },
  ...{ S: Uint8Array, U: Uint32Array },
};

const descriptors: Readonly<Record<ValueType, string>> = {
  f64: "<f8",
  f32: "<f4",
  i32: "<i4",
  i64: "<i8",
  complex: "<c16",
};

/** An array as a file has it. */
export interface NumpyArray {
  readonly shape: readonly number[];
  readonly isColumnMajor: boolean;
  /** NumPy's letter: `b`, `i`, `u`, `f`, `c`, or `S` and `U` for text. */
  readonly kind: string;
  readonly elements: ArrayLike<number> | ArrayLike<bigint>;
}

function refuse(message: string, help?: string): never {
  throw new InputError({ message, help });
}

export function readNumpyArray(bytes: Uint8Array): NumpyArray {
  if (bytes.length < 12 || !npyMagic.every((byte, at) => bytes[at] === byte))
    refuse("this is not a NumPy .npy file");
  const view = new DataView(bytes.buffer, bytes.byteOffset, 12);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(bytes[6] === 1 ? 10 : 12, Math.min(start, 1 << 16)));
  const field = (name: string, pattern: string) =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${pattern}`).exec(header)?.[1] ??
    refuse(`the .npy header has no valid '${name}'`);
  const descriptor = field("descr", `['"]?([^'"]+)`);
  if (descriptor.startsWith("[")) refuse("the array holds records, not numbers", "Save one of its fields.");
  if (descriptor === "|O")
    refuse(
      "the array holds pickled Python objects, not numbers",
      "Save a sparse matrix with scipy.sparse.save_npz, not numpy.save.",
    );
  const [, byteOrder, kind = "", size = ""] = /^([<>|=])(\w)(\d+)$/.exec(descriptor) ?? [];
  const isText = kind === "S" || kind === "U";
  const Elements =
    elementTypes[(isText ? kind : kind + size) as "f8"] ??
    refuse(
      `arrays of dtype ${quote(descriptor)} can't be read`,
      "Save booleans, integers, floats or complex numbers.",
    );
  const shape = (field("shape", "\\(([\\d\\s,L]*)\\)").match(/\d+/g) ?? []).map(Number);
  const length = shape.reduce((a, b) => a * b, isText ? Number(size) : kind === "c" ? 2 : 1);
  const width = Elements.BYTES_PER_ELEMENT;
  if (bytes.length - start !== length * width)
    refuse(
      `the .npy header announces ${length * width} bytes of data, but there are ${Math.max(0, bytes.length - start)}`,
    );
  const data = new Uint8Array(bytes.subarray(start));
  if (byteOrder === ">")
    for (let at = 0; at < data.length; at += width) data.subarray(at, at + width).reverse();
  const elements = new Elements(data.buffer);
  return {
    shape,
    isColumnMajor: field("fortran_order", "(True|False)") === "True",
    kind,
    elements: kind + size === "f2" ? Float32Array.from(elements, halfPrecision) : elements,
  };
}

/** The value of IEEE 754's binary16 with these bits. */
function halfPrecision(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction === 0 ? sign * Infinity : Number.NaN;
  return sign * (exponent === 0 ? fraction : 1024 + fraction) * 2 ** (Math.max(exponent, 1) - 25);
}

/** The elements as values of the type that the options give, or of the default one. */
export function valuesOf(
  { kind, elements }: NumpyArray,
  options: ReadOptions,
): { type: ValueType; values: Values } {
  if (kind === "S" || kind === "U") refuse("the array holds text, not numbers");
  const type = options.type ?? (kind === "c" ? "complex" : "f64");
  const bytes = (elements.length / (kind === "c" ? 2 : 1)) * bytesPerValue(type);
  if (bytes > memoryLimit(options))
    refuse(
      `the values need ${showBytes(bytes)} of memory, and the limit is ${showBytes(memoryLimit(options))}`,
    );
  if (kind === "c" && type === "complex") return { type, values: toValues(elements, "f64") };
  let scalars: ArrayLike<Scalar> = elements;
  if (kind === "c") {
    const parts = elements as ArrayLike<number>;
    scalars = Array.from({ length: parts.length / 2 }, (_, at) => ({
      re: parts[2 * at]!,
      im: parts[2 * at + 1]!,
    }));
  } else if (type === "complex" || (type === "f32" && elements instanceof Uint32Array)) {
    scalars = Array.from(elements as ArrayLike<number>, (value) => (kind === "f" ? value : BigInt(value)));
  }
  return { type, values: toValues(scalars, type) };
}

/** Reads a NumPy `.npy` file of numbers as a dense tensor. Bad input throws an `InputError`. */
export function parseNpy(bytes: Uint8Array, options: ReadOptions = {}): Tensor {
  checkField(bytes instanceof Uint8Array, "bytes", "a Uint8Array", bytes);
  checkReadOptions(options);
  return inFile(options.file, () => {
    const array = readNumpyArray(bytes);
    const { shape } = shapeToRead(array.shape, options);
    const { type, values } = valuesOf(array, options);
    const stored = fromDense(array.isColumnMajor ? shape.toReversed() : shape, values, {
      type,
      fill: options.fill,
    });
    return convert(array.isColumnMajor ? transpose(stored) : stored, options.format ?? "dense");
  });
}

/** The header and the data of a row-major array. */
export function printNumpyArray(
  descriptor: string,
  shape: readonly number[],
  data: ArrayBufferView,
): Uint8Array[] {
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const literal = `{'descr': '${descriptor}', 'fortran_order': False, 'shape': (${sizes}), }`;
  // The data starts at a multiple of 64 bytes.
  const length = 64 * Math.ceil((literal.length + 11) / 64) - 10;
  const text = new TextEncoder().encode(`${literal.padEnd(length - 1)}\n`);
  const pieces: Uint8Array[] = [Uint8Array.of(...npyMagic, 1, 0, length & 255, length >> 8, ...text)];
  for (let at = 0; at < data.byteLength; at += 2 ** 30)
    pieces.push(new Uint8Array(data.buffer, data.byteOffset + at, Math.min(2 ** 30, data.byteLength - at)));
  return pieces;
}

export function printValues(type: ValueType, shape: readonly number[], values: Values): Uint8Array[] {
  return printNumpyArray(descriptors[type], shape, values);
}

/** The bytes of a NumPy `.npy` file with every element of a tensor, in pieces. */
export function printNpy(tensor: Tensor): Uint8Array[] {
  const { type, shape } = tensorRecord(tensor);
  return printValues(type, shape, toDense(tensor));
}
