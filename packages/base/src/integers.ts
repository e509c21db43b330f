/** |a|. */
export function abs(a: bigint): bigint {
  return a < 0n ? -a : a;
}

/** The smaller of two integers. */
export function min(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

/** The larger of two integers. */
export function max(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

/** ⌊a / b⌋, for b ≠ 0. */
export function floorDiv(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return a < 0n !== b < 0n && quotient * b !== a ? quotient - 1n : quotient;
}

/** ⌈a / b⌉, for b ≠ 0. */
export function ceilDiv(a: bigint, b: bigint): bigint {
  return -floorDiv(-a, b);
}

/** a − b·⌊a / b⌋: the remainder that has the sign of b. */
export function mod(a: bigint, b: bigint): bigint {
  return a - b * floorDiv(a, b);
}

/** The greatest common divisor, never negative. gcd(0, 0) = 0. */
export function gcd(a: bigint, b: bigint): bigint {
  let x = abs(a);
  for (let y = abs(b); y !== 0n; ) {
    const remainder = x % y;
    x = y;
    y = remainder;
  }
  return x;
}

/** Bézout's identity: a·x + b·y = gcd ≥ 0. */
export function extendedGcd(a: bigint, b: bigint): { gcd: bigint; x: bigint; y: bigint } {
  let [r, nextR, x, nextX, y, nextY] = [a, b, 1n, 0n, 0n, 1n];
  while (nextR !== 0n) {
    const quotient = r / nextR;
    [r, nextR] = [nextR, r - quotient * nextR];
    [x, nextX] = [nextX, x - quotient * nextX];
    [y, nextY] = [nextY, y - quotient * nextY];
  }
  return r < 0n ? { gcd: -r, x: -x, y: -y } : { gcd: r, x, y };
}
