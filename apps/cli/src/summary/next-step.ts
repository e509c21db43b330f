import type { Fact, Reason } from "@x/loop-report";
import type { AdvisedLoop } from "@x/rewrite";
import type { Entry } from "../output/entries";
import { describeRequirement, nameOfDependence } from "../output/wording";

/** What stands between a loop and running in parallel, from least to most. */
export type Stage = "done" | "ready" | "needs-you" | "blocked" | "sequential" | "small";

/** What to do about a loop, in one line. */
export interface NextStep {
  readonly stage: Stage;
  readonly text: string;
}

/** What usually removes each kind of obstacle. */
const REMEDIES: Partial<Record<Reason["kind"], string>> = {
  call: "move the call out, or analyse its source too",
  alias: "use restrict pointers",
  subscript: "simplify the subscript",
  exit: "fix the count before the loop",
  scalar: "declare the variable inside the loop",
  irreducible: "remove the jump into the loop",
  budget: "raise --steps",
};

export function nextStepOf({ loop, isCovered }: Entry, reorderFloats: boolean): NextStep {
  const { directive } = loop;
  if (directive?.status === "race") return { stage: "needs-you", text: "fix its race" };
  if (directive !== undefined)
    return {
      stage: "done",
      text: `already parallel${directive.status === "safe" ? "" : ", but not proved free of races"}`,
    };
  if (isCovered) return { stage: "small", text: "see the loop around it, which can run in parallel" };
  switch (loop.verdict) {
    case "parallel":
    case "conditional":
      return stepOfFreeLoop(loop, reorderFloats);
    case "unknown": {
      const reason = loop.reasons.find(({ kind }) => kind !== "skipped");
      const remedy = reason && REMEDIES[reason.kind];
      return {
        stage: "blocked",
        text: [remedy, reason?.message ?? "nothing was proved"].filter(Boolean).join(": "),
      };
    }
    case "carried": {
      const [suggestion] = loop.suggestions;
      if (suggestion !== undefined) return { stage: "needs-you", text: suggestion.message };
      const shown = loop.dependences.find(({ remedy }) => remedy === undefined) ?? loop.dependences[0];
      return {
        stage: "sequential",
        text: `must run in order${shown === undefined ? "" : `: ${shown.kind === "control" ? "its exit depends on data" : nameOfDependence(shown)}`}`,
      };
    }
  }
}

function stepOfFreeLoop(loop: AdvisedLoop, reorderFloats: boolean): NextStep {
  const { plan, advice, requires, suggestions } = loop;
  const facts = openFactsOf(loop).map(({ fact }) => fact);
  if (plan === undefined && facts.length > 0) {
    const condition = facts.length === 1 ? "if it is true" : "if they are true";
    return {
      stage: "needs-you",
      text: `${condition}, add ${openFactsOf(loop)[0]!.comment.replace(/assume .*/s, "assume")} ${facts.join(", ")}`,
    };
  }
  if (plan === undefined || advice.length > 0) {
    const [{ kind, message } = { kind: "caution", message: requires.map(describeRequirement).join("; ") }] =
      advice;
    const text =
      kind === "rewrite" ? message : ["make it parallel by hand", message].filter(Boolean).join(": ");
    return { stage: "needs-you", text };
  }
  if (plan.change.kind === "not-worthwhile")
    return { stage: "small", text: `leave it: ${plan.change.reason}` };
  if (plan.reorders && !reorderFloats)
    return {
      stage: "needs-you",
      text: "if its rounding may change, make it parallel with --diff --reorder-floats",
    };
  const flag = plan.reorders ? " --reorder-floats" : "";
  const isMisordered = suggestions.some(({ kind }) => kind === "memory-order");
  return {
    stage: "ready",
    text: isMisordered ? `reorder it with loopscope optimize${flag}` : `make it parallel with --diff${flag}`,
  };
}

/** The facts that a loop still needs, or what keeps it `unknown`. */
export function blockersIn(loop: AdvisedLoop): string[] {
  const obstacles = loop.verdict === "unknown" ? loop.reasons.filter(({ kind }) => kind !== "skipped") : [];
  const facts = openFactsOf(loop).map(({ fact, meaning }) => `the fact ${fact}: ${meaning}`);
  return [...new Set([...facts, ...obstacles.map(({ message }) => message)])];
}

function openFactsOf({ requires }: AdvisedLoop): Fact[] {
  return requires.flatMap((need) => (need.kind === "fact" && !need.granted ? need : []));
}
