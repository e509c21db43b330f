import { floorDiv as bigFloorDiv, gcd as bigGcd } from "@x/base";

/**
 * An exact integer: a `number` if and only if it is a safe integer, so `===` compares values.
 * A sum or product of safe integers that leaves the safe range also does so after rounding, which is how
 * each operation notices overflow and repeats itself on `bigint`.
 */
export type Int = number | bigint;

const LIMIT = Number.MAX_SAFE_INTEGER;

export function fromBig(value: bigint): Int {
  const rounded = Number(value);
  return rounded <= LIMIT && rounded >= -LIMIT ? rounded : value;
}

export function neg(a: Int): Int {
  return typeof a === "number" ? 0 - a : -a;
}

export function abs(a: Int): Int {
  return a < 0 ? neg(a) : a;
}

export function max(a: Int, b: Int): Int {
  if (a > b) return a;
  return b;
}

export function add(a: Int, b: Int): Int {
  if (typeof a === "number" && typeof b === "number") {
    const sum = a + b;
    if (sum <= LIMIT && sum >= -LIMIT) return sum;
  }
  return fromBig(BigInt(a) + BigInt(b));
}

export function sub(a: Int, b: Int): Int {
  return add(a, neg(b));
}

export function mul(a: Int, b: Int): Int {
  if (a === 0 || b === 0) return 0;
  if (typeof a === "number" && typeof b === "number") {
    const product = a * b;
    if (product <= LIMIT && product >= -LIMIT) return product;
  }
  return fromBig(BigInt(a) * BigInt(b));
}

/** ⌊a / b⌋, for b > 0. */
export function floorDiv(a: Int, b: Int): Int {
  if (b === 1) return a;
  if (typeof a === "number" && typeof b === "number") {
    const remainder = a % b;
    return (a - remainder) / b - (remainder < 0 ? 1 : 0);
  }
  return fromBig(bigFloorDiv(BigInt(a), BigInt(b)));
}

/** ⌈a / b⌉, for b > 0. */
export function ceilDiv(a: Int, b: Int): Int {
  return neg(floorDiv(neg(a), b));
}

/** The integer nearest to a / b, the larger on a tie, for b > 0. */
export function roundDiv(a: Int, b: Int): Int {
  return floorDiv(add(a, floorDiv(b, 2)), b);
}

/** Whether b > 0 divides a. */
export function divides(b: Int, a: Int): boolean {
  return typeof a === "number" && typeof b === "number" ? a % b === 0 : BigInt(a) % BigInt(b) === 0n;
}

/** The greatest common divisor, never negative. */
export function gcd(a: Int, b: Int): Int {
  if (typeof a !== "number" || typeof b !== "number") return fromBig(bigGcd(BigInt(a), BigInt(b)));
  let x = Math.abs(a);
  let y = Math.abs(b);
  while (y !== 0) {
    const remainder = x % y;
    x = y;
    y = remainder;
  }
  return x;
}
