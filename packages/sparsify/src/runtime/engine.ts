import { InputError } from "@x/base";
import { checkTensor, type Tensor } from "@x/tensor";
import type { Kernel } from "../api";
import { Compiler, type Executable } from "../compiler";
import type { Inputs } from "./binding";
import { type Call, PreparedCall } from "./call";
import { addressableBytes, Heap } from "./heap";
import { Machine } from "./machine";
import { Pool, type WorkerHost } from "./pool";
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
    this.grain = Math.min(Math.max(grain || 1, 1), 2 ** 30);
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
    const call = this.callOf(kernel, inputs, options);
    try {
      return call.runAsLoaded();
    } finally {
      call.free();
    }
  }

  /**
   * Does all the work of {@link run} that needn't be repeated for the same tensors. Plain inputs are copied now.
   * A resident one in another format or type than the kernel's is converted for each run.
   */
  prepare(kernel: Kernel, inputs: Inputs, options?: CallOptions): Call {
    return this.callOf(kernel, inputs, options);
  }

  /** Ends the workers. The memory goes when the engine, its tensors and their views are no longer referred to. */
  dispose(): void {
    this.pool.stop();
  }

  private callOf(kernel: Kernel, inputs: Inputs, options: CallOptions = {}): PreparedCall {
    if (!(kernel instanceof Compiler)) throw new TypeError("a kernel must come from compile()");
    const { into, shape = into?.shape, threads = this.threads } = options;
    const resources = {
      heap: this.heap,
      threads: Math.min(this.threads, checkThreads(threads)),
      grain: this.grain,
      machineFor: (executable: Executable) => this.machineFor(executable),
    };
    return new PreparedCall(resources, kernel, kernel.bind(inputs, shape), inputs, into);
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
