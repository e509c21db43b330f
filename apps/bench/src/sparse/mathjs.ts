import { storedCount, type Tensor, toCsr, transpose } from "@x/tensor";
import { add, type Matrix, matrix, multiply, reviver } from "mathjs";
import { batchOf } from "../measure";
import { type Contender, denseOperand, Fingerprint, type KernelName, type Problem } from "./problem";

/** Past this many entries one run takes mathjs many seconds. */
const maxEntries = 200_000;

/** The declared type of `reviver` is wrong. */
const revive = reviver as unknown as (key: string, json: object) => Matrix;

/** mathjs stores sparse matrices by columns. */
function toSparse(tensor: Tensor, datatype: string | undefined): Matrix {
  const { indptr, indices, data } = toCsr(transpose(tensor));
  return revive("", {
    mathjs: "SparseMatrix",
    size: tensor.shape,
    ptr: [...indptr],
    index: [...indices],
    values: [...data],
    datatype,
  });
}

function operation(kernel: Exclude<KernelName, "sddmm">, { A, S, R }: Problem): () => Matrix {
  // A declared datatype is faster, but with one the product with a dense matrix throws in mathjs 15.3.
  const datatype = kernel === "spmm" ? undefined : "number";
  const left = toSparse(A, datatype);
  if (kernel === "add" || kernel === "spgemm") {
    const right = toSparse(kernel === "add" ? S : R, datatype);
    return kernel === "add" ? () => add(left, right) : () => multiply(left, right);
  }
  const [rows, columns] = [A.shape[1]!, kernel === "spmv" ? 1 : 32];
  const values = [...denseOperand(rows, columns).values] as number[];
  const elements =
    kernel === "spmv"
      ? values
      : Array.from({ length: rows }, (_, row) => values.slice(row * columns, (row + 1) * columns));
  const right = matrix(elements, "dense", "number");
  return () => multiply(left, right);
}

/** It has no SDDMM, and its products are unsorted. */
export const mathjs: Contender = {
  name: "mathjs",
  async prepare(kernel, problem) {
    if (kernel === "sddmm" || storedCount(problem.A) > maxEntries) return undefined;
    const run = operation(kernel, problem);
    const fingerprint = new Fingerprint();
    run().forEach((value, [row, column]) => {
      fingerprint.add(row!, column ?? 0, value);
    }, true);
    return { fingerprint, batch: batchOf(run) };
  },
  close() {},
};
