import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { Engine, type EngineOptions } from "../runtime/engine";
import type { WorkerHost } from "../runtime/pool";

/** An engine whose kernels run on worker threads, by default one for each core. They never keep a process alive. */
export function createEngine(options: EngineOptions = {}): Engine {
  const host: WorkerHost = {
    mayBlock: true,
    start(source, workerData, failed) {
      const script = `${source}\nimport("node:worker_threads").then(({ workerData }) => work(workerData));`;
      const worker = new Worker(script, { eval: true, workerData, execArgv: [] });
      worker.on("error", failed);
      worker.unref();
      return () => void worker.terminate();
    },
  };
  return new Engine({ ...options, threads: options.threads ?? availableParallelism() }, host);
}
