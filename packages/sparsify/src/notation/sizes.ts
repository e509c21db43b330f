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
import { type Affine, plainIndex, showAffine } from "./affine";
import type { Statement } from "./statement";
import { type Access, accessesOf, freeIndices, show } from "./term";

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
}

interface Use {
  readonly access: Access;
  readonly subscript: Affine;
  readonly size: Expr;
}

const number = (value: number) => constant("f64", value);
const shown = (expr: Expr) => (expr.kind === "constant" ? String(expr.value) : "?");

/** The least and greatest value of a subscript, leaving out the indices that have no size yet. */
function extremes({ constant: start, terms }: Affine, sizes: ReadonlyMap<string, Expr>): [Expr, Expr] {
  let [least, greatest]: [Expr, Expr] = [number(start), number(start)];
  for (const [index, coefficient] of terms) {
    const reach = mul(sub(sizes.get(index) ?? number(1), 1), coefficient);
    if (coefficient < 0) least = add(least, reach);
    else greatest = add(greatest, reach);
  }
  return [least, greatest];
}

/** Gives some index the largest size that keeps its subscripts in range. False if none can be sized. */
function sizeByRange(uses: readonly Use[], sizes: Map<string, Expr>): boolean {
  const onlyUnknown = ({ subscript }: Use) => {
    const unknown = [...subscript.terms.keys()].filter((index) => !sizes.has(index));
    return unknown.length === 1 ? unknown[0] : undefined;
  };
  const index = uses.map(onlyUnknown).find((unknown) => unknown !== undefined);
  if (index === undefined) return false;
  const largest = uses
    .filter((use) => onlyUnknown(use) === index)
    .map(({ subscript, size }) => {
      const coefficient = subscript.terms.get(index)!;
      const [least, greatest] = extremes(subscript, sizes);
      const room = coefficient < 0 ? least : sub(sub(size, 1), greatest);
      return add(operation("floor", div(room, Math.abs(coefficient))), 1);
    });
  sizes.set(index, max(largest.reduce(min), 0));
  return true;
}

function inRange({ access, subscript, size }: Use, sizes: ReadonlyMap<string, Expr>): Requirement {
  const [least, greatest] = extremes(subscript, sizes);
  const indices = [...subscript.terms.keys()];
  const empty = any(indices.map((index) => eq(sizes.get(index)!, 0)));
  const given = () => indices.map((index) => `, with ${index} of size ${shown(sizes.get(index)!)}`).join("");
  return {
    condition: or(empty, all([ge(least, 0), lt(greatest, size)])),
    message: () =>
      `subscript ${showAffine(subscript)} of ${show(access)} runs from ${shown(least)} to ${shown(greatest)}` +
      `${given()}, but that dimension has size ${shown(size)}`,
  };
}

/** All shapes are f64. Throws an `InputError` if they leave the size of an index open. */
export function deriveSizes(
  { left, right }: Statement,
  shapeOf: (input: string) => readonly Expr[],
  outputShape: readonly Expr[] | undefined,
): Sizes {
  const usesOf = (access: Access, shape: readonly Expr[]) =>
    shape.map((size, dimension): Use => ({ access, subscript: access.subscripts[dimension]!, size }));
  const accesses = accessesOf(right);
  const uses = [
    ...accesses.flatMap((access) => usesOf(access, shapeOf(access.tensor))),
    ...usesOf(left, outputShape ?? []),
  ];
  const sizes = new Map<string, Expr>();
  const firstUses = new Map<string, Use>();
  const requirements: Requirement[] = [];
  for (const use of uses) {
    const index = plainIndex(use.subscript);
    if (index === undefined) continue;
    const first = firstUses.get(index);
    if (first === undefined) {
      firstUses.set(index, use);
      sizes.set(index, use.size);
    } else {
      const where = ({ access, size }: Use) => `${shown(size)} in ${show(access)}`;
      requirements.push({
        condition: eq(first.size, use.size),
        message: () => `index ${index} has size ${where(first)}, but ${where(use)}`,
      });
    }
  }
  const ranged = uses.filter((use) => plainIndex(use.subscript) === undefined);
  while (sizeByRange(ranged, sizes));
  const open = [left, ...accesses].flatMap(freeIndices).find((index) => !sizes.has(index));
  if (open !== undefined) {
    throw new InputError({
      message: `the inputs don't determine the size of index ${open}`,
      ...(outputShape === undefined &&
        left.subscripts.length > 0 && {
          help: `Give the shape of ${left.tensor}: --shape ${left.tensor}=SIZES, or the shape option.`,
        }),
    });
  }
  const extent = (subscript: Affine) =>
    sizes.get(plainIndex(subscript) ?? "") ?? max(add(extremes(subscript, sizes)[1], 1), 0);
  const shape = outputShape ?? left.subscripts.map(extent);
  const placed =
    outputShape === undefined
      ? usesOf(left, shape).filter((use) => plainIndex(use.subscript) === undefined)
      : [];
  requirements.push(...[...ranged, ...placed].map((use) => inRange(use, sizes)));
  return { indices: sizes, outputShape: shape, requirements };
}
