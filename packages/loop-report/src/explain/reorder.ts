import { groupBy } from "@x/base";
import { compareMoments, type Moment } from "@x/polyhedral-validate";
import type { LegalityReport } from "../legality/report";
import type { Arrow, IterationPoint, IterationSpace, Occurrence, Reordering } from "./types";

/** When the parts of a run happen in a new order. */
export interface Timing {
  /** How many loops there are around the reordered ones. */
  readonly around: number;
  /** Whether a point is inside those. */
  isMoved(point: IterationPoint): boolean;
  /** When each statement of a point runs. */
  ofPoint(point: IterationPoint): Moment[];
  /** When each statement that holds an instruction runs. */
  ofOccurrence(occurrence: Occurrence): Moment[];
}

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
  if (first === undefined || times.includes(undefined)) return null;
  if (points.some(({ stretch }) => stretch !== points[0]!.stretch)) return null;
  const levels = [...first.keys()].filter((level) =>
    times.some((time) => time![level]!.value !== first[level]!.value),
  );
  if (around + levels.length !== points[0]!.iterations.length) return null;
  return points.map(({ coordinates }, at) => [
    ...coordinates.slice(0, around),
    ...levels.map((level) => times[at]![level]!.value),
  ]);
}

/** Sorts the points by their new times, within each run of the transformed loops. */
export function reorder(
  clock: Timing,
  { points, arrows, witness }: IterationSpace,
  { legality, dependences }: Pick<LegalityReport, "legality" | "dependences">,
): Reordering | null {
  const runOf = ({ iterations }: Pick<IterationPoint, "iterations">): string =>
    iterations.slice(0, clock.around).join();
  const times = points.map((point) => clock.ofPoint(point));
  const instances = times.flatMap((moments, at) => moments.map((moment) => ({ at, moment })));
  if (points.length > 0 && instances.length === 0) return null;

  const order = [...points.keys()];
  let isSplit = false;
  for (const run of groupBy(instances, ({ at }) => runOf(points[at]!))) {
    const sequence = run.toSorted((a, b) => compareValues(a.moment, b.moment)).map(({ at }) => at);
    const sorted = [...new Set(sequence)];
    isSplit ||= sequence.filter((at, rank) => at !== sequence[rank - 1]).length > sorted.length;
    for (const [rank, at] of sorted.toSorted((a, b) => a - b).entries()) order[at] = sorted[rank]!;
  }

  // A run takes both sides of a branch on data. If the order is legal, no input has such a pair out of order.
  const canOccur = ({ isUncertain }: Arrow["pairs"][number]): boolean => !isUncertain || legality !== "legal";
  const isReversed = ({ pairs }: Arrow): boolean =>
    pairs
      .filter(canOccur)
      .some(
        ({ source, sink }) =>
          runOf(source) === runOf(sink) &&
          clock
            .ofOccurrence(source)
            .some((first) =>
              clock.ofOccurrence(sink).some((second) => compareMoments(first, second) !== "before"),
            ),
      );
  const isRuledOut = ({ kind, variable }: Arrow): boolean =>
    dependences.some((dependence) => dependence.kind === kind && dependence.array === variable);
  return {
    order: order.filter((at) => times[at]!.length > 0 || !clock.isMoved(points[at]!)),
    isSplit,
    reversed: [...arrows.keys()].filter((at) => isReversed(arrows[at]!)),
    isWitnessReversed:
      witness !== null && (witness.pairs.length > 0 ? isReversed(witness) : isRuledOut(witness)),
    coordinates: isSplit
      ? null
      : newCoordinates(
          points,
          times.map(([first]) => first),
          clock.around,
        ),
  };
}
