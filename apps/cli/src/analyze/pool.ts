import { availableParallelism } from "node:os";
import type { Unit } from "../input/discover";
import type { Loader } from "../input/load";
import { showProgress } from "../output/terminal";
import type { AnalyzeOptions } from "./options";
import { drain, type Queue, type Update } from "./queue";
import { failure, type UnitResult } from "./unit";

const MAX_DEFAULT_JOBS = 8;

/** Analyses units on this thread and on workers. The results are in the units' order, whoever finishes first. */
export async function analyzeAll(
  units: readonly Unit[],
  loader: Loader,
  options: AnalyzeOptions,
): Promise<UnitResult[]> {
  const results: UnitResult[] = [];
  let done = 0;
  let finish = () => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const record = ({ index, result }: Update) => {
    if (result === undefined) return showProgress(`[${done + 1}/${units.length}] ${units[index]!.name}`);
    results[index] = result;
    if (++done === units.length) finish();
  };
  const queue: Queue = { units, options, next: new Int32Array(new SharedArrayBuffer(4)) };
  const jobs = Math.min(
    options.jobs ?? MAX_DEFAULT_JOBS,
    options.jobs === undefined ? availableParallelism() : Infinity,
    units.length,
  );
  const stops = await Promise.all(Array.from({ length: jobs - 1 }, () => startWorker(queue, record)));
  await drain(queue, loader, record);
  if (done < units.length) await finished;
  for (const stop of stops) stop();
  showProgress("");
  return results;
}

/** Returns a function that stops the worker. If it dies, as for lack of memory, only its current unit is lost. */
async function startWorker(queue: Queue, record: (update: Update) => void): Promise<() => void> {
  const { Worker } = await import("node:worker_threads");
  const worker = new Worker(new URL("./analysis-worker.js", import.meta.url), { workerData: queue });
  let current: number | undefined;
  let cause: unknown = "a worker thread stopped";
  worker.on("message", (update: Update) => {
    current = update.result === undefined ? update.index : undefined;
    record(update);
  });
  worker.on("error", (error) => {
    cause = error;
  });
  worker.on("exit", () => {
    if (current !== undefined) record({ index: current, result: failure(cause, queue.units[current]!) });
  });
  return () => void worker.terminate();
}
