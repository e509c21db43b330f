/** A seeded generator (mulberry32) of integers in an inclusive range. */
export function seeded(seed) {
  let state = seed;
  return (low, high) => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), 1 | state);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return low + (((t ^ (t >>> 14)) >>> 0) % (high - low + 1));
  };
}

/** Every tuple of this length over −radius … radius, in lexicographic order. */
export function grid(length, radius) {
  if (length === 0) return [[]];
  const values = Array.from({ length: 2 * radius + 1 }, (_, k) => k - radius);
  return grid(length - 1, radius).flatMap((tuple) => values.map((value) => [...tuple, value]));
}
