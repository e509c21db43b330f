import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { InputError } from "@x/base";
import { compile, type EmitKind, type Kernel, type SemiringName } from "@x/sparsify";
import { createEngine } from "@x/sparsify/node";
import { printFrostt, printMatrixMarket, type Tensor, type ValueType } from "@x/tensor";
import { fileKind, writeTensor } from "@x/tensor/node";
import { isTensorFile, lacksHeader, parseShape, readInput } from "./inputs";

export interface SparseOptions {
  readonly input?: ReadonlyMap<string, string>;
  readonly format?: ReadonlyMap<string, string>;
  readonly shape?: ReadonlyMap<string, string>;
  readonly output?: string;
  readonly type?: ValueType;
  readonly semiring?: SemiringName;
  readonly emit?: EmitKind;
  readonly threads?: number;
  readonly time?: number;
}

export async function runSparse(expression: string, options: SparseOptions): Promise<void> {
  const { type, semiring, emit, output } = options;
  const kernel = compile(expression, { formats: Object.fromEntries(options.format ?? []), type, semiring });
  const shapes = new Map([...(options.shape ?? [])].map(([name, text]) => [name, parseShape(name, text)]));
  const runs = emit === undefined || output !== undefined || options.time !== undefined;
  checkNames(kernel, options, runs);
  if (output !== undefined) checkOutput(kernel, output, emit !== undefined);

  // The kernel converts each input to its format, because only it knows what an absent entry stands for.
  const inputs = Object.fromEntries(
    kernel.inputs.flatMap(({ name, order }) => {
      const source = options.input?.get(name);
      const shape = shapes.get(name);
      return source === undefined ? [] : [[name, readInput(name, source, { order, type, shape })]];
    }),
  );
  if (emit !== undefined) await print([`${kernel.specialize(inputs).emit(emit).trimEnd()}\n`]);
  if (!runs) return;

  // V8 never leaves its slow baseline code in the middle of a call, and this kernel may be called just once.
  setFlagsFromString("--no-liftoff");
  const engine = createEngine({ threads: options.threads });
  try {
    const call = explainingShapes(inputs, options, () =>
      engine.prepare(kernel, inputs, { shape: shapes.get(kernel.output.name) }),
    );
    if (options.time !== undefined) {
      await engine.ready;
      console.error(`kernel: ${medianTime(() => call.run().free(), options.time)} ms`);
    }
    const result = call.run().tensor;
    if (output !== undefined) writeTensor(output, result);
    else if (emit === undefined)
      await print([1, 2].includes(result.shape.length) ? printMatrixMarket(result) : printFrostt(result));
  } finally {
    engine.dispose();
  }
}

async function print(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, "drain");
}

/** Finds mistakes in names before any time is spent on reading files. */
function checkNames({ inputs, output }: Kernel, options: SparseOptions, runs: boolean): void {
  const read = inputs.map(({ name }) => name);
  for (const name of options.input?.keys() ?? []) {
    if (read.includes(name)) continue;
    const help =
      name === output.name
        ? `${name} is the output. Use --output to name its file, or += to add to it.`
        : `It reads ${read.join(", ") || "no tensor"}.`;
    throw new InputError({ message: `--input names ${name}, which the expression doesn't read`, help });
  }
  for (const name of options.shape?.keys() ?? []) {
    if (name === output.name || read.includes(name)) continue;
    throw new InputError({ message: `--shape names ${name}, which is not in the expression` });
  }
  const missing = inputs.filter(({ name }) => !options.input?.has(name));
  if (!runs || missing.length === 0) return;
  throw new InputError({
    message: `no input for ${missing.map(({ name }) => name).join(", ")}`,
    help: `Add ${missing.map(({ name, order }) => `--input ${name}=${order === 0 ? "NUMBER" : "FILE"}`).join(" ")}, or use --emit to see the kernel without running it.`,
  });
}

function checkOutput({ output }: Kernel, file: string, emits: boolean): void {
  if (emits && !isTensorFile(file)) {
    throw new InputError({
      file,
      message: "--output is for the result, a .mtx or .tns file",
      help: `To save what --emit prints, use > ${file}.`,
    });
  }
  if (fileKind(file) === "mtx" && output.order > 2) {
    throw new InputError({
      file,
      message: `Matrix Market cannot hold ${output.name}, which has order ${output.order}`,
      help: "Use a .tns file.",
    });
  }
}

/** Adds to an error about sizes that some of them were guessed. */
function explainingShapes<T>(inputs: Record<string, Tensor>, options: SparseOptions, bind: () => T): T {
  try {
    return bind();
  } catch (error) {
    if (!(error instanceof InputError && /\bsize\b/.test(error.diagnostic.message))) throw error;
    const guesses = [...(options.input ?? [])]
      .filter(
        ([name, source]) =>
          lacksHeader(source) && !options.shape?.has(name) && inputs[name]!.shape.length > 0,
      )
      .map(
        ([name, source]) =>
          `${source} has no header, so its largest coordinates gave ${name} the shape ${inputs[name]!.shape.join("x")}. Use --shape ${name}=SIZES if it is larger.`,
      );
    if (guesses.length === 0) throw error;
    throw new InputError({
      ...error.diagnostic,
      help: [error.diagnostic.help ?? [], guesses].flat().join("\n"),
    });
  }
}

function medianTime(run: () => void, runs: number): string {
  const times = Float64Array.from({ length: runs }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  }).sort();
  return ((times[(runs - 1) >> 1]! + times[runs >> 1]!) / 2).toFixed(4);
}
