import { ceilDiv, extendedGcd, floorDiv, max, min } from "@x/base";

/** start + step·t. */
export interface Progression {
  readonly start: bigint;
  readonly step: bigint;
}

/** Integers t between bounds, of which a missing one is infinite. */
export interface Span {
  readonly low?: bigint | undefined;
  readonly high?: bigint | undefined;
}

/** The part of a span where the progression is at least `bound`. Undefined is the empty span. */
export function atLeast(
  span: Span | undefined,
  { start, step }: Progression,
  bound: bigint,
): Span | undefined {
  if (span === undefined || step === 0n) return start >= bound ? span : undefined;
  let { low, high } = span;
  if (step > 0n) {
    const least = ceilDiv(bound - start, step);
    low = max(low ?? least, least);
  } else {
    const most = floorDiv(bound - start, step);
    high = min(high ?? most, most);
  }
  return low !== undefined && high !== undefined && low > high ? undefined : { low, high };
}

export function atMost(
  span: Span | undefined,
  { start, step }: Progression,
  bound: bigint | undefined,
): Span | undefined {
  return bound === undefined ? span : atLeast(span, { start: -start, step: -step }, -bound);
}

/**
 * The solutions of a·x + b·y = c with 0 ≤ x ≤ lastX and 0 ≤ y ≤ lastY. With g = gcd(a, b) and Bézout's
 * a·u + b·v = g, they are x = u·c/g + (b/g)·t and y = v·c/g − (a/g)·t. Precondition: a and b are not both 0.
 */
export function solveInBox(
  a: bigint,
  b: bigint,
  c: bigint,
  lastX: bigint | undefined,
  lastY: bigint | undefined,
): { x: Progression; y: Progression; span: Span } | "indivisible" | "out of range" {
  const { gcd, x: u, y: v } = extendedGcd(a, b);
  if (c % gcd !== 0n) return "indivisible";
  const x = { start: (u * c) / gcd, step: b / gcd };
  const y = { start: (v * c) / gcd, step: -a / gcd };
  const span = atMost(atMost(atLeast(atLeast({}, x, 0n), y, 0n), x, lastX), y, lastY);
  return span === undefined ? "out of range" : { x, y, span };
}
