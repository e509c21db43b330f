import { answerOf, type MergedFunction } from "@x/driver/node";
import type { AdvisedLoop } from "@x/rewrite";
import type { SourceLines } from "./source-lines";

/** A loop, with the functions in which it got this answer. */
export interface Entry {
  readonly loop: AdvisedLoop;
  readonly owners: string[];
  /** Whether a loop around it can run in parallel, which is usually the better choice. */
  readonly isCovered: boolean;
}

/** Each loop once for each answer that it got, in the order of the source. */
export function entriesOf(functions: readonly MergedFunction[]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const { name, instances = [name], loops } of functions) {
    const seen = new Map<string, number>();
    const covering = new Set<string | null>();
    for (const loop of loops) {
      const isCovered = covering.has(loop.parent);
      const isFree = (loop.pragma ?? loop.rewrite) !== null || loop.verdict === "parallel";
      if (isCovered || (isFree && loop.plan?.change.kind !== "not-worthwhile")) covering.add(loop.id);
      // The loops of one macro share a position, but are not instances of each other.
      const answer = answerOf(loop);
      const key = `${answer} ${seen.set(answer, (seen.get(answer) ?? 0) + 1).get(answer)}`;
      if (entries.has(key)) entries.get(key)!.owners.push(...instances);
      else entries.set(key, { loop, owners: [...instances], isCovered });
    }
  }
  return [...entries.values()];
}

/** In any case, after any label or name, and in fixed form without a blank after it. */
const FORTRAN_DO = /^(\d+\s*)?([\w$]+\s*:\s*)?do/i;

/** Such as `for i`. */
export function titleOf(loop: AdvisedLoop, sources: SourceLines): string {
  const spot = sources.at(loop.file, loop);
  const statement = spot?.text.slice(spot.index) ?? "";
  const keyword = /^(for|while|do)\b/.exec(statement)?.[0] ?? (FORTRAN_DO.test(statement) ? "do" : "loop");
  const element = /^for\s*\([^;=]*?([\p{L}\w$]+)\s*:(?!:)/u.exec(statement)?.[1];
  const counter = element ?? loop.inductions[0]?.variable;
  return counter === undefined ? keyword : `${keyword} ${counter}`;
}
