import type { Module } from "@x/ir";
import { type LocatedLoop, LoopIndex } from "@x/loop-analysis/internal";
import { dependencesOf, printModel } from "@x/polyhedral-validate";
import { Detector, modelScop, type ScopModel } from "@x/polyhedral-validate/ir";
import type { AnalyzeOptions } from "../analyze";
import type { Position } from "../report";

/** A loop's polyhedral model as text in isl notation, or what stands in the way of one. */
export type LoopModelReport =
  | { readonly kind: "model"; readonly text: string }
  | ({ readonly kind: "rejected"; readonly message: string } & Position);

/** The model of a loop and those inside it. */
export function scopOf({
  facts,
  loop,
  places,
}: LocatedLoop): ScopModel | Extract<LoopModelReport, { kind: "rejected" }> {
  if (loop === undefined)
    return { kind: "rejected", message: "this cycle can be entered at more than one place", ...places.start };
  const region = new Detector(facts).around(loop);
  if ("message" in region)
    return { kind: "rejected", message: region.message, ...places.at(region.instruction) };
  const model = modelScop(facts, region);
  return model.kind === "unknown" ? { kind: "rejected", message: model.reason, ...places.start } : model;
}

/**
 * The model of a loop and those inside it, with its dependences.
 * @param loop A line or an id. Throws `InputError` if there is no such loop.
 */
export function modelOfLoop(module: Module, loop: string, options: AnalyzeOptions = {}): LoopModelReport {
  const model = scopOf(new LoopIndex(module, options).find(loop));
  if (model.kind === "rejected") return model;
  return { kind: "model", text: printModel(model, dependencesOf(model, options.steps)) };
}
