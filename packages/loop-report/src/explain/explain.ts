import { InputError } from "@x/base";
import { FunctionFacts } from "@x/dependence/ir";
import { type Module, prepareForAnalysis } from "@x/ir";
import { MAX_LOOP_DEPTH, type OutlinedLoop } from "@x/loop-analysis";
import { chosenFunctions, deepestIn, nameOf, outlineLoops } from "@x/loop-analysis/internal";
import type { AnalyzeOptions } from "../analyze";
import { planTransformations } from "../legality/plan";
import { NamedNest } from "./nest";
import { reorder } from "./reorder";
import { runNest, sampleInput } from "./space";
import type { LoopExplanation } from "./types";
import { candidatePairs, workPair } from "./working";

function locate(
  module: Module,
  id: string,
  options: AnalyzeOptions,
): { facts: FunctionFacts; outline: OutlinedLoop[]; chosen: OutlinedLoop } {
  for (const fn of chosenFunctions(module, options)) {
    if (!id.startsWith(`${nameOf(fn)}#`)) continue;
    const facts = new FunctionFacts(prepareForAnalysis(fn), options.summaries);
    const outline = outlineLoops(facts.prepared, options.file ?? module.file);
    const chosen = outline.find(({ heading }) => heading.id === id);
    if (chosen !== undefined) return { facts, outline, chosen };
  }
  throw new InputError({ message: `there is no loop ${id}` });
}

/**
 * Opens up a loop, given by its id in the report: the iterations of its nest, the dependences between them, and
 * the working behind each answer. Throws `InputError` if there is no such loop, or its nest has no model.
 */
export function explainLoop(module: Module, id: string, options: AnalyzeOptions = {}): LoopExplanation {
  const { facts, outline, chosen } = locate(module, id, options);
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
    loops: [...nest.loops.values()].map(({ form: _form, ...loop }) => loop),
    parameters: [...nest.parameters.values()],
    accesses: nest.region.accesses.map((access) => nest.describe(access)),
    sampleInput: (dependence) => sampleInput(nest, dependence),
    run: (input, dependence) => runNest(nest, input, dependence),
    transform(transformations) {
      const plan = planTransformations(module, transformations, options);
      const legality = plan.check();
      const first = outline.find(
        ({ heading }) => heading.line === legality.line && heading.column === legality.column,
      );
      const around = (first?.heading.depth ?? 1) - 1;
      return { legality, reorder: (space, input) => reorder(plan, around, space, input) };
    },
    pairs: pairs.map(([a, b]) => [own.describe(a), own.describe(b)]),
    working: (pair) => workPair(own, ...pairs[pair]!, options.steps),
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
