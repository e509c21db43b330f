/**
 * Derives the size of each index from the shapes of the tensors. It computes on expressions, so the same
 * rules give numbers and messages to the runtime, and code to the exported kernels.
 */
import { InputError } from "@x/base";
import {
  add,
  all,
  any,
  constant,
  div,
  eq,
  ge,
  lt,
  max,
  min,
  mul,
  operation,
  or,
  sub,
} from "../code/expressions";
import type { Expr } from "../code/ir";
import { offsetScalars, subscriptsOf } from "./script";
import type { Statement } from "./statement";
import {
  dimensionIndex,
  type Gather,
  gathersOf,
  plainIndex,
  type Subscript,
  showGather,
  showSubscript,
} from "./subscript";
import { accessesOf, freeIndices } from "./term";

/** Says whether shapes fit. The message can be asked for only if they are constants. */
export interface Requirement {
  readonly condition: Expr;
  message(): string;
}

export interface Sizes {
  /** As f64, in which no product of a size and a coefficient overflows. */
  readonly indices: ReadonlyMap<string, Expr>;
  readonly outputShape: readonly Expr[];
  readonly requirements: readonly Requirement[];
  /** The names in offsets: the value of each scalar, and the size of each dimension. */
  readonly symbols: ReadonlyMap<string, Expr>;
}

/** What sizes follow from, all as f64. */
export interface Givens {
  shapeOf(tensor: string): readonly Expr[];
  scalar(name: string): Expr;
  readonly outputShape: readonly Expr[] | undefined;
}

interface Use {
  readonly access: Gather;
  readonly subscript: Subscript;
  readonly size: Expr;
}

const number = (value: number) => constant("f64", value);
const shown = (expr: Expr) => (expr.kind === "constant" ? String(expr.value) : "?");

/** The least and greatest value of a subscript, leaving out the indices that have no size yet. */
export function extremes(
  { constant: start, coefficients, offset }: Subscript,
  sizes: ReadonlyMap<string, Expr>,
): [Expr, Expr] {
  let least: Expr = number(Number(start));
  for (const [name, factor] of offset?.coefficients ?? [])
    least = add(least, mul(sizes.get(name)!, Number(factor)));
  let greatest = least;
  for (const [index, coefficient] of coefficients) {
    const reach = mul(sub(sizes.get(index) ?? number(1), 1), Number(coefficient));
    if (coefficient < 0) least = add(least, reach);
    else greatest = add(greatest, reach);
  }
  return [least, greatest];
}

/** Gives some index the largest size that keeps its subscripts in range. False if none can be sized. */
function sizeByRange(uses: readonly Use[], sizes: Map<string, Expr>): boolean {
  const onlyUnknown = ({ subscript }: Use) => {
    const unknown = [...subscript.coefficients.keys()].filter((index) => !sizes.has(index));
    return unknown.length === 1 ? unknown[0] : undefined;
  };
  const index = uses.map(onlyUnknown).find((unknown) => unknown !== undefined);
  if (index === undefined) return false;
  const largest = uses
    .filter((use) => onlyUnknown(use) === index)
    .map(({ subscript, size }) => {
      const coefficient = Number(subscript.coefficients.get(index));
      const [least, greatest] = extremes(subscript, sizes);
      const room = coefficient < 0 ? least : sub(sub(size, 1), greatest);
      return add(operation("floor", div(room, Math.abs(coefficient))), 1);
    });
  sizes.set(index, max(largest.reduce(min), 0));
  return true;
}

function inRange({ access, subscript, size }: Use, sizes: ReadonlyMap<string, Expr>): Requirement {
  const [least, greatest] = extremes(subscript, sizes);
  const indices = [...subscript.coefficients.keys()];
  const empty = any(indices.map((index) => eq(sizes.get(index)!, 0)));
  const given = () => indices.map((index) => `, with ${index} of size ${shown(sizes.get(index)!)}`).join("");
  return {
    condition: or(empty, all([ge(least, 0), lt(greatest, size)])),
    message: () =>
      `subscript ${showSubscript(subscript)} of ${showGather(access)} runs from ${shown(least)} to ${shown(greatest)}` +
      `${given()}, but that dimension has size ${shown(size)}`,
  };
}

