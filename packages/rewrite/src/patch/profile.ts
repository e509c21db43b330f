// What a profile adds to the cost model. A test at run time already keeps threads from a run with too little work, and
// serves inputs of other sizes too. Only a profile can tell that a loop doesn't matter, or has no iterations to share.

import type { AdvisedFunction, AdvisedLoop } from "../advise";
import type { NestResult } from "../optimize/optimize";

/** A loop in a profiled run of the program. */
export interface Measurement {
  /** The fraction of all work that is done while it runs. */
  readonly inclusive: number;
  /** How often it starts, and its iterations in all. */
  readonly entries: number;
  readonly iterations: number;
}

/** A loop with less of the work is left as it is, however much it might gain. */
const MIN_SHARE = 0.001;

/** Why a measured loop is worth no edit of any kind, if it isn't. */
function whyNegligible({ inclusive, entries }: Measurement): string | undefined {
  if (entries === 0) return "it never ran in the profile";
  return inclusive < MIN_SHARE ? `it has under ${100 * MIN_SHARE}% of the work in the profile` : undefined;
}

/** Withdraws the edits that a profile shows not to be worthwhile. Inner loops may take their place. */
export function weighedByProfile(
  functions: readonly AdvisedFunction[],
  nests: readonly NestResult[],
  measure: (loop: AdvisedLoop) => Measurement | undefined,
): { functions: AdvisedFunction[]; nests: NestResult[] } {
  const weighed = (loop: AdvisedLoop): AdvisedLoop => {
    const measured = measure(loop);
    if (loop.plan?.change.kind !== "edit" || measured === undefined) return loop;
    const hasFewTrips = measured.iterations < 2 * measured.entries;
    const reason =
      whyNegligible(measured) ??
      (hasFewTrips ? "its runs average under two iterations in the profile" : undefined);
    if (reason === undefined) return loop;
    return { ...loop, plan: { ...loop.plan, change: { kind: "not-worthwhile", reason, runsOnce: false } } };
  };
  const placeOf = ({ file, line, column }: AdvisedLoop | NestResult) => `${file}:${line}:${column}`;
  const measurements = new Map(
    functions.flatMap(({ loops }) => loops.map((loop) => [placeOf(loop), measure(loop)])),
  );
  const weighedNest = (nest: NestResult): NestResult => {
    const measured = measurements.get(placeOf(nest));
    const message = nest.change && measured && whyNegligible(measured);
    return message === undefined ? nest : { ...nest, change: undefined, message };
  };
  return {
    functions: functions.map((fn) => ({ ...fn, loops: fn.loops.map(weighed) })),
    nests: nests.map(weighedNest),
  };
}
