import { existsSync, statSync } from "node:fs";
import { hostname } from "node:os";
import type { Diagnostic } from "@x/base";
import type { FileFacts } from "@x/program";
import type { JobInput, JobName, JobOutput } from "../jobs/table";
import type { Buffers, LoadedUnit, Unit } from "../unit";
import type { Cache } from "./cache";
import type { Combination } from "./combination";
import type { Discovery } from "./discover";
import { readBytes, readSource } from "./files";
import type { Loader } from "./loader";
import { type Dependencies, Snapshot } from "./snapshot";
import type { Outcome, Task } from "./task";
import type { Threads } from "./threads";

/** What belongs to one run over some files. */
export interface ProjectOptions {
  /** Compiler flags, added to those of a compile database. */
  readonly flags?: readonly string[];
  /** Unsaved files, sources or headers. */
  readonly buffers?: Buffers;
  /** Makes {@link Project.run} reject at once. Threads stop after the function that they are working on. */
  readonly signal?: AbortSignal;
  /** Called when a job starts, and as it gets on with the units that were not in the cache. */
  readonly onProgress?: (progress: Progress) => void;
}

/** How far a job has come. */
export interface Progress {
  readonly job: JobName;
  readonly done: number;
  readonly total: number;
  /** Of the work that was not in the cache, with each unit weighed by its size. */
  readonly fraction: number;
  /** The largest unit that is not done. */
  readonly waitingFor: Unit | undefined;
}

/** How to run one job. */
export interface RunOptions {
  /** By default all of the project's. */
  readonly units?: readonly Unit[];
  /** Keep what clang made of each unit, compressed, because another job follows. */
  readonly keepCompiled?: boolean;
}

/** What came of a job on one unit: its `output`, or else an `error`. */
export interface UnitResult<Output> {
  readonly unit: Unit;
  readonly output?: Output;
  readonly error?: Diagnostic;
  readonly notes: readonly Diagnostic[];
  readonly isFromCache: boolean;
}

interface CacheEntry<Output> {
  readonly dependencies: Dependencies;
  readonly fingerprint: string;
  readonly output: Output;
  readonly notes: readonly Diagnostic[];
}

interface Services {
  readonly loader: Loader;
  readonly threads: Threads;
  readonly cache: Cache | undefined;
}

/** The units of one run, as their files were when it was opened. After an edit, open another. */
export class Project {
  /** In a fixed order. */
  readonly units: readonly Unit[];
  /** What was wrong with the paths and database entries that gave no unit. */
  readonly errors: readonly Diagnostic[];
  readonly notes: readonly Diagnostic[];
  private readonly buffers: Buffers;
  private readonly snapshot: Snapshot;
  private readonly compiled = new Map<Unit, Uint8Array>();
  /** Compile errors, which a later job would only meet again. */
  private readonly failures = new Map<Unit, Diagnostic>();
  private readonly cancellation = new Int32Array(new SharedArrayBuffer(4));

  /** @internal */
  constructor(
    discovery: Discovery,
    private readonly options: ProjectOptions,
    private readonly services: Services,
  ) {
    ({ units: this.units, errors: this.errors, notes: this.notes } = discovery);
    this.buffers = options.buffers ?? {};
    this.snapshot = new Snapshot(this.buffers);
  }

  /**
   * Runs a job on each unit, and gives the results in the units' order. A result is taken from the cache if the unit,
   * its files and its input are the same, so an input should hold only what that unit uses.
   */
  async run<Name extends JobName>(
    job: Name,
    inputFor: (unit: Unit, index: number) => JobInput<Name>,
    { units = this.units, keepCompiled = false }: RunOptions = {},
  ): Promise<UnitResult<JobOutput<Name>>[]> {
    type Output = JobOutput<Name>;
    const { buffers, cancellation, options } = this;
    options.signal?.throwIfAborted();
    // A clang that can't be used is one error, not one for each unit.
    if (units.some(({ kind }) => kind === "source")) this.services.loader.compiler();
    // Without flang, the other languages are still analysed.
    if (units.length > 0 && units.every(({ kind }) => kind === "fortran")) this.services.loader.flang();
    const tasks = units.map((unit, index): Task => {
      const compiled = this.compiled.get(unit);
      return { job, unit, input: inputFor(unit, index), buffers, cancellation, compiled, keepCompiled };
    });
    const results = tasks.map((task) => this.knownResult<Output>(task));
    // The largest go first, so that no thread is left alone with one of them at the end.
    const open = [...results.keys()]
      .flatMap((index) =>
        results[index] === undefined ? { index, size: sizeOf(units[index]!), fraction: 0 } : [],
      )
      .sort((a, b) => b.size - a.size);
    const report = () => {
      const left = open.filter(({ index }) => results[index] === undefined);
      const sum = (weigh: (each: (typeof open)[number]) => number) =>
        open.reduce((total, each) => total + weigh(each), 0);
      options.onProgress?.({
        job,
        done: units.length - left.length,
        total: units.length,
        fraction:
          left.length === 0 ? 1 : sum(({ size, fraction }) => size * fraction) / sum(({ size }) => size),
        waitingFor: left[0] && units[left[0].index],
      });
    };
    report();
    const work = this.services.threads.run(
      open.map(({ index, size }) => [tasks[index]!, size]),
      (at, update) => {
        if (options.signal?.aborted) return;
        const { index } = open[at]!;
        open[at]!.fraction = typeof update === "number" ? update : 1;
        if (typeof update !== "number") results[index] = this.record<Output>(tasks[index]!, update);
        report();
      },
    );
    await this.unlessCancelled(work);
    this.services.cache?.trim();
    return results as UnitResult<Output>[];
  }

