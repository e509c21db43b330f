/** Turns what a caller gives into the tensors that a kernel takes. */
import { InputError } from "@x/base";
import {
  castTensor,
  checkTensor,
  convert,
  type Fill,
  fromCoo,
  fromDense,
  isDense,
  type Level,
  parseFormat,
  type Scalar,
  scalar,
  type Tensor,
  toCoo,
} from "@x/tensor";
import { describe, isScalar, tensorRecord } from "@x/tensor/internal";
import type { TensorKind } from "../algebra/sparsity";
import type { InputKind } from "../compiler";
import { dimensionsToBind } from "../notation/shapes";
import { Resident } from "./resident";

/** An input that is checked. */
export type Given = Tensor | Scalar;

export const isTensor = (given: Given): given is Tensor => typeof given === "object" && "shape" in given;

/** The sizes for which the levels of a tensor were found to be in order. Their arrays are read-only. */
const checkedLevels = new WeakMap<readonly Level[], readonly number[]>();

const levelSizes = ({ shape, format }: Tensor) => format.order.map((dimension) => shape[dimension]!);

/** Notes that a kernel made the tensor, so that its entries need no check. */
export function trusted(tensor: Tensor): Tensor {
  if (!isDense(tensor.format)) checkedLevels.set(tensor.levels, levelSizes(tensor));
  return tensor;
}

/** The tensor as a plain record. Its entries are checked only the first time that its levels are seen. */
export function checked(tensor: Tensor): Tensor {
  if (tensor instanceof Resident) return tensor.tensor;
  const record = tensorRecord(tensor);
  const { shape, format, levels } = record;
  if (
    isDense(format) ||
    checkedLevels.get(levels)?.every((size, level) => size === shape[format.order[level]!])
  )
    return record;
  checkTensor(record);
  return trusted(record);
}

const vectorFormat = /* @__PURE__ */ parseFormat("dense", 1);
const vectorLevels: readonly Level[] = [{ kind: "dense" }];
const scalarFormat = /* @__PURE__ */ parseFormat("dense", 0);

export function checkOperand(name: string, input: unknown): Given {
  if (isScalar(input)) return input;
  if (input instanceof Float64Array)
    return { shape: [input.length], format: vectorFormat, type: "f64", levels: vectorLevels, values: input };
  if (Array.isArray(input) || (ArrayBuffer.isView(input) && "length" in input))
    return naming(name, () => fromDense([input.length as number], input as ArrayLike<Scalar>));
  if (typeof input === "object" && input !== null && "shape" in input)
    return naming(name, () => checked(input as Tensor));
  if (input === undefined) throw new InputError({ message: `no value was given for ${name}` });
  throw new InputError({
    message: `${name} must be a tensor, a number or an array of numbers, but is ${describe(input)}`,
  });
}

export function kindOf(given: Given, order: number): InputKind {
  if (!isTensor(given))
    return {
      format: scalarFormat,
      type: typeof given === "number" ? "f64" : typeof given === "bigint" ? "i64" : "complex",
      isWeak: true,
    };
  const { shape, format, type, fill } = given;
  if (shape.length === order) return { format, type, fill };
  return { format: parseFormat(order === 0 || isDense(format) ? "dense" : "csf", order), type, fill };
}

function withOrder(name: string, tensor: Tensor, order: number, zero: Fill | undefined): Tensor {
  const kept = dimensionsToBind(name, tensor.shape, order);
  if (kept.length === tensor.shape.length) return tensor;
  const shape = kept.map((dimension) => tensor.shape[dimension]!);
  const { type } = tensor;
  if (order === 0 || isDense(tensor.format))
    return fromDense(shape, convert(tensor, "dense", zero).values, { type });
  const { coordinates, values, fill } = toCoo(convert(tensor, "coo", zero));
  return fromCoo(
    { shape, coordinates: kept.map((dimension) => coordinates[dimension]!), values, fill },
    { type, format: "csf" },
  );
}

/** The input as a kernel takes it. It shares its arrays with the original unless it had to be converted. */
export function conform(
  name: string,
  order: number,
  given: Given,
  { format, type }: TensorKind,
  zero: Fill | undefined,
): Tensor {
  if (typeof given === "number" && type === "f64" && order === 0)
    return { shape: [], format: scalarFormat, type, levels: [], values: Float64Array.of(given) };
  const tensor = isTensor(given) ? given : naming(name, () => scalar(given, type));
  // A dense tensor holds all its elements, so the kernel's zero says which of them a sparse format leaves out.
  const typed = naming(name, () =>
    castTensor(isDense(tensor.format) ? { ...tensor, fill: undefined } : tensor, type),
  );
  return convert(withOrder(name, typed, order, zero), format, zero);
}

/** Runs something whose complaints are about one tensor. */
export function naming<T>(name: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    if (error instanceof RangeError && error.message.startsWith("invalid tensor"))
      throw new RangeError(`${name}: ${error.message}`);
    if (!(error instanceof InputError)) throw error;
    throw new InputError({ ...error.diagnostic, message: `${name}: ${error.diagnostic.message}` });
  }
}
