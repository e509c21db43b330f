import { entries, type Scalar, type Tensor, type ValueType } from "@x/tensor";

/** A larger tensor is drawn with several entries to a cell. */
const MAX_CELLS = 96;
const LISTED = 6;

/** What the page shows of a tensor. */
export interface Pattern {
  readonly name: string;
  readonly shape: readonly number[];
  /** The value of an element that is no entry: 0, or such as ∞ under min-plus. */
  readonly absent: string;
  /** How many elements have another value. */
  readonly count: number;
  /** The size of the picture, which spans the first two dimensions. A vector is one row. */
  readonly rows: number;
  readonly columns: number;
  /** For each cell, row by row, whether it holds an entry. */
  readonly cells: Uint8Array;
  /** The first entries, such as `A(0,2) = 5`, with coordinates from 0 as in subscripts. */
  readonly first: readonly string[];
}

function printScalar(value: Scalar): string {
  const print = (part: number | bigint): string =>
    `${typeof part === "bigint" ? part : Number(part.toPrecision(7))}`.replace("Infinity", "∞");
  return typeof value === "object"
    ? `${print(value.re)}${value.im < 0 ? "" : "+"}${print(value.im)}i`
    : print(value);
}

/** In integers, an infinite zero is the extreme value. */
function inType(zero: number, type: ValueType): number | bigint {
  if (Number.isFinite(zero) || (type !== "i32" && type !== "i64")) return zero;
  const limit = 1n << (type === "i32" ? 31n : 63n);
  return zero > 0 ? limit - 1n : -limit;
}

/**
 * Summarises a tensor for the page.
 * @param zero The semiring's, which is what an absent entry stands for unless the tensor has a fill of its own.
 */
export function patternOf(name: string, tensor: Tensor, zero: number): Pattern {
  const { shape, type, fill = inType(zero, type) } = tensor;
  const isAbsent = (value: Scalar): boolean =>
    typeof value === "object" ? value.re === Number(fill) && value.im === 0 : value >= fill && value <= fill;
  const [height = 1, width = 1] = shape.length === 1 ? [1, ...shape] : shape;
  const scale = Math.max(Math.ceil(Math.max(height, width) / MAX_CELLS), 1);
  const [rows, columns] = [Math.ceil(height / scale), Math.ceil(width / scale)];
  const cells = new Uint8Array(rows * columns);
  const first: string[] = [];
  let count = 0;
  for (const [place, value] of entries(tensor)) {
    if (isAbsent(value) && shape.length > 0) continue;
    const [row = 0, column = 0] = shape.length === 1 ? [0, ...place] : place;
    cells[Math.floor(row / scale) * columns + Math.floor(column / scale)] = 1;
    const subscripts = shape.length === 0 ? "" : `(${place})`;
    if (count++ < LISTED) first.push(`${name}${subscripts} = ${printScalar(value)}`);
  }
  return { name, shape, absent: printScalar(fill), count, rows, columns, cells, first };
}
