import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import {
  type AnalyzeOptions,
  type Dependence,
  explainLoop,
  headerLines,
  type IterationSpace,
  isPairOf,
  type LegalityReport,
  type LoopExplanation,
  type NestInput,
  type NestModel,
  type NestSchedule,
  type PairWorking,
  type Reordering,
} from "@x/loop-report";
import { type AdvisedLoop, advise, surveyModule } from "@x/rewrite";
import { TranslationUnit } from "@x/source";
import { expose } from "comlink";
import type { Code } from "./clang";
import { attempt, type Outcome } from "./outcome";

/** A loop's report, and its line in the text that was analysed. */
export interface ShownLoop extends AdvisedLoop {
  readonly editorLine: number;
}

/** Every request names all that it needs, because a cancelled worker is replaced by one that remembers nothing. */
export interface Subject {
  readonly code: Code;
  readonly loop: string;
}

/** What to draw. */
export interface SceneRequest extends Subject {
  readonly dependence: Dependence | undefined;
  readonly values: Readonly<Record<string, string>>;
  readonly overlaps: boolean;
  readonly transformations: readonly string[];
}

/** A nest's run, and what the transformations do to it. */
export interface Scene extends Pick<LoopExplanation, "loops" | "parameters" | "accesses"> {
  readonly selected: string;
  /** The one whose witness is picked out. */
  readonly dependence: Dependence | undefined;
  /** What the sliders show until they are moved. */
  readonly sample: NestInput;
  /** The transformations, with the distributions that they need. */
  readonly steps: readonly string[];
  readonly space: IterationSpace;
  readonly legality: Outcome<LegalityReport> | undefined;
  readonly reordering: Reordering | null;
}

/** A loop's pairs of accesses, and the working for one. */
export interface Workings extends Pick<LoopExplanation, "pairs"> {
  readonly chosen: number;
  readonly working: PairWorking | undefined;
  /** Those of the report that are between the chosen pair. */
  readonly dependences: readonly Dependence[];
}

/** Remembers the last result. */
function remembered<A extends unknown[], R>(compute: (...args: A) => R): (...args: A) => R {
  let last: { args: A; result: R } | undefined;
  return (...args) => {
    if (!last?.args.every((arg, at) => arg === args[at])) last = { args, result: compute(...args) };
    return last.result;
  };
}

const moduleOf = remembered((ir: string): Module => readModule(ir, "main.ll"));
const explanationOf = remembered((ir: string, loop: string) => explainLoop(moduleOf(ir), loop));
const modelOf = remembered((explanation: LoopExplanation) => explanation.model());
const transformedBy = remembered((explanation: LoopExplanation, list: string) => {
  const transformations: string[] = JSON.parse(list);
  const steps = attempt(() => explanation.fit(transformations)).value ?? transformations;
  return { steps, transformed: steps.length > 0 ? attempt(() => explanation.transform(steps)) : undefined };
});

function isMain(file: string | undefined): boolean {
  return file?.endsWith("main.c") === true;
}

function analyze({ ir, lines, syntax }: Code, source: string): ShownLoop[] {
  // Headers bring functions of their own.
  const options: AnalyzeOptions =
    lines === undefined
      ? {}
      : { only: ({ file }) => isMain(file), readSource: (file) => (isMain(file) ? source : undefined) };
  const functions = surveyModule(moduleOf(ir), syntax?.language, options);
  const irLines = lines === undefined ? headerLines(moduleOf(ir)) : undefined;
  return advise(functions, syntax && new TranslationUnit(syntax))
    .flatMap(({ loops }) => loops)
    .map((loop) => ({ ...loop, editorLine: irLines?.get(loop.id) ?? loop.line }));
}

function scene({ code, loop, values, overlaps, transformations, ...request }: SceneRequest): Scene {
  const explanation = explanationOf(code.ir, loop);
  const { steps, transformed } = transformedBy(explanation, JSON.stringify(transformations));
  const legality = transformed?.value?.legality;
  const dependence = legality?.dependence ?? legality?.dependences[0] ?? request.dependence;
  const sample = explanation.sampleInput(dependence);
  const moved = Object.entries(values).map(([name, value]) => [name, BigInt(value)]);
  const input = {
    values: { ...sample.values, ...Object.fromEntries(moved) },
    pointers: overlaps ? sample.pointers : [],
  };
  const space = explanation.run(input, dependence);
  const { loops, parameters, accesses } = explanation;
  return {
    loops,
    parameters,
    accesses,
    selected: loop,
    dependence,
    sample,
    steps,
    space,
    legality: transformed && (transformed.problems ? transformed : { value: transformed.value.legality }),
    reordering: transformed?.value?.reorder(space, input) ?? null,
  };
}

/** @param wanted A pair's place, or a dependence whose pair to show. */
function workings(
  { code, loop }: Subject,
  all: readonly Dependence[],
  wanted: number | Dependence | undefined,
): Workings {
  const { pairs, working } = explanationOf(code.ir, loop);
  const found = pairs.findIndex((pair, at) =>
    typeof wanted === "object" ? isPairOf(pair, wanted) : at === wanted,
  );
  const chosen = Math.max(found, 0);
  const pair = pairs[chosen];
  const dependences = all.filter((dependence) => pair !== undefined && isPairOf(pair, dependence));
  return {
    pairs,
    chosen,
    working: pair && working(chosen, typeof wanted === "object" ? wanted : dependences[0]),
    dependences,
  };
}

/** The model of the nest, and the schedule that the transformations give it. */
function model(
  { code, loop }: Subject,
  transformations: readonly string[],
): { model: NestModel; schedule: NestSchedule | null } {
  const explanation = explanationOf(code.ir, loop);
  const { transformed } = transformedBy(explanation, JSON.stringify(transformations));
  return { model: modelOf(explanation), schedule: transformed?.value?.schedule() ?? null };
}

const api = {
  analyze: (code: Code, source: string) => attempt(() => analyze(code, source)),
  scene: (request: SceneRequest) => attempt(() => scene(request)),
  model: (...request: Parameters<typeof model>) => attempt(() => model(...request)),
  workings: (...request: Parameters<typeof workings>) => attempt(() => workings(...request)),
};

export type AnalysisApi = typeof api;
expose(api);
