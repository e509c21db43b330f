import type { TensorKind } from "../algebra/sparsity";
import { asComplex } from "../algebra/value";
import type { Block } from "../code/block";
import { add, array, constant, convert, index, load, max, mul, sub } from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import type { Context, Storage } from "./context";

/** Names the arrays of a tensor, whose levels have the given sizes. */
export function declareStorage(name: string, { format, type }: TensorKind, sizes: readonly Expr[]): Storage {
  return {
    sizes,
    positions: format.levels.map((kind, level) =>
      kind === "compressed" ? array(`${name}_pos${level}`, "position") : undefined,
    ),
    coordinates: format.levels.map((kind, level) =>
      kind === "dense" ? undefined : array(`${name}_crd${level}`, "coordinate"),
    ),
    values: array(`${name}_values`, type),
  };
}

/** The number of positions below so many levels. */
export function positionCount({ sizes, positions, coordinates }: Storage, levels: number): Expr {
  return sizes.slice(0, levels).reduce((parents: Expr, size, level) => {
    if (positions[level] !== undefined) return load(positions[level], parents);
    return coordinates[level] === undefined ? mul(parents, size) : parents;
  }, index(1));
}

/** The number of stored values, as an f64. */
export function entriesOf(storage: Storage): Expr {
  return convert(positionCount(storage, storage.sizes.length), "f64");
}

/** The product of sizes, as an f64. */
export function volumeOf(sizes: readonly Expr[]): Expr {
  return sizes.reduce((volume, size) => mul(volume, convert(size, "f64")), constant("f64", 1));
}

/** Sets the first values of an array to the value of an absent entry. */
export function fillWithZero({ arithmetic }: Context, block: Block, values: Variable, count: Expr): void {
  block.fill(values, count, values.element === "complex" ? asComplex(arithmetic.zero) : arithmetic.zero);
}

/** Lowers the ends of some fibres by `shift`, and makes those that no loop visited empty. */
export function closeFibres(
  block: Block,
  fibres: Variable,
  from: Expr,
  to: Expr,
  shift: Expr,
  start: Expr = load(fibres, from),
): void {
  const end = block.mutable("end", start);
  block.for("p", from, to, (body, at) => {
    body.assign(end, max(end, sub(load(fibres, add(at, 1)), shift)));
    body.store(fibres, add(at, 1), end);
  });
}
