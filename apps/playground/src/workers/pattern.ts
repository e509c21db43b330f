import { entries, type Scalar, type Tensor } from "@x/tensor";

/** A larger tensor is drawn with several entries to a cell. */
const MAX_CELLS = 96;
const LISTED = 6;

/** What the page shows of a tensor. */
export interface Pattern {
  readonly name: string;
  readonly shape: readonly number[];
  readonly nonzeros: number;
  /** The size of the picture, which spans the first two dimensions. A vector is one row. */
  readonly rows: number;
  readonly columns: number;
  /** For each cell, row by row, whether it holds a nonzero. */
  readonly cells: Uint8Array;
  /** The first nonzeros, such as `A(1,2) = 5`, with coordinates from 1 as in the files. */
  readonly first: readonly string[];
}

function printScalar(value: Scalar): string {
  const print = (part: number | bigint): string =>
    `${typeof part === "bigint" ? part : Number(part.toPrecision(7))}`;
  return typeof value === "object"
    ? `${print(value.re)}${value.im < 0 ? "" : "+"}${print(value.im)}i`
    : print(value);
}

/** Summarises a tensor for the page. */
export function patternOf(name: string, tensor: Tensor): Pattern {
  const { shape } = tensor;
  const [height = 1, width = 1] = shape.length === 1 ? [1, ...shape] : shape;
  const scale = Math.max(Math.ceil(Math.max(height, width) / MAX_CELLS), 1);
  const [rows, columns] = [Math.ceil(height / scale), Math.ceil(width / scale)];
  const cells = new Uint8Array(rows * columns);
  const first: string[] = [];
  let nonzeros = 0;
  for (const [place, value] of entries(tensor)) {
    const isZero = typeof value === "object" ? value.re === 0 && value.im === 0 : Number(value) === 0;
    if (isZero && shape.length > 0) continue;
    const [row = 0, column = 0] = shape.length === 1 ? [0, ...place] : place;
    cells[Math.floor(row / scale) * columns + Math.floor(column / scale)] = 1;
    const subscripts = shape.length === 0 ? "" : `(${place.map((coordinate) => coordinate + 1)})`;
    if (nonzeros++ < LISTED) first.push(`${name}${subscripts} = ${printScalar(value)}`);
  }
  return { name, shape, nonzeros, rows, columns, cells, first };
}
