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

/** The `.mtx` files of a folder, then the two large generated matrices. */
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

/** Entries at uniform places, the same in every run. */
function randomMatrix(size: number, entries: number): Tensor {
  let state = 1;
  // The Lehmer generator of Park and Miller.
  const next = () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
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
