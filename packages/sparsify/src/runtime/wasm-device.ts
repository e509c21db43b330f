import { InputError } from "@x/base";
import type { Tensor, ValueType } from "@x/tensor";
import assemble from "watr/compile";
import type { TensorKind } from "../algebra/sparsity";
import { lowering } from "../lower/context";
import { lowerPlan } from "../lower/program";
import type { Plan } from "../plan/planner";
import { fewestGrains } from "../plan/work";
import { printWat, slotBytes, type WatModule } from "../print/wat";
import { type Device, type Launch, stopped } from "./device";
import { Heap } from "./heap";
import { Pool, type Task, type WorkerHost } from "./pool";
import { OutOfMemory } from "./refusal";
import { arraysOfTensor, assembleTensor, Resident } from "./resident";
import { frame } from "./worker";

interface Executable extends Omit<WatModule, "text"> {
  readonly bytes: Uint8Array;
  readonly module: WebAssembly.Module;
  readonly takesShape: boolean;
  /** How many arrays each output has. */
  readonly outputArrays: readonly number[];
}

/** For each plan, by the number that {@link executableOf} makes of its options. */
const executables = new WeakMap<Plan, Executable[]>();

function executableOf(plan: Plan, threaded: boolean, exactSizes: boolean, sharedMemory: boolean): Executable {
  const variants = executables.get(plan) ?? [];
  const variant = Number(threaded) + 2 * Number(exactSizes) + 4 * Number(sharedMemory);
  if (variants[variant] === undefined) {
    const program = lowerPlan(plan, { ...lowering.wasm, threaded, exactSizes });
    const { text, ...tables } = printWat(program, sharedMemory);
    const bytes: Uint8Array<ArrayBuffer> = assemble(text);
    const outputArrays = program.outputs.map(
      ({ positions, coordinates }) => [...positions, ...coordinates].filter(Boolean).length + 1,
    );
    variants[variant] = {
      ...tables,
      bytes,
      module: new WebAssembly.Module(bytes),
      takesShape: program.givenShape !== undefined,
      outputArrays,
    };
    executables.set(plan, variants);
  }
  return variants[variant];
}

class HeapTensor extends Resident {
  constructor(
    override readonly device: WasmDevice,
    shape: readonly number[],
    kind: TensorKind,
    /** Of the arrays, as {@link arraysOfTensor} orders them. */
    readonly addresses: readonly number[],
  ) {
    super(device, shape, kind);
  }

  private read(method: "subarray" | "slice"): Tensor {
    let next = 0;
    return assembleTensor([...this.shape], this, (type, length) => {
      const all = this.device.heap.scalars(type);
      const start = this.addresses[next++]! / all.BYTES_PER_ELEMENT;
      return all[method](start, start + length);
    });
  }

  protected views(): Tensor {
    return this.read("subarray");
  }

  protected release(): void {
    for (const address of this.addresses) this.device.heap.free(address);
  }

  take(): Tensor {
    const copy = this.read("slice");
    this.free();
    return copy;
  }
}

const wordOf = (slot: number): number => (frame.address + slot * slotBytes) / 4;

export interface WasmOptions {
  readonly threads: number;
  readonly grain: number;
  readonly memoryLimit: number;
  /** Views of the memory are handed out, or threads use it. */
  readonly isShared: boolean;
  readonly host?: WorkerHost | undefined;
}

/** Owns a WebAssembly memory, and the threads that run kernels in it. */
export class WasmDevice implements Device {
  readonly threads: number;
  readonly copiesInputs = true;
  private readonly pool: Pool;
  private readonly instances = new WeakMap<Executable, Readonly<Record<string, Task | undefined>>>();
  private instancesMade = 0;
  /** The blocks that the running kernel holds, and its threads. */
  private held: number[] = [];
  private runningThreads = 1;

  private constructor(
    readonly heap: Heap,
    private readonly options: WasmOptions,
  ) {
    this.threads = options.threads;
    this.pool = new Pool(heap, options.threads, options.host);
  }

