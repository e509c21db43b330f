/** Runs a bound kernel on a device: once, or again and again. */
import { InputError } from "@x/base";
import { formatName, isDense, sameFormat, storedCount, type Tensor } from "@x/tensor";
import type { Inputs } from "../api";
import type { Bound } from "./binding";
import { type Device, type Launch, Retry } from "./device";
import { OutOfMemory } from "./refusal";
import { Resident, type ResidentTensor } from "./resident";
import { ScriptDevice } from "./script-device";

/** A kernel with its inputs, checked and compiled. */
export interface Call {
  /** Computes the result from the values that resident inputs hold now. */
  run(): ResidentTensor;
  /** Computes all the kernel's outputs, by name. */
  runAll(): Record<string, ResidentTensor>;
  /** Frees the copies that were made of plain or converted inputs. */
  free(): void;
}

export interface Placement {
  readonly device: Device;
  readonly threads: number;
  readonly handsOver: boolean;
}

/** Runs the plan, and then any safer one that it asks for. */
function execute(
  { device, threads, handsOver }: Placement,
  bound: Bound,
  operands: readonly Resident[],
): Resident[] {
  let launch: Launch = { bound, signature: bound.signature, exactSizes: false, threads, handsOver };
  for (;;) {
    try {
      return device.run(launch, operands);
    } catch (error) {
      // If an upper bound on a sparse tensor doesn't fit, its exact size still may.
      if (error instanceof OutOfMemory && error.purpose.estimated && !launch.exactSizes)
        launch = { ...launch, exactSizes: true };
      else if (error instanceof Retry)
        launch = { ...launch, signature: { ...launch.signature, pad: false, [error.without]: false } };
      else throw error;
    }
  }
}

/** The input itself, if the kernel can read it where it is. */
function inPlace(device: Device, bound: Bound, inputs: Inputs, at: number): Resident | undefined {
  const given = inputs[bound.compiler.settings.script.inputs[at]!.name];
  return given instanceof Resident && given.device === device && given.tensor === bound.tensors[at]
    ? given
    : undefined;
}

/** Puts every input on the device, and adds those that it made to `made`. */
function load(
  device: Device,
  method: "store" | "lend",
  bound: Bound,
  inputs: Inputs,
  made: Resident[],
): Resident[] {
  const { tensors, compiler } = bound;
  const operands: Resident[] = [];
  for (let at = 0; at < tensors.length; at++) {
    const tensor = tensors[at]!;
    const isTwin = (other: Tensor) =>
      other.values === tensor.values && other.levels === tensor.levels && other.shape === tensor.shape;
    const ready =
      inPlace(device, bound, inputs, at) ??
      (device.copiesInputs ? operands[tensors.findIndex(isTwin)] : undefined);
    operands.push(ready ?? device[method](tensor, `the input ${compiler.settings.script.inputs[at]!.name}`));
    if (ready === undefined) made.push(operands[at]!);
  }
  return operands;
}

/** Copying fewer entries takes no longer than deciding not to. JavaScript takes about as long for one entry as copying several. */
const copying = { fewestEntries: 4096, entriesPerRead: 8 };

/** Whether the kernel reads so little of its inputs that copying them would be most of its time. */
function isSelective(device: Device, bound: Bound, inputs: Inputs): boolean {
  let copied = 0;
  for (const [at, tensor] of bound.tensors.entries())
    if (inPlace(device, bound, inputs, at) === undefined) copied += storedCount(tensor);
  if (copied < copying.fewestEntries) return false;
  const read = bound.estimate().entriesRead.reduce((a, b) => a + b, 0);
  return read * copying.entriesPerRead < copied && ScriptDevice.isAllowed;
}

