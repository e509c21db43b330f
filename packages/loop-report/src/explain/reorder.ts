import { compareMoments, type Moment } from "@x/polyhedral-validate";
import type { TransformationPlan } from "../legality/plan";
import type { Arrow, IterationPoint, IterationSpace, NestInput, Reordering } from "./types";

/** Like {@link compareMoments}, but the iterations of a parallel loop keep their order. */
function compareValues(a: Moment, b: Moment): number {
  const level = a.findIndex(({ value }, index) => value !== b[index]?.value);
  return level < 0 ? 0 : Number(a[level]!.value - (b[level]?.value ?? 0n));
}

/** A moment interleaves counters with places among siblings, which in a perfect nest never vary. */
function newCoordinates(
  points: readonly IterationPoint[],
  times: readonly (Moment | undefined)[],
  around: number,
): bigint[][] | null {
  const [first] = times;
  if (first === undefined || points.some(({ stretch }) => stretch !== points[0]!.stretch)) return null;
  const levels = [...first.keys()].filter((level) =>
    times.some((time) => time![level]!.value !== first[level]!.value),
  );
  if (around + levels.length !== points[0]!.iterations.length) return null;
  return points.map(({ coordinates }, at) => [
    ...coordinates.slice(0, around),
    ...levels.map((level) => times[at]![level]!.value),
  ]);
}

/**
 * Sorts the points by the plan's new times, within each run of the transformed loops.
 * @param around How many loops there are around those.
 */
export function reorder(
  plan: TransformationPlan,
  around: number,
  { points, arrows, witness }: IterationSpace,
  { values }: NestInput,
): Reordering | null {
  const parameters = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name.replace(/^%/, ""), value]),
  );
  const timeOf = (at: number, line?: number): Moment | undefined =>
    plan.timeOf({ loop: points[at]!.loop, iterations: points[at]!.iterations, line }, parameters);
  const runOf = (at: number): string => points[at]!.iterations.slice(0, around).join();
  const times = points.map((_, at) => timeOf(at));
  if (points.length > 0 && times.every((time) => time === undefined)) return null;

  const runs = new Map<string, number[]>();
  for (const at of points.keys()) {
    if (times[at] === undefined) continue;
    if (!runs.has(runOf(at))) runs.set(runOf(at), []);
    runs.get(runOf(at))!.push(at);
  }
  const order = [...points.keys()];
  for (const run of runs.values()) {
    const sorted = run.toSorted((a, b) => compareValues(times[a]!, times[b]!));
    for (const [rank, at] of run.entries()) order[at] = sorted[rank]!;
  }

  const isReversed = ({ from, to, lines }: Arrow): boolean => {
    if (runOf(from) !== runOf(to)) return false;
    const [source, sink] = [timeOf(from, lines?.[0]), timeOf(to, lines?.[1])];
    return source !== undefined && sink !== undefined && compareMoments(source, sink) !== "before";
  };
  return {
    order,
    reversed: [...arrows.keys()].filter((at) => isReversed(arrows[at]!)),
    isWitnessReversed: witness !== null && isReversed(witness),
    coordinates: newCoordinates(points, times, around),
  };
}
