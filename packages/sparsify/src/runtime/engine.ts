import { InputError } from "@x/base";
import { checkTensor, formatName, sameFormat, type Tensor } from "@x/tensor";
import type { Kernel } from "../api";
import { Compiler, type Executable, type Signature } from "../compiler";
import { isDense } from "../plan/plan";
import { fewestGrains } from "../plan/work";
import type { Inputs } from "./binding";
import { addressableBytes, Heap } from "./heap";
import { Machine } from "./machine";
import { safer, trustsFiniteValues } from "./non-finite";
import { Pool, type WorkerHost } from "./pool";
import { OutOfMemory } from "./refusal";
import { Resident, type ResidentTensor } from "./resident";
import { frame, mostThreads } from "./worker";

/** How much of the machine an engine may use. */
export interface EngineOptions {
  /** The most threads that a kernel runs on, the caller's included. */
  readonly threads?: number | undefined;
  /** The least work that a thread is handed at a time, in steps of a sparse loop. The default is 50,000. */
  readonly grain?: number | undefined;
  /** The most bytes of memory. The default is also the greatest: 4 GiB. */
  readonly memoryLimit?: number | undefined;
}

/** Options for a run in an engine. */
export interface CallOptions {
  /** The shape of the result, where the inputs don't determine it. */
  readonly shape?: readonly number[] | undefined;
  /** A dense tensor that receives the result, and is returned in place of a new one. It may be an input too. */
  readonly into?: ResidentTensor | undefined;
  /** Use no more threads than this. */
  readonly threads?: number | undefined;
}

/** A kernel with its inputs, checked and compiled. */
export interface Call {
  /** Computes the result from the values that resident inputs hold now. */
  run(): ResidentTensor;
  /** Frees the copies that were made of plain or converted inputs. */
  free(): void;
}

function checkThreads(threads: number): number {
  if (!Number.isInteger(threads) || threads < 1) {
    throw new InputError({ message: `the number of threads must be a whole number from 1, not ${threads}` });
  }
  return Math.min(threads, mostThreads);
}

/** Owns a WebAssembly memory, the tensors in it, and the threads that run kernels on them. */
export class Engine {
  /** The most threads that a kernel runs on. */
  readonly threads: number;
  private readonly grain: number;
  private readonly heap: Heap;
  private readonly pool: Pool;
  private readonly machines = new WeakMap<Executable, Machine>();
  private machinesMade = 0;

  /** Without a `host` to start workers, the engine has one thread. */
  constructor(
    { threads = 1, grain = 50_000, memoryLimit = addressableBytes }: EngineOptions = {},
    host?: WorkerHost,
  ) {
    if (!(memoryLimit > 0 && memoryLimit <= addressableBytes)) {
      throw new InputError({
        message: `the memory limit must be above 0 and at most 4 GiB, not ${memoryLimit}`,
      });
    }
    this.threads = Math.min(checkThreads(threads), host === undefined ? 1 : mostThreads);
    this.grain = Math.min(Math.max(grain, 1), 2 ** 30);
    this.heap = new Heap(memoryLimit, frame.address + frame.bytes);
    this.pool = new Pool(this.heap, this.threads, host);
  }

  /** Starts the workers, which otherwise start with the first large run, and resolves once they are up. */
  get ready(): Promise<void> {
    return this.pool.ready();
  }

  /** The bytes that tensors occupy now. */
  get bytesInUse(): number {
    return this.heap.bytesInUse;
  }

  /** Copies a tensor into the engine's memory. */
  store(tensor: Tensor): ResidentTensor {
    checkTensor(tensor);
    return Resident.of(this.heap, tensor, "the tensor");
  }

  /** Runs a kernel once. Inputs that aren't resident here, in the kernel's format and type, are copied for the run. */
  run(kernel: Kernel, inputs: Inputs, options?: CallOptions): ResidentTensor {
    const call = this.prepare(kernel, inputs, options);
    try {
      return call.run();
    } finally {
      call.free();
    }
  }

  /** Does all the work of {@link run} that needn't be repeated for the same tensors. */
  prepare(
    kernel: Kernel,
    inputs: Inputs,
    { into, shape: wanted = into?.shape, threads: most }: CallOptions = {},
  ): Call {
    if (!(kernel instanceof Compiler)) throw new TypeError("a kernel must come from compile()");
    const { signature, tensors, shape, work } = kernel.bind(inputs, wanted);
    const planned = kernel.plan(signature);
    const { format, type } = planned.stages.at(-1)!.target;
    if (
      into !== undefined &&
      !(
        isDense(format) &&
        sameFormat(into.format, format) &&
        into.type === type &&
        into.shape.join() === shape.join()
      )
    ) {
      throw new InputError({
        message: `'into' must be dense, and like the result, which is ${shape.join("×")}, ${formatName(format)}, ${type}`,
      });
    }
    const threads = Math.min(this.threads, checkThreads(most ?? this.threads));
    const threaded = threads > 1 && work >= fewestGrains * this.grain;
    const first = kernel.executable(signature, threaded, false);
    const { residents, free } = this.makeResident(tensors, inputs);
    const parameters = [
      threads,
      this.grain,
      ...(first.program.givenShape === undefined ? [] : shape),
      ...residents.flatMap((resident) => [...resident.shape, ...resident.addresses]),
    ];
    const compute = (executable: Executable, of: Signature, mayRetry = true): Resident => {
      try {
        return new Resident(this.heap, shape, format, type, this.machineFor(executable).run(parameters));
      } catch (error) {
        if (!(mayRetry && error instanceof OutOfMemory && error.purpose.estimated)) throw error;
        return compute(kernel.executable(of, false, true), of, false);
      }
    };
    const takesShortcuts = trustsFiniteValues(planned);
    const run = (): ResidentTensor => {
      if (residents.some(({ isFreed }) => isFreed)) throw new Error("an input of this call was freed");
      const target = into?.tensor.values as Float64Array | undefined;
      let result = compute(first, signature);
      for (let tried = signature; takesShortcuts; ) {
        const change = safer(kernel.plan(tried), result.tensor, tensors.values());
        if (change === undefined) break;
        result.free();
        tried = { ...tried, ...change };
        result = compute(kernel.executable(tried, threaded, false), tried);
      }
      if (target === undefined) return result;
      target.set(result.tensor.values as Float64Array);
      result.free();
      return into!;
    };
    return { run, free };
  }

  /** Ends the workers. The memory goes when the engine, its tensors and their views are no longer referred to. */
  dispose(): void {
    this.pool.stop();
  }

  private makeResident(
    tensors: ReadonlyMap<string, Tensor>,
    inputs: Inputs,
  ): { residents: Resident[]; free(): void } {
    const copies = new Map<Tensor, Resident>();
    const free = () => {
      for (const copy of copies.values()) copy.free();
    };
    try {
      const residents = [...tensors].map(([name, tensor]) => {
        const input = inputs[name];
        if (input instanceof Resident && input.heap === this.heap && input.tensor === tensor) return input;
        if (!copies.has(tensor)) {
          checkTensor(tensor);
          copies.set(tensor, Resident.of(this.heap, tensor, `the input ${name}`));
        }
        return copies.get(tensor)!;
      });
      return { residents, free };
    } catch (error) {
      free();
      throw error;
    }
  }

  private machineFor(executable: Executable): Machine {
    let machine = this.machines.get(executable);
    if (machine === undefined) {
      machine = new Machine(executable, this.heap, this.pool, this.machinesMade++);
      this.machines.set(executable, machine);
    }
    return machine;
  }
}