  /** Gives nothing if the process may not reserve the 10 GiB of addresses that V8 wants, as under `ulimit -v`. */
  static open(options: WasmOptions): WasmDevice | undefined {
    try {
      return new WasmDevice(
        new Heap(options.memoryLimit, frame.address + frame.bytes, options.isShared),
        options,
      );
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  get bytesInUse(): number {
    return this.heap.bytesInUse;
  }

  ready(): Promise<void> {
    return this.pool.ready();
  }

  dispose(): void {
    this.pool.stop();
  }

  store(tensor: Tensor, description: string): Resident {
    const { heap } = this;
    const addresses: number[] = [];
    for (const array of arraysOfTensor(tensor)) {
      const address = heap.allocate(array.byteLength);
      if (address === undefined) {
        for (const earlier of addresses) heap.free(earlier);
        throw new OutOfMemory({ description }, array.byteLength, heap);
      }
      const type: ValueType = array === tensor.values ? tensor.type : "i32";
      (heap.scalars(type) as Float64Array).set(array as Float64Array, address / array.BYTES_PER_ELEMENT);
      addresses.push(address);
    }
    return new HeapTensor(this, [...tensor.shape], tensor, addresses);
  }

  lend(tensor: Tensor, description: string): Resident {
    return this.store(tensor, description);
  }

  run({ bound, signature, exactSizes, threads }: Launch, operands: readonly Resident[]): Resident[] {
    const { heap } = this;
    const { grain } = this.options;
    const plan = bound.compiler.plan(signature);
    const threaded = threads > 1 && !exactSizes && bound.estimate().sharedWork >= fewestGrains * grain;
    const executable = executableOf(plan, threaded, exactSizes, heap.isShared);
    const { kernel } = this.instances.get(executable) ?? this.instantiate(executable);
    let slot = 0;
    const pass = (values: readonly number[]) => {
      for (const value of values) heap.words[wordOf(slot++)] = value;
    };
    pass([threads, grain]);
    if (executable.takesShape) pass(bound.shapes.at(-1)!);
    for (const operand of operands as readonly HeapTensor[]) {
      pass(operand.shape);
      pass(operand.addresses);
    }
    this.runningThreads = threads;
    this.held = [];
    try {
      kernel!(frame.address, 0, 0);
    } catch (error) {
      for (const address of this.held) heap.free(address);
      throw error;
    }
    return plan.outputs.map((output, at) => {
      const addresses: number[] = [];
      while (addresses.length < executable.outputArrays[at]!)
        addresses.push(heap.words[wordOf(slot++)]! >>> 0);
      return new HeapTensor(this, bound.shapes[at]!, output, addresses);
    });
  }

  private instantiate(executable: Executable): Readonly<Record<string, Task | undefined>> {
    if (executable.slots * slotBytes > frame.bytes)
      throw new InputError({ message: "the kernel has too many arrays" });
    const { heap } = this;
    // The id tells the module apart from all others that the pool's workers may have seen.
    const module = { id: this.instancesMade++, bytes: executable.bytes };
    const host = {
      memory: heap.memory,
      allocate: (count: number, size: number, purpose: number) => {
        const address = heap.allocate(count * size);
        if (address === undefined) throw new OutOfMemory(executable.purposes[purpose]!, count * size, heap);
        this.held.push(address);
        return address;
      },
      // WebAssembly hands over addresses above 2 GiB as negative numbers.
      trim: (address: number, bytes: number) => heap.trim(address >>> 0, bytes >>> 0),
      free: (address: number) => {
        this.held.splice(this.held.indexOf(address >>> 0), 1);
        heap.free(address >>> 0);
      },
      stop: (number: number) => {
        throw stopped(executable.stops[number]!);
      },
      parallel: (task: number, chunks: number) => {
        const [run, finish] = [exports[`task${task}`], exports[`finish${task}`]];
        this.pool.run({ module, task, run: run!, finish, chunks, threads: this.runningThreads });
      },
    };
    const imports = { host, math: Math as unknown as WebAssembly.ModuleImports };
    const exports = new WebAssembly.Instance(executable.module, imports).exports as Record<
      string,
      Task | undefined
    >;
    this.instances.set(executable, exports);
    return exports;
  }
}
