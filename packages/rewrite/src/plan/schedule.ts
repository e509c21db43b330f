// How a loop's iterations are dealt out: `collapse` where there are too few, and `schedule` where their work differs.

import { descendants, type Node, partsOf } from "@x/source";
import type { LoopSurvey } from "../survey/survey";
import { readHeader } from "./canonical";
import type { Draft } from "./draft";
import type { Header } from "./header";
import { isAssignment, type Site, variablesIn } from "./site";

/** Fewer iterations than this leave some of a machine's cores without work. */
export const FEW_TRIPS = 16;

/** The loop that is the whole of another's body. */
export function perfectlyNested(loop: Node): Node | undefined {
  let { body } = partsOf(loop);
  while (body.kind === "CompoundStmt" && body.children.length === 1) body = body.children[0]!;
  return body.kind === "ForStmt" && body.origin === "file" ? body : undefined;
}

/** @param inner The survey of the loop that is {@link perfectlyNested} in this one, if it too is free. */
export function scheduleClauses(
  site: Site,
  survey: LoopSurvey,
  header: Header,
  draft: Draft,
  inner: LoopSurvey | undefined,
): string[] {
  const collapses = inner !== undefined && canCollapse(site, survey, header, draft, inner);
  return collapses ? ["collapse(2)"] : balanceClauses(survey);
}

/** The schedule of a loop whose iterations differ in work. */
export function balanceClauses({ work: { balance, depth, minTrips } }: LoopSurvey): string[] {
  switch (balance) {
    case "even":
      return [];
    case "triangular":
      // Neighbouring iterations stay together, so that two threads seldom write to one cache line.
      return [`schedule(static, ${Math.max(depth > 1 ? 1 : 8, minTrips >> 1)})`];
    case "erratic":
      return [depth > 1 && minTrips === 2 ? "schedule(dynamic)" : "schedule(guided)"];
  }
}

function canCollapse(
  site: Site,
  outer: LoopSurvey,
  { canonical }: Header,
  draft: Draft,
  inner: LoopSurvey,
): boolean {
  const header = readHeader(perfectlyNested(site.loop)!);
  // A collapsed loop divides to find its counters, which would keep an innermost loop from being vectorised.
  if (
    outer.counting.maxTrips >= FEW_TRIPS ||
    outer.work.depth < 2 ||
    canonical === undefined ||
    header?.first === undefined
  )
    return false;
  const changed = outer.shares.scalars.map(({ variable }) => variable.identifier);
  const isFixed = (limit: Node) =>
    !variablesIn(limit).some(({ name }) => changed.includes(name)) &&
    !descendants(limit).some((node) => isAssignment(node) || node.kind.endsWith("CallExpr"));
  // The inner limits are evaluated even if the outer loop has no iteration.
  const mayTrap = ({ kind, operator, details }: Node) =>
    /^(\/|%)$/.test(operator ?? "") ||
    (kind === "UnaryOperator" && operator === "*") ||
    kind === "ArraySubscriptExpr" ||
    details.isArrow === true;
  const needs =
    inner.checks.conditions.length + inner.checks.pairs.length + inner.scans.length + inner.granted.length;
  const { text } = site.loop.range!.file;
  const opening = text.slice(site.loop.range!.start, perfectlyNested(site.loop)!.range!.start);
  return (
    draft.isDirectiveOnly &&
    needs === 0 &&
    inner.counting.conditions?.length === 0 &&
    !opening.includes("#") &&
    [outer, inner].every(hasPlainShares) &&
    [header.first, header.bound].every(isFixed) &&
    (outer.counting.runs === true ||
      ![header.first, header.bound].some((limit) => descendants(limit).some(mayTrap))) &&
    [header, canonical].every(
      ({ counter, relation }) => counter.type!.kind === "integer" && relation !== "!=",
    )
  );
}

/** Whether a loop has one counter, and otherwise only temporaries and sums in plain variables. */
export function hasPlainShares({ shares }: LoopSurvey): boolean {
  return (
    shares.memory.length + shares.atomics.length === 0 &&
    shares.scalars.filter(({ role }) => role.kind === "induction").length === 1 &&
    shares.scalars.every(
      ({ role, isOnlyNamed }) =>
        isOnlyNamed &&
        (role.kind === "reduction" ||
          (role.kind === "private" && !role.last) ||
          (role.kind === "induction" && !role.liveAfter && role.writes === 1 && role.constantStep === 1)),
    )
  );
}
