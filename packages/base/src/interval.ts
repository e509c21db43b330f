import { floorDiv, max, min } from "./integers";

/** The integers from `min` to `max`. A missing end is infinite. */
export interface Interval {
  readonly min?: bigint;
  readonly max?: bigint;
}

function rangeOfWidth(width: number, isSigned: boolean): Required<Interval> {
  const span = 1n << BigInt(width);
  const low = isSigned ? -span / 2n : 0n;
  return { min: low, max: low + span - 1n };
}

const SIGNED = /* @__PURE__ */ Array.from({ length: 65 }, (_, width) => rangeOfWidth(width, true));
const UNSIGNED = /* @__PURE__ */ Array.from({ length: 65 }, (_, width) => rangeOfWidth(width, false));

/** The values of a machine integer. */
export function typeRange(width: number, signedness: "signed" | "unsigned"): Required<Interval> {
  return (signedness === "signed" ? SIGNED : UNSIGNED)[width] ?? rangeOfWidth(width, signedness === "signed");
}

function both(
  a: bigint | undefined,
  b: bigint | undefined,
  combine: (a: bigint, b: bigint) => bigint,
): bigint | undefined {
  return a === undefined || b === undefined ? undefined : combine(a, b);
}

/** Holds every product of a member of each. */
export function multiplyIntervals(a: Interval, b: Interval): Interval {
  if (a.min !== undefined && a.max !== undefined && b.min !== undefined && b.max !== undefined) {
    const corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
    return { min: corners.reduce(min), max: corners.reduce(max) };
  }
  return isNonnegative(a) && isNonnegative(b) ? { min: a.min! * b.min! } : {};
}

/** The members divided and rounded down. Precondition: divisor > 0. */
export function divideInterval({ min, max }: Interval, divisor: bigint): Interval {
  return { min: both(min, divisor, floorDiv), max: both(max, divisor, floorDiv) };
}

/** The smallest interval that holds both. */
export function hull(a: Interval, b: Interval): Interval {
  return { min: both(a.min, b.min, min), max: both(a.max, b.max, max) };
}

/** Whether no member is below 0. */
export function isNonnegative(interval: Interval): boolean {
  return interval.min !== undefined && interval.min >= 0n;
}

/** Whether every member of the one is in the other. */
export function isWithin(inner: Interval, outer: Required<Interval>): boolean {
  return (
    inner.min !== undefined && inner.max !== undefined && inner.min >= outer.min && inner.max <= outer.max
  );
}

/** The largest absolute value, if there is one. */
export function magnitude(interval: Interval): bigint | undefined {
  return both(interval.min, interval.max, (low, high) => max(-low, high));
}

/** The member that is nearest to 0. */
export function nearestToZero({ min, max }: Interval): bigint {
  return min !== undefined && min > 0n ? min : max !== undefined && max < 0n ? max : 0n;
}

/** The members of both. It has each end that the first has. */
export function intersectIntervals<T extends Interval>(a: T, b: Interval): T {
  return {
    min: both(a.min, b.min, max) ?? a.min ?? b.min,
    max: both(a.max, b.max, min) ?? a.max ?? b.max,
  } as T;
}
