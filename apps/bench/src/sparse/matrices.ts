import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { convert, fromCoo, type Tensor, toCoo } from "@x/tensor";
import { readTensor } from "@x/tensor/node";

export interface Input {
  readonly name: string;
  /** Absent for a generated matrix. */
  readonly path?: string;
  load(): Tensor;
}

/** The `.mtx` files of a folder, then the generated matrices. */
export function listInputs(folder: string | undefined): Input[] {
  const paths =
    folder === undefined
      ? []
      : readdirSync(folder)
          .filter((name) => name.endsWith(".mtx"))
          .sort()
          .map((name) => join(folder, name));
  return [
    ...paths.map((path) => ({
      name: basename(path, ".mtx"),
      path,
      load: () => convert(readTensor(path), "csr"),
    })),
    { name: "banded", load: () => bandedMatrix(60_000, 5) },
    { name: "skewed", load: () => skewedMatrix(60_000) },
    { name: "laplacian", load: () => laplacian(1000) },
    { name: "random", load: () => randomMatrix(200_000, 2_000_000) },
  ];
}

/** The five-point stencil on a square grid. */
export function laplacian(side: number): Tensor {
  const [rows, columns, values]: [number[], number[], number[]] = [[], [], []];
  const add = (row: number, column: number) => {
    rows.push(row);
    columns.push(column);
    values.push(row === column ? 4 : -1);
  };
  const size = side * side;
  for (let point = 0; point < size; point++) {
    if (point >= side) add(point, point - side);
    if (point % side > 0) add(point, point - 1);
    add(point, point);
    if (point % side < side - 1) add(point, point + 1);
    if (point < size - side) add(point, point + side);
  }
  return fromCoo({ shape: [size, size], coordinates: [rows, columns], values }, { format: "csr" });
}

/** Numbers between 0 and 1 from the Lehmer generator of Park and Miller, the same in every run. */
export function randomNumbers(seed = 1): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

function fromRows(size: number, columnsOf: (row: number) => number[], next: () => number): Tensor {
  const lists = Array.from({ length: size }, (_, row) => columnsOf(row));
  const [rows, columns] = [lists.flatMap((list, row) => list.map(() => row)), lists.flat()];
  return fromCoo(
    { shape: [size, size], coordinates: [rows, columns], values: rows.map(() => next() + 0.5) },
    { format: "csr" },
  );
}

/** Every entry within `reach` of the diagonal. */
function bandedMatrix(size: number, reach: number): Tensor {
  const band = (row: number) => Array.from({ length: 2 * reach + 1 }, (_, at) => row + at - reach);
  return fromRows(size, (row) => band(row).filter((column) => column >= 0 && column < size), randomNumbers());
}

/** Like a web graph: row lengths follow a power law, from 3 to 2,000, and low columns are the likeliest. */
function skewedMatrix(size: number): Tensor {
  const next = randomNumbers(12345);
  const length = () => Math.min(2000, 3.5 / next() ** (2 / 3));
  return fromRows(size, () => Array.from({ length: length() }, () => Math.floor(size * next() ** 2)), next);
}

/** Entries at uniform places. */
export function randomMatrix(size: number, entries: number, seed = 1): Tensor {
  const next = randomNumbers(seed);
  const coordinates = [0, 1].map(() => new Int32Array(entries).map(() => next() * size));
  const values = new Float64Array(entries).map(() => next() + 0.5);
  return fromCoo({ shape: [size, size], coordinates, values }, { format: "csr" });
}

/** Each row moved down by one, so that its pattern partly overlaps the original's. */
export function shiftRows(matrix: Tensor): Tensor {
  const { shape, coordinates, values } = toCoo(matrix);
  const rows = coordinates[0]!.map((row) => (row + 1) % shape[0]!);
  return fromCoo({ shape, coordinates: [rows, coordinates[1]!], values }, { format: "csr" });
}
