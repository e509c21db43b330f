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

interface Schedule {
  /** Milliseconds to wait first, so that a burst of keystrokes makes one job. */
  readonly delay?: number;
  /** Set while the inputs are about to change, so that this job doesn't hold up the one that makes them. */
  readonly isPaused?: boolean;
}

/** Runs a job, and aborts it when the inputs change. */
export function useJob<T>(
  run: (signal: AbortSignal) => Promise<Outcome<T>>,
  inputs: readonly unknown[],
  { delay = 0, isPaused = false }: Schedule = {},
): Job<T> {
  const job = useMemo(() => run, inputs);
  const [done, setDone] = useState<{ job?: typeof job; value?: T; problems?: readonly Diagnostic[] }>({});
  const isPending = done.job !== job;
  useEffect(() => {
    if (isPaused || !isPending) return undefined;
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
  }, [job, delay, isPaused, isPending]);

  return {
    value: done.value,
    problems: done.problems ?? NONE,
    isPending,
    isStale: isPending || done.problems !== undefined,
  };
}

/** What a card needs to know about the job that its inputs come from. */
export interface Freshness {
  readonly isStale: boolean;
  readonly isPaused: boolean;
}
