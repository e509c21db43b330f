import type { Module } from "@x/ir";
import type { AnalyzeOptions } from "../analyze";
import { iterationsOf } from "./iterations";
import { locateNest } from "./locate";
import { ordersOf } from "./orders";
import type { LoopExplanation } from "./types";

/**
 * Opens up a loop, given by its id in the report: the iterations of its nest, the dependences between them, and
 * the working behind each answer. Throws `InputError` if there is no such loop, or its nest has no model.
 */
export function explainLoop(module: Module, id: string, options: AnalyzeOptions = {}): LoopExplanation {
  const located = locateNest(module, id, options);
  return { ...iterationsOf(located), ...ordersOf(located) };
}
