import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import workerpool, { type Pool } from "workerpool";
import { toDiagnostic } from "../to-diagnostic";
import { combine } from "./combination";
import type { Loader } from "./loader";
import { type Outcome, runTask, type Task } from "./task";

/** Where jobs run. */
export interface ThreadOptions {
  /** The number of threads. By default one for each core, at most 8, unless nearly all the work is in one unit. */
  readonly jobs?: number;
  /** Never work on the calling thread, which must stay responsive. By default it takes a lone unit, or all for one job. */
  readonly background?: boolean;
}

const MAX_DEFAULT_JOBS = 8;

/** A worker takes about a second to load and warm up. It pays only if there is this much source beside the largest unit. */
const MIN_BYTES_FOR_WORKERS = 40_000;

/** Runs tasks on workers, which start when they are first needed, or on this thread. */
export class Threads {
  private pool: Pool | undefined;

  constructor(
    private readonly loader: Loader,
    private readonly options: ThreadOptions,
  ) {}

  /**
   * Tells of each task the fractions that it has done, and last its outcome.
   * @param tasks The largest first, each with the bytes of its source.
   */
  async run(
    tasks: readonly (readonly [task: Task, size: number])[],
    tell: (index: number, update: number | Outcome) => void,
  ): Promise<void> {
    if (!this.needsWorkers(tasks.map(([, size]) => size))) {
      // While one task waits for its compiler, another has the thread.
      const waiting = tasks.entries();
      const work = async () => {
        for (const [index, [task]] of waiting)
          tell(index, await runTask(task, this.loader, (fraction) => tell(index, fraction)));
      };
      await Promise.all(Array.from({ length: this.jobs }, work));
      return;
    }
    await Promise.all(
      tasks.map(async ([task], index) =>
        tell(index, await this.onWorker(task, (fraction) => tell(index, fraction))),
      ),
    );
  }

  async combine(...args: Parameters<typeof combine>): Promise<ReturnType<typeof combine>> {
    return this.options.background ? this.workers().exec("combine", args) : combine(...args);
  }

  async close(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    await pool?.terminate(true);
  }

  private needsWorkers([, ...others]: readonly number[]): boolean {
    if (this.options.background) return true;
    if (this.jobs === 1 || others.length === 0) return false;
    return this.options.jobs !== undefined || others.reduce((a, b) => a + b) > MIN_BYTES_FOR_WORKERS;
  }

  private get jobs(): number {
    return this.options.jobs ?? Math.min(availableParallelism(), MAX_DEFAULT_JOBS);
  }

  /** If a worker dies, as for lack of memory, only its current unit is lost. */
  private async onWorker(task: Task, onProgress: (fraction: number) => void): Promise<Outcome> {
    try {
      return await this.workers().exec("run", [task], { on: onProgress });
    } catch (error) {
      return { kind: "failed", error: toDiagnostic(error, task.unit.name) };
    }
  }

  private workers(): Pool {
    const { clang, flang, moduleFolder, systemHeaders } = this.loader.options;
    this.pool ??= workerpool.pool(fileURLToPath(new URL("./worker.js", import.meta.url)), {
      maxWorkers: this.jobs,
      workerType: "thread",
      workerThreadOpts: { workerData: { clang, flang, moduleFolder, systemHeaders }, execArgv: [] },
    });
    return this.pool;
  }
}
