import type { Caveat, Dependence, Legality, NestLoop, Requirement, Verdict, Witness } from "@x/loop-report";

/** A sign for each answer, so that colour never carries it alone. */
export const SIGNS: Readonly<Record<Verdict | Legality, string>> = {
  parallel: "✓",
  legal: "✓",
  conditional: "◐",
  carried: "✕",
  illegal: "✕",
  unknown: "?",
};

export const MEANINGS: Readonly<Record<Verdict, string>> = {
  parallel: "No iteration depends on another, for any input.",
  conditional: "It can run in parallel, given:",
  carried: "Some input makes one iteration depend on another.",
  unknown: "It could be shown neither parallel nor sequential.",
};

export const CAVEATS: Readonly<Record<Caveat, string>> = {
  clipped: "A loop may run longer than is drawn.",
  "data-branch":
    "A branch depends on data. Both sides are drawn, so an arrow with a hollow head may not occur.",
  "data-exit": "An exit depends on data. Hollow iterations may never run.",
  "data-address": "An address depends on data, so its dependences have no arrows.",
  call: "The effects of a call are not known, and have no arrows.",
};

/** Finds the ids of the loops in a transformation. */
export const LOOP_IDS: RegExp = /[^(,]+#\d+/g;

export function nameLoop({ variable, line }: NestLoop): string {
  return variable ?? `line ${line}`;
}

/** The words around a requirement's code. */
export function describeRequirement(requirement: Requirement): [before: string, code: string, after: string] {
  switch (requirement.kind) {
    case "check":
      return ["the run-time check", requirement.expression, ""];
    case "reduction":
      return [
        `a reduction (${requirement.operator}) on`,
        requirement.variable,
        requirement.reorders ? ", which reorders floating-point operations" : "",
      ];
    case "private":
      return ["a private copy of", requirement.variable, requirement.last ? ", and its last value" : ""];
  }
}

/** Such as `flow dependence on a`. */
export function nameDependence({ kind, array, overlaps, witness }: Dependence): string {
  if (array === null) return "control dependence";
  const subject = overlaps === undefined ? `on ${array}` : `between ${array} and ${overlaps}`;
  return `${witness === null ? "possible " : ""}${kind} dependence ${subject}`;
}

/** Keeps each `i = k + 1` on one line. */
export function unbroken(text: string): string {
  return text.replace(/ ([=+-]) /g, "\u00a0$1\u00a0");
}

export function printVectors(vectors: readonly (readonly string[])[]): string {
  return vectors.map((vector) => `(${vector.join(", ")})`).join(" ");
}

/** The story of a witness, in a sentence. */
export function tellWitness(kind: Dependence["kind"], witness: Witness): string {
  const { values, pointers, memory, element, sourceIteration, sinkIteration } = witness;
  const inputs = [
    ...Object.entries(values).map(([name, value]) => `${name} = ${value}`),
    ...pointers.map(({ text }) => text),
    ...memory.flatMap(({ element, value }) =>
      value === undefined || element in values ? [] : `${element} = ${value}`,
    ),
  ];
  const given = inputs.length === 0 ? "For example" : `With ${inputs.join(", ")}`;
  const [from, to] = [`(${sourceIteration})`, `(${sinkIteration})`];
  if (kind === "control") return `${given}: the loop may end at ${from}, which decides whether ${to} runs.`;
  const second = { flow: "read", scalar: "read", anti: "overwritten", output: "written again" }[kind];
  return `${given}: ${element} is ${kind === "anti" ? "read" : "written"} at ${from}, then ${second} at ${to}.`;
}
