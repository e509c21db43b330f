import type { Module } from "@x/ir";
import { TransformedLoops } from "@x/loop-analysis/internal";
import type { AnalyzeOptions } from "../analyze";
import { describePlan } from "../legality/plan";
import { Clock } from "./clock";
import { fitTransformations } from "./fit";
import { type LocatedNest, locateNest } from "./locate";
import { explainModel } from "./model";
import { reorder } from "./reorder";
import { newSchedule } from "./schedule";
import type { NestOrders } from "./types";

export function ordersOf({ index, root, nest }: LocatedNest): NestOrders {
  return {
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
    model: () => explainModel(root, index.options.steps),
  };
}

/** The other half of `explainLoop`: the orders of a loop's nest, which need the polyhedral model. */
export function explainOrders(module: Module, id: string, options: AnalyzeOptions = {}): NestOrders {
  return ordersOf(locateNest(module, id, options));
}
