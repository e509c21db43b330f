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
