import type { Body } from "@x/ir";
import { FunctionEffects as EffectsWithSummaries } from "./function-effects";
import { Summaries } from "./summaries";

/**
 * The memory behaviour of one function. Answers hold for any two moments of one call, so for any two iterations.
 * @example
 * ```ts
 * import { FunctionEffects } from "@x/effects";
 * import { readModule } from "@x/llvm";
 *
 * const [fn] = readModule("define void @f(ptr %a, ptr %b, ptr noalias %c) {\n  ret void\n}").functions;
 * const [a, b, c] = fn!.arguments;
 * const effects = new FunctionEffects(fn!.body()!);
 * console.log(effects.alias(a!, b!).kind, effects.alias(a!, c!).kind); // → may disjoint
 * ```
 */
export class FunctionEffects extends EffectsWithSummaries {
  /** @param summaries Share one among the functions of a module. */
  constructor(body: Body, summaries: Summaries = new Summaries()) {
    super(body, summaries);
  }
}
