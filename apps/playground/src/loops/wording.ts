import type {
  Caveat,
  Dependence,
  Legality,
  NestLoop,
  PairWorking,
  Requirement,
  Verdict,
  Witness,
} from "@x/loop-report";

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
  carried: "It can’t run in parallel: some input makes one iteration depend on another.",
  unknown: "It could be shown neither parallel nor sequential.",
};

const SIV = "Single index variable: one loop’s variable occurs";
const RDIV = "Restricted double index variable: each subscript has another loop’s variable";

/** What each classical test is. */
export const TESTS: Readonly<Record<PairWorking["steps"][number]["test"], string>> = {
  "empty loop": "A loop that never runs has no dependence.",
  ZIV: "Zero index variable: neither subscript changes in the loop, so they are always equal or never.",
  "strong SIV": `${SIV}, with the same factor in both subscripts, so they meet at one fixed distance.`,
  "weak-crossing SIV": `${SIV}, with opposite factors, so the subscripts cross at one place.`,
  "weak-zero SIV (source)": `${SIV}, in the second subscript only, so at most one iteration meets the first.`,
  "weak-zero SIV (sink)": `${SIV}, in the first subscript only, so at most one iteration meets the second.`,
  "exact SIV": `${SIV}, with any factors. The equation is solved in integers, within the loop’s bounds.`,
  "exact RDIV": `${RDIV}. The equation is solved in integers, within the loops’ bounds.`,
  "symbolic RDIV": `${RDIV}. Their least and greatest values are compared.`,
  GCD: "The subscripts can be equal only if the greatest common divisor of their factors divides the gap between them.",
  Banerjee:
    "The subscripts can be equal only if 0 lies between the least and the greatest value of their difference.",
  Delta: "What one dimension’s test has found is put into the other dimensions.",
};

export const EXACT_TIER: string =
  "The exact tier takes over what the quick classical tests leave open. It solves for the two iterations in integers, with the loops’ real bounds and conditions.";

export const CAVEATS: Readonly<Record<Caveat, string>> = {
  clipped: "A loop may run longer than is drawn.",
  "data-branch":
    "A branch depends on data. Both sides are drawn, so an arrow with a hollow head may not occur.",
  "data-exit": "An exit depends on data. Hollow iterations may never run.",
  "data-address": "An address depends on data, so its dependences have no arrows.",
  call: "The effects of a call are not known, and have no arrows.",
};

export function nameLoop({ variable, line }: NestLoop): string {
  return variable ?? `line ${line}`;
}

/** Replaces the ids of loops, such as `f#2`, by their variables. */
export function withLoopNames(text: string, loops: readonly NestLoop[]): string {
  return text
    .replace(/([^\s(,]+#\d+)(?: \(line \d+\))?/g, (whole, id) => {
      const loop = loops.find((each) => each.id === id);
      return loop === undefined ? whole : nameLoop(loop);
    })
    .replace(/,(?! )/g, ", ");
}

/** The words around a requirement's code. */
export function describeRequirement(requirement: Requirement): [before: string, code: string, after: string] {
  switch (requirement.kind) {
    case "check":
      return ["the run-time check", requirement.expression, ""];
    case "reduction":
      return [
        `${requirement.atomic ? "atomic updates" : "a reduction"} (${requirement.operator}) on`,
        requirement.variable,
        requirement.reorders ? ", which reorders floating-point operations" : "",
      ];
    case "fact":
      return [
        requirement.granted ? "the granted fact" : "the fact",
        requirement.fact,
        `: ${requirement.meaning}`,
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
