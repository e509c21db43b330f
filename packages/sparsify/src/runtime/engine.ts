import { InputError } from "@x/base";
import type { Tensor } from "@x/tensor";
import { checkField, checkOptions } from "@x/tensor/internal";
import type { Inputs, Kernel } from "../api";
import { CompiledKernel } from "../kernel";
import { byName, type Call, checkDestination, delivered, lastOf, PreparedCall, runOnce } from "./call";
import type { Device } from "./device";
import { addressableBytes } from "./heap";
import { checked } from "./operands";
import type { WorkerHost } from "./pool";
import type { ResidentTensor } from "./resident";
import { ScriptDevice } from "./script-device";
import { WasmDevice } from "./wasm-device";
import { mostThreads } from "./worker";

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

export function checkThreads(threads: number): number {
  if (!Number.isInteger(threads) || threads < 1) {
    throw new InputError({ message: `the number of threads must be a whole number from 1, not ${threads}` });
  }
  return Math.min(threads, mostThreads);
}

const callOptions = ["shape", "into", "threads"];

/**
 * Owns a memory, the tensors in it, and the threads that run kernels on them.
 * @example
 * ```ts
 * import { compile, Engine } from "@x/sparsify";
 * import { fromDense } from "@x/tensor";
 *
 * const engine = new Engine();
 * const x = engine.store(fromDense([2], [1, 3]));
 * const double = engine.prepare(compile("x(i) = 2 * x(i)"), { x }, { into: x });
 * for (let round = 0; round < 3; round++) double.run();
 * console.log(x.copy().values.join(" ")); // → 8 24
 * ```
 */
export class Engine {
  /** The most threads that a kernel runs on. */
  readonly threads: number;
  private readonly device: Device;

  /** Without a `host` to start workers, the engine has one thread. */
  constructor(options: EngineOptions = {}, host?: WorkerHost) {
    checkOptions(options, ["threads", "grain", "memoryLimit"]);
    checkField(typeof (options.grain ?? 0) === "number", "grain", "a number", options.grain);
    this.device = this.open(options, host);
    this.threads = this.device.threads;
  }

  /** @internal */
  protected open(
    { threads = 1, grain = 50_000, memoryLimit = addressableBytes }: EngineOptions,
    host: WorkerHost | undefined,
  ): Device {
    if (!(memoryLimit > 0 && memoryLimit <= addressableBytes)) {
      throw new InputError({
        message: `the memory limit must be above 0 and at most 4 GiB, not ${memoryLimit}`,
      });
    }
    const options = {
      threads: Math.min(checkThreads(threads), host === undefined ? 1 : mostThreads),
      grain: Math.min(Math.max(grain || 1, 1), 2 ** 30),
    };
    return WasmDevice.open({ ...options, memoryLimit, isShared: true, host }) ?? new ScriptDevice();
  }

  /** Starts the workers, which otherwise start with the first large run, and resolves once they are up. */
  get ready(): Promise<void> {
    return this.device.ready();
  }

  /** The bytes that tensors occupy now. */
  get bytesInUse(): number {
    return this.device.bytesInUse;
  }

  /** Copies a tensor into the engine's memory. */
  store(tensor: Tensor): ResidentTensor {
    return this.device.store(checked(tensor), "the tensor");
  }

  /** Runs a kernel once. In WebAssembly, inputs that aren't resident here, in the kernel's format and type, are copied for the run. */
  run(kernel: Kernel, inputs: Inputs, options: CallOptions = {}): ResidentTensor {
    const { placement, bind } = this.setUp(kernel, options);
    return lastOf(delivered(runOnce(placement, bind(inputs), inputs, true), options.into));
  }

  /** Like {@link run}, for all the outputs of a kernel with several statements. */
  runAll(kernel: Kernel, inputs: Inputs, options: CallOptions = {}): Record<string, ResidentTensor> {
    const { placement, bind } = this.setUp(kernel, options);
    const bound = bind(inputs);
    return byName(bound, delivered(runOnce(placement, bound, inputs, true), options.into));
  }

  /**
   * Does all the work of {@link run} that needn't be repeated for the same tensors. Plain inputs are copied now.
   * A resident one in another format or type than the kernel's is converted for each run.
   */
  prepare(kernel: Kernel, inputs: Inputs, options: CallOptions = {}): Call {
    const { placement, bind } = this.setUp(kernel, options);
    return new PreparedCall(placement, bind(inputs), bind, inputs, options.into);
  }

  /** Ends the workers. The memory goes when the engine, its tensors and their views are no longer referred to. */
  dispose(): void {
    this.device.dispose();
  }

  private setUp(kernel: Kernel, options: CallOptions) {
    if (!(kernel instanceof CompiledKernel)) throw new TypeError("a kernel must come from compile()");
    checkOptions(options, callOptions);
    const { into, shape = into?.shape, threads = this.threads } = options;
    const bind = (inputs: Inputs) => {
      const bound = kernel.bind(inputs, shape);
      if (into !== undefined) checkDestination(into, bound);
      return bound;
    };
    return {
      bind,
      placement: {
        device: this.device,
        threads: Math.min(this.threads, checkThreads(threads)),
        handsOver: false,
      },
    };
  }
}
