import { groupsByKey } from "@x/base";
import { rankingKey } from "@x/driver";
import type { Ranking } from "@x/driver/node";
import type { RegionReport } from "@x/loop-report";
import type { Entry } from "../output/entries";
import { percent, plural } from "../output/numbers";
import { racesUnder } from "../output/races";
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

/** The step that is worth the most: to look at a loop, to apply the patch, or neither. */
export interface Headline {
  readonly text: string;
  readonly loop?: RankedLoop;
  readonly isPatch?: boolean;
}

/** What to do first in a project. Every list has the most work first. */
export interface Summary {
  readonly isMeasured: boolean;
  readonly headline: Headline;
  readonly loops: readonly RankedLoop[];
  readonly races: readonly Race[];
  /** The loops with a noticeable share of the work that don't run in parallel yet. */
  readonly hot: readonly RankedLoop[];
  readonly blockers: readonly Blocker[];
  /** The work by the stage of the loop that owns it. The rest is in short loops or in none. */
  readonly stages: readonly { readonly stage: Stage; readonly label: string; readonly share: number }[];
}

const MIN_HOT_LOOPS = 3;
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
  small: "not worth threads",
};

export function summarize(
  entries: readonly Entry[],
  regions: readonly RegionReport[],
  { loops: work, isMeasured }: Ranking,
  reorderFloats = false,
): Summary {
  const twins = groupsByKey(entries, ({ loop }) => rankingKey(loop));
  const loops = entries
    .map((entry): RankedLoop => {
      const key = rankingKey(entry.loop);
      const { share = 0, inclusive = 0 } = work.get(key) ?? {};
      return {
        ...entry,
        step: nextStepOf(entry, reorderFloats),
        share: share / twins.get(key)!.length,
        inclusive,
      };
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
    races: racesIn(loops, regions),
    hot: loops
      .filter(({ share, step }) => share > 0 && step.stage !== "done")
      .filter(({ share }, at) => share >= NOTICEABLE || at < MIN_HOT_LOOPS)
      .slice(0, MAX_HOT_LOOPS),
    blockers: blockersOf(loops),
    stages: stages.filter(({ share }) => share >= NOTICEABLE),
  };
  return { ...summary, headline: headlineOf(summary) };
}

function racesIn(loops: readonly RankedLoop[], regions: readonly RegionReport[]): Race[] {
  const racy = loops
    .filter(({ loop }) => loop.directive?.status === "race")
    .sort((a, b) => b.inclusive - a.inclusive);
  const directives = racy.map(({ loop: { file, directive } }) => ({ ...directive!, file }));
  return racesUnder([...directives, ...regions]).map(({ finding: { file, line, message }, directive }) => ({
    file,
    line,
    message,
    loop: racy.find(({ loop }) => loop.file === directive.file && loop.directive!.line === directive.line),
  }));
}

/** A loop often has many, so each loop leads only one. */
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
    .filter(({ loops: [first] }, at, all) => all.findIndex((other) => other.loops[0] === first) === at)
    .slice(0, MAX_BLOCKERS);
}

function headlineOf({ races, loops, isMeasured }: Omit<Summary, "headline">): Headline {
  const [race] = races;
  if (race !== undefined) {
    const which = races.length === 1 ? "the race at" : `the ${races.length} races, starting at`;
    return { text: `Fix ${which} ${race.file}:${race.line}.`, loop: race.loop };
  }
  const at = (stage: Stage) => loops.filter(({ step, share }) => step.stage === stage && share > 0);
  const ready = at("ready");
  // A loop without a count has little hope of running in parallel, whatever else is proved about it.
  const hopeful = at("blocked").filter(({ loop }) => loop.tripCount !== null);
  // Nor is an estimate reason enough to work on a proof, unless most of the work is at stake.
  const worthProving = isMeasured || shareOf(hopeful) >= 0.5 ? hopeful : [];
  const open = [...at("needs-you"), ...worthProving].sort((a, b) => b.share - a.share);
  if (shareOf(ready) >= Math.max(WORTHWHILE, shareOf(open) / 2)) {
    const text = `Apply the patch: ${plural(ready.length, "loop")} with ${percent(shareOf(ready))} of the work can run in parallel.`;
    return { text, isPatch: true };
  }
  const [first] = open;
  if (first !== undefined && shareOf(open) >= WORTHWHILE) {
    const task =
      first.step.stage === "blocked" ? "is not proved parallel" : "can run in parallel after a step from you";
    return {
      text: `Start at ${first.loop.file}:${first.loop.line}: it has ${percent(first.share)} of the work, and ${task}.`,
      loop: first,
    };
  }
  if (shareOf(at("done")) >= 0.5)
    return { text: "Most of the work already runs in parallel, and no race was found." };
  return {
    text: isMeasured
      ? "Leave it sequential: no loop with much of the work can run in parallel."
      : "Measure it with --profile: by the estimate, no loop with much of the work is known to be parallel.",
  };
}

function shareOf(loops: readonly RankedLoop[]): number {
  return loops.reduce((sum, { share }) => sum + share, 0);
}
