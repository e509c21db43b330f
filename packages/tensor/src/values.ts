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

/** Every value type. */
export const valueTypes: readonly ValueType[] = ["f64", "f32", "i32", "i64", "complex"];

/** The size of one element in bytes. */
export function bytesPerValue(type: ValueType): number {
  return { f64: 8, f32: 4, i32: 4, i64: 8, complex: 16 }[type];
}

/** Room for `count` elements, all zero. */
export function allocateValues(type: ValueType, count: number): Values {
  switch (type) {
    case "f64":
      return new Float64Array(count);
    case "f32":
      return new Float32Array(count);
    case "i32":
      return new Int32Array(count);
    case "i64":
      return new BigInt64Array(count);
    case "complex":
      return new Float64Array(2 * count);
  }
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

/** A real number as an array of the type holds it. */
export function asElement(type: ValueType, value: number | bigint): number | bigint {
  return type === "i64" ? BigInt(value) : type === "f32" ? Math.fround(Number(value)) : Number(value);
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
  if (values instanceof BigInt64Array || typeof values[0] === "bigint") return "i64";
  return typeof values[0] === "object" ? "complex" : "f64";
}

export function fitsInteger(type: "i32" | "i64", value: bigint): boolean {
  return BigInt.asIntN(type === "i32" ? 32 : 64, value) === value;
}
