import { chunksPerThread } from "../plan/work";

/** The words at the start of kernel memory through which the threads of a pool talk. The first 16 stay zero. */
export const control = {
  /** The threads that may take part, times 2^16, plus the chunks that none has claimed. */
  ticket: 16,
  started: 40,
  sleeping: 41,
  /** The job. It is written before the ticket, and stays until every chunk is done. */
  chunks: 32,
  task: 33,
  module: 34,
  moduleAddress: 35,
  moduleBytes: 36,
  pages: 37,
  /** One word for each chunk: 0, then `done` or `failed`. */
  states: 48,
} as const;

export const chunkState = { done: 1, failed: 2 } as const;
export const mostThreads = 64;
const mostChunks = chunksPerThread * mostThreads;
const controlBytes = 4 * (control.states + mostChunks);

/** The running kernel's frame follows the control words. */
export const frame = { address: controlBytes, bytes: 40 * 1024 };

/** Polls of the ticket before a worker sleeps, which bridge the gap between two loops of a kernel. */
export const spins = 20_000;

/**
 * Declares `work({ memory, thread })`, which never returns. It is text, because a bundled program has no file
 * of this package to start a worker from. Modules arrive as bytes in the memory, so a worker needs no messages.
 */
export const workerSource = `function work({ memory, thread }) {
  const words = new Int32Array(memory.buffer, 0, ${controlBytes / 4});
  const instances = new Map();
  const unused = () => {};
  const imports = { host: { memory, allocate: unused, trim: unused, free: unused, parallel: unused, stop: unused }, math: Math };
  let pages = 0;
  const run = (chunk) => {
    if (pages !== words[${control.pages}]) pages = memory.grow(0);
    const id = words[${control.module}];
    if (!instances.has(id)) {
      if (instances.size === 64) instances.delete(instances.keys().next().value);
      const bytes = new Uint8Array(memory.buffer, words[${control.moduleAddress}] >>> 0, words[${control.moduleBytes}]);
      instances.set(id, new WebAssembly.Instance(new WebAssembly.Module(bytes.slice()), imports).exports);
    }
    instances.get(id)["task" + words[${control.task}]](${frame.address}, chunk, thread);
  };
  Atomics.add(words, ${control.started}, 1);
  for (let idle = 0; ; ) {
    const ticket = Atomics.load(words, ${control.ticket});
    if ((ticket & 0xffff) > 0 && thread < ticket >> 16) {
      if (Atomics.compareExchange(words, ${control.ticket}, ticket, ticket - 1) !== ticket) continue;
      const chunk = words[${control.chunks}] - (ticket & 0xffff);
      let state = ${chunkState.done};
      try {
        run(chunk);
      } catch {
        state = ${chunkState.failed};
      }
      Atomics.store(words, ${control.states} + chunk, state);
      Atomics.notify(words, ${control.states} + chunk);
      idle = 0;
    } else if (++idle > ${spins}) {
      Atomics.add(words, ${control.sleeping}, 1);
      Atomics.wait(words, ${control.ticket}, ticket);
      Atomics.sub(words, ${control.sleeping}, 1);
      idle = 0;
    }
  }
}`;
