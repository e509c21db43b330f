import { type Heap, pageBytes } from "./heap";
import { chunkState, control, frame, spins, workerSource } from "./worker";

/** What a worker is started with. */
export interface WorkerSetup {
  /** The engine's memory. */
  readonly memory: WebAssembly.Memory;
  /** The worker's number, from 1. */
  readonly thread: number;
}

/** How a platform runs workers. */
export interface WorkerHost {
  /** Whether the calling thread may block, which a browser's main thread may not. */
  readonly mayBlock: boolean;
  /**
   * Starts a worker that evaluates `source` and calls the function `work` that it declares with `setup`.
   * Calls `failed` if it can't. Returns a function that ends the worker.
   */
  start(source: string, setup: WorkerSetup, failed: () => void): () => void;
}

/** A function of a module that handles one chunk of a loop. */
export type Task = (frame: number, chunk: number, thread: number) => void;

export interface Job {
  readonly module: { readonly id: number; readonly bytes: Uint8Array };
  readonly task: number;
  readonly run: Task;
  readonly finish: Task | undefined;
  readonly chunks: number;
  readonly threads: number;
}

/**
 * Threads claim chunks one by one, the caller among them, so a worker that is slow to wake, or that never
 * starts, delays nothing. Workers start with the first job.
 */
export class Pool {
  private readonly words: Int32Array;
  private stops: (() => void)[] | undefined;
  private failures = 0;

  constructor(
    private readonly heap: Heap,
    private readonly threads: number,
    private readonly host: WorkerHost | undefined,
  ) {
    this.words = heap.words;
  }

  private start(): void {
    const { memory } = this.heap;
    this.stops ??= Array.from({ length: this.threads - 1 }, (_, at) =>
      this.host!.start(workerSource, { memory, thread: at + 1 }, () => this.failures++),
    );
  }

  async ready(): Promise<void> {
    this.start();
    while (Atomics.load(this.words, control.started) + this.failures < this.stops!.length) {
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }

  stop(): void {
    for (const stop of this.stops ?? []) stop();
    this.stops = [];
  }

  run(job: Job): void {
    const { heap } = this;
    const { bytes } = job.module;
    const address = job.chunks > 1 ? heap.allocate(bytes.length) : undefined;
    if (address === undefined) {
      for (let chunk = 0; chunk < job.chunks; chunk++) {
        job.run(frame.address, chunk, 0);
        job.finish?.(frame.address, chunk, 0);
      }
      return;
    }
    this.start();
    new Uint8Array(heap.buffer, address, bytes.length).set(bytes);
    this.publish(job, address);
    const failure = this.takePart(job);
    heap.free(address);
    if (failure !== undefined) throw new Error("a chunk of a kernel failed", failure);
  }

  private publish({ module, task, chunks, threads }: Job, address: number): void {
    const { words } = this;
    words.fill(0, control.states, control.states + chunks);
    words[control.chunks] = chunks;
    words[control.task] = task;
    words[control.module] = module.id;
    words[control.moduleAddress] = address;
    words[control.moduleBytes] = module.bytes.length;
    words[control.pages] = this.heap.buffer.byteLength / pageBytes;
    Atomics.store(words, control.ticket, (threads << 16) | chunks);
    if (Atomics.load(words, control.sleeping) > 0) Atomics.notify(words, control.ticket);
  }

  /** Returns only when every chunk has ended, even if one failed, as the others still write to the memory. */
  private takePart({ run, finish, chunks }: Job): { cause?: unknown } | undefined {
    const { words } = this;
    let failure: { cause?: unknown } | undefined;
    const attempt = (task: Task | undefined, chunk: number) => {
      try {
        if (failure === undefined) task?.(frame.address, chunk, 0);
      } catch (cause) {
        failure = { cause };
      }
    };
    for (let finished = 0, idle = 0; finished < chunks; ) {
      const state = Atomics.load(words, control.states + finished);
      if (state !== 0) {
        if (state === chunkState.failed) failure ??= {};
        attempt(finish, finished++);
        continue;
      }
      const ticket = Atomics.load(words, control.ticket);
      if ((ticket & 0xffff) === 0) {
        if (++idle > spins && this.host!.mayBlock) Atomics.wait(words, control.states + finished, 0);
      } else if (Atomics.compareExchange(words, control.ticket, ticket, ticket - 1) === ticket) {
        const chunk = chunks - (ticket & 0xffff);
        attempt(run, chunk);
        Atomics.store(words, control.states + chunk, chunkState.done);
      }
    }
    return failure;
  }
}
