import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import { agrees, auditFunction, type FunctionAudit, type LoopAudit } from "../oracle/audit";
import type { LoopClaim } from "../oracle/claims";
import { printC } from "./print-c";
import { printIr } from "./print-ir";
import { shrinkNest } from "./shrink";
import type { Nest } from "./syntax";

/** The analysis under test. */
export type Analyze = (
  module: Module,
  options: { only: (fn: { name: string }) => boolean },
) => readonly { readonly loops: readonly LoopClaim[] }[];

/** A way in which a report fell short. All but a `miss` are wrong answers. */
export interface Finding {
  readonly kind: LoopAudit["faults"][number]["kind"] | "crash" | "miss";
  readonly message: string;
}

/** One function, analysed and audited. */
export interface Trial extends FunctionAudit {
  readonly findings: readonly Finding[];
}

/** Tries the IR that the generator prints for a nest. */
export function tryNest(nest: Nest, analyze: Analyze): Trial {
  return tryFunction(readModule(printIr(nest)), nest.name, analyze);
}

/** Analyses one function of a module, and audits the report. */
export function tryFunction(module: Module, name: string, analyze: Analyze): Trial {
  const only = (fn: { name: string }) => fn.name === name;
  const fn = module.functions.find(only)!;
  let claims: readonly LoopClaim[];
  try {
    claims = analyze(module, { only }).flatMap(({ loops }) => loops);
  } catch (error) {
    const message = error instanceof Error ? error.stack! : String(error);
    return { loops: [], calls: 0, definedCalls: 0, findings: [{ kind: "crash", message }] };
  }
  let audit = auditFunction(fn, claims, { inputs: 10 });
  // A rare conflict can hide from a few inputs, so look harder before calling a verdict a miss.
  if (
    audit.loops.some((loop) => loop.claim.verdict !== "unknown" && loop.faults.length === 0 && !agrees(loop))
  ) {
    audit = auditFunction(fn, claims, { inputs: 80 });
  }
  return { ...audit, findings: audit.loops.flatMap(findingsOf) };
}

function findingsOf(audit: LoopAudit): Finding[] {
  const { claim, faults, conflict } = audit;
  const needs = claim.requires.map((entry) =>
    entry.kind === "check" ? entry.expression : `${entry.kind} ${entry.variable}`,
  );
  const loop = `line ${claim.line} is ${claim.verdict}${needs.length > 0 ? ` (${needs.join("; ")})` : ""}`;
  if (faults.length > 0 || agrees(audit) || audit.runs === 0) {
    return faults.map(({ kind, message }) => ({ kind, message: `${loop}: ${message}` }));
  }
  const reasons = claim.reasons.map(({ message }) => ` [${message}]`).join("");
  return [{ kind: "miss", message: `${loop}${reasons}, and runs show ${conflict ?? "no conflict"}` }];
}

/** The C of the smallest nest that can be made from this one with a finding of the same kind, and that finding. */
export function explainFinding(nest: Nest, finding: Finding, analyze: Analyze): string {
  const same = (candidate: Nest) => {
    // A simplification can make an operation invalid, as `%` on a float is.
    if (printIr(candidate).includes("undefined")) return undefined;
    return tryNest(candidate, analyze).findings.find(({ kind }) => kind === finding.kind);
  };
  const smallest = shrinkNest(nest, (candidate) => same(candidate) !== undefined);
  return `${finding.kind}: ${(same(smallest) ?? finding).message}\n${printC(smallest).text}`;
}

/** Running totals over many trials. Loops that no defined call reached count only as `unreached`. */
export class Tally {
  readonly counts = {
    nests: 0,
    calls: 0,
    definedCalls: 0,
    loops: 0,
    unreached: 0,
    agreed: 0,
    parallel: 0,
    conditional: 0,
    carried: 0,
    unknown: 0,
    witnessesConfirmed: 0,
    witnessesConfirmedBySkipping: 0,
    witnessesUndefined: 0,
    witnessesOpen: 0,
    checksHeld: 0,
    checksFailed: 0,
    wrong: 0,
  };

  add({ calls, definedCalls, loops, findings }: Trial): void {
    const { counts } = this;
    counts.nests++;
    counts.calls += calls;
    counts.definedCalls += definedCalls;
    counts.wrong += findings.filter(({ kind }) => kind !== "miss").length;
    for (const loop of loops) {
      counts.witnessesConfirmed += loop.witnesses.confirmed;
      counts.witnessesConfirmedBySkipping += loop.witnesses.skipping;
      counts.witnessesUndefined += loop.witnesses.undefined;
      counts.witnessesOpen += loop.witnesses.open;
      if (loop.runs === 0) {
        counts.unreached++;
        continue;
      }
      counts.loops++;
      counts[loop.claim.verdict]++;
      counts.agreed += Number(agrees(loop));
      if (!loop.claim.requires.some(({ kind }) => kind === "check")) continue;
      counts.checksHeld += loop.checks.held;
      counts.checksFailed += loop.checks.failed;
    }
  }

  /** The share of loops whose verdict equals enumeration. */
  get agreement(): number {
    return this.counts.agreed / this.counts.loops;
  }
}
