import { refuse } from "../refusal";
import type { Code } from "../survey/code";
import type { Vocabulary } from "./guard";

/** The text of some code. Refuses it if it would not mean, just before the loop, what it was written to. */
export function flawless(code: Code, vocabulary: Pick<Vocabulary, "flawOf">): string {
  const flaw = vocabulary.flawOf(code);
  if (flaw !== undefined)
    refuse("rewrite", `it would need ${flaw.name} before the loop, but that ${flaw.problem} there`);
  return code.text;
}
