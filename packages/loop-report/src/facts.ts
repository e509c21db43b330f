import type { Language } from "@x/ir";
import type * as Analysis from "@x/loop-analysis";
import type { Names } from "./names/names";
import { arrayOf, printPath } from "./names/path";
import type { Fact } from "./report";

/** A fact as it is written: its kind, and the C of its arguments. */
export interface WrittenFact {
  readonly kind: Analysis.Fact["fact"];
  readonly operands: readonly string[];
}

/** How a container gives its storage, which a fact leaves out. */
const STORAGE = /(\.|->)(data|get)\(\)$/;

/** Such as `ids`, `m->start`, or `edges[].to` for one member of each element. */
export function printArray({ root, path }: Analysis.ArrayReference, names: Names): string | undefined {
  const named = path && names.named(path);
  const text =
    named === undefined
      ? names.text(root)
      : printPath(arrayOf(named), () => named.language.names.anySubscript);
  return text?.replace(STORAGE, "");
}

/** Undefined if an argument has no name. */
export function writeFact({ fact, arrays, bounds }: Analysis.Fact, names: Names): WrittenFact | undefined {
  const operands = [
    ...new Set(arrays.map((array) => printArray(array, names))),
    ...(bounds?.map(names.print) ?? []),
  ];
  if (!operands.every((operand) => operand !== undefined)) return undefined;
  if (fact !== "distinct" || operands.length > 1) return { kind: fact, operands };
  // What a container leads to is to be apart from the container itself, which `rows` says of a table.
  const isContainer = arrays.some(({ root }) => STORAGE.test(names.text(root) ?? ""));
  return isContainer ? { kind: "rows", operands } : undefined;
}

function meaningOf({ kind, operands: [first, ...rest] }: WrittenFact): string {
  switch (kind) {
    case "distinct":
      return `${first} shares no storage with ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(rest)}`;
    case "rows":
      return `the pointers in ${first} lead to separate storage`;
    case "unique":
      return `no value occurs twice in ${first}`;
    case "increasing":
      return `no element of ${first} is less than the one before`;
    case "range":
      return `each element of ${first} lies between ${rest[0]} and ${rest[1]}`;
  }
}

/** A fact as a report has it. */
export function describeFact(written: WrittenFact, granted: boolean, { directives }: Language): Fact {
  const fact = `${written.kind}(${written.operands.join(", ")})`;
  return {
    kind: "fact",
    fact,
    variable: written.operands[0]!,
    granted,
    comment: `${directives.comment} loopscope: assume ${fact}`,
    meaning: meaningOf(written),
  };
}
