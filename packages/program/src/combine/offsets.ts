// Sets of byte offsets of the form start + k·stride (Granger's congruences).

/** With a stride of 0, just `start`. Otherwise 0 ≤ start < stride. */
export interface Offset {
  readonly start: number;
  readonly stride: number;
  /** The bytes of the object beyond which nothing is reached from here, unless a constant is added that leads out of them. */
  readonly window?: Window;
}

/** From one offset up to another. It holds one or more members, of which none is smaller than `least`. */
export type Window = readonly [low: number, high: number, least: number];

/** The bytes that accesses of one size cover, from any of some offsets. */
export interface Span extends Offset {
  readonly bytes: number;
}

export const ORIGIN: Offset = { start: 0, stride: 0 };

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

export function offsetOf(start: number, stride: number, window?: Window): Offset {
  return { start: stride === 0 ? start : ((start % stride) + stride) % stride, stride, window };
}

export function shifted(offset: Offset, by: number, stride: number): Offset {
  return by === 0 && stride === 0
    ? offset
    : offsetOf(
        offset.start + by,
        gcd(offset.stride, stride),
        leavesWindow(offset, by) ? undefined : offset.window,
      );
}

/** A program goes from a member to the struct around it by `offsetof`, or by a cast if it is the first. */
function leavesWindow({ start, stride, window }: Offset, by: number): boolean {
  if (window === undefined) return false;
  const [low, high, least] = window;
  return stride === 0 && high - low === least
    ? start + by < low || start + by >= high
    : by < 0 || by >= least;
}

/** The same offset, from which only the next so many bytes are reached. */
export function confined(offset: Offset, bytes: number): Offset {
  const { start, stride, window } = offset;
  return window || stride !== 0 ? offset : offsetOf(start, 0, [start, start + bytes, bytes]);
}

/** The least set that holds both. It is `a` itself if that does. */
export function join(a: Offset, b: Offset): Offset {
  const stride = gcd(gcd(a.stride, b.stride), Math.abs(a.start - b.start));
  const window = a.window && b.window && hull(a.window, b.window);
  return stride === a.stride && window === a.window ? a : offsetOf(a.start, stride, window);
}

function hull(a: Window, b: Window): Window {
  const both = [Math.min(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2])] as const;
  return both.every((each, k) => each === a[k]) ? a : both;
}

const UNLIMITED: Window = [-Infinity, Infinity, Infinity];

/** Whether some byte lies within the limits of both. */
function areNear(a: Span, b: Span): boolean {
  const limits = [a, b].flatMap(({ start, stride, bytes, window = UNLIMITED }) =>
    stride === 0 ? [window, [start, start + bytes] as const] : [window],
  );
  return Math.max(...limits.map(([low]) => low)) < Math.min(...limits.map(([, high]) => high));
}

/** They share a byte iff some distance d from a start of `a` to one of `b` has −b.bytes < d < a.bytes. */
export function overlap(a: Span, b: Span): boolean {
  if ((a.window || b.window) && !areNear(a, b)) return false;
  const stride = gcd(a.stride, b.stride);
  const distance = offsetOf(b.start - a.start, stride).start;
  return stride === 0
    ? distance < a.bytes && -distance < b.bytes
    : distance < a.bytes || stride - distance < b.bytes;
}

/** Whether two spans that share a byte share all. */
export function coincide(a: Span, b: Span): boolean {
  const stride = gcd(a.stride, b.stride);
  return (
    a.bytes === b.bytes &&
    (stride === 0 || stride >= a.bytes) &&
    offsetOf(b.start - a.start, stride).start === 0
  );
}
