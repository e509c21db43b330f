/** Everyday operations, as a user writes them. peers/scipy_operations.py has SciPy's, by the same names. */

import { compile } from "@x/sparsify";
import { convert, fromCoo, fromCsr, fromDense, type Tensor, toCoo, toCsr, toDense } from "@x/tensor";
import { laplacian, randomMatrix, randomNumbers } from "../sparse/matrices";
import { denseOperand } from "../sparse/problem";

export type Operands = ReturnType<typeof operandsOf>;

/** A and B have ten entries in a row, and P three. The files of both sides are named after these. */
export function operandsOf(size: number) {
  const next = randomNumbers(777);
  const coordinates = (count: number) => new Int32Array(count).map(() => next() * size);
  const A = randomMatrix(size, 10 * size, 11);
  const chosen = coordinates(Math.min(1000, size / 10));
  const ones = new Float64Array(chosen.length).fill(1);
  const vector = (values: Int32Array | Float64Array) => fromDense([values.length], values);
  const side = Math.min(size / 5, 1500);
  // A grid's Laplacian, shifted so that conjugate gradients take about a hundred steps. Nodes past the grid stand alone.
  const grid = toCoo(laplacian(Math.floor(Math.sqrt(size))));
  const L = compile("L(i,j) = G(i,j) + 0.1 * (i == j)").run({ G: fromCoo({ ...grid, shape: [size, size] }) });
  const E = randomMatrix(side, 10 * side, 14);
  return {
    ...{
      A,
      B: randomMatrix(size, 10 * size, 12),
      P: randomMatrix(size, 3 * size, 13),
      E,
      D: convert(E, "dense"),
    },
    ...{ x: denseOperand(size), y: vector(new Float64Array(size).map(next)), X: denseOperand(size, 16) },
    ...{ L, W: denseOperand(16, 16), a: denseOperand(16), b: vector(new Float64Array(16).map(next)) },
    p: vector(chosen),
    s: fromCoo({ shape: [size], coordinates: [chosen], values: ones }),
    S: fromCoo({
      shape: [chosen.length, size],
      coordinates: [chosen.map((_, at) => at), chosen],
      values: ones,
    }),
    rows: vector(coordinates(A.values.length)),
    columns: vector(coordinates(A.values.length)),
  };
}

export interface Statement {
  readonly source: string;
  readonly formats?: Readonly<Record<string, string>>;
  shape?(size: number): number[];
}

/** Something that `@x/tensor` does. `result` makes a tensor of what it gives, outside the timing. */
export interface Conversion<T = unknown> {
  convert(operands: Operands): T;
  result(converted: T): Tensor;
}

const conversion = <T>(run: (operands: Operands) => T, result: (converted: T) => Tensor): Conversion<T> => ({
  convert: run,
  result,
});
const same = (tensor: Tensor) => tensor;

export const operations: Readonly<Record<string, string | Statement | Conversion>> = {
  spmv: "z(i) = A(i,j) * x(j)",
  "spmv-transposed": "z(j) = A(i,j) * x(i)",
  residual: "z(i) = y(i) - A(i,j) * x(j)",
  "quadratic-form": "z = x(i) * A(i,j) * x(j)",
  "two-products": "z(i) = A(i,j) * B(j,k) * x(k)",
  "sparse-vector": "z(j) = s(i) * A(i,j)",
  spmm: "Z(i,k) = A(i,j) * X(j,k)",
  "spmm-transposed": "Z(j,k) = A(i,j) * X(i,k)",
  spgemm: "Z(i,j) = A(i,k) * P(k,j)",
  gram: "Z(i,j) = P(k,i) * P(k,j)",
  sddmm: "Z(i,j) = A(i,j) * X(i,k) * X(j,k)",
  add: "Z(i,j) = A(i,j) + B(i,j)",
  combination: "Z(i,j) = 2 * A(i,j) - 3 * B(i,j)",
  symmetrise: "Z(i,j) = A(i,j) + A(j,i)",
  multiply: "Z(i,j) = A(i,j) * B(i,j)",
  maximum: "Z(i,j) = max(A(i,j), B(i,j))",
  scale: "Z(i,j) = 2 * A(i,j)",
  divide: "Z(i,j) = A(i,j) / 3",
  sqrt: "Z(i,j) = sqrt(A(i,j))",
  square: "Z(i,j) = pow(A(i,j), 2)",
  threshold: "Z(i,j) = A(i,j) * (A(i,j) > 1)",
  "scale-rows": "Z(i,j) = x(i) * A(i,j)",
  "scale-columns": "Z(i,j) = A(i,j) * x(j)",
  "normalise-rows": "Z(i,j) = stored(A(i,j) / sum(k, A(i,k)))",
  softmax:
    "m(i) = max(j, stored(A(i,j))); W(i,j) = stored(exp(A(i,j) - m(i))); Z(i,j) = stored(W(i,j) / sum(k, W(i,k)))",
  "row-sums": "z(i) = A(i,j)",
  "column-sums": "z(j) = A(i,j)",
  "row-maxima": "z(i) = max(j, A(i,j))",
  total: "z = A(i,j)",
  norm: "z = sqrt(sum(i, j, A(i,j) * A(i,j)))",
  diagonal: "z(i) = A(i,i)",
  laplacian: "Z(i,j) = x(i) * (i == j) - A(i,j)",
  "add-identity": "Z(i,j) = A(i,j) + (i == j)",
  "lower-triangle": "Z(i,j) = A(i,j) * (i >= j)",
  "one-row": "z(j) = A(7,j)",
  "row-range": { source: "Z(i,j) = A(i+100,j)", shape: (size) => [500, size] },
  "column-range": { source: "Z(i,j) = A(i,j+100)", shape: (size) => [size, 500] },
  "chosen-rows": "Z(i,j) = A(p(i),j)",
  "chosen-rows-by-matrix": "Z(i,j) = S(i,k) * A(k,j)",
  "chosen-columns": "Z(i,j) = A(i,p(j))",
  "stack-rows": "Z(i,j) = concat(i, A(i,j), B(i,j))",
  "stack-columns": "Z(i,j) = concat(j, A(i,j), B(i,j))",
  transpose: { source: "Z(i,j) = A(j,i)", formats: { Z: "csr" } },
  dot: "z = x(i) * y(i)",
  axpy: "z(i) = y(i) + 0.5 * x(i)",
  "from-csr": conversion(({ A }) => fromCsr(toCsr(A)), same),
  "from-triplets": conversion(
    ({ A, rows, columns }) =>
      fromCoo({ shape: A.shape, coordinates: [rows.values, columns.values], values: A.values }),
    same,
  ),
  "from-dense": conversion(({ D }) => convert(D, "csr"), same),
  "to-coo": conversion(
    ({ A }) => toCoo(A),
    (coo) => fromCoo(coo),
  ),
  "to-csc": conversion(({ A }) => convert(A, "csc"), same),
  "to-dense": conversion(
    ({ E }) => ({ shape: E.shape, values: toDense(E) }),
    ({ shape, values }) => fromDense(shape, values),
  ),
};
