import type { Module } from "@x/ir";
import type { AnalyzeOptions } from "../analyze";
import { timingOf } from "./given-order";
import { type LocatedNest, locateNest } from "./locate";
import { NamedNest } from "./nest";
import { reorder } from "./reorder";
import { runNest, sampleInput } from "./space";
import type { NestIterations } from "./types";
import { candidatePairs, workPair } from "./working";

export function iterationsOf({ index, chosen, root, nest }: LocatedNest): NestIterations {
  const { facts } = chosen;
  const { steps } = index.options;
  const outline = index.loopsOf(facts.prepared.body.function);
  const own = root === chosen ? nest : new NamedNest(facts, outline, chosen, steps);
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
    arrange: (space, order) =>
      reorder(timingOf(nest, order, space), space, { legality: "legal", dependences: [] }),
    pairs: pairs.map(([a, b]) => [own.describe(a), own.describe(b)]),
    working: (pair, dependence) => workPair(own, pairs[pair]!, dependence, steps),
  };
}

/** One half of `explainLoop`: the runs and the working. A page can load it without the polyhedral model. */
export function explainIterations(module: Module, id: string, options: AnalyzeOptions = {}): NestIterations {
  return iterationsOf(locateNest(module, id, options));
}
