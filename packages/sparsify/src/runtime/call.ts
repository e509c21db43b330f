import { InputError } from "@x/base";
import { checkTensor, formatName, isDense, sameFormat, type Tensor } from "@x/tensor";
import type { Bound, Compiler, Executable, Signature } from "../compiler";
import type { Target } from "../plan/stage";
import { fewestGrains } from "../plan/work";
import type { Inputs } from "./binding";
import type { Heap } from "./heap";
import type { Machine } from "./machine";
import { safer, trustsFiniteValues } from "./non-finite";
import { OutOfMemory } from "./refusal";
import { Resident, type ResidentTensor } from "./resident";

/** A kernel with its inputs, checked and compiled. */
export interface Call {
  /** Computes the result from the values that resident inputs hold now. */
  run(): ResidentTensor;
  /** Frees the copies that were made of plain or converted inputs. */
  free(): void;
}

/** What an engine lends to a call. */
export interface Resources {
  readonly heap: Heap;
  readonly threads: number;
  readonly grain: number;
  machineFor(executable: Executable): Machine;
}

function checkDestination(into: ResidentTensor, { format, type }: Target, shape: readonly number[]): void {
  const isAlike = sameFormat(into.format, format) && into.type === type && into.shape.join() === shape.join();
  if (isAlike && isDense(format)) return;
  const result = `${shape.join("×")}, ${formatName(format)}, ${type}`;
  throw new InputError({ message: `'into' must be dense, and like the result, which is ${result}` });
}

export class PreparedCall implements Call {
  private readonly target: Target;
  private readonly takesShortcuts: boolean;
  private readonly threaded: boolean;
  private readonly machine: Machine;
  private readonly copies = new Map<Tensor, Resident>();
  /** The inputs as they were given, and as the kernel takes them. */
  private readonly inputs: Inputs;
  private readonly tensors: Map<string, Tensor>;
  /** The resident inputs that the kernel can't read in place. */
  private readonly mirrored: readonly (readonly [string, Resident])[];
  /** The output's shape, if the kernel must be told it. */
  private readonly givenShape: readonly number[];
  private operands: readonly Resident[] = [];
  private parameters: readonly number[] = [];

  constructor(
    private readonly resources: Resources,
    private readonly compiler: Compiler,
    private readonly bound: Bound,
    inputs: Inputs,
    private readonly into: ResidentTensor | undefined,
  ) {
    const { signature, tensors, shape, work } = bound;
    const { threads, grain } = resources;
    const plan = compiler.plan(signature);
    this.target = plan.stages.at(-1)!.target;
    if (into !== undefined) checkDestination(into, this.target, shape);
    this.takesShortcuts = trustsFiniteValues(plan);
    this.threaded = threads > 1 && work >= fewestGrains * grain;
    const executable = compiler.executable(signature, this.threaded, false);
    this.machine = resources.machineFor(executable);
    this.givenShape = executable.program.givenShape === undefined ? [] : shape;
    this.inputs = { ...inputs };
    this.tensors = new Map(tensors);
    this.load();
    this.mirrored = [...tensors.keys()].flatMap((name, at) => {
      const given = inputs[name];
      return given instanceof Resident && given !== this.operands[at] ? [[name, given] as const] : [];
    });
  }

  run(): ResidentTensor {
    if (this.operands.some(({ isFreed }) => isFreed)) throw new Error("an input of this call was freed");
    if (this.mirrored.length > 0) this.reload();
    return this.runAsLoaded();
  }

  /** Precondition: no input has changed since it was loaded. */
  runAsLoaded(): ResidentTensor {
    const { into, bound } = this;
    const destination = into?.tensor.values as Float64Array | undefined;
    const first = this.compute(this.machine, bound.signature);
    const result = this.takesShortcuts ? this.confirmed(first, bound.signature) : first;
    if (into === undefined) return result;
    destination!.set(result.tensor.values as Float64Array);
    result.free();
    return into;
  }

  free(): void {
    for (const copy of this.copies.values()) copy.free();
  }

  /** Puts every input in the engine's memory. */
  private load(): void {
    const { threads, grain } = this.resources;
    try {
      this.operands = [...this.tensors].map(([name, tensor]) => this.resident(name, tensor));
    } catch (error) {
      this.free();
      throw error;
    }
    const arrays = this.operands.flatMap((operand) => [...operand.shape, ...operand.addresses]);
    this.parameters = [threads, grain, ...this.givenShape, ...arrays];
  }

  /** Copies the mirrored inputs again, as their values may have changed. */
  private reload(): void {
    const current = this.compiler.conformed(Object.fromEntries(this.mirrored), this.bound.signature);
    for (const [name, tensor] of current) {
      const old = this.tensors.get(name)!;
      this.copies.get(old)?.free();
      this.copies.delete(old);
      this.tensors.set(name, tensor);
    }
    this.load();
  }

  private resident(name: string, tensor: Tensor): Resident {
    const { heap } = this.resources;
    const given = this.inputs[name];
    if (given instanceof Resident && given.heap === heap && given.tensor === tensor) return given;
    if (!this.copies.has(tensor)) {
      checkTensor(tensor);
      this.copies.set(tensor, Resident.of(heap, tensor, `the input ${name}`));
    }
    return this.copies.get(tensor)!;
  }

  /** If an upper bound on a sparse tensor doesn't fit, its exact size still may. */
  private compute(machine: Machine, signature: Signature): Resident {
    const { resources, target, parameters } = this;
    let addresses: number[];
    try {
      addresses = machine.run(parameters);
    } catch (error) {
      if (!(error instanceof OutOfMemory && error.purpose.estimated)) throw error;
      addresses = resources.machineFor(this.compiler.executable(signature, false, true)).run(parameters);
    }
    return new Resident(resources.heap, this.bound.shape, target.format, target.type, addresses);
  }

  /** The result, or that of a plan with fewer shortcuts if NaN or an infinity may have spoilt it. */
  private confirmed(result: Resident, signature: Signature): Resident {
    const { compiler } = this;
    const change = safer(compiler.plan(signature), result.tensor, this.tensors.values());
    if (change === undefined) return result;
    result.free();
    const next = { ...signature, ...change };
    const machine = this.resources.machineFor(compiler.executable(next, this.threaded, false));
    return this.confirmed(this.compute(machine, next), next);
  }
}
