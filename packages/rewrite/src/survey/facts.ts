// Facts about the contents of memory: a patch relies on one that the user has granted, or tests it where that is cheap.

import type { Fact } from "@x/loop-analysis";
import { isSubscript } from "@x/loop-analysis/internal";
import { refuse } from "../refusal";
import type { Code, CodeWriter } from "./code";
import { typicalWork, type Work } from "./work";

/** A fact in the words that grant it, and whether the user has. */
export interface StatedFact {
  readonly text: string;
  readonly isGranted: boolean;
}

/** A fact that is tested by reading an index array, once the loop is known to run. */
export interface Scan {
  readonly fact: "unique" | "increasing" | "range";
  readonly text: string;
  /** A pointer to the first element. */
  readonly start: Code;
  readonly length: Code;
  /** For `range`, both included. */
  readonly bounds: readonly Code[];
}

/** What testing one element costs, in units of work. */
const SCAN_COST: Readonly<Record<Scan["fact"], number>> = { range: 1, increasing: 1, unique: 6 };

/** The test runs on one thread, so it may take only this share of the loop's work. */
const MAX_SHARE = 0.1;

/** How to test a fact. Refuses if it can't be tested, or only at too great a cost. */
export function scanFor(
  { fact, scan, bounds = undefined }: Fact,
  text: string,
  writer: CodeWriter,
  work: Work,
): Scan {
  const needsGrant = (): never =>
    refuse(
      "fact",
      `it needs \`${text}\`: if that holds, say so above the loop with \`${writer.context.atEntry.language.directives.comment} loopscope: assume ${text}\``,
    );
  if (fact === "distinct" || fact === "rows" || writer.language === "fortran" || scan?.path === undefined)
    return needsGrant();
  const { path, lengths, type } = scan;
  const length = lengths.at(-1);
  const isContiguous =
    isSubscript(path.steps.at(-1)!) && lengths.slice(0, -1).every((each) => each.equals(1n));
  const isCheap = SCAN_COST[fact] <= MAX_SHARE * typicalWork(work.perIteration);
  if (
    !isContiguous ||
    !isCheap ||
    length === undefined ||
    type?.kind !== "integer" ||
    (type.bytes === 8 && !type.signed && fact === "range")
  )
    return needsGrant();
  const written = (value: typeof length, write: () => string | undefined) =>
    (writer.isAvailable(value) ? writer.collect(write) : undefined) ?? needsGrant();
  const element = writer.collect(() => writer.path(path)) ?? needsGrant();
  const start = element.text.endsWith("[0]") ? element.text.slice(0, -"[0]".length) : `(&${element.text})`;
  return {
    fact,
    text,
    start: { ...element, text: start },
    // An array that is read to its end has a length that fits, though `n + 1` may seem not to.
    length: written(length, () => writer.integer(length) ?? writer.sumIn("unsigned long long", length)),
    bounds: (bounds ?? []).map((bound) => written(bound, () => writer.integer(bound))),
  };
}
