// Combines the rewritten nests of a run with the loops that only get threads where they stand.

import { groupBy } from "@x/base";
import type { AdvisedFunction, AdvisedLoop } from "../advise";
import { type Choice, type ChoiceOptions, chooseHunks } from "../patch/choose";
import type { Hunk } from "../patch/hunks";
import type { NestResult } from "./optimize";

/** What a patch does. Its hunks are those of the nests, and then those of other loops. */
export interface Optimization extends Choice {
  /** One for each place in the source. */
  readonly nests: readonly NestResult[];
}

/** Threads alone on a loop around or in a nest gain about this much, with a far shorter patch. */
const THREADS_GAIN = 2.3;

/**
 * Chooses the hunks of an optimising patch.
 * @param functions With every instance of a template's or a header's loops. Their files are named as those of the nests.
 */
export function chooseOptimization(
  functions: readonly AdvisedFunction[],
  found: readonly NestResult[],
  { serial = false, ...options }: ChoiceOptions & { readonly serial?: boolean } = {},
): Optimization {
  const { wants = () => true } = options;
  const wanted = functions.flatMap((owner) => owner.loops.filter((loop) => wants(loop, owner)));
  const ends = new Map(functions.flatMap(({ loops }) => loops.map((loop) => [placeOf(loop), loop])));
  const loopOf = (nest: NestResult): AdvisedLoop => ends.get(placeOf(nest))!;
  const inPlace = (more: ChoiceOptions): Choice =>
    serial ? { hunks: [], skipped: [] } : chooseHunks(functions, { ...options, ...more });
  const plain = inPlace({}).hunks;
  const nests = groupBy(found, placeOf)
    .map(agreed)
    .filter((nest) => wanted.some((loop) => encloses(loopOf(nest), loop)))
    .map((nest) => {
      const { change } = nest;
      const isServed = change !== undefined && isServedBy(plain, nest.line, change);
      return isServed ? { ...nest, change: undefined, message: "threads alone do as well" } : nest;
    });
  const rewritten = nests.filter(({ change }) => change !== undefined);
  // An instance may have been rewritten only further in.
  const outermost = rewritten.filter(
    (inner) => !rewritten.some((outer) => outer !== inner && encloses(loopOf(outer), loopOf(inner))),
  );
  const taken = outermost.map(loopOf);
  const rest = inPlace({
    isTaken: (loop) => taken.some((nest) => encloses(nest, loop)),
    wants: (loop, owner) => wants(loop, owner) && !taken.some((nest) => encloses(loop, nest)),
  });
  return {
    nests: nests.filter(
      (nest) => outermost.includes(nest) || !taken.some((outer) => encloses(outer, loopOf(nest))),
    ),
    hunks: [...outermost.map(({ change }) => change!.hunk), ...rest.hunks],
    skipped: rest.skipped,
  };
}

/** Whether hunks that only add threads, around a nest or on the same loops within it, gain as much as its rewrite. */
function isServedBy(
  plain: readonly Hunk[],
  line: number,
  { hunk, gain, reorders, threaded = [] }: NonNullable<NestResult["change"]>,
): boolean {
  const near = plain.filter((each) => overlap(each, hunk));
  const isAround = near.some((each) => each.line < line);
  if (reorders) return isAround && gain < THREADS_GAIN;
  const isCovered = (offset: number): boolean =>
    near.some(({ edit }) => edit.start <= offset && offset <= edit.end);
  return (
    isAround || near.some((each) => each.line === line) || (near.length > 0 && threaded.every(isCovered))
  );
}

/** One text must suit all the instances of a nest. */
function agreed([first, ...others]: readonly NestResult[]): NestResult {
  if (others.every(({ change }) => change?.hunk.edit.text === first!.change?.hunk.edit.text)) return first!;
  return { ...first!, change: undefined, message: "its instances need different code" };
}

function placeOf({ file, line, column }: Pick<NestResult, "file" | "line" | "column">): string {
  return `${file}:${line}:${column}`;
}

/** A loop encloses itself. */
function encloses(outer: AdvisedLoop, inner: AdvisedLoop): boolean {
  const compare = (a: Pick<AdvisedLoop, "line" | "column">, b: typeof a): number =>
    a.line - b.line || a.column - b.column;
  return outer.file === inner.file && compare(outer, inner) <= 0 && compare(inner, outer.end ?? outer) <= 0;
}

function overlap(a: Hunk, b: Hunk): boolean {
  return a.file === b.file && a.edit.start <= b.edit.end && b.edit.start <= a.edit.end;
}
