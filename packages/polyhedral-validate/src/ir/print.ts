import { FunctionFacts } from "@x/dependence/ir";
import type { Prepared } from "@x/ir";
import { dependencesOf } from "../model/dependences";
import { printModel } from "../model/print";
import { detectScops } from "./detect";
import { modelScop } from "./model";

/** A function's static control parts under the headings that Polly prints, each with its model; then the loops outside them. */
export function* printScops(prepared: Prepared): Generator<string> {
  const facts = new FunctionFacts(prepared);
  const { scops, rejections } = detectScops(facts);
  yield `Detected Scops in Function ${prepared.body.function.name}\n`;
  for (const scop of scops) {
    yield `Valid Region for Scop: ${scop.entry.name} => ${scop.exit.name}\n`;
    const model = modelScop(facts, scop);
    const text =
      model.kind === "model"
        ? printModel(model, dependencesOf(model))
        : `No model was built: ${model.reason}\n`;
    yield text.replace(/^(?=.)/gm, "    ");
  }
  for (const [{ header }, { message, line, column }] of rejections)
    yield `Rejected loop ${header.name}: line ${line}${column > 0 ? `:${column}` : ""}: ${message}\n`;
  yield "\n";
}
