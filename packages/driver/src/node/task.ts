import { dirname, resolve } from "node:path";
import type { Diagnostic } from "@x/base";

import { JOBS, type JobName } from "../jobs/table";
import { toDiagnostic } from "../to-diagnostic";
import type { LoadedUnit } from "../unit";
import type { Loader, LoadRequest } from "./loader";
import { pack, unpack } from "./pack";
import { type Dependencies, pathFrom } from "./snapshot";

/** One job on one unit, as a message to a thread. */
export interface Task extends Omit<LoadRequest, "compiled" | "onRead" | "onProgress" | "signal"> {
  readonly job: JobName;
  readonly input: unknown;
  /** From the outcome of an earlier task, so that clang need not run again. */
  readonly compiled: Uint8Array | undefined;
  readonly keepCompiled: boolean;
}

export type Outcome =
  | { readonly kind: "failed"; readonly error: Diagnostic; readonly isUnreadable?: boolean }
  | {
      readonly kind: "done";
      readonly output: unknown;
      readonly notes: readonly Diagnostic[];
      readonly dependencies: Dependencies;
      readonly compiled: Uint8Array | undefined;
    };

const PROGRESS_INTERVAL_MS = 250;
const CANCELLATION_POLL_MS = 20;

/** Never rejects: one bad file must not lose the others' results. */
export async function runTask(
  task: Task,
  loader: Loader,
  onProgress: (fraction: number) => void,
): Promise<Outcome> {
  let toldAt = performance.now();
  // Another thread can't abort a signal of this one.
  const stop = new AbortController();
  const watch = setInterval(
    () => Atomics.load(task.cancellation, 0) !== 0 && stop.abort(),
    CANCELLATION_POLL_MS,
  );
  let loaded: LoadedUnit | undefined;
  try {
    const others = new Set<string>();
    loaded = await loader.load({
      ...task,
      signal: stop.signal,
      onProgress: (fraction) => {
        if (performance.now() - toldAt < PROGRESS_INTERVAL_MS) return;
        toldAt = performance.now();
        onProgress(fraction);
      },
      compiled: task.compiled && unpack<LoadRequest["compiled"]>(task.compiled),
      onRead: (path) => others.add(resolve(path)),
    });
    const output = await JOBS[task.job](loaded, task.input as never);
    const { isSystemFile: _, ...data } = loaded.compiled ?? {};
    return {
      kind: "done",
      output,
      notes: loaded.notes,
      dependencies: { ...inputsOf(loaded), others: [...others] },
      compiled:
        task.keepCompiled && task.unit.kind !== "ir"
          ? (task.compiled ?? pack(loaded.fortran ?? data))
          : undefined,
    };
  } catch (error) {
    return { kind: "failed", error: toDiagnostic(error, task.unit.name), isUnreadable: loaded === undefined };
  } finally {
    clearInterval(watch);
  }
}

function inputsOf({ unit, compiled, fortran }: LoadedUnit): Omit<Dependencies, "others"> {
  if (fortran !== undefined) return { sources: fortran.inputs, searchPath: [] };
  const absolute = (path: string) => pathFrom(resolve(unit.directory ?? "."), path);
  const { files = [unit.file], searchPath = [] } = compiled?.inputs ?? {};
  return { sources: files.map(absolute), searchPath: [dirname(unit.file), ...searchPath].map(absolute) };
}
