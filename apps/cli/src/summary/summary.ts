import { groupsByKey } from "@x/base";
import { rankingKey } from "@x/driver";
import type { Ranking } from "@x/driver/node";
import type { Entry } from "../output/entries";
import { percent, plural } from "../output/numbers";
import { blockersIn, type NextStep, nextStepOf, type Stage } from "./next-step";

/** A loop with its part in the program's work. */
export interface RankedLoop extends Entry {
  readonly step: NextStep;
  /** The fraction of the work for which this is the loop to look at. */
  readonly share: number;
  /** The fraction that is done while it runs. */
  readonly inclusive: number;
}

/** A fact that is not granted, or an obstacle to a proof, that keeps loops from running in parallel. */
export interface Blocker {
  readonly text: string;
  readonly share: number;
  /** Those with the most work first. */
  readonly loops: readonly RankedLoop[];
}

/** A place where threads conflict. */
export interface Race {
  readonly file: string;
  readonly line: number;
  readonly message: string;
  readonly loop: RankedLoop | undefined;
}

/** What to do first in a project. Every list has the most work first. */
export interface Summary {
  readonly isMeasured: boolean;
  readonly headline: string;
  readonly loops: readonly RankedLoop[];
  readonly races: readonly Race[];
  /** The loops with a noticeable share of the work that don't run in parallel yet. */
  readonly hot: readonly RankedLoop[];
  readonly blockers: readonly Blocker[];
  /** The work by the stage of the loop that owns it. The rest is in short loops or in none. */
  readonly stages: readonly { readonly stage: Stage; readonly label: string; readonly share: number }[];
}

const MAX_HOT_LOOPS = 8;
const MAX_BLOCKERS = 5;
const NOTICEABLE = 0.005;
/** Less of the work than this is not worth being told to start with. */
const WORTHWHILE = 0.05;

const STAGE_LABELS: Readonly<Record<Stage, string>> = {
  done: "already parallel",
  ready: "ready to patch",
  "needs-you": "needs a step from you",
  blocked: "not proved",
  sequential: "must run in order",
};

export function summarize(entries: readonly Entry[], { loops: work, isMeasured }: Ranking): Summary {
  const twins = groupsByKey(entries, ({ loop }) => rankingKey(loop));
  const loops = entries
    .map((entry): RankedLoop => {
      const key = rankingKey(entry.loop);
      const { share = 0, inclusive = 0 } = work.get(key) ?? {};
      return { ...entry, step: nextStepOf(entry.loop), share: share / twins.get(key)!.length, inclusive };
    })
    .sort((a, b) => b.share - a.share || b.inclusive - a.inclusive);
  const stages = Object.entries(STAGE_LABELS).map(([stage, label]) => ({
    stage: stage as Stage,
    label,
    share: shareOf(loops.filter(({ step }) => step.stage === stage)),
  }));
  const summary = {
    isMeasured,
    loops,
    races: racesIn(loops),
    hot: loops
      .filter(({ share, step }) => share >= NOTICEABLE && step.stage !== "done")
      .slice(0, MAX_HOT_LOOPS),
    blockers: blockersOf(loops),
    stages: stages.filter(({ share }) => share >= NOTICEABLE),
  };
  return { ...summary, headline: headlineOf(summary) };
}

function racesIn(loops: readonly RankedLoop[]): Race[] {
  return loops.flatMap((ranked) => {
    const { file, directive } = ranked.loop;
    const finding = directive?.findings.find(({ kind }) => kind === "conflict" || kind === "clause");
    return finding
      ? { file: finding.file ?? file, line: finding.line, message: finding.message, loop: ranked }
      : [];
  });
}

function blockersOf(loops: readonly RankedLoop[]): Blocker[] {
  const pairs = loops
    .filter(({ share, step }) => share > 0 && (step.stage === "blocked" || step.stage === "needs-you"))
    .flatMap((ranked) => blockersIn(ranked.loop).map((text) => ({ text, ranked })));
  return [...groupsByKey(pairs, ({ text }) => text)]
    .map(([text, group]) => {
      const blocked = group.map(({ ranked }) => ranked);
      return { text, share: shareOf(blocked), loops: blocked };
    })
    .filter(({ share }) => share >= NOTICEABLE)
    .sort((a, b) => b.share - a.share)
    .slice(0, MAX_BLOCKERS);
}

function headlineOf({ races, loops, isMeasured }: Omit<Summary, "headline">): string {
  if (races.length > 0)
    return `Fix ${races.length === 1 ? "the race" : `the ${races.length} races`}, starting at ${races[0]!.file}:${races[0]!.line}.`;
  const at = (stage: Stage) => loops.filter(({ step, share }) => step.stage === stage && share > 0);
  const ready = at("ready");
  const [open] = [at("needs-you"), at("blocked")].sort((a, b) => shareOf(b) - shareOf(a));
  if (shareOf(ready) >= Math.max(WORTHWHILE, shareOf(open!) / 2))
    return `Apply the patch: ${plural(ready.length, "loop")} with ${percent(shareOf(ready))} of the work can run in parallel.`;
  const [first] = open!;
  if (first !== undefined && first.share >= WORTHWHILE)
    return `Start at ${first.loop.file}:${first.loop.line}, which has ${percent(first.share)} of the work: ${first.step.text}.`;
  if (shareOf(at("done")) >= 0.5) return "Most of the work already runs in parallel, and no race was found.";
  return `Threads would gain little here: no loop with much of the work can run in parallel.${isMeasured ? "" : " Confirm that with --profile."}`;
}

function shareOf(loops: readonly RankedLoop[]): number {
  return loops.reduce((sum, { share }) => sum + share, 0);
}
