import type { LoopAnalysis } from "@x/loop-analysis";
import { Describer } from "./describer";
import { distinct, sortOut } from "./findings";
import { Grants } from "./grants";
import { nameOfLocal } from "./names/path";
import { describeReason } from "./reasons";
import type { LoopReport, Requirement } from "./report";

/** Undefined for a loop that is not analysed. */
export function describerOf(loop: LoopAnalysis, grants: Grants): Describer | undefined {
  const fn = loop.context?.model.region.facts.prepared.body.function;
  return loop.context && new Describer(loop.context, (fact) => grants.isGranted(fact, loop, fn!));
}

/** One loop's result in the source's names. */
export function describeLoop(loop: LoopAnalysis, grants: Grants = new Grants()): LoopReport {
  const describer = describerOf(loop, grants);
  const required = loop.requires.map((requirement) => describer!.requirement(requirement));
  // A requirement that the user cannot read is of no use, and the report then promises nothing.
  const isWorded = !required.includes(undefined);
  const unworded = isWorded ? [] : [{ cause: "unavailable" as const, position: loop.places.start }];
  const { dependences, reasons } = sortOut(
    loop.dependences.map((each) =>
      describer!.dependence(each, each.remedy && describer!.requirement(each.remedy)),
    ),
    [...loop.reasons, ...unworded].map((reason) => describeReason(reason, describer)),
  );
  // Checks come first, and then the others in the order of the dependences that they remove.
  const rankOf = (requirement: Requirement): number =>
    requirement.kind === "check" ? -1 : dependences.findIndex(({ remedy }) => remedy === requirement) >>> 0;
  return {
    ...loop.heading,
    tripCount: (loop.tripCount && describer!.count(loop.tripCount)) ?? null,
    exits: loop.exits,
    ...(loop.mayFail && { mayFail: true }),
    ...(loop.restsOnCallers && { restsOnCallers: true }),
    verdict: isWorded ? loop.verdict : "unknown",
    private: distinct(loop.private.map(nameOfLocal)),
    inductions: [
      ...loop.inductions.map((induction) => describer!.induction(induction)),
      ...distinct(
        loop.restored.map((local) => ({ variable: nameOfLocal(local), step: "0", liveAfter: false })),
      ),
    ],
    requires: isWorded ? distinct((required as Requirement[]).sort((a, b) => rankOf(a) - rankOf(b))) : [],
    reasons,
    dependences,
    suggestions: loop.suggestions.flatMap((suggestion) => describer!.suggestion(suggestion)),
    work: loop.work?.toString() ?? null,
  };
}
