import type { Body } from "@x/ir";
import { FunctionEffects as EffectsWithSummaries } from "./function-effects";
import { Summaries } from "./summaries";

/** The memory behaviour of one function. Answers hold for any two moments of one call, so for any two iterations. */
export class FunctionEffects extends EffectsWithSummaries {
  /** @param summaries Share one among the functions of a module. */
  constructor(body: Body, summaries: Summaries = new Summaries()) {
    super(body, summaries);
  }
}