  /**
   * Combines the summaries of units. That takes seconds for a large program, and most edits leave them as they were.
   * @internal
   */
  async combine(combination: Combination): Promise<FileFacts[]> {
    const { cache, threads } = this.services;
    const key = ["combine", combination];
    const known = cache?.get<FileFacts[]>(key);
    if (known !== undefined) return known;
    const work = threads.combine(combination, this.cancellation).then((facts) => {
      // It is kept even if this run is cancelled meanwhile, since the next may need the same.
      if (facts !== undefined) cache?.set(key, facts);
      return facts;
    });
    return (await this.unlessCancelled(work))!;
  }

  /**
   * One unit as IR, on this thread and past the cache. Rejects with an `InputError` if it doesn't compile.
   * @param asWritten An IR file from flang is not rewritten for the analyses.
   */
  load(unit: Unit, asWritten = false): Promise<LoadedUnit> {
    return this.services.loader.load({
      unit,
      asWritten,
      buffers: this.buffers,
      cancellation: this.cancellation,
    });
  }

  /** The text of a file that a result names, whether it came from a buffer, a pipe or the disk. */
  read(path: string): string | undefined {
    return this.units.find(({ name }) => name === path)?.text ?? readSource(path, this.buffers);
  }

  /** The bytes of a file that is on the disk or in a buffer. */
  readBytes(path: string): Uint8Array | undefined {
    return readBytes(path, this.buffers);
  }

  private knownResult<Output>(task: Task): UnitResult<Output> | undefined {
    const { unit } = task;
    const error = this.failures.get(unit);
    if (error !== undefined) return { unit, error, notes: [], isFromCache: false };
    const entry = this.services.cache?.get<CacheEntry<Output>>(this.keyOf(task));
    if (entry === undefined || entry.fingerprint !== this.snapshot.fingerprint(entry.dependencies))
      return undefined;
    return { unit, output: entry.output, notes: entry.notes, isFromCache: true };
  }

  private record<Output>(task: Task, outcome: Outcome): UnitResult<Output> {
    const { unit } = task;
    if (outcome.kind === "failed") {
      if (outcome.isUnreadable) this.failures.set(unit, outcome.error);
      return { unit, error: outcome.error, notes: [], isFromCache: false };
    }
    const { output, notes, dependencies, compiled } = outcome;
    if (compiled !== undefined) this.compiled.set(unit, compiled);
    const { cache } = this.services;
    const fingerprint = cache && this.snapshot.fingerprintIfUnchanged(dependencies);
    if (fingerprint !== undefined) cache?.set(this.keyOf(task), { dependencies, fingerprint, output, notes });
    return { unit, output: output as Output, notes, isFromCache: false };
  }

  /** Paths in results are relative to the working directory, and `-march=native` stands for the processor. */
  private keyOf({ job, unit, input }: Task): unknown {
    const { loader } = this.services;
    const compiler = loader.identityFor(unit);
    const host = unit.flags?.some((flag) => flag.endsWith("=native")) && hostname();
    return [job, unit, input, compiler, host, loader.options.systemHeaders === true, process.cwd()];
  }

  private async unlessCancelled<Result>(work: Promise<Result>): Promise<Result> {
    const { signal } = this.options;
    if (signal === undefined) return work;
    let cancel = () => {};
    const cancelled = new Promise<void>((resolve) => {
      cancel = () => resolve(void Atomics.store(this.cancellation, 0, 1));
    });
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    await Promise.race([work, cancelled]).finally(() => signal.removeEventListener("abort", cancel));
    signal.throwIfAborted();
    return work;
  }
}

/** In bytes, with an allowance for the headers that even a small file includes. */
function sizeOf({ name, text }: Unit): number {
  return 2000 + (text?.length ?? (existsSync(name) ? statSync(name).size : 0));
}
