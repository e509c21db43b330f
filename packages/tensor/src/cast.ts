import { InputError } from "@x/base";
import { checkChoice, checkField, tensorRecord } from "./records";
import { fillField, storedCount, type Tensor } from "./tensor";
import {
  allocateValues,
  arrayTypes,
  type Complex,
  fitsInteger,
  type Scalar,
  typeOfArray,
  type Values,
  type ValueType,
  valueAt,
  valueTypes,
} from "./values";

/**
 * The tensor with values of another type, sharing its levels. Floating-point values may round to f32.
 * Any other loss, such as an integer that the type can't hold, throws an `InputError`.
 */
export function castTensor(given: Tensor, type: ValueType): Tensor {
  const tensor = tensorRecord(given);
  checkChoice("type", type ?? null, valueTypes);
  if (tensor.type === type) return given;
  const count = storedCount(tensor);
  let values = type === "f64" && tensor.type !== "complex" ? widened(tensor.values) : undefined;
  if (values === undefined) {
    values = allocateValues(type, count);
    for (let position = 0; position < count; position++) {
      const value = valueAt(tensor.type, tensor.values, position);
      storeScalar(type, values, position, tensor.type === "i32" ? BigInt(value as number) : value);
    }
  }
  return { ...tensor, type, values, ...fillField(type, tensor.fill) };
}

/** A typed array of numbers as f64, which holds them all. */
function widened(data: ArrayLike<Scalar>): Values | undefined {
  const holdsNumbers = ArrayBuffer.isView(data) && typeOfArray(data) !== "i64";
  return holdsNumbers ? new Float64Array(data as ArrayLike<number>) : undefined;
}

/** A caller's values as an array of `type`: their own if it is one. A `Float64Array` given as complex is interleaved. */
export function toValues(data: ArrayLike<Scalar>, type: ValueType): Values {
  if (data instanceof Float64Array && type === "complex") return data;
  if (data instanceof arrayTypes[type]) return data as Values;
  const exact = type === "f64" ? widened(data) : undefined;
  if (exact !== undefined) return exact;
  const values = allocateValues(type, data.length);
  const integers = typeOfArray(data) === "i32";
  for (let position = 0; position < data.length; position++) {
    storeScalar(type, values, position, integers ? BigInt(data[position] as number) : data[position]!);
  }
  return values;
}

/** Whether a value is a number, a `bigint` or a complex number. */
export function isScalar(value: unknown): value is Scalar {
  if (typeof value !== "object") return typeof value === "number" || typeof value === "bigint";
  return typeof (value as Complex | null)?.re === "number" && typeof (value as Complex).im === "number";
}

/** Throws an `InputError` if the type can't hold the value. */
export function storeScalar(type: ValueType, values: Values, position: number, value: Scalar): void {
  if (type === "f64" && typeof value === "number") {
    values[position] = value;
    return;
  }
  if (!isScalar(value)) checkField(false, `values[${position}]`, "a number", value);
  const real = typeof value === "object" ? value.re : value;
  const imaginary = typeof value === "object" ? value.im : 0;
  const stored = represent(type, real);
  if (stored === undefined || (imaginary !== 0 && type !== "complex")) {
    const shown = imaginary === 0 ? real : `${real}${imaginary < 0 ? "" : "+"}${imaginary}i`;
    throw new InputError({ message: `${type} cannot hold the value ${shown}` });
  }
  values[type === "complex" ? 2 * position : position] = stored;
  if (type === "complex") values[2 * position + 1] = imaginary;
}

function represent(type: ValueType, value: number | bigint): number | bigint | undefined {
  if (type === "i32" || type === "i64") {
    if (typeof value === "number" && !Number.isInteger(value)) return undefined;
    if (!fitsInteger(type, BigInt(value))) return undefined;
    return type === "i32" ? Number(value) : BigInt(value);
  }
  const rounded = type === "f32" ? Math.fround(Number(value)) : Number(value);
  if (typeof value === "bigint")
    return Number.isFinite(rounded) && BigInt(rounded) === value ? rounded : undefined;
  return Number.isFinite(rounded) === Number.isFinite(value) ? rounded : undefined;
}
