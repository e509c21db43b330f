import { floorDiv, max, min } from "@x/base";
import type { Signedness } from "@x/scev";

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
export function typeRange(width: number, signedness: Signedness): Required<Interval> {
  return (signedness === "signed" ? SIGNED : UNSIGNED)[width] ?? rangeOfWidth(width, signedness === "signed");
}

function both(
  a: bigint | undefined,
  b: bigint | undefined,
  combine: (a: bigint, b: bigint) => bigint,
): bigint | undefined {
  return a === undefined || b === undefined ? undefined : combine(a, b);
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
