// All that a plan needs to know from the IR, as plain data. It is taken while a function's analysis is at hand, and
// the AST is read only afterwards, for the functions that turn out to need it.

import type { Fact, FunctionAnalysis, LoopAnalysis } from "@x/loop-analysis";
import { orRefusal, type Refusal, refuse } from "../refusal";
import { NameUses } from "./by-name";
import { type RunTimeChecks, surveyChecks } from "./checks";
import { CodeWriter } from "./code";
import { type Counting, surveyCounting } from "./counting";
import { type Scan, type StatedFact, scanFor } from "./facts";
import type { ProgramView } from "./program";
import { quickProver } from "./proofs";
import { Reach } from "./reach";
import { type Shares, surveyShares } from "./shares";
import { reachableFunctions, surveyThreads, type ThreadNeeds } from "./threads";
import { surveyWork, type Work } from "./work";

/** What the IR shows of a loop that can run in parallel. */
export interface LoopSurvey {
  readonly counting: Counting;
  readonly shares: Shares;
  readonly checks: RunTimeChecks;
  readonly scans: readonly Scan[];
  /** The facts that the user has granted, in words. */
  readonly granted: readonly string[];
  readonly restsOnCallers: boolean;
  readonly threads: ThreadNeeds;
  readonly work: Work;
  readonly pointerBits: number;
}

/** What is known beyond a function. */
export interface SurveyOptions {
  readonly language: "c" | "c++" | "fortran";
  readonly program: ProgramView;
  readonly threadPrivate: ReadonlySet<string> | undefined;
  stateFact(fact: Fact, loop: LoopAnalysis): StatedFact;
}

/** Undefined for a loop that is neither `parallel` nor `conditional`. */
export type Surveyed = LoopSurvey | { readonly refusal: Refusal } | undefined;

/** One result for each loop of a function. */
export function surveyFunction({ facts, loops }: FunctionAnalysis, options: SurveyOptions): Surveyed[] {
  const isFree = ({ verdict }: LoopAnalysis) => verdict === "parallel" || verdict === "conditional";
  const nameUses = loops.some(isFree) ? new NameUses(facts.prepared) : undefined;
  return loops.map((loop) =>
    isFree(loop) ? orRefusal(() => surveyLoop(loop, nameUses!, options)) : undefined,
  );
}

function surveyLoop(analysis: LoopAnalysis, nameUses: NameUses, options: SurveyOptions): LoopSurvey {
  const context = analysis.context!;
  const { region, nest } = context.model;
  const writer = new CodeWriter(context, options.language);
  if (quickProver(context).excludes(region.entry, nest.body))
    refuse("macro", "it never runs in this configuration, so it was not analysed");
  if (analysis.exits > 1)
    refuse(
      "rewrite",
      `for OpenMP, remove its other ways out${options.language === "fortran" ? "" : ", and what can throw"}: nothing may leave a parallel loop`,
    );
  const callees = reachableFunctions(context.loop, region.facts.prepared);
  const threads = surveyThreads(writer, options.program, callees, options.threadPrivate);
  const work = surveyWork(writer, options.program, analysis);
  const stated = analysis.requires.flatMap((each) =>
    each.kind === "fact" ? [{ ...options.stateFact(each, analysis), fact: each }] : [],
  );
  const scans = stated
    .filter(({ isGranted }) => !isGranted)
    .map(({ fact, text }) => scanFor(fact, text, writer, work));
  const checks = surveyChecks(
    writer,
    analysis.requires.filter((each) => each.kind === "check"),
  );
  return {
    counting: surveyCounting(analysis, writer),
    shares: surveyShares(analysis, writer, new Reach(writer, nameUses, options.program, callees)),
    checks:
      checks ??
      refuse("rewrite", "its check needs something that this function can't name, such as a private member"),
    scans,
    granted: stated.filter(({ isGranted }) => isGranted).map(({ text }) => text),
    restsOnCallers: analysis.restsOnCallers,
    threads,
    work,
    pointerBits: region.facts.prepared.body.function.module.target.pointerBits,
  };
}
