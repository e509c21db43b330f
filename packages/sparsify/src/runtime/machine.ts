import { InputError } from "@x/base";
import type { Executable } from "../compiler";
import { slotBytes } from "../print/wat";
import type { Heap } from "./heap";
import type { Pool, Task } from "./pool";
import { OutOfMemory } from "./refusal";
import { frame } from "./worker";

const wordOf = (slot: number): number => (frame.address + slot * slotBytes) / 4;

/** One kernel's module, linked to one engine's memory. */
export class Machine {
  private readonly exports: Readonly<Record<string, Task | undefined>>;
  /** The blocks that the running kernel holds. */
  private held: number[] = [];
  private threads = 1;

  /** `id` tells the module apart from all others that the pool's workers may have seen. */
  constructor(
    executable: Executable,
    private readonly heap: Heap,
    pool: Pool,
    id: number,
  ) {
    if (executable.slots * slotBytes > frame.bytes)
      throw new InputError({ message: "the kernel has too many arrays" });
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
        pool.run({ module, task, run: run!, finish, chunks, threads: this.threads });
      },
    };
    const imports = { host, math: Math as unknown as WebAssembly.ModuleImports };
    this.exports = new WebAssembly.Instance(executable.module, imports).exports as typeof this.exports;
  }

  /** The first argument is the number of threads. Returns the addresses of the result's arrays. */
  run(parameters: readonly number[]): number[] {
    const { heap } = this;
    const held: number[] = [];
    for (let slot = 0; slot < parameters.length; slot++) heap.words[wordOf(slot)] = parameters[slot]!;
    this.threads = parameters[0]!;
    this.held = held;
    try {
      this.exports.kernel!(frame.address, 0, 0);
    } catch (error) {
      for (const address of held) heap.free(address);
      throw error;
    }
    for (let at = 0; at < held.length; at++) held[at] = heap.words[wordOf(parameters.length + at)]! >>> 0;
    return held;
  }
}
