// Sets of byte offsets of the form start + k·stride (Granger's congruences).

/** With a stride of 0, just `start`. Otherwise 0 ≤ start < stride. */
export interface Offset {
  readonly start: number;
  readonly stride: number;
}

/** The bytes that accesses of one size cover, from any of some offsets. */
export interface Span extends Offset {
  readonly bytes: number;
}

export const ORIGIN: Offset = { start: 0, stride: 0 };

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

export function offsetOf(start: number, stride: number): Offset {
  return { start: stride === 0 ? start : ((start % stride) + stride) % stride, stride };
}

export function shifted(offset: Offset, by: number, stride: number): Offset {
  return by === 0 && stride === 0 ? offset : offsetOf(offset.start + by, gcd(offset.stride, stride));
}

/** The least set that holds both. It is `a` itself if that does. */
export function join(a: Offset, b: Offset): Offset {
  const stride = gcd(gcd(a.stride, b.stride), Math.abs(a.start - b.start));
  return stride === a.stride ? a : offsetOf(a.start, stride);
}

/** They share a byte iff some distance d from a start of `a` to one of `b` has −b.bytes < d < a.bytes. */
export function overlap(a: Span, b: Span): boolean {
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
