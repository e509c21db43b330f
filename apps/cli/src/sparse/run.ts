import { once } from "node:events";
import { InputError } from "@x/base";
import {
  combinerOf,
  compile,
  type EmitKind,
  type Kernel,
  type Operand,
  type SemiringName,
} from "@x/sparsify";
import type { Tensor, ValueType } from "@x/tensor";
import { fileKind, isTensorPath, printTensor, writeTensor } from "@x/tensor/node";
import { type BackendName, runJob } from "./backend";
import { isNumeral, lacksHeader, parseShape, readInput } from "./inputs";

export interface SparseOptions {
  readonly input?: ReadonlyMap<string, string>;
  readonly format?: ReadonlyMap<string, string>;
  readonly shape?: ReadonlyMap<string, string>;
  readonly output?: readonly string[];
  readonly type?: ValueType;
  readonly semiring?: SemiringName;
  readonly regroup?: boolean;
  readonly emit?: EmitKind;
  readonly backend: BackendName;
  readonly threads?: number;
  readonly time?: number;
}

export async function runSparse(expression: string, options: SparseOptions): Promise<void> {
  const { type, semiring, emit, threads, time } = options;
  const { kernel, files } = compileFor(expression, options);
  const shapes = new Map([...(options.shape ?? [])].map(([name, text]) => [name, parseShape(name, text)]));
  const runs = emit === undefined || files.size > 0 || time !== undefined;
  checkNames(kernel, options, runs);
  for (const output of kernel.outputs)
    if (files.has(output.name)) checkOutput(output, files.get(output.name)!, emit !== undefined);

  // The kernel converts each input to its format, because only it knows what an absent entry stands for.
  const inputs = Object.fromEntries(
    kernel.inputs.flatMap(({ name, order, isSubscript }) => {
      const source = options.input?.get(name);
      const values = isSubscript ? {} : { type, combine: combinerOf(semiring) };
      return source === undefined
        ? []
        : [[name, readInput(name, source, { order, shape: shapes.get(name), ...values })]];
    }),
  );
  if (emit !== undefined) await print([`${kernel.specialize(inputs).emit(emit).trimEnd()}\n`]);
  if (!runs) return;

  const job = { kernel, inputs, shape: shapes.get(kernel.output.name), threads, time };
  const results = await runJob(options.backend, job).catch((error) => {
    throw withGuessedShapes(error, inputs, options);
  });
  if (emit === undefined && !files.has(kernel.output.name)) files.set(kernel.output.name, "-");
  for (const [name, file] of files) {
    if (file === "-") await print(printTensor(results[name]!));
    else writeTensor(file, results[name]!, { deferSignals: true });
  }
}

/** The kernel, and the file for each of its outputs that has one. */
function compileFor(
  expression: string,
  options: SparseOptions,
): { kernel: Kernel; files: Map<string, string> } {
  const { type, semiring, regroup } = options;
  const word = /[\p{L}_][\p{L}\p{N}_]*(?![\p{L}\p{N}_]|\s*\(\s*[^\s)])/gu;
  const bareNames = new Set(expression.match(word));
  const scalars = [...(options.input ?? [])].flatMap(([name, source]) =>
    bareNames.has(name) && isNumeral(source) ? [name] : [],
  );
  const hasSeveral = /[;\n]\s*\S/.test(expression);
  const named = (options.output ?? []).map(
    (text) =>
      (hasSeveral ? /^([\p{L}\p{N}_]+)=(.+)$/su.exec(text)?.slice(1) : undefined) ?? [undefined, text],
  );
  const outputs = named.flatMap(([name]) => name ?? []);
  const kernel = compile(expression, {
    formats: Object.fromEntries(options.format ?? []),
    type,
    semiring,
    regroup,
    scalars,
    outputs,
  });
  const files = new Map(named.map(([name, file]) => [name ?? kernel.output.name, file!]));
  if (files.size < named.length) throw new InputError({ message: "--output is given twice for one result" });
  return { kernel, files };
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
  if ([...(options.input?.values() ?? [])].filter((source) => source === "-").length > 1)
    throw new InputError({
      message: "only one --input can be standard input",
      help: "Give the others as files or pipes.",
    });
  const missing = inputs.filter(({ name }) => !options.input?.has(name));
  if (!runs || missing.length === 0) return;
  throw new InputError({
    message: `no input for ${missing.map(({ name }) => name).join(", ")}`,
    help: `Add ${missing.map(({ name, order }) => `--input ${name}=${order === 0 ? "NUMBER" : "FILE"}`).join(" ")}, or use --emit to see the kernel without running it.`,
  });
}

function checkOutput(output: Operand, file: string, emits: boolean): void {
  if (emits && !isTensorPath(file)) {
    throw new InputError({
      file,
      message: "--output is for the result, a .mtx, .tns, .npz or .npy file",
      help: `To save what --emit prints, use > ${file}.`,
    });
  }
  if (!isTensorPath(file)) fileKind(file);
  if (/\.mtx(\.gz)?$/i.test(file) && output.order > 2) {
    throw new InputError({
      file,
      message: `Matrix Market cannot hold ${output.name}, which has order ${output.order}`,
      help: "Use a .tns file.",
    });
  }
}

/** Adds to an error about sizes that some of them were guessed. */
function withGuessedShapes(error: unknown, inputs: Record<string, Tensor>, options: SparseOptions): unknown {
  if (!(error instanceof InputError && /\bsize\b/.test(error.diagnostic.message))) return error;
  const guesses = [...(options.input ?? [])]
    .filter(
      ([name, source]) => lacksHeader(source) && !options.shape?.has(name) && inputs[name]!.shape.length > 0,
    )
    .map(
      ([name, source]) =>
        `If ${source} has no header, its largest coordinates gave ${name} the shape ${inputs[name]!.shape.join("x")}. Use --shape ${name}=SIZES if it is larger.`,
    );
  if (guesses.length === 0) return error;
  return new InputError({
    ...error.diagnostic,
    help: [error.diagnostic.help ?? [], guesses].flat().join("\n"),
  });
}
