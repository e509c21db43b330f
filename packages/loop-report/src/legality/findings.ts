import { readable } from "@x/ir";
import type { LoopAnalysis, OrderAnalysis, TransformationRequirement } from "@x/loop-analysis";
import type { Describer } from "../describer";
import { distinct } from "../findings";
import { describeLoop } from "../loop";
import { describeReason } from "../reasons";
import type { Requirement } from "../report";
import type { LegalityReport } from "./report";

/** What is found about some transformations. */
export type LegalityFindings = Pick<
  LegalityReport,
  "legality" | "requires" | "dependence" | "dependences" | "reasons"
>;

const LEGALITY = {
  parallel: "legal",
  conditional: "conditional",
  carried: "illegal",
  unknown: "unknown",
} as const;

/** A loop's own verdict, as the answer to whether it may run in parallel. */
export function describeVerdict(loop: LoopAnalysis): LegalityFindings {
  const { verdict, requires, dependences, reasons } = describeLoop(loop);
  const dependence = verdict === "carried" ? dependences.find(({ remedy }) => remedy === undefined)! : null;
  return {
    legality: LEGALITY[verdict],
    requires,
    dependence,
    dependences: verdict === "conditional" ? dependences : dependence === null ? [] : [dependence],
    reasons: verdict === "unknown" ? reasons : [],
  };
}

function describeRequirement(
  requirement: TransformationRequirement,
  describer: Describer,
): Requirement | undefined {
  if (requirement.kind === "check") return describer.requirement(requirement);
  const { storage } = requirement;
  const { accesses } = describer;
  const name =
    storage.kind === "scalar"
      ? describer.scalarName(storage)
      : storage.temporary?.name === undefined
        ? accesses.array(storage)
        : readable(storage.temporary.name);
  if (requirement.kind === "private") return { kind: "private", variable: name, last: requirement.last };
  const variable = (storage.kind === "scalar" ? undefined : accesses.text(storage)) ?? name;
  return { kind: "reduction", operator: requirement.operator, variable, reorders: requirement.reorders };
}

/** @param describer Undefined if the loops have no model. */
export function describeOrder(order: OrderAnalysis, describer: Describer | undefined): LegalityFindings {
  const { legality } = order;
  const requires = order.requires.map((requirement) => describeRequirement(requirement, describer!));
  if (requires.includes(undefined)) {
    const reasons = [{ cause: "unavailable" as const, position: describer!.places.start }];
    return describeOrder({ legality: "unknown", requires: [], dependences: [], reasons }, describer);
  }
  const dependences = distinct(
    order.dependences.map((each) =>
      describer!.dependence(each, each.remedy && describeRequirement(each.remedy, describer!)),
    ),
    ({ remedy }) => JSON.stringify(remedy),
  );
  return {
    legality,
    requires: distinct(requires as Requirement[]),
    dependence: legality === "illegal" ? dependences[0]! : null,
    dependences,
    reasons: distinct(order.reasons.map((reason) => describeReason(reason, describer))),
  };
}
