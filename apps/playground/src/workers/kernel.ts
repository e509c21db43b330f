import type { Diagnostic } from "@x/base";
import { type Call, Engine, type Kernel, type LoopLattice, zeroOf } from "@x/sparsify";
import { formatName, printFrostt, printMatrixMarket, type ValueType } from "@x/tensor";
import { expose } from "comlink";
import type { SparseState } from "../state";
import { type BoundInputs, bindInputs, type RunRequest } from "./inputs";
import { attempt, type Outcome, problemOf } from "./outcome";
import { type Pattern, patternOf } from "./pattern";
import { type FormattedOperand, kernelOf, operandsOf, type Statement } from "./statement";

/** Milliseconds after which a slow kernel is not run again. */
const MAX_TIMING = 1000;
const BATCHES = 22;
/** Milliseconds that a batch of runs takes at least, since a browser's clock is coarse. */
const BATCH = 4;

/** A kernel in each language. */
export type Codes = Readonly<Record<SparseState["code"], string>>;

/** A statement, read. */
export interface Listing {
  /** The output first. */
  readonly tensors: readonly FormattedOperand[];
  /** The names of those that it reads. */
  readonly inputs: readonly string[];
  /** It has problems if a format or the type doesn't fit. The tensors are listed even so, with their controls. */
  readonly compiled: Outcome<{ readonly lattices: readonly LoopLattice[]; readonly code: Codes }>;
}

/** A statement, run. */
export interface Run {
  readonly inputs: readonly Pattern[];
  readonly result: Pattern;
  readonly milliseconds: number;
  /** That of the kernel that ran, which follows the types of the files. */
  readonly code: Codes;
  readonly type: ValueType;
}

function codesOf(kernel: Kernel): Codes {
  return { c: kernel.emit("c"), js: kernel.emit("js"), wat: kernel.emit("wat") };
}

function list(statement: Statement): Listing {
  const { output, inputs } = operandsOf(statement);
  const kernel = attempt(() => kernelOf(statement));
  const format = output.format ?? attempt(() => formatName(kernel.value!.outputFormat)).value ?? "dense";
  return {
    tensors: inputs.some(({ name }) => name === output.name) ? inputs : [{ ...output, format }, ...inputs],
    inputs: inputs.map(({ name }) => name),
    compiled: kernel.problems
      ? kernel
      : attempt(() => ({ lattices: kernel.value.lattices(), code: codesOf(kernel.value) })),
  };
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
  use: (call: Call, bound: BoundInputs) => T,
): Promise<Outcome<T>> {
  const engine = new Engine();
  try {
    const bound = await bindInputs(request);
    return { value: use(engine.prepare(bound.kernel, bound.inputs, { shape: bound.shape }), bound) };
  } catch (error) {
    return { problems: [withPageAdvice(problemOf(error))] };
  } finally {
    engine.dispose();
  }
}

/** The library's advice names the command's options. */
function withPageAdvice({ help, ...problem }: Diagnostic): Diagnostic {
  return {
    ...problem,
    help: help?.replace(/: --shape .*/, " in the box beside its format, or check the index’s spelling."),
  };
}

const api = {
  list: (statement: Statement) => attempt(() => list(statement)),
  run: (request: RunRequest): Promise<Outcome<Run>> =>
    execute(request, (call, { kernel, inputs }) => {
      const zero = zeroOf(request.semiring ?? undefined);
      const result = call.run().tensor;
      return {
        inputs: Object.entries(inputs).map(([name, tensor]) => patternOf(name, tensor, zero)),
        result: patternOf(kernel.output.name, result, zero),
        milliseconds: time(call),
        code: codesOf(kernel.specialize(inputs)),
        type: result.type,
      };
    }),
  /** The result as a file. */
  save: (request: RunRequest, extension: "mtx" | "tns"): Promise<Outcome<Blob>> =>
    execute(
      request,
      (call) => new Blob([...(extension === "mtx" ? printMatrixMarket : printFrostt)(call.run().tensor)]),
    ),
};

export type KernelApi = typeof api;
expose(api);
