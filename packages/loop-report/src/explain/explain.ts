import { InputError } from "@x/base";
import { type Module, prepareForAnalysis } from "@x/ir";
import { MAX_LOOP_DEPTH } from "@x/loop-analysis";
import {
  chosenFunctions,
  deepestIn,
  LoopIndex,
  outlineLoops,
  TransformedLoops,
} from "@x/loop-analysis/internal";
import type { AnalyzeOptions } from "../analyze";
import { describePlan } from "../legality/plan";
import { Clock } from "./clock";
import { fitTransformations } from "./fit";
import { explainModel } from "./model";
import { NamedNest } from "./nest";
import { reorder } from "./reorder";
import { newSchedule } from "./schedule";
import { runNest, sampleInput } from "./space";
import type { LoopExplanation } from "./types";
import { candidatePairs, workPair } from "./working";

/**
 * Opens up a loop, given by its id in the report: the iterations of its nest, the dependences between them, and
 * the working behind each answer. Throws `InputError` if there is no such loop, or its nest has no model.
 */
export function explainLoop(module: Module, id: string, options: AnalyzeOptions = {}): LoopExplanation {
  const index = new LoopIndex(module, {
    ...options,
    only: (fn) => id.startsWith(`${fn.name}#`) && options.only?.(fn) !== false,
  });
  const chosen = index.all.find(({ heading }) => heading.id === id);
  if (chosen === undefined) throw new InputError({ message: `there is no loop ${id}` });
  const { facts } = chosen;
  const outline = index.loopsOf(facts.prepared.body.function);
  const { line, column } = chosen.heading;
  const root = outline.slice(0, outline.indexOf(chosen) + 1).findLast(({ heading }) => heading.depth === 1)!;
  if (root.loop === undefined || root.loop.hasIrreducible)
    throw new InputError({
      line,
      column,
      message: "a cycle in this nest can be entered at more than one place",
    });
  if (deepestIn(root.loop) > MAX_LOOP_DEPTH)
    throw new InputError({
      line,
      column,
      message: `this nest is deeper than the limit of ${MAX_LOOP_DEPTH} loops`,
    });

  const nest = new NamedNest(facts, outline, root, options.steps);
  const own = root === chosen ? nest : new NamedNest(facts, outline, chosen, options.steps);
  const pairs = candidatePairs(own);
  return {
    loops: [...nest.loops.values()].map(({ form, ...loop }) => ({
      ...loop,
      isCounted: form === undefined || nest.dependsOnData(form),
    })),
    parameters: [...nest.parameters.values()],
    accesses: nest.region.accesses.map((access) => nest.describe(access)),
    sampleInput: (dependence) => sampleInput(nest, dependence),
    run: (input, dependence) => runNest(nest, input, dependence),
    fit: (transformations) => fitTransformations(index, transformations),
    transform(transformations) {
      const loops = new TransformedLoops(index, transformations);
      const plan = describePlan(loops);
      const legality = plan.check();
      const program = loops.subject?.program;
      return {
        legality,
        reorder: (space, input) =>
          program === undefined ? null : reorder(new Clock(nest, program, plan, input), space, legality),
        schedule: () => (program === undefined ? null : newSchedule(nest, program, loops.steps)),
      };
    },
    pairs: pairs.map(([a, b]) => [own.describe(a), own.describe(b)]),
    working: (pair, dependence) => workPair(own, pairs[pair]!, dependence, options.steps),
    model: () => explainModel(root, options.steps),
  };
}

/** For each loop's id, the line of its header in the IR text. With debug information, the report gives the source's. */
export function headerLines(module: Module, options: AnalyzeOptions = {}): Map<string, number> {
  return new Map(
    chosenFunctions(module, options)
      .flatMap((fn) => outlineLoops(prepareForAnalysis(fn), options.file ?? module.file))
      .map(({ loop, heading }) => [heading.id, loop?.header.irLine ?? heading.line]),
  );
}
