import { InputError } from "@x/base";
import { storedCount, type Tensor } from "./tensor";
import {
  allocateValues,
  fitsInteger,
  type Scalar,
  typeOfArray,
  type Values,
  type ValueType,
  valueAt,
} from "./values";

/**
 * The tensor with values of another type, sharing its levels. Floating-point values may round to f32.
 * Any other loss, such as an integer that the type can't hold, throws an `InputError`.
 */
export function castTensor(tensor: Tensor, type: ValueType): Tensor {
  if (tensor.type === type) return tensor;
  const count = storedCount(tensor);
  const values = allocateValues(type, count);
  for (let position = 0; position < count; position++) {
    const value = valueAt(tensor.type, tensor.values, position);
    store(type, values, position, tensor.type === "i32" ? BigInt(value as number) : value);
  }
  return { ...tensor, type, values };
}

/** A caller's values as an array of `type`: their own if it is one. A `Float64Array` given as complex is interleaved. */
export function toValues(data: ArrayLike<Scalar>, type: ValueType): Values {
  if (data instanceof Float64Array && type === "complex") return data;
  if (data.constructor === allocateValues(type, 0).constructor) return data as Values;
  const values = allocateValues(type, data.length);
  const integers = typeOfArray(data) === "i32";
  for (let position = 0; position < data.length; position++) {
    store(type, values, position, integers ? BigInt(data[position] as number) : data[position]!);
  }
  return values;
}

function store(type: ValueType, values: Values, position: number, value: Scalar): void {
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
