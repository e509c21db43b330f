import { InputError } from "@x/base";
import { combinerOf, type Kernel, type Operand } from "@x/sparsify";
import { isDense, parseFormat, parseNpy, parseTensorText, type ReadOptions, type Tensor } from "@x/tensor";
import type { Files } from "../sparse/files";
import type { SparseState } from "../state";
import { attempt } from "./outcome";
import { sampleTensor } from "./samples";
import { kernelOf, operandsOf, type Statement } from "./statement";

type Shape = readonly number[];

/** A statement, and what to run it on. */
export interface RunRequest extends Statement, Pick<SparseState, "size" | "shapes"> {
  readonly files: Files;
}

/** All that a run needs. */
export interface BoundInputs {
  readonly kernel: Kernel;
  readonly inputs: Readonly<Record<string, Tensor>>;
  /** The result's, if the user gave one. Otherwise it follows from the inputs, as it does in the command. */
  readonly shape: Shape | undefined;
}

/** The shape that the user typed for a tensor. */
function typedShape({ shapes }: RunRequest, { name, order }: Operand): Shape | undefined {
  const text = Object.hasOwn(shapes, name) && order > 0 ? shapes[name]!.trim() : "";
  if (text === "") return undefined;
  const sizes = text.split(/\s*[x×,]\s*|\s+/i);
  if (sizes.length === order && sizes.every((size) => /^\d{1,9}$/.test(size))) return sizes.map(Number);
  const example = Array.from({ length: order }, () => 40).join("x");
  throw new InputError({
    message: `${text} is not a shape for ${name}`,
    help: `Write one such as ${example}.`,
  });
}

async function read(file: File, options: ReadOptions): Promise<Tensor> {
  const extension = /\.(mtx|tns|npy)$/i.exec(file.name)?.[1]?.toLowerCase();
  if (extension === undefined)
    throw new InputError({
      file: file.name,
      message: "expected a Matrix Market (.mtx), FROSTT (.tns) or NumPy (.npy) file",
    });
  const parse = extension === "npy" ? parseNpy : parseTensorText;
  return parse(new Uint8Array(await file.arrayBuffer()), { ...options, file: file.name });
}

/**
 * The shape of every input, by the compiler's own rules. An index that no known shape sizes gets `size` or, where a
 * file leaves no room for that, the largest half, quarter and so on that fits.
 */
function shapesOf(
  kernel: Kernel,
  known: Record<string, Shape>,
  size: number,
  shape: Shape | undefined,
): ReadonlyMap<string, Shape> {
  const withDefault = (defaultSize: number) => kernel.sizes(known, { defaultSize, shape }).inputs;
  for (let smaller = size; smaller >= 1; smaller >>= 1) {
    const { value } = attempt(() => withDefault(smaller));
    if (value !== undefined) return value;
  }
  return withDefault(size);
}

/** Reads the files, and makes samples for the other operands. Throws `InputError`. */
export async function bindInputs(request: RunRequest): Promise<BoundInputs> {
  const kernel = kernelOf(request);
  const operands = operandsOf(request).inputs;
  const reading = { type: request.type ?? undefined, combine: combinerOf(request.semiring ?? undefined) };
  const tensors = new Map<string, Tensor>();
  const known = new Map<string, Shape>();
  for (const operand of operands) {
    const { name, order, isSubscript } = operand;
    const [file, typed] = [request.files.get(name), typedShape(request, operand)];
    if (file !== undefined)
      tensors.set(name, await read(file, { ...(isSubscript ? {} : reading), order, shape: typed }));
    const shape = tensors.get(name)?.shape ?? typed;
    if (shape !== undefined) known.set(name, shape);
  }
  const shape = typedShape(request, kernel.output);
  const samples = operands.filter(({ name }) => !tensors.has(name));
  const shapes =
    samples.length === 0 ? known : shapesOf(kernel, Object.fromEntries(known), request.size, shape);
  // A subscript's sample stays below the size of every dimension that it may choose from.
  const least = Math.min(request.size, ...[...shapes.values()].flat());
  for (const { name, order, format, isSubscript } of samples)
    tensors.set(
      name,
      sampleTensor(name, shapes.get(name)!, isDense(parseFormat(format, order)), isSubscript && least),
    );
  return { kernel, inputs: Object.fromEntries(tensors), shape };
}
