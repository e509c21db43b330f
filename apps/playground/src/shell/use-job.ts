import type { Diagnostic } from "@x/base";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Outcome } from "../workers/outcome";

const NONE: readonly Diagnostic[] = [];

/** The state of work that is redone whenever its inputs change. */
export interface Job<T> {
  /** The last good result, which stays on the page until there is a new one. */
  readonly value: T | undefined;
  readonly problems: readonly Diagnostic[];
  readonly isPending: boolean;
  /** Whether `value` belongs to other inputs than the current ones. */
  readonly isStale: boolean;
}

/**
 * Runs a job, and aborts it when the inputs change.
 * @param delay Milliseconds to wait first, so that a burst of keystrokes makes one job.
 */
export function useJob<T>(
  run: (signal: AbortSignal) => Promise<Outcome<T>>,
  inputs: readonly unknown[],
  delay = 0,
): Job<T> {
  const job = useMemo(() => run, inputs);
  const [done, setDone] = useState<{ job?: typeof job; value?: T; problems?: readonly Diagnostic[] }>({});
  useEffect(() => {
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const { value, problems } = await job(controller.signal);
      if (!controller.signal.aborted)
        setDone((last) => ({ job, value: problems ? last.value : value, problems }));
    }, delay);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [job, delay]);
  const isPending = done.job !== job;
  return {
    value: done.value,
    problems: done.problems ?? NONE,
    isPending,
    isStale: isPending || done.problems !== undefined,
  };
}
