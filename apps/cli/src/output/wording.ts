// Sentences about the parts of a report, shared by the texts and by SARIF.
import { groupBy } from "@x/base";
import type { Dependence, LoopReport, Reduction, Requirement, Witness } from "@x/loop-report";

const MAX_DIRECTIONS = 3;

function remarkOn({ reorders, places, keeps, speculates, variable }: Reduction): string {
  if (speculates) return `, which reads memory that the loop skips once ${variable} is decided`;
  if (keeps !== undefined)
    return `${places ? `, together with ${places.join(" and ")}` : ""}, where the ${keeps} of equals wins`;
  return reorders ? ", which reorders floating-point operations" : "";
}

/** With more checks than this, their C is left to the JSON report and the patch. */
const MAX_CHECKS = 3;

/** A loop's requirements, one for each line. Checks that keep arrays apart are said in words, before their C. */
export function describeRequirements(requirements: readonly Requirement[]): string[] {
  const overlaps = requirements.flatMap((each) =>
    each.kind === "check" && each.apart ? [{ ...each, apart: each.apart }] : [],
  );
  const words = groupBy(overlaps, ({ apart }) => apart[0]).map((checks) => {
    const others = [...new Set(checks.map(({ apart }) => `\`${apart[1]}\``))];
    const listed = others.length > 1 ? `${others.slice(0, -1).join(", ")} or ${others.at(-1)}` : others[0];
    return `that \`${checks[0]!.apart[0]}\` doesn't overlap ${listed}`;
  });
  const isSaid = (each: Requirement) =>
    each.kind === "check" && each.apart !== undefined && overlaps.length > MAX_CHECKS;
  return [...words, ...requirements.filter((each) => !isSaid(each)).map(describeRequirement)];
}

export function describeRequirement(requirement: Requirement): string {
  switch (requirement.kind) {
    case "check":
      return `the check ${requirement.expression}`;
    case "reduction":
      return `${requirement.atomic ? "atomic updates" : "a reduction"} (${requirement.operator}) on ${requirement.variable}${remarkOn(requirement)}`;
    case "fact":
      return `the fact ${requirement.fact}${requirement.granted ? ", which is granted" : ""}: ${requirement.meaning}`;
    case "private":
      return `a private copy of ${requirement.variable}${requirement.last ? ", and its last value" : ""}`;
  }
}

/** Such as `flow dependence on a, distance 1, for example with n = 3`. */
export function describeDependence(dependence: Dependence, loop: LoopReport): string {
  const { kind, array, vectors, witness } = dependence;
  if (array === null) return withExample(dependence, "control dependence: the exit depends on data");
  const distances = [...new Set(vectors.map((vector) => vector[loop.depth - 1] ?? "*"))];
  const isKnown = kind !== "scalar" && distances.length > 0 && distances.every((each) => /^\d+$/.test(each));
  const distance = isKnown ? `, distance ${distances.join(" or ")}` : "";
  return withExample(
    dependence,
    `${witness === null ? "possible " : ""}${nameOfDependence(dependence)}${distance}`,
  );
}

/** Such as `flow dependence on a, direction (1, -1), for example with n = 3`. */
export function describeReversal(dependence: Dependence): string {
  const known = dependence.vectors.filter((vector) => vector.some((entry) => entry !== "*"));
  const directions = known.slice(0, MAX_DIRECTIONS).map((vector) => `(${vector.join(", ")})`);
  const direction = directions.length > 0 ? `, direction ${directions.join(" or ")}` : "";
  return withExample(dependence, `${nameOfDependence(dependence)}${direction}`);
}

/** Such as `flow dependence on a`. */
export function nameOfDependence({ kind, array, overlaps }: Dependence): string {
  if (array === null) return `${kind} dependence`;
  return `${kind} dependence ${overlaps === undefined ? `on ${array}` : `between ${array} and ${overlaps}`}`;
}

function withExample({ witness }: Dependence, text: string): string {
  const inputs = witness === null ? [] : inputsOf(witness);
  return inputs.length === 0 ? text : `${text}, for example with ${inputs.join(", ")}`;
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

function inputsOf({ values, pointers, memory }: Witness): string[] {
  // An element that no iteration changes is among the values too.
  const inputs = new Set([
    ...Object.entries(values).map(([name, value]) => `${name} = ${value}`),
    ...pointers.map(({ text }) => text),
    ...memory.flatMap(({ element, value }) => (value === undefined ? [] : `${element} = ${value}`)),
  ]);
  return [...inputs];
}
