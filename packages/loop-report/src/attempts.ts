import {
  type FunctionFacts,
  isSettledWithoutMemory,
  judgeLoop,
  type LoopJudgement,
  type ModelOptions,
  mayNeedHeldBases,
  modelLoop,
  type SourceKnowledge,
} from "@x/dependence/ir";
import type { Loop } from "@x/ir";
import { Describer } from "./describer";
import type { Places } from "./places";
import type { Dependence, Reason } from "./report";

/** How hard to try. */
export interface Effort {
  /** The solver's budget for each loop. */
  readonly steps?: number;
  /**
   * Compares the accesses of a large loop even when a call, a scalar or an exit has already ruled out running it in
   * parallel. That lists more dependences, and can turn `unknown` into `carried`. It also lists what stays in doubt
   * about the memory of a loop that an exit or a scalar shows to be carried.
   */
  readonly exhaustive?: boolean;
}

/** A loop is large if more of its instructions than this touch memory. */
const LARGE_LOOP = 24;

/** One model of a loop, judged. */
export interface Attempt {
  readonly describer: Describer;
  readonly judgement: LoopJudgement;
}

/** The attempt that a loop's report is about. */
export interface Conclusion extends Attempt {
  readonly skipsMemory: boolean;
  /** One that knows more about the pointers, and so may have witnesses where this one has only checks. */
  readonly detailed?: Attempt;
}

function isFreed({ isBlocked, memory }: LoopJudgement): boolean {
  return (
    !isBlocked && memory.doubts.length === 0 && memory.dependences.every(({ remedy }) => remedy !== undefined)
  );
}

function isUnavoidable(finding: Dependence | Reason): boolean {
  return "witness" in finding && finding.remedy === undefined;
}

/** Judges a loop by the cheapest model that settles it. Precondition: it holds no irreducible cycle. */
export function conclude(
  facts: FunctionFacts,
  loop: Loop,
  places: Places,
  { steps, exhaustive }: Effort,
): Conclusion {
  const attempt = (options: ModelOptions): Conclusion => {
    const describer = new Describer(modelLoop(facts, loop, options), places);
    const { canState, isRealistic } = describer;
    const showsCarried: SourceKnowledge["showsCarried"] = (exits, scalars) =>
      !exhaustive &&
      (exits.some((exit) => isUnavoidable(describer.exit(exit))) ||
        scalars.some((scalar) => isUnavoidable(describer.scalar(scalar))));
    return {
      describer,
      judgement: judgeLoop(describer.model, { canState, isRealistic, showsCarried }),
      skipsMemory: options.ignoresMemory === true,
    };
  };
  const size = loop.blocks.reduce((count, block) => count + facts.effectsIn(block).length, 0);
  const quick = size > LARGE_LOOP && !exhaustive ? attempt({ steps, ignoresMemory: true }) : undefined;
  if (quick !== undefined && isSettledWithoutMemory(quick.describer.model, quick.judgement)) return quick;
  const detailed = attempt({ steps, checksEntry: true });
  if (!mayNeedHeldBases(detailed.describer.model, detailed.judgement)) return detailed;
  const held = attempt({ steps, checksEntry: true, usesHeldBases: true });
  return isFreed(held.judgement) ? { ...held, detailed } : detailed;
}
