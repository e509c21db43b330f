import { InputError } from "@x/base";
import { type Call, compile, Engine, type Kernel, type LoopLattice, type Operand } from "@x/sparsify";
import {
  formatName,
  isDense,
  parseFormat,
  parseFrostt,
  parseMatrixMarket,
  printFrostt,
  printMatrixMarket,
  type Tensor,
} from "@x/tensor";
import { expose } from "comlink";
import type { Files } from "../sparse/files";
import type { SparseState } from "../state";
import { attempt, type Outcome, problemOf } from "./outcome";
import { type Pattern, patternOf } from "./pattern";
import { sampleShapes, sampleTensor } from "./samples";

/** Milliseconds after which a slow kernel is not run again. */
const MAX_TIMING = 1000;
const BATCHES = 22;
/** Milliseconds that a batch of runs takes at least, since a browser's clock is coarse. */
const BATCH = 4;

export type Statement = Pick<SparseState, "expression" | "formats" | "semiring">;

/** A statement, and what to run it on. */
export interface RunRequest extends Statement, Pick<SparseState, "size"> {
  readonly files: Files;
}

/** A statement, compiled. */
export interface Listing {
  /** The output first. */
  readonly tensors: readonly (Operand & { readonly format: string })[];
  /** The names of those that it reads. */
  readonly inputs: readonly string[];
  readonly lattices: readonly LoopLattice[];
  readonly code: Readonly<Record<SparseState["code"], string>>;
}

/** A statement, run. */
export interface Run {
  readonly inputs: readonly Pattern[];
  readonly result: Pattern;
  readonly milliseconds: number;
}

/** Formats are kept for tensors that an edit has removed or reshaped, so those that don't fit are left out. */
function kernelOf({ expression, formats, semiring }: Statement): {
  kernel: Kernel;
  formatOf(operand: Operand): string;
} {
  const options = { semiring: semiring ?? undefined };
  const { inputs, output } = compile(expression, options);
  const chosen = new Map(Object.entries(formats));
  const fitting = ({ name, order }: Operand): string | undefined =>
    chosen.has(name) && attempt(() => parseFormat(chosen.get(name)!, order)).value
      ? chosen.get(name)
      : undefined;
  const ofInput = (operand: Operand): string =>
    fitting(operand) ?? (operand.order === 2 ? "csr" : operand.order > 2 ? "csf" : "dense");
  const all = [[output.name, fitting(output)], ...inputs.map((operand) => [operand.name, ofInput(operand)])];
  const kernel = compile(expression, {
    ...options,
    formats: Object.fromEntries(all.filter(([, format]) => format)),
  });
  const isInput = ({ name }: Operand): boolean => inputs.some((input) => input.name === name);
  return {
    kernel,
    formatOf: (operand) =>
      isInput(operand) ? ofInput(operand) : (fitting(operand) ?? formatName(kernel.outputFormat)),
  };
}

function list(statement: Statement): Listing {
  const { kernel, formatOf } = kernelOf(statement);
  const tensors = [kernel.output, ...kernel.inputs.filter(({ name }) => name !== kernel.output.name)];
  return {
    tensors: tensors.map((operand) => ({
      name: operand.name,
      order: operand.order,
      format: formatOf(operand),
    })),
    inputs: kernel.inputs.map(({ name }) => name),
    lattices: kernel.lattices(),
    code: { c: kernel.emit("c"), js: kernel.emit("js"), wat: kernel.emit("wat") },
  };
}

async function read(file: File, { order }: Operand): Promise<Tensor> {
  const parse = /\.mtx$/i.test(file.name)
    ? parseMatrixMarket
    : /\.tns$/i.test(file.name)
      ? parseFrostt
      : undefined;
  if (parse === undefined)
    throw new InputError({
      file: file.name,
      message: "expected a Matrix Market (.mtx) or FROSTT (.tns) file",
    });
  return parse(new Uint8Array(await file.arrayBuffer()), { file: file.name, order });
}

/** The median time of a run, output assembly included. The first half of the batches only warm the code up. */
function time(call: Call): number {
  const times: number[] = [];
  const start = performance.now();
  do {
    const before = performance.now();
    let runs = 0;
    for (; runs === 0 || performance.now() - before < BATCH; runs++) call.run().free();
    times.push((performance.now() - before) / runs);
  } while (times.length < BATCHES && performance.now() - start < MAX_TIMING);
  const warm = times.slice(times.length >> 1).sort((a, b) => a - b);
  return warm[warm.length >> 1]!;
}

async function execute<T>(
  request: RunRequest,
  use: (call: Call, inputs: Pattern[], name: string) => T,
): Promise<Outcome<T>> {
  const engine = new Engine();
  try {
    const { kernel, formatOf } = kernelOf(request);
    const given = new Map<Operand, Tensor>();
    for (const operand of kernel.inputs) {
      const file = request.files.get(operand.name);
      if (file !== undefined) given.set(operand, await read(file, operand));
    }
    const shapeOf = sampleShapes(request.expression, [...given], request.size);
    const inputs = kernel.inputs.map((operand) => {
      const { name, order } = operand;
      const format = parseFormat(formatOf(operand), order);
      const tensor = given.get(operand) ?? sampleTensor(name, shapeOf(operand), isDense(format));
      if (tensor !== undefined) return [name, tensor] as const;
      throw new InputError({
        message: `a dense sample of ${shapeOf(operand).join(" × ")} is too large. Give ${name} a file or a sparse format, or choose a smaller size.`,
      });
    });
    const call = engine.prepare(kernel, Object.fromEntries(inputs), { shape: shapeOf(kernel.output) });
    return {
      value: use(
        call,
        inputs.map(([name, tensor]) => patternOf(name, tensor)),
        kernel.output.name,
      ),
    };
  } catch (error) {
    return { problems: [problemOf(error)] };
  } finally {
    engine.dispose();
  }
}

const api = {
  list: (statement: Statement) => attempt(() => list(statement)),
  run: (request: RunRequest): Promise<Outcome<Run>> =>
    execute(request, (call, inputs, name) => ({
      inputs,
      result: patternOf(name, call.run().tensor),
      milliseconds: time(call),
    })),
  /** The result as a file. */
  save: (request: RunRequest, extension: "mtx" | "tns"): Promise<Outcome<Blob>> =>
    execute(
      request,
      (call) => new Blob([...(extension === "mtx" ? printMatrixMarket : printFrostt)(call.run().tensor)]),
    ),
};

export type KernelApi = typeof api;
expose(api);