/** Runs a kernel on inputs that are lent for this run alone. With `mayUseScript`, JavaScript runs where it saves copying. */
export function runOnce(
  placement: Placement,
  bound: Bound,
  inputs: Inputs,
  mayUseScript: boolean,
): Resident[] {
  const { device, handsOver } = placement;
  if (mayUseScript && device.copiesInputs && isSelective(device, bound, inputs)) {
    const results = runOnce(
      { device: new ScriptDevice(), threads: 1, handsOver: true },
      bound,
      inputs,
      false,
    );
    return handsOver ? results : results.map((result) => device.store(result.tensor, "the result"));
  }
  const made: Resident[] = [];
  try {
    return execute(placement, bound, load(device, "lend", bound, inputs, made));
  } finally {
    for (const copy of made) copy.free();
  }
}

export function checkDestination(into: ResidentTensor, { compiler, signature, shapes }: Bound): void {
  const [{ format, type }, shape] = [compiler.plan(signature).outputs.at(-1)!, shapes.at(-1)!];
  const isAlike = into instanceof Resident && sameFormat(into.format, format) && into.type === type;
  if (isAlike && isDense(format) && shape.every((size, dimension) => size === into.shape[dimension])) return;
  const result = `${shape.join("×")}, ${formatName(format)}, ${type}`;
  throw new InputError({
    message: `'into' must be dense, resident, and like the result, which is ${result}`,
  });
}

/** The results, with the last one moved into its destination if it has one. */
export function delivered(results: ResidentTensor[], into: ResidentTensor | undefined): ResidentTensor[] {
  if (into === undefined) return results;
  const last = results.at(-1)!;
  try {
    (into.values as Float64Array).set(last.values as Float64Array);
  } finally {
    last.free();
  }
  return results.with(-1, into);
}

export function lastOf(results: readonly ResidentTensor[]): ResidentTensor {
  for (let at = 0; at < results.length - 1; at++) results[at]!.free();
  return results.at(-1)!;
}

export function byName<T extends Tensor>({ compiler }: Bound, results: readonly T[]): Record<string, T> {
  const { outputs } = compiler.settings.script;
  // Assigning is several times quicker than Object.fromEntries, but can't make a field of this one name.
  if (outputs.some(({ name }) => name === "__proto__"))
    return Object.fromEntries(outputs.map(({ name }, at) => [name, results[at]!]));
  const named: Record<string, T> = {};
  for (let at = 0; at < outputs.length; at++) named[outputs[at]!.name] = results[at]!;
  return named;
}

export class PreparedCall implements Call {
  private readonly copies: Resident[] = [];
  private readonly operands: readonly Resident[];
  /** The inputs for each run, if the values of resident ones must be converted or decide sizes. */
  private readonly changing: Inputs | undefined;

  constructor(
    private readonly placement: Placement,
    private readonly bound: Bound,
    private readonly bind: (inputs: Inputs) => Bound,
    inputs: Inputs,
    private readonly into: ResidentTensor | undefined,
  ) {
    const { script } = bound.compiler.plan(bound.signature).problem;
    try {
      this.operands = load(placement.device, "store", bound, inputs, this.copies);
    } catch (error) {
      this.free();
      throw error;
    }
    const isChanging = script.inputs.map(({ name, order }, at) => {
      const given = inputs[name];
      return (
        given instanceof Resident &&
        (given !== this.operands[at] || (order === 0 && script.subscriptTensors.has(name)))
      );
    });
    const current = script.inputs.map(({ name }, at) => [
      name,
      isChanging[at] ? inputs[name] : this.operands[at],
    ]);
    this.changing = isChanging.includes(true) ? Object.fromEntries(current) : undefined;
  }

  run(): ResidentTensor {
    return lastOf(this.results());
  }

  runAll(): Record<string, ResidentTensor> {
    return byName(this.bound, this.results());
  }

  free(): void {
    for (const copy of this.copies) copy.free();
  }

  private results(): ResidentTensor[] {
    const { placement, operands, changing, into } = this;
    if (operands.some(({ isFreed }) => isFreed)) throw new Error("an input of this call was freed");
    if (changing === undefined) return delivered(execute(placement, this.bound, operands), into);
    return delivered(runOnce(placement, this.bind(changing), changing, false), into);
  }
}
