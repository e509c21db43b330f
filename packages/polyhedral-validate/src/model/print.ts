import type { Undecided } from "@x/base";
import { IntegerSet, Relation } from "@x/presburger";
import type { DependenceRelations, ModelDependences } from "./dependences";
import type { Model, ModelArray, ModelStatement } from "./model";

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `    ${line}`);
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`${title}:`, ...indented(lines)];
}

export function describeArray({ name, rows, sizes, elementSize }: ModelArray): string {
  const dimensions = [...Array<string>(rows).fill("*"), ...(sizes === undefined ? [] : ["*", ...sizes])];
  const content = sizes === undefined ? "a scalar" : `${elementSize}-byte elements`;
  return `${name}${dimensions.map((size) => `[${size}]`).join("")}, ${content}`;
}

/** Without the constraints that the domain implies. */
export function within(domain: IntegerSet, relation: Relation): Relation {
  const [spaces] = relation.spaces();
  return spaces === undefined ? relation : relation.gist(Relation.between(domain, IntegerSet.of(spaces[1])));
}

function describeStatement({ name, domain, isExact, schedule, accesses }: ModelStatement): string[] {
  const touched = accesses.map(
    ({ kind, isCertain, relation }) =>
      `${isCertain ? "" : "May"}${kind === "read" ? "Read" : "Write"} := ${within(domain, relation)}`,
  );
  return [
    name,
    ...indented([
      `${isExact ? "" : "May"}Domain := ${domain}`,
      `Schedule := ${schedule}`,
      ...new Set(touched),
    ]),
  ];
}

function describeRelations({ flow, anti, output }: DependenceRelations): string[] {
  return [`Flow := ${flow}`, `Anti := ${anti}`, `Output := ${output}`];
}

/** The model as lines of text. Whatever follows `:=` is isl notation. Accesses are shown for instances of the domain. */
export function printModel(model: Model, dependences?: ModelDependences | Undecided): string {
  const { context, parameters, assumptions, arrays, statements } = model;
  const lines = [
    `Context := ${context}`,
    ...section(
      "Parameters",
      parameters.flatMap(({ name, meaning }) => (meaning === undefined ? [] : `${name} is ${meaning}`)),
    ),
    ...section(
      "Assumptions",
      assumptions.map(({ text, holds }) => (holds === undefined ? text : `${text} := ${holds}`)),
    ),
    ...section("Arrays", arrays.map(describeArray)),
    ...section("Statements", statements.flatMap(describeStatement)),
    ...(dependences?.kind === "unknown" ? [`No dependences were computed: ${dependences.reason}`] : []),
    ...(dependences?.kind === "dependences"
      ? [
          ...section("Memory-based dependences", describeRelations(dependences.memory)),
          ...section("Value-based dependences", describeRelations(dependences.value)),
        ]
      : []),
  ];
  return lines.map((line) => `${line}\n`).join("");
}
