import type { Block } from "../code/block";
import { any, constant, load, ne, select } from "../code/expressions";
import type { Expr, Variable } from "../code/ir";

/** One element of a tensor, as code: its real part, then its imaginary part if it is complex. */
export type Value = readonly [Expr] | readonly [Expr, Expr];

export function mapParts(value: Value, map: (part: Expr, at: number) => Expr): Value {
  return value.length === 1 ? [map(value[0], 0)] : [map(value[0], 0), map(value[1], 1)];
}

export function asComplex(value: Value): readonly [Expr, Expr] {
  return [value[0], value[1] ?? constant("f64", 0)];
}

/** The two values, both complex if either is. */
export function alike(a: Value, b: Value): [Value, Value] {
  return a.length === b.length ? [a, b] : [asComplex(a), asComplex(b)];
}

export function named(block: Block, hint: string, value: Value): Value {
  return mapParts(value, (part, at) =>
    block.let(value.length === 1 ? hint : `${hint}_${["re", "im"][at]}`, part),
  );
}

export function selectValue(condition: Expr, chosen: Value, otherwise: Value): Value {
  const [a, b] = alike(chosen, otherwise);
  return mapParts(a, (part, at) => select(condition, part, b[at]!));
}

export function differs(first: Value, second: Value): Expr {
  const [a, b] = alike(first, second);
  return any(a.map((part, at) => ne(part, b[at]!)));
}

export function loadValue(array: Variable, position: Expr): Value {
  return array.element === "complex"
    ? [load(array, position), load(array, position, 1)]
    : [load(array, position)];
}

export function storeValue(block: Block, array: Variable, position: Expr, value: Value): void {
  // The second part may read what the first one overwrites.
  const parts = array.element === "complex" ? named(block, "value", asComplex(value)) : value;
  for (const [offset, part] of parts.entries()) block.store(array, position, part, offset);
}
