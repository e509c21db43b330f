import type { Loader } from "../input/load";
import type { AnalyzeOptions } from "./options";
import { tuneOnceLoaded } from "./tuning";
import { analyzeUnit, type Task, type UnitResult } from "./unit";

/** The work that all threads share. */
export interface Queue {
  readonly units: readonly Task[];
  readonly options: AnalyzeOptions;
  /** In shared memory: the index of the next unit that nobody has taken. */
  readonly next: Int32Array;
  readonly threads: number;
  /** In shared memory: how many of the threads are at work. */
  readonly loaded: Int32Array;
}

/** A thread has taken a unit, or has its result. */
export interface Update {
  readonly index: number;
  readonly result?: UnitResult;
}

/** Takes units until none is left. Nobody hands them out, so a busy main thread holds up no worker. */
export async function drain(
  { units, options, next, threads, loaded }: Queue,
  loader: Loader,
  tell: (update: Update) => void,
): Promise<void> {
  tuneOnceLoaded(loaded, threads);
  for (let index = Atomics.add(next, 0, 1); index < units.length; index = Atomics.add(next, 0, 1)) {
    tell({ index });
    tell({ index, result: await analyzeUnit(units[index]!, loader, options) });
  }
}
