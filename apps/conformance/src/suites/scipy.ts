import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";
import { compile } from "@x/sparsify";
import {
  elementAt,
  entries,
  fromCoo,
  fromDense,
  type Scalar,
  type Tensor,
  toCoo,
  transpose,
} from "@x/tensor";
import { readTensor } from "@x/tensor/node";
import { filesBelow, runPeer } from "../peers";
import { requireAll, type Suite } from "../suite";

const beside = (name: string) => fileURLToPath(new URL(`scipy/${name}`, import.meta.url));

/** What `reference.py` prints. */
interface Reference {
  readonly shape: readonly number[];
  readonly coordinates: readonly (readonly number[])[];
  readonly re: readonly (string | number)[];
  readonly im: readonly (string | number)[];
  readonly scale: readonly number[];
}

/** The files that may be refused as f64, and what the message must say. */
const refusals = new Map([
  ["small4_zeroidx.tns", "zero-based"],
  ["matrix_int64.mtx", "cannot hold the integer"],
]);

function dense(...shape: number[]): Tensor {
  return fromDense(
    shape,
    Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => ((at % 13) + 1) / 8),
  );
}

function upsideDown(matrix: Tensor): Tensor {
  const {
    shape,
    coordinates: [rows, columns],
    values,
  } = toCoo(matrix);
  return fromCoo(
    { shape, coordinates: [rows!.map((row) => shape[0]! - 1 - row), columns!], values },
    { type: matrix.type },
  );
}

const matrixOperations = {
  spmv: (A: Tensor) => compile("y(i) = A(i,j) * x(j)").run({ A, x: dense(A.shape[1]!) }),
  add: (A: Tensor) => compile("C(i,j) = A(i,j) + B(i,j)").run({ A, B: upsideDown(A) }),
  spgemm: (A: Tensor) =>
    compile("C(i,j) = A(i,k) * B(k,j)").run({ A, B: A.shape[0] === A.shape[1] ? A : transpose(A) }),
};

const tensorOperations = {
  mttkrp: (B: Tensor) =>
    compile("A(i,j) = B(i,k,l) * C(k,j) * D(l,j)").run({
      B,
      C: dense(B.shape[1]!, 8),
      D: dense(B.shape[2]!, 8),
    }),
};

function isNonzero(value: Scalar): boolean {
  return typeof value === "object" ? value.re !== 0 || value.im !== 0 : Number(value) !== 0;
}

/** Every element is within 10⁻¹³ of the size of the terms that were summed for it. What is read must be exact. */
function agrees(ours: Tensor, { shape, coordinates, re, im, scale }: Reference): boolean {
  if (ours.shape.join() !== shape.join()) return false;
  let unmatched = 0;
  for (const [, value] of entries(ours)) unmatched += Number(isNonzero(value));
  const close = scale.every((size, entry) => {
    const value = elementAt(
      ours,
      coordinates.map((keys) => keys[entry]!),
    );
    unmatched -= Number(isNonzero(value));
    if (typeof value === "bigint") return String(value) === re[entry];
    const near = (a: number, b: number) => Object.is(a, b) || Math.abs(a - b) <= 1e-13 * size;
    const parts = typeof value === "object" ? value : { re: value, im: 0 };
    return near(parts.re, Number(re[entry])) && near(parts.im, Number(im[entry]));
  });
  return close && unmatched === 0;
}

function isRefusedFor(path: string, cause: string): boolean {
  try {
    readTensor(path);
    return false;
  } catch (error) {
    return (
      error instanceof InputError && error.message.includes(cause) && error.diagnostic.line !== undefined
    );
  }
}

/** Bytes of peak memory for each entry of an operand, building the operands included. */
function bytesPerEntry(expression: string, format: string): number {
  const run = runPeer(process.execPath, [...process.execArgv, beside("memory.ts"), expression, format]);
  return run.ok ? Number(run.stdout) / 1e6 : Infinity;
}

export const suite: Suite = {
  name: "Tensor files and sparse kernels beside SciPy",
  async run({ corpus }) {
    const python = ["python3", "/usr/bin/python3"].find(
      (program) => runPeer(program, ["-c", "import scipy"]).ok,
    );
    if (python === undefined) return { kind: "skipped", reason: "SciPy is not installed" };
    const matches = (ours: Tensor, operation: string, path: string) => {
      const run = runPeer(python, [beside("reference.py"), operation, path]);
      if (!run.ok) throw new Error(`SciPy failed on ${path}:\n${run.stderr}`);
      return agrees(ours, JSON.parse(run.stdout));
    };
    const filesIn = (folder: string) =>
      [".mtx", ".tns"].flatMap((ending) => filesBelow(join(corpus, folder), ending));
    const checks: Record<string, boolean> = {};

    const files = filesIn("matrices");
    for (const path of files) {
      const name = basename(path);
      const cause = refusals.get(name);
      if (cause === undefined) checks[`reads ${name}`] = matches(readTensor(path), "read", path);
      else checks[`refuses ${name}`] = isRefusedFor(path, cause);
      if (name === "matrix_int64.mtx")
        checks[`reads ${name} as i64`] = matches(readTensor(path, { type: "i64" }), "read", path);
    }
    console.log(`${files.length} files: ${Object.values(checks).filter((holds) => !holds).length} misread`);

    for (const path of filesIn("matrices/real")) {
      const tensor = readTensor(path);
      const outcomes = Object.entries(tensor.shape.length === 2 ? matrixOperations : tensorOperations).map(
        ([operation, compute]) => {
          const same = matches(compute(tensor), operation, path);
          checks[`${operation} of ${basename(path)}`] = same;
          return `${operation} ${same ? "agrees" : "DIFFERS"}`;
        },
      );
      console.log(`${basename(path).padEnd(32)}${outcomes.join(", ")}`);
    }

    for (const expression of ["C(i,j) = A(i,j) + B(i,j)", "C(i,j) = A(i,k) * B(k,j)"]) {
      for (const format of ["csr", "dcsr"]) {
        const bytes = bytesPerEntry(expression, format);
        console.log(
          `${expression}, ${format}, 10⁶ × 10⁶ with 10⁶ entries: ${Math.round(bytes)} bytes of peak memory for each`,
        );
        checks[`memory of ${expression} in ${format}`] = bytes < 400;
      }
    }
    return requireAll({ "the corpus has files": files.length > 0, ...checks });
  },
};
