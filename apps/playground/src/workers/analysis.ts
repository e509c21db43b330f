import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import {
  type AnalyzeOptions,
  analyzeModule,
  type Dependence,
  explainIterations,
  type GivenOrder,
  headerLines,
  type IterationSpace,
  isPairOf,
  type LegalityReport,
  type LoopReport,
  type NestInput,
  type NestIterations,
  type NestModel,
  type NestSchedule,
  type PairWorking,
  type Reordering,
} from "@x/loop-report";
import { expose } from "comlink";
import type { Code } from "./clang";
import { isMain } from "./main-file";
import { attempt, attemptAsync, type Outcome } from "./outcome";
import { remembered } from "./remembered";

/** A loop's report, and its line in the text that was analysed. */
export interface ShownLoop extends LoopReport {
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
  /** The optimiser's, for any nests. One is shown unless there are transformations. */
  readonly orders: readonly GivenOrder[];
}

/** A nest's run, and what the transformations do to it. */
export interface Scene extends Pick<NestIterations, "loops" | "parameters" | "accesses"> {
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
  /** Whether that is the optimiser's order. */
  readonly isOptimized: boolean;
}

/** A loop's pairs of accesses, and the working for one. */
export interface Workings extends Pick<NestIterations, "pairs"> {
  readonly chosen: number;
  readonly working: PairWorking | undefined;
  /** Those of the report that are between the chosen pair. */
  readonly dependences: readonly Dependence[];
}

const moduleOf = remembered((ir: string): Module => readModule(ir, "main.ll"));
const explanationOf = remembered((ir: string, loop: string) => explainIterations(moduleOf(ir), loop));
/** The first screen needs no polyhedral model, so that code is fetched when it is first used. */
const loadOrders = () => import("./orders");

function analyze({ ir, isC }: Code, source: string): ShownLoop[] {
  // Headers bring functions of their own.
  const options: AnalyzeOptions = isC
    ? { only: ({ file }) => isMain(file), readSource: (file) => (isMain(file) ? source : undefined) }
    : {};
  const irLines = isC ? undefined : headerLines(moduleOf(ir));
  return analyzeModule(moduleOf(ir), options)
    .flatMap(({ loops }) => loops)
    .map((loop) => ({ ...loop, editorLine: irLines?.get(loop.id) ?? loop.line }));
}

/** The order of the loop itself or of one around it, or else of any in its nest. */
function orderFor(
  { loops }: NestIterations,
  id: string | null,
  orders: readonly GivenOrder[],
): GivenOrder | undefined {
  for (let loop = loops.find((each) => each.id === id); loop !== undefined; ) {
    const { id: own, parent } = loop;
    const order = orders.find((each) => each.loop === own);
    if (order !== undefined) return order;
    loop = loops.find((each) => each.id === parent);
  }
  return orders.find((order) => loops.some((loop) => loop.id === order.loop));
}

async function scene({
  code,
  loop,
  values,
  overlaps,
  transformations,
  orders,
  ...request
}: SceneRequest): Promise<Scene> {
  const explanation = explanationOf(code.ir, loop);
  const { steps, transformed } =
    transformations.length > 0
      ? (await loadOrders()).transform(moduleOf(code.ir), loop, JSON.stringify(transformations))
      : { steps: [], transformed: undefined };
  const order = transformed ? undefined : orderFor(explanation, loop, orders);
  const legality = transformed?.value?.legality;
  const dependence =
    legality?.dependence ?? legality?.dependences[0] ?? (order ? undefined : request.dependence);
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
    isOptimized: order !== undefined,
    reordering: order
      ? explanation.arrange(space, order)
      : (transformed?.value?.reorder(space, input) ?? null),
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
async function model(
  { code, loop }: Subject,
  transformations: readonly string[],
): Promise<{ model: NestModel; schedule: NestSchedule | null }> {
  const { modelOf, transform } = await loadOrders();
  const { transformed } = transform(moduleOf(code.ir), loop, JSON.stringify(transformations));
  return { model: modelOf(moduleOf(code.ir), loop), schedule: transformed?.value?.schedule() ?? null };
}

const api = {
  analyze: (code: Code, source: string) => attempt(() => analyze(code, source)),
  scene: (request: SceneRequest) => attemptAsync(() => scene(request)),
  model: (...request: Parameters<typeof model>) => attemptAsync(() => model(...request)),
  workings: (...request: Parameters<typeof workings>) => attempt(() => workings(...request)),
};

export type AnalysisApi = typeof api;
expose(api);
