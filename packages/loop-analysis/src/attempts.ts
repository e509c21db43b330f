import {
  type FunctionFacts,
  heldBaseOf,
  type IrAccess,
  judgeLoop,
  type LoopJudgement,
  type LoopModel,
  type ModelOptions,
  modelLoop,
} from "@x/dependence/ir";
import type { Valuation } from "@x/domain";
import type { Loop } from "@x/ir";
import { LoopContext } from "./context";
import { Hypotheses } from "./facts/hypotheses";
import { Findings, isUnavoidable } from "./findings";
import type { Places } from "./places";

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
  readonly findings: Findings;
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

function hypothesesIn({ memory }: LoopJudgement): number {
  return memory.dependences.filter(({ remedy }) => remedy?.kind === "hypothesis").length;
}

function needsOf({ memory, scalars }: LoopJudgement): number {
  return memory.checks.length + memory.dependences.length + scalars.dependences.length;
}

/** Whether a judgement that ignored memory already shows that the loop cannot run in parallel. */
function isSettledWithoutMemory(
  { region, obstacles }: LoopModel,
  { scalars, exits }: LoopJudgement,
): boolean {
  if (obstacles.length > 0 || exits.some(({ witness }) => witness !== undefined)) return true;
  // A scalar may turn out to be an induction, once a load that gives its step is found to be stable.
  const mayAdvance = [...region.assumptions.declined].some((load) =>
    region.facts.prepared.users(load).some(({ op }) => op !== "icmp" && op !== "load"),
  );
  return scalars.dependences.some(
    ({ witness, remedy, value }) =>
      witness !== undefined && remedy === undefined && (value?.type.kind === "float" || !mayAdvance),
  );
}

/** Whether only computed pointers stand in the way, so that a model with held bases may find a check. */
function mayNeedHeldBases({ region }: LoopModel, { isBlocked, memory }: LoopJudgement): boolean {
  const isComputed = ({ effect }: IrAccess): boolean =>
    effect !== undefined && heldBaseOf(region.facts.prepared, region.irLoop!, effect.pointer) !== undefined;
  const stuck = memory.dependences.filter(
    ({ remedy, source, sink }) =>
      remedy === undefined || (remedy.kind === "hypothesis" && !source.base.equals(sink.base)),
  );
  const open = [...stuck, ...memory.doubts];
  return (
    !isBlocked &&
    open.length > 0 &&
    open.every(({ source, sink }) => isComputed(source) || isComputed(sink)) &&
    stuck.every(({ source, sink }) => !source.base.equals(sink.base))
  );
}

/** Judges a loop by the cheapest model that settles it. Precondition: it holds no irreducible cycle. */
export function conclude(
  facts: FunctionFacts,
  loop: Loop,
  places: Places,
  { steps, exhaustive }: Effort,
  prefersUnique: boolean,
): Conclusion {
  const attempt = (options: ModelOptions): Conclusion => {
    const context = new LoopContext(modelLoop(facts, loop, options), places);
    const findings = new Findings(context);
    const { requirements } = findings;
    const isRealistic = (source: IrAccess, sink: IrAccess, point: Valuation): boolean =>
      findings.witnesses.ofMemory(source, sink, point) !== undefined;
    const found = judgeLoop(context.model, {
      canState: context.checks.canState,
      isRealistic,
      refine() {
        requirements.hypotheses = new Hypotheses(context, prefersUnique);
        return { nest: requirements.hypotheses.view.nest, hypotheses: requirements.hypotheses };
      },
      showsCarried: (exits, scalars) =>
        !exhaustive &&
        (exits.some((exit) => isUnavoidable(findings.exit(exit))) ||
          scalars.some((scalar) => isUnavoidable(findings.scalar(scalar)))),
    });
    const ofRows = requirements.hypotheses?.rowDependences(isRealistic) ?? [];
    const judgement = {
      ...found,
      memory: { ...found.memory, dependences: [...ofRows, ...found.memory.dependences] },
    };
    return { findings, judgement, skipsMemory: options.ignoresMemory === true };
  };
  const size = loop.blocks.reduce((count, block) => count + facts.effectsIn(block).length, 0);
  const quick = size > LARGE_LOOP && !exhaustive ? attempt({ steps, ignoresMemory: true }) : undefined;
  if (quick !== undefined && isSettledWithoutMemory(quick.findings.context.model, quick.judgement))
    return quick;
  const inFull = (usesRanges: boolean): Conclusion => {
    const detailed = attempt({ steps, checksEntry: true, usesRanges });
    if (!mayNeedHeldBases(detailed.findings.context.model, detailed.judgement)) return detailed;
    const held = attempt({ steps, checksEntry: true, usesRanges, usesHeldBases: true });
    const isBetter =
      !isFreed(detailed.judgement) || hypothesesIn(held.judgement) < hypothesesIn(detailed.judgement);
    return isFreed(held.judgement) && isBetter ? { ...held, detailed } : detailed;
  };
  const ranged = inFull(true);
  const { ranges } = ranged.findings.context.model.region;
  if (ranges.length === 0 || !isFreed(ranged.judgement) || size > LARGE_LOOP) return ranged;
  // An answer that holds for any caller is worth more, if it asks for no more.
  const general = inFull(false);
  return isFreed(general.judgement) && needsOf(general.judgement) <= needsOf(ranged.judgement)
    ? general
    : ranged;
}
