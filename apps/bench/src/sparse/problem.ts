import { convert, fromDense, type Tensor, toCoo, transpose } from "@x/tensor";
import type { Batch } from "../measure";
import { shiftRows } from "./matrices";

/** The sparse operands that every contender gets, as CSR. */
export interface Problem {
  readonly A: Tensor;
  /** What is added to A. */
  readonly S: Tensor;
  /** What A is multiplied by: itself, or its transpose if it isn't square. */
  readonly R: Tensor;
}

export function problemOf(A: Tensor): Problem {
  return { A, S: shiftRows(A), R: A.shape[0] === A.shape[1] ? A : convert(transpose(A), "csr") };
}

/** A dense operand. The peers compute the same elements. */
export function denseOperand(...shape: [number] | [number, number]): Tensor {
  const [rows, columns = 1] = shape;
  const values = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      values[row * columns + column] = (((7 * row + 3 * column) % 13) + 1) / 8;
  }
  return fromDense(shape, values);
}

interface KernelCase {
  readonly title: string;
  readonly expression: string;
  readonly formats: Readonly<Record<string, string>>;
  inputs(problem: Problem): Record<string, Tensor>;
}

export const kernels = {
  spmv: {
    title: "SpMV",
    expression: "y(i) = A(i,j) * x(j)",
    formats: { y: "dense", A: "csr", x: "dense" },
    inputs: ({ A }) => ({ A, x: denseOperand(A.shape[1]!) }),
  },
  spmm: {
    title: "SpMM",
    expression: "C(i,k) = A(i,j) * B(j,k)",
    formats: { C: "dense", A: "csr", B: "dense" },
    inputs: ({ A }) => ({ A, B: denseOperand(A.shape[1]!, 32) }),
  },
  add: {
    title: "CSR + CSR",
    expression: "C(i,j) = A(i,j) + S(i,j)",
    formats: { C: "csr", A: "csr", S: "csr" },
    inputs: ({ A, S }) => ({ A, S }),
  },
  spgemm: {
    title: "SpGEMM",
    expression: "C(i,j) = A(i,k) * R(k,j)",
    formats: { C: "csr", A: "csr", R: "csr" },
    inputs: ({ A, R }) => ({ A, R }),
  },
  sddmm: {
    title: "SDDMM",
    expression: "C(i,j) = A(i,j) * U(i,k) * V(j,k)",
    formats: { C: "csr", A: "csr", U: "dense", V: "dense" },
    inputs: ({ A }) => ({ A, U: denseOperand(A.shape[0]!, 32), V: denseOperand(A.shape[1]!, 32) }),
  },
} satisfies Record<string, KernelCase>;

export type KernelName = keyof typeof kernels;

/** Σ weight(row, column)·value and Σ |value|. It changes when an entry moves, and ignores stored zeros. */
export class Fingerprint {
  constructor(
    private weighted = 0,
    private magnitude = 0,
  ) {}

  /** Precondition: the result is real, and its order is at most 2. */
  static of(result: Tensor): Fingerprint {
    const print = new Fingerprint();
    const { coordinates, values } = toCoo(result);
    const [rows, columns] = coordinates;
    for (let at = 0; at < values.length; at++)
      print.add(rows?.[at] ?? 0, columns?.[at] ?? 0, values[at] as number);
    return print;
  }

  add(row: number, column: number, value: number): void {
    this.weighted += (((31 * row + 17 * column) % 101) + 1) * value;
    this.magnitude += Math.abs(value);
  }

  agreesWith(other: Fingerprint): boolean {
    const tolerance = 1e-9 * this.magnitude;
    return (
      Math.abs(this.weighted - other.weighted) <= tolerance &&
      Math.abs(this.magnitude - other.magnitude) <= tolerance
    );
  }
}

/** A kernel that is ready to be timed, until its contender prepares another. */
export interface Prepared {
  readonly fingerprint: Fingerprint;
  readonly batch: Batch;
}

export interface Contender {
  readonly name: string;
  /** Gives nothing for a case that the contender sits out. */
  prepare(kernel: KernelName, problem: Problem): Promise<Prepared | undefined>;
  close(): void;
}
