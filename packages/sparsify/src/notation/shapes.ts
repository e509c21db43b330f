/** The sizes of a script's indices and tensors, as numbers. */
import { InputError } from "@x/base";
import { keptDimensions, maxSize } from "@x/tensor/internal";
import { constant } from "../code/expressions";
import type { Constant, Expr } from "../code/ir";
import { offsetScalars, type Script } from "./script";
import { deriveSizes, extremes, inputsGiveShape } from "./sizes";
import type { Statement } from "./statement";
import { type Gather, gathersOf, indicesOf, plainIndex } from "./subscript";
import { accessesOf } from "./term";

/** The size of each dimension of a tensor. */
export type Shape = readonly number[];

/** The sizes in one run of a kernel. */
export interface Sizes {
  /** The size of each index, for each statement. */
  readonly indices: readonly ReadonlyMap<string, number>[];
  /** The shape of each input. */
  readonly inputs: ReadonlyMap<string, Shape>;
  /** The shape of each tensor that is computed, after the last statement. */
  readonly results: ReadonlyMap<string, Shape>;
}

/** What sizes follow from, besides the shapes of the inputs. */
export interface SizeOptions {
  /** The shape of the result, where the inputs don't determine it. */
  readonly shape?: Shape | undefined;
  /** The values of the scalars in subscripts. One that is left out is 0. */
  readonly scalars?: Readonly<Record<string, number>> | undefined;
  /** The size of an index that no shape gives. With it, an input whose shape is left out gets the least that fits. */
  readonly defaultSize?: number | undefined;
}

/** The dimensions that remain of a tensor when it is bound to a name of this order. */
export function dimensionsToBind(name: string, shape: Shape, order: number): number[] {
  const kept = keptDimensions(shape, order);
  if (kept !== undefined) return kept;
  const given = ["a scalar", `a vector of ${shape[0]}`][shape.length] ?? `a ${shape.join("×")} tensor`;
  throw new InputError({ message: `${name} has order ${order} in the expression, but was given ${given}` });
}

const number = (value: number) => constant("f64", value);
const numberOf = (expr: Expr) => (expr as Constant).value as number;

/** Gives a shape to each tensor of the statement that has none, and returns one for its result. */
function chooseShapes(
  statement: Statement,
  shapes: Map<string, Shape>,
  { scalars, defaultSize }: SizeOptions,
): Shape {
  const { left, right, accumulates } = statement;
  const accesses = [...(accumulates ? [left] : []), ...accessesOf(right)];
  const read = [...accesses, ...gathersOf([left, ...accesses].flatMap(({ subscripts }) => subscripts))];
  const sizes = new Map(offsetScalars(statement).map((name) => [name, number(scalars?.[name] ?? 0)]));
  for (const index of [left, ...read].flatMap(({ subscripts }) => subscripts.flatMap(indicesOf)))
    sizes.set(index, number(defaultSize!));
  for (const { tensor, subscripts } of read)
    for (const [dimension, size] of shapes.get(tensor)?.entries() ?? [])
      sizes.set(plainIndex(subscripts[dimension]!) ?? "", number(size));
  const reach = ({ subscripts }: Gather) =>
    subscripts.map((subscript) =>
      subscript.gather || subscript.clipped ? defaultSize! : numberOf(extremes(subscript, sizes)[1]) + 1,
    );
  for (const { tensor } of read) {
    const reaches = read.filter((other) => other.tensor === tensor).map(reach);
    if (!shapes.has(tensor))
      shapes.set(
        tensor,
        reaches[0]!.map((_, dimension) => Math.max(0, ...reaches.map((shape) => shape[dimension]!))),
      );
  }
  return reach(left);
}

/** Throws an `InputError` if the shapes don't fit together, or leave a size open. */
export function sizesOf(script: Script, given: ReadonlyMap<string, Shape>, options: SizeOptions): Sizes {
  const bound = (name: string, shape: Shape) =>
    dimensionsToBind(name, shape, script.orders.get(name)!).map((dimension) => shape[dimension]!);
  const shapes = new Map([...given].map(([name, shape]): [string, Shape] => [name, bound(name, shape)]));
  for (const { name, order } of script.inputs) {
    if (order === 0) shapes.set(name, []);
    if (!shapes.has(name) && options.defaultSize === undefined)
      throw new InputError({ message: `no shape was given for ${name}` });
  }
  const [inputs, results] = [new Map<string, Shape>(), new Map<string, Shape>()];
  const indices = script.statements.map((statement, at) => {
    const { left, accumulates } = statement;
    const chosen = options.defaultSize === undefined ? undefined : chooseShapes(statement, shapes, options);
    for (const { name } of script.inputs)
      if (!results.has(name) && shapes.has(name)) inputs.set(name, shapes.get(name)!);
    const isLast = at === script.statements.length - 1;
    const wanted = !isLast
      ? undefined
      : options.shape
        ? bound(left.tensor, options.shape)
        : inputsGiveShape(statement)
          ? undefined
          : chosen;
    const before = accumulates ? shapes.get(left.tensor) : undefined;
    if (wanted !== undefined && before !== undefined && wanted.join() !== before.join())
      throw new InputError({
        message: `${left.tensor} is ${before.join("×")}, so += can't make it ${wanted.join("×")}`,
      });
    const derived = deriveSizes(statement, {
      shapeOf: (name) => shapes.get(name)!.map(number),
      scalar: (name) => number(options.scalars?.[name] ?? 0),
      outputShape: wanted?.map(number),
    });
    const shape = derived.outputShape.map(numberOf);
    const broken = derived.requirements.find(({ condition }) => numberOf(condition) === 0);
    const isValid = (sizes: Shape) =>
      sizes.every((size) => Number.isInteger(size) && size >= 0 && size <= maxSize);
    if (!isValid(wanted ?? []) || (broken === undefined && !isValid(shape)))
      throw new InputError({
        message: `${left.tensor} can't be ${shape.join("×")}: dimensions are whole, from 0 to ${maxSize}`,
      });
    if (broken !== undefined) throw new InputError({ message: broken.message() });
    shapes.set(left.tensor, shape);
    results.set(left.tensor, shape);
    return new Map([...derived.indices].map(([index, size]) => [index, numberOf(size)]));
  });
  return { indices, inputs, results };
}
