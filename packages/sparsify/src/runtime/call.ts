import { InputError } from "@x/base";
import { checkTensor, formatName, sameFormat, type Tensor } from "@x/tensor";
import type { Bound, Compiler, Executable, Signature } from "../compiler";
import { isDense, type Target } from "../plan/plan";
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
  private readonly operands: readonly Resident[];
  private readonly parameters: readonly number[];

  constructor(
    private readonly resources: Resources,
    private readonly compiler: Compiler,
    private readonly bound: Bound,
    inputs: Inputs,
    private readonly into: ResidentTensor | undefined,
  ) {
    const { signature, tensors, shape, work } = bound;
    const { threads, grain } = resources;
    const planned = compiler.plan(signature);
    this.target = planned.stages.at(-1)!.target;
    if (into !== undefined) checkDestination(into, this.target, shape);
    this.takesShortcuts = trustsFiniteValues(planned);
    this.threaded = threads > 1 && work >= fewestGrains * grain;
    const executable = compiler.executable(signature, this.threaded, false);
    this.machine = resources.machineFor(executable);
    try {
      this.operands = [...tensors].map(([name, tensor]) => this.resident(name, tensor, inputs[name]));
    } catch (error) {
      this.free();
      throw error;
    }
    this.parameters = [
      threads,
      grain,
      ...(executable.program.givenShape === undefined ? [] : shape),
      ...this.operands.flatMap((operand) => [...operand.shape, ...operand.addresses]),
    ];
  }

  run(): ResidentTensor {
    if (this.operands.some(({ isFreed }) => isFreed)) throw new Error("an input of this call was freed");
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

  private resident(name: string, tensor: Tensor, given: Inputs[string] | undefined): Resident {
    const { heap } = this.resources;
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
    const change = safer(compiler.plan(signature), result.tensor, this.bound.tensors.values());
    if (change === undefined) return result;
    result.free();
    const next = { ...signature, ...change };
    const machine = this.resources.machineFor(compiler.executable(next, this.threaded, false));
    return this.confirmed(this.compute(machine, next), next);
  }
}
