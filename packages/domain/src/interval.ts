import { floorDiv, max, min } from "@x/base";
import type { Signedness } from "@x/scev";

/** The integers from `min` to `max`. A missing end is infinite. */
export interface Interval {
  readonly min?: bigint;
  readonly max?: bigint;
}

/** The values of a machine integer. */
export function typeRange(width: number, signedness: Signedness): Required<Interval> {
  const span = 1n << BigInt(width);
  const low = signedness === "signed" ? -span / 2n : 0n;
  return { min: low, max: low + span - 1n };
}

function both(
  a: bigint | undefined,
  b: bigint | undefined,
  combine: (a: bigint, b: bigint) => bigint,
): bigint | undefined {
  return a === undefined || b === undefined ? undefined : combine(a, b);
}

export function addIntervals(a: Interval, b: Interval): Interval {
  return { min: both(a.min, b.min, (x, y) => x + y), max: both(a.max, b.max, (x, y) => x + y) };
}

export function scaleInterval({ min, max }: Interval, factor: bigint): Interval {
  const [low, high] = factor < 0n ? [max, min] : [min, max];
  return { min: both(low, factor, (x, y) => x * y), max: both(high, factor, (x, y) => x * y) };
}

export function multiplyIntervals(a: Interval, b: Interval): Interval {
  if (a.min !== undefined && a.max !== undefined && b.min !== undefined && b.max !== undefined) {
    const corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
    return { min: corners.reduce(min), max: corners.reduce(max) };
  }
  return isNonnegative(a) && isNonnegative(b) ? { min: a.min! * b.min! } : {};
}

/** Precondition: divisor > 0. */
export function divideInterval({ min, max }: Interval, divisor: bigint): Interval {
  return { min: both(min, divisor, floorDiv), max: both(max, divisor, floorDiv) };
}

export function hull(a: Interval, b: Interval): Interval {
  return { min: both(a.min, b.min, min), max: both(a.max, b.max, max) };
}

export function isNonnegative(interval: Interval): boolean {
  return interval.min !== undefined && interval.min >= 0n;
}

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
