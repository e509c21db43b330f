import type { Executable } from "../compiler";
import { slotBytes } from "../print/wat";
import type { Heap } from "./heap";
import type { Pool, Task } from "./pool";
import { OutOfMemory } from "./refusal";

/** One kernel's module, linked to one engine's memory. */
export class Machine {
  private readonly exports: Readonly<Record<string, Task | undefined>>;
  /** The blocks that the running kernel holds. */
  private held: number[] = [];
  private frame = 0;
  private threads = 1;

  /** `id` tells the module apart from all others that the pool's workers may have seen. */
  constructor(
    private readonly executable: Executable,
    private readonly heap: Heap,
    pool: Pool,
    id: number,
  ) {
    const module = { id, bytes: executable.bytes };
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
      parallel: (task: number, chunks: number) => {
        const [run, finish] = [this.exports[`task${task}`], this.exports[`finish${task}`]];
        pool.run({ module, task, run: run!, finish, frame: this.frame, chunks, threads: this.threads });
      },
    };
    const imports = { host, math: Math as unknown as WebAssembly.ModuleImports };
    this.exports = new WebAssembly.Instance(executable.module, imports).exports as typeof this.exports;
  }

  /** The first argument is the number of threads. Returns the addresses of the result's arrays. */
  run(parameters: readonly number[]): number[] {
    const { heap, executable } = this;
    const frame = heap.allocate(executable.slots * slotBytes);
    if (frame === undefined)
      throw new OutOfMemory({ description: "the call" }, executable.slots * slotBytes, heap);
    const wordOf = (slot: number) => (frame + slot * slotBytes) / 4;
    for (let slot = 0; slot < parameters.length; slot++) heap.words[wordOf(slot)] = parameters[slot]!;
    this.frame = frame;
    this.threads = parameters[0]!;
    this.held = [];
    try {
      this.exports.kernel!(frame, 0, 0);
      return this.held.map((_, at) => heap.words[wordOf(parameters.length + at)]! >>> 0);
    } catch (error) {
      for (const address of this.held) heap.free(address);
      throw error;
    } finally {
      heap.free(frame);
    }
  }
}