function isWhole(name: string, value: Expr): Requirement {
  return {
    condition: all([eq(value, operation("floor", value)), lt(operation("abs", value), 2 ** 31)]),
    message: () =>
      `${name} is in a subscript, so it must be a whole number below 2^31, but it is ${shown(value)}`,
  };
}

/** Throws an `InputError` if the shapes leave the size of an index open. */
export function deriveSizes(statement: Statement, givens: Givens): Sizes {
  const { left, right, accumulates } = statement;
  const outputShape = accumulates ? givens.shapeOf(left.tensor) : givens.outputShape;
  const usesOf = (access: Gather, shape: readonly Expr[]) =>
    shape.map((size, dimension): Use => ({ access, subscript: access.subscripts[dimension]!, size }));
  const accesses = accessesOf(right);
  const read = [...accesses, ...gathersOf([left, ...accesses].flatMap(({ subscripts }) => subscripts))];
  const symbols = new Map<string, Expr>();
  const requirements: Requirement[] = [];
  for (const { tensor } of read)
    for (const [dimension, size] of givens.shapeOf(tensor).entries())
      symbols.set(dimensionIndex(tensor, dimension), size);
  for (const name of offsetScalars(statement)) {
    symbols.set(name, givens.scalar(name));
    requirements.push(isWhole(name, symbols.get(name)!));
  }
  const uses = [
    ...read.flatMap((access) => usesOf(access, givens.shapeOf(access.tensor))),
    ...usesOf(left, outputShape ?? []),
  ];
  const sizes = new Map(symbols);
  const firstUses = new Map<string, { size: Expr; place(): string }>();
  const ranged: Use[] = [];
  for (const use of uses) {
    const { subscript, access } = use;
    const { stack, gather } = subscript;
    const index = wholeIndex(subscript);
    // The kernel checks the values of a gather.
    if (index === undefined && gather === undefined) ranged.push(use);
    if (index === undefined) continue;
    const size = stack?.map((dimension) => symbols.get(dimension)!).reduce(add) ?? use.size;
    const place = () => `${shown(size)} in ${stack === undefined ? showGather(access) : "concat"}`;
    const first = firstUses.get(index);
    if (first === undefined) {
      firstUses.set(index, { size, place });
      sizes.set(index, size);
    } else {
      requirements.push({
        condition: eq(first.size, size),
        message: () => `index ${index} has size ${first.place()}, but ${place()}`,
      });
    }
    if (stack !== undefined)
      requirements.push({
        condition: lt(size, 2 ** 31),
        message: () => `index ${index} has size ${place()}, which is past the limit`,
      });
  }
  while (sizeByRange(ranged, sizes));
  const open = [left, ...accesses].flatMap(freeIndices).find((index) => !sizes.has(index));
  const scattersOpenly = outputShape === undefined && gathersOf(left.subscripts).length > 0;
  if (open !== undefined || scattersOpenly) {
    throw new InputError({
      message: `the inputs don't determine the size of ${open === undefined ? left.tensor : `index ${open}`}`,
      ...(outputShape === undefined &&
        left.subscripts.length > 0 && {
          help: `Give the shape of ${left.tensor}: --shape ${left.tensor}=SIZES, or the shape option.`,
        }),
    });
  }
  const extent = (subscript: Subscript) =>
    sizes.get(plainIndex(subscript) ?? "") ?? max(add(extremes(subscript, sizes)[1], 1), 0);
  const shape = outputShape ?? left.subscripts.map(extent);
  const placed =
    outputShape === undefined
      ? usesOf(left, shape).filter((use) => plainIndex(use.subscript) === undefined)
      : [];
  requirements.push(...[...ranged, ...placed].map((use) => inRange(use, sizes)));
  const indices = new Map([...sizes].filter(([name]) => !symbols.has(name)));
  return { indices, outputShape: shape, requirements, symbols };
}

/** Whether each dimension of the output is as long as some dimension of an input, or as several that are stacked. */
export function inputsGiveShape(statement: Statement): boolean {
  const { left, accumulates } = statement;
  const sized = subscriptsOf(statement).slice(left.subscripts.length).map(wholeIndex);
  return (
    accumulates ||
    left.subscripts.map(plainIndex).every((index) => index !== undefined && sized.includes(index))
  );
}

/** The index whose size the subscript gives. */
function wholeIndex(subscript: Subscript): string | undefined {
  return subscript.stack === undefined ? plainIndex(subscript) : [...subscript.coefficients.keys()][0];
}
