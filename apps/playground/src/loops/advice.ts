import type { GivenOrder } from "@x/loop-report";
import type { AdvisedLoop } from "@x/rewrite";
import { useMemo } from "preact/hooks";
import { type Job, useJob } from "../shell/use-job";
import type { LoopsState } from "../state";
import type { ShownLoop } from "../workers/analysis";
import type { Advice, Rewritten } from "../workers/rewriting";
import { type Analysed, advise, rewrite } from "./engine";

/** Milliseconds to wait first. These jobs keep clang busy, and the next keystroke needs it too. */
const PAUSE = 400;
const NO_ORDERS: readonly GivenOrder[] = [];

/** A loop's report, with its advice once that has arrived. */
export type FullLoop = ShownLoop & Partial<Pick<AdvisedLoop, "pragma" | "rewrite" | "advice">>;

function hasCompiled({ language }: LoopsState, verdicts: Job<Analysed>): boolean {
  return language === "c" && !verdicts.isStale;
}

/**
 * The regions, and the loops with what the syntax tree adds. That may withdraw a check that can't be written, and the
 * verdict with it.
 */
export function useAdvice(
  state: LoopsState,
  verdicts: Job<Analysed>,
): { loops: readonly FullLoop[]; job: Job<Advice> } {
  const { source, language } = state;
  const job = useJob((signal) => advise(source, signal), [language, source], {
    delay: PAUSE,
    isPaused: !hasCompiled(state, verdicts),
  });
  const [result, isStale] = [job.value, job.isStale || verdicts.isStale];
  const loops = useMemo(
    () =>
      (verdicts.value?.loops ?? []).map((loop) => {
        const advised = isStale ? undefined : result?.loops.find(({ id }) => id === loop.id);
        if (advised === undefined) return loop;
        const { verdict, requires, reasons, pragma, rewrite, advice } = advised;
        return { ...loop, verdict, requires, reasons, pragma, rewrite, advice };
      }),
    [verdicts.value, result, isStale],
  );
  return { loops, job };
}

/** The work behind the Optimize panel. */
export function useRewriting(
  state: LoopsState,
  verdicts: Job<Analysed>,
): { isShown: boolean; job: Job<Rewritten>; orders: readonly GivenOrder[] } {
  const { source, optimize, reorderFloats } = state;
  const isShown = optimize !== null && state.language === "c";
  const job = useJob(
    (signal) => rewrite(source, { optimize: optimize!, reorderFloats }, signal),
    [source, optimize, reorderFloats],
    {
      delay: PAUSE,
      isPaused: !isShown || !hasCompiled(state, verdicts),
    },
  );
  return { isShown, job, orders: isShown && !job.isStale ? job.value!.orders : NO_ORDERS };
}
