// What a loop's neighbours add to the cost model. The loops of one time step tend to go over the same data. If all
// divide it alike, each core keeps its part. If some run on one thread, or divide it crosswise, it moves in each step.

import type { AdvisedFunction, AdvisedLoop } from "../advise";

/** With more of a step's work on one thread, or divided crosswise, its data is taken to keep changing cores. */
const MAX_SERIAL_SHARE = 0.15;

/** The loops of a function that will run on threads which each keep their part of the data. */
export function spreadLoops({ loops }: AdvisedFunction, reorderFloats: boolean): AdvisedLoop[] {
  const taken = new Set<string | null>();
  return loops.filter(({ id, parent, directive, plan }) => {
    const isEdited = plan?.change.kind === "edit" && (reorderFloats || !plan.reorders);
    if (taken.has(parent) || isEdited || directive !== undefined) taken.add(id);
    return !taken.has(parent) && (directive !== undefined || (isEdited && plan.isAligned));
  });
}

/**
 * Asks more work of the loops whose data keeps changing cores.
 * @param serialShareAround Of the work in the outermost loop around one, the share outside the {@link spreadLoops}.
 */
export function weighedByNeighbours(
  functions: readonly AdvisedFunction[],
  serialShareAround: (loop: AdvisedLoop) => number | undefined,
): AdvisedFunction[] {
  const weighed = (loop: AdvisedLoop): AdvisedLoop =>
    loop.plan?.contested !== undefined && (serialShareAround(loop) ?? 0) > MAX_SERIAL_SHARE
      ? { ...loop, plan: { ...loop.plan, change: loop.plan.contested } }
      : loop;
  return functions.map((fn) => ({ ...fn, loops: fn.loops.map(weighed) }));
}
