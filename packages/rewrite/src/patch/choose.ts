// Chooses the loops that a patch edits, among those of all the files of a run.

import { entryOf } from "@x/base";
import type { AdvisedFunction, AdvisedLoop } from "../advise";
import type { Change } from "../plan/plan";
import type { Hunk } from "./hunks";
import { type ChosenLoop, joinRegions } from "./regions";

/** Which loops a patch may touch. */
export interface ChoiceOptions {
  /** Allow reductions that change the order of floating-point operations. */
  readonly reorderFloats?: boolean;
  /** Whether the user asked for this loop. By default all are. */
  readonly wants?: (loop: AdvisedLoop, owner: AdvisedFunction) => boolean;
  /** Whether another hunk edits this loop or one around it. */
  readonly isTaken?: (loop: AdvisedLoop, owner: AdvisedFunction) => boolean;
  /** Whether some file has a directive that binds to its caller's region, such as `omp for` or `omp barrier`. */
  readonly hasOrphanedDirectives?: boolean;
}

/** A loop that could run in parallel, and that the patch leaves. */
export interface Skipped {
  readonly loop: AdvisedLoop;
  readonly reason: string;
}

/** What a patch does, and what it leaves out. */
export interface Choice {
  readonly hunks: readonly Hunk[];
  readonly skipped: readonly Skipped[];
}

type Edited = Extract<Change, { kind: "edit" }>;

/**
 * Chooses the outermost loops that are safe and worth editing. There is one decision for each place in the source, so
 * `functions` must hold every instance of a template's or a header's loops.
 */
export function chooseHunks(functions: readonly AdvisedFunction[], options: ChoiceOptions = {}): Choice {
  const instances = new Map<string, AdvisedLoop[]>();
  for (const loop of functions.flatMap(({ loops }) => loops))
    entryOf(instances, placeOf(loop), () => []).push(loop);
  const chosen: ChosenLoop[] = [];
  const skipped: Skipped[] = [];
  const isEdited = new Map<string, boolean>();
  for (const owner of functions) {
    /** For each loop, which of those inside it may still be edited. */
    const inside = new Map<string | null, "any" | "untested" | "none">([[null, "any"]]);
    const reasons = new Map<string | null, Edited | string>();
    for (const loop of owner.loops) {
      const allowed = options.isTaken?.(loop, owner) ? "none" : inside.get(loop.parent)!;
      const isFree = loop.verdict === "parallel" || loop.verdict === "conditional";
      const isCandidate = allowed !== "none" && isFree && (options.wants?.(loop, owner) ?? true);
      if (isCandidate && !isEdited.has(placeOf(loop))) {
        const decision = decide(loop, instances.get(placeOf(loop))!, allowed, options);
        const isRepeated = reasons.get(loop.parent) === decision;
        if (typeof decision !== "string") chosen.push({ loop, change: decision });
        else if (!isRepeated) skipped.push({ loop, reason: decision });
        reasons.set(loop.id, decision);
        isEdited.set(placeOf(loop), typeof decision !== "string");
      }
      // Where only a fact is missing, that is the thing to tell the user, and the inner loops are the wrong place.
      const isSettled =
        isEdited.get(placeOf(loop)) || (isCandidate && loop.advice.some(({ kind }) => kind === "fact"));
      const change = loop.plan?.change;
      const runsOnce = isCandidate && change?.kind === "not-worthwhile" && change.runsOnce;
      inside.set(loop.id, isSettled ? "none" : runsOnce ? "untested" : allowed);
    }
  }
  // A lambda's loops belong to a function of their own, and may lie within another's text.
  const encloses = ({ loop: outer }: ChosenLoop, { loop: inner }: ChosenLoop) =>
    outer !== inner &&
    outer.file === inner.file &&
    isBefore(outer, inner) &&
    outer.end !== undefined &&
    !isBefore(outer.end, inner);
  const outermost = chosen.filter((inner) => !chosen.some((outer) => encloses(outer, inner)));
  return { hunks: joinRegions(outermost), skipped };
}

function isBefore(a: Pick<AdvisedLoop, "line" | "column">, b: Pick<AdvisedLoop, "line" | "column">): boolean {
  return a.line < b.line || (a.line === b.line && a.column < b.column);
}

/** The edit that suits all the instances of a loop, or why there is none. */
function decide(
  loop: AdvisedLoop,
  instances: readonly AdvisedLoop[],
  allowed: "any" | "untested",
  options: ChoiceOptions,
): Edited | string {
  if (loop.directive !== undefined) return "it already has a directive";
  if (loop.plan === undefined) return loop.advice[0]?.message ?? "its source is not at hand";
  const [caution] = instances.flatMap(({ advice }) => advice.filter(({ kind }) => kind === "caution"));
  if (caution !== undefined) return caution.message;
  const changes: Edited[] = [];
  for (const { plan } of instances) {
    if (plan === undefined) return "its instances disagree";
    if (plan.change.kind === "not-worthwhile") return plan.change.reason;
    if (plan.reorders && !options.reorderFloats)
      return "it would reorder floating-point operations (--reorder-floats allows that)";
    if (plan.callsOtherFiles && options.hasOrphanedDirectives)
      return "it calls into other files, and some of those have OpenMP directives";
    changes.push(plan.change);
  }
  if (changes.some(({ signature }) => signature !== changes[0]!.signature)) return "its instances disagree";
  if (allowed === "untested" && changes.some(({ isTested }) => isTested))
    return "the loop around it runs only once, as a warm-up does, and its own work is not known";
  return changes.toSorted((a, b) => Number(b.isTested) - Number(a.isTested) || a.work - b.work)[0]!;
}

function placeOf({ file, line, column }: AdvisedLoop): string {
  return `${file}:${line}:${column}`;
}
