import type { LocatedLoop } from "@x/loop-analysis/internal";
import { dependencesOf, listModel, printModel } from "@x/polyhedral-validate";
import { scopOf } from "../legality/model";
import { timesOf } from "./schedule";
import type { NestModel } from "./types";

/** The polyhedral model of a nest, in parts that a page can lay out. */
export function explainModel(root: LocatedLoop, steps?: number): NestModel {
  const model = scopOf(root);
  if (model.kind === "rejected") return model;
  const { program } = model;
  const dependences = dependencesOf(model, steps);
  const lines = program.statements.map(({ name, line, instructions }) => [
    name,
    { source: line!, ir: instructions.at(-1)!.irLine },
  ]);
  return {
    kind: "model",
    ...listModel(program, model, dependences),
    lines: Object.fromEntries(lines),
    schedule: { within: [], times: timesOf(program)! },
    text: printModel(model, dependences),
  };
}
