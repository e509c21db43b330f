import { availableParallelism } from "node:os";
import type { Unit } from "../input/discover";
import { statOf } from "../input/files";
import type { Loader } from "../input/load";
import { showProgress } from "../output/terminal";
import type { AnalyzeOptions } from "./options";
import { drain, type Queue, type Update } from "./queue";
import { failure, type Task, type UnitResult } from "./unit";

const MAX_DEFAULT_JOBS = 8;

/** A lone IR file of this size is shared between threads. Each reads all of it, so by default there are few. */
const MIN_SHARED_BYTES = 2 ** 19;
const DEFAULT_SHARES = 2;

/** One result for each unit, in their order. */
export async function analyzeAll(
  units: readonly Unit[],
  loader: Loader,
  options: AnalyzeOptions,
): Promise<UnitResult[]> {
  const [unit] = units;
  const count = Math.min(
    options.jobs ?? DEFAULT_SHARES,
    options.jobs === undefined ? availableParallelism() : MAX_DEFAULT_JOBS,
  );
  const isShared =
    units.length === 1 &&
    unit?.kind === "ir" &&
    (unit.text?.length ?? statOf(unit.file).size) >= MIN_SHARED_BYTES;
  if (!isShared || count === 1) return runTasks(units, loader, options);
  const task: Task = { ...unit, nextFunction: sharedCounter() };
  const shares = await runTasks(Array<Task>(count).fill(task), loader, options);
  const placed = shares.flatMap(({ functions = [], places = [] }) =>
    functions.map((fn, at) => ({ fn, place: places[at]! })),
  );
  const functions = placed.sort((a, b) => a.place - b.place).map(({ fn }) => fn);
  return [
    shares.find((share) => share.functions === undefined) ?? {
      functions,
      errors: shares.flatMap(({ errors }) => errors),
      notes: [],
    },
  ];
}

/** Analyses units on this thread and on workers. The results are in the units' order, whoever finishes first. */
async function runTasks(
  units: readonly Task[],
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
  const jobs = Math.min(
    options.jobs ?? MAX_DEFAULT_JOBS,
    options.jobs === undefined ? availableParallelism() : Infinity,
    units.length,
  );
  const queue: Queue = { units, options, next: sharedCounter(), threads: jobs, loaded: sharedCounter() };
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

function sharedCounter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}
