import { type MemoryDependence, verdictOf } from "@x/dependence";
import { type FunctionFacts, type IrAccess, isUsers } from "@x/dependence/ir";
import { isDeadEnd } from "@x/domain/ir";
import type { Loop } from "@x/ir";
import { type Attempt, conclude, type Effort } from "./attempts";
import { countWork, describeTripCount } from "./counts";
import { distinct, sortOut } from "./findings";
import { describeInductions } from "./inductions";
import { nameOfLocal } from "./names/path";
import type { Places } from "./places";
import type { Dependence, LoopReport, Reason, Requirement } from "./report";
import { suggest } from "./suggestions";

/** What is found about a loop, as opposed to where it is. */
export type Findings = Omit<LoopReport, "id" | "parent" | "depth" | "file" | "line" | "column" | "end">;

/** Findings for a loop that is not analysed. */
export function refusal(reason: Reason): Findings {
  return {
    tripCount: null,
    exits: 0,
    verdict: "unknown",
    private: [],
    inductions: [],
    requires: [],
    reasons: [reason],
    dependences: [],
    suggestions: [],
    work: null,
  };
}

/** Gives a dependence that has no witness that of the same two accesses in another attempt. */
function withWitness(
  found: Dependence | Reason,
  { source, sink }: MemoryDependence<IrAccess>,
  other: Attempt | undefined,
): Dependence | Reason {
  if (other === undefined || !("vectors" in found) || found.witness !== null) return found;
  const twin = other.judgement.memory.dependences.find(
    (each) =>
      each.witness !== undefined &&
      each.source.instruction === source.instruction &&
      each.sink.instruction === sink.instruction,
  );
  const described = twin && other.describer.memory(twin);
  return described !== undefined && "vectors" in described ? { ...found, witness: described.witness } : found;
}

/** Analyses one loop. Precondition: it holds no irreducible cycle. */
export function examineLoop(facts: FunctionFacts, loop: Loop, places: Places, effort: Effort): Findings {
  const { describer, judgement, skipsMemory, detailed } = conclude(facts, loop, places, effort);
  const { model } = describer;
  const { scalars, exits, memory } = judgement;
  const checks = memory.checks.map((condition) => describer.checks.write(condition));
  const findings: (Dependence | Reason)[] = [
    ...model.obstacles.map(({ kind, message, instruction }) => ({
      kind,
      message,
      ...places.at(instruction),
    })),
    ...exits.map((exit) => describer.exit(exit)),
    ...scalars.dependences.map((dependence) => describer.scalar(dependence)),
    ...memory.dependences.map((dependence) =>
      withWitness(describer.memory(dependence), dependence, detailed),
    ),
    ...memory.doubts.map((doubt) => describer.doubt(doubt)),
  ];
  const remark = (kind: Reason["kind"], message: string): void =>
    void findings.push({ kind, message, ...places.start });
  if (skipsMemory)
    remark(
      "skipped",
      "its accesses to memory were not compared, since something else already keeps it sequential",
    );
  if (checks.includes(undefined))
    remark("dependence", "the run-time check cannot be written in the source's names");
  const { dependences, reasons } = sortOut(findings);
  const verdict = verdictOf(dependences, reasons.length > 0);
  const requires = (): Requirement[] => [
    ...checks.map((expression) => ({ kind: "check" as const, expression: expression! })),
    ...dependences.flatMap(({ remedy }) => (remedy?.kind === "check" ? [] : [remedy!])),
  ];
  return {
    tripCount: describeTripCount(describer),
    exits: loop.exits.filter(({ to }) => !isDeadEnd(to)).length,
    verdict,
    private: distinct(scalars.private.filter(isUsers).map(nameOfLocal)),
    inductions: [
      ...describeInductions(describer, scalars.inductions),
      ...distinct(
        scalars.restored.map((local) => ({ variable: nameOfLocal(local), step: "0", liveAfter: false })),
      ),
    ],
    requires: verdict === "conditional" ? distinct(requires()) : [],
    reasons,
    dependences,
    suggestions: suggest(describer, judgement),
    work: skipsMemory ? null : countWork(model),
  };
}
