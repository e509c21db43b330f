import type { Dependence, LoopReport, Requirement, Witness } from "@x/loop-report";

/** Sentences about the parts of a report, shared by the text and by SARIF. */

export function describeRequirement(requirement: Requirement): string {
  switch (requirement.kind) {
    case "check":
      return `the check ${requirement.expression}`;
    case "reduction":
      return `a reduction (${requirement.operator}) on ${requirement.variable}${requirement.reorders ? ", which reorders floating-point operations" : ""}`;
    case "private":
      return `a private copy of ${requirement.variable}${requirement.last ? ", and its last value" : ""}`;
  }
}

/** Such as `flow dependence on a, distance 1, for example with n = 3`. */
export function describeDependence(dependence: Dependence, loop: LoopReport): string {
  const { kind, array, overlaps, vectors, witness } = dependence;
  const subject = overlaps === undefined ? `on ${array}` : `between ${array} and ${overlaps}`;
  const distances = new Set(vectors.map((vector) => vector[loop.depth - 1] ?? "*"));
  const isKnown =
    kind !== "scalar" && distances.size > 0 && [...distances].every((distance) => /^\d+$/.test(distance));
  const example = witness === null ? [] : inputsOf(witness);
  return [
    array === null
      ? "control dependence: the exit depends on data"
      : `${witness === null ? "possible " : ""}${kind} dependence ${subject}`,
    isKnown && array !== null ? `distance ${[...distances].join(" or ")}` : [],
    example.length > 0 ? `for example with ${example.join(", ")}` : [],
  ]
    .flat()
    .join(", ");
}

/** What happens at the source and at the sink of a dependence. */
export function describeEnds({ kind, array, witness }: Dependence): [source: string, sink: string] {
  const when = (iteration: string | undefined, otherwise: string) =>
    iteration ? `in iteration ${iteration}` : otherwise;
  const earlier = when(witness?.sourceIteration, "in one iteration");
  const later = when(witness?.sinkIteration, "in a later one");
  if (kind === "control")
    return [`the loop may end here ${earlier}`, `which decides whether this runs ${later}`];
  const first = kind === "anti" ? "read" : "written";
  const second = { flow: "read", scalar: "read", anti: "overwritten", output: "written again" }[kind];
  return [`${witness?.element ?? array} is ${first} ${earlier}`, `${second} ${later}`];
}

export function inputsOf({ values, pointers, memory }: Witness): string[] {
  return [
    ...Object.entries(values).map(([name, value]) => `${name} = ${value}`),
    ...pointers.map(({ text }) => text),
    ...memory.flatMap(({ element, value }) => (value === undefined ? [] : `${element} = ${value}`)),
  ];
}
