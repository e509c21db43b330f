import { InputError } from "@x/base";

/** The type of a tensor's elements. `complex` is a pair of f64. */
export type ValueType = "f64" | "f32" | "i32" | "i64" | "complex";

/** Stored values. Complex ones are a `Float64Array` of interleaved real and imaginary parts. */
export type Values = Float64Array | Float32Array | Int32Array | BigInt64Array;

/** A complex number. */
export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** One element: a `bigint` for i64, a {@link Complex} for complex, and otherwise a `number`. */
export type Scalar = number | bigint | Complex;

/** What an absent entry stands for. In an integer type, ±Infinity gives the extreme value. */
export type Fill = number | bigint;

/** Every value type. */
export const valueTypes: readonly ValueType[] = ["f64", "f32", "i32", "i64", "complex"];

/** The class of the arrays that hold each type. */
export const arrayTypes = {
  f64: Float64Array,
  f32: Float32Array,
  i32: Int32Array,
  i64: BigInt64Array,
  complex: Float64Array,
};

/** The size of one element in bytes. */
export function bytesPerValue(type: ValueType): number {
  return type === "complex" ? 16 : arrayTypes[type].BYTES_PER_ELEMENT;
}

/** Room for `count` elements, all zero. */
export function allocateValues(type: ValueType, count: number): Values {
  return new arrayTypes[type](type === "complex" ? 2 * count : count);
}

/** `count` elements that all have the value `fill`, or zero. */
export function filledValues(type: ValueType, count: number, fill: Fill | undefined): Values {
  const values = allocateValues(type, count);
  if (fill === undefined) return values;
  const element = asElement(type, fill);
  for (let at = 0; at < values.length; at += type === "complex" ? 2 : 1) values[at] = element;
  return values;
}

/** The element at a position of a value array. */
export function valueAt(type: ValueType, values: Values, position: number): Scalar {
  if (type !== "complex") return values[position]!;
  return { re: values[2 * position] as number, im: values[2 * position + 1] as number };
}

/** The bits of a value array, so that code which only moves values serves every type. */
export function wordsOf(values: Values): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}

/** A real number as an array of the type holds it. Throws an `InputError` if it is no value of an integer type. */
export function asElement(type: ValueType, value: Fill): number | bigint {
  if (type !== "i32" && type !== "i64") return type === "f32" ? Math.fround(Number(value)) : Number(value);
  const limit = 1n << (type === "i32" ? 31n : 63n);
  let whole = Number.isInteger(Number(value)) ? BigInt(value) : undefined;
  if (value === Infinity || value === -Infinity) whole = value > 0 ? limit - 1n : -limit;
  if (whole === undefined || !fitsInteger(type, whole))
    throw new InputError({ message: `${type} cannot hold the value ${value}` });
  return type === "i32" ? Number(whole) : whole;
}

/** Whether an element is a real number, which is given as {@link asElement} gives it. */
export function equalsAt(type: ValueType, values: Values, position: number, real: number | bigint): boolean {
  if (type === "complex") return values[2 * position] === real && values[2 * position + 1] === 0;
  return values[position] === real;
}

/** The first `count` elements, in an array of their own unless that is all of them. */
export function firstValues(type: ValueType, values: Values, count: number): Values {
  const length = type === "complex" ? 2 * count : count;
  return values.length === length ? values : values.slice(0, length);
}

export function typeOfArray(values: ArrayLike<unknown>): ValueType {
  if (values instanceof Float32Array) return "f32";
  if (values instanceof Int32Array) return "i32";
  if (values instanceof BigInt64Array || values instanceof BigUint64Array || typeof values[0] === "bigint")
    return "i64";
  return typeof values[0] === "object" ? "complex" : "f64";
}

export function fitsInteger(type: "i32" | "i64", value: bigint): boolean {
  return BigInt.asIntN(type === "i32" ? 32 : 64, value) === value;
}
