/** Matches a caller's tensors with the names in a statement. */
import { InputError } from "@x/base";
import {
  castTensor,
  convert,
  fromCoo,
  fromDense,
  isDense,
  keptDimensions,
  maxSize,
  type Scalar,
  scalar,
  type Tensor,
  toCoo,
  type ValueType,
} from "@x/tensor";
import type { TensorKind } from "../algebra/sparsity";
import { constant } from "../code/expressions";
import type { Constant } from "../code/ir";
import { deriveSizes } from "../notation/sizes";
import type { Statement } from "../notation/statement";
import { Resident, type ResidentTensor } from "./resident";

/** The operands of a kernel, by name. A scalar may be a plain number. */
export type Inputs = Readonly<Record<string, Tensor | ResidentTensor | Scalar>>;

/** The value of an absent entry, if it isn't 0. */
type Zero = number | bigint | undefined;

export const isTensor = (input: Inputs[string]): input is Tensor | ResidentTensor =>
  typeof input === "object" && "shape" in input;

export function inputNamed(inputs: Inputs, name: string): Inputs[string] | undefined {
  return Object.hasOwn(inputs, name) ? inputs[name] : undefined;
}

/** The narrowest type that holds all the inputs. A plain number takes the tensors' type if it can. */
export function widestType(types: readonly ValueType[], scalars: readonly Scalar[]): ValueType {
  if (types.includes("complex") || scalars.some((value) => typeof value === "object")) return "complex";
  if (types.length === 0)
    return scalars.length > 0 && scalars.every((value) => typeof value === "bigint") ? "i64" : "f64";
  if (types.every((type) => type === "f32")) return "f32";
  const fitIn = (bits: number) =>
    (scalars as readonly (number | bigint)[]).every(
      (value) => Number.isInteger(Number(value)) && BigInt.asIntN(bits, BigInt(value)) === BigInt(value),
    );
  if (!fitIn(64) || types.some((type) => type === "f32" || type === "f64")) return "f64";
  return types.includes("i64") || !fitIn(32) ? "i64" : "i32";
}

function dimensionsToBind(name: string, shape: readonly number[], order: number): number[] {
  const kept = keptDimensions(shape, order);
  if (kept !== undefined) return kept;
  const given = ["a scalar", `a vector of ${shape[0]}`][shape.length] ?? `a ${shape.join("×")} tensor`;
  throw new InputError({ message: `${name} has order ${order} in the expression, but was given ${given}` });
}

function withOrder(name: string, tensor: Tensor, order: number, zero: Zero): Tensor {
  const kept = dimensionsToBind(name, tensor.shape, order);
  if (kept.length === tensor.shape.length) return tensor;
  const shape = kept.map((dimension) => tensor.shape[dimension]!);
  const { type } = tensor;
  if (order === 0 || isDense(tensor.format))
    return fromDense(shape, convert(tensor, "dense", zero).values, { type });
  const { coordinates, values } = toCoo(convert(tensor, "coo", zero));
  return fromCoo(
    { shape, coordinates: kept.map((dimension) => coordinates[dimension]!), values },
    { type, format: "csf" },
  );
}

/** The input as a kernel takes it. It shares its arrays with the original unless it had to be converted. */
export function conform(
  name: string,
  order: number,
  input: Inputs[string],
  { format, type }: TensorKind,
  zero: Zero,
): Tensor {
  const given = !isTensor(input)
    ? naming(name, () => scalar(input, type))
    : input instanceof Resident
      ? input.tensor
      : (input as Tensor);
  const typed = naming(name, () => castTensor(given, type));
  return convert(withOrder(name, typed, order, zero), format, zero);
}

/** Runs something whose complaints are about one tensor. */
export function naming<T>(name: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError({ ...error.diagnostic, message: `${name}: ${error.diagnostic.message}` });
  }
}

/** Checks that the shapes fit together. Returns the output's, and the size of every index. */
export function checkShapes(
  statement: Statement,
  tensors: ReadonlyMap<string, Tensor>,
  wanted: readonly number[] | undefined,
) {
  const { left, accumulates } = statement;
  const numbers = (shape: readonly number[]) => shape.map((size) => constant("f64", size));
  const values = (sizes: Iterable<unknown>) => [...sizes].map((size) => (size as Constant).value as number);
  const given =
    wanted &&
    dimensionsToBind(left.tensor, wanted, left.subscripts.length).map((dimension) => wanted[dimension]!);
  const before = accumulates ? tensors.get(left.tensor)!.shape : undefined;
  if (given !== undefined && before !== undefined && given.join() !== before.join()) {
    throw new InputError({
      message: `${left.tensor} is ${before.join("×")}, so += can't make it ${given.join("×")}`,
    });
  }
  const known = before ?? given;
  const { indices, outputShape, requirements } = deriveSizes(
    statement,
    (name) => numbers(tensors.get(name)!.shape),
    known && numbers(known),
  );
  const shape = values(outputShape);
  if (!shape.every((size) => Number.isInteger(size) && size >= 0 && size <= maxSize)) {
    throw new InputError({
      message: `${left.tensor} can't be ${shape.join("×")}: dimensions are whole, from 0 to ${maxSize}`,
    });
  }
  const broken = requirements.find(({ condition }) => (condition as Constant).value === 0);
  if (broken !== undefined) throw new InputError({ message: broken.message() });
  return { shape, indices, sizes: values(indices.values()) };
}
