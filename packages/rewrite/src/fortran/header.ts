// A `do` statement's limits. Fortran evaluates them once, before the loop. Under OpenMP each thread may, with its copies.

import { type DoConstruct, splitOutside } from "@x/flang";
import { refuse } from "../refusal";
import type { LoopSurvey } from "../survey/survey";
import type { FortranSite } from "./site";
import { wordsIn } from "./source";

/** The first value, the last and the step, as they are written. */
export function limitsOf({ start: { text } }: DoConstruct): readonly [string, string, string] {
  const [first, last, step = "1"] = splitOutside(text.slice(text.indexOf("=") + 1), ",").map((each) =>
    each.trim().replace(/\s+/g, " "),
  );
  return [first!, last!, step];
}

/**
 * Refuses limits that threads would evaluate differently.
 * @param copied The variables of which each thread has a copy.
 */
export function checkLimits(site: FortranSite, { counting }: LoopSurvey, copied: readonly string[]): void {
  const counter = site.loop.variable!;
  if (site.lookup(counter)?.symbol.type?.startsWith("integer") !== true)
    refuse("rewrite", `for OpenMP, make ${counter} an integer variable of this procedure`);
  const changed = wordsIn(limitsOf(site.loop).join()).find(
    (name) => name === counter || copied.includes(name),
  );
  if (changed !== undefined)
    refuse("rewrite", `its limits read ${changed}, which it changes: copy them to variables first`);
  if (counting.firstClause !== "fixed")
    refuse(
      "rewrite",
      "its limits call a procedure, or read what it may change: copy them to variables first",
    );
}

/** About its number of iterations, as an operand. */
export function tripsOf(loop: DoConstruct): string {
  const [first, last, step] = limitsOf(loop);
  const operand = (text: string) => (/^[\w$%]+(\([^()]*\))?$/.test(text) ? text : `(${text})`);
  const [low, high] = step.startsWith("-") ? [last, first] : [first, last];
  const span = /^[0-3]$/.test(low) ? operand(high) : `(${high} - ${operand(low)})`;
  const stride = step.replace(/^- ?/, "");
  return stride === "1" ? span : `(${span} / ${operand(stride)})`;
}

/** That it has an iteration. Undefined if the sign of its step is not written out. */
export function runsOf(loop: DoConstruct): string | undefined {
  const [first, last, step] = limitsOf(loop);
  return /^(- ?)?\d+$/.test(step) ? `${last} ${step.startsWith("-") ? "<=" : ">="} ${first}` : undefined;
}
