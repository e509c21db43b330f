// A line of a simplex tableau stands for (constant + Σ entry·column) / denominator, with a positive denominator.

import { abs, add, floorDiv, gcd, type Int, mul, neg } from "./int";

export const DENOMINATOR = 0;
export const CONSTANT = 1;
export const FIRST = 2;

function normalise(line: Int[]): void {
  let common = line[DENOMINATOR]!;
  for (let c = CONSTANT; c < line.length && common !== 1; c++)
    if (line[c] !== 0) common = gcd(common, line[c]!);
  if (common !== 1) for (let c = 0; c < line.length; c++) line[c] = floorDiv(line[c]!, common);
}

/** Adds factor·source to a line. Both are fractions over their own denominators, and `factor` is over the line's. */
export function accumulate(line: Int[], factor: Int, source: readonly Int[]): void {
  const scale = source[DENOMINATOR]!;
  if (scale !== 1) for (let c = 0; c < line.length; c++) line[c] = mul(line[c]!, scale);
  for (let c = CONSTANT; c < line.length; c++)
    if (source[c] !== 0) line[c] = add(line[c]!, mul(factor, source[c]!));
  normalise(line);
}

/**
 * Exchanges the unknown of a line with that of a column, and rewrites the other lines in the new columns.
 * Returns how many lines changed.
 */
export function pivot(line: Int[], column: number, lines: readonly Int[][]): number {
  // d·y = k + a·x + … becomes a·x = −k + d·y − ….
  const a = line[column]!;
  line[column] = neg(line[DENOMINATOR]!);
  line[DENOMINATOR] = abs(a);
  if (a > 0) for (let c = CONSTANT; c < line.length; c++) line[c] = neg(line[c]!);
  let touched = 1;
  for (const other of lines) {
    const factor = other[column]!;
    if (other === line || factor === 0) continue;
    other[column] = 0;
    accumulate(other, factor, line);
    touched++;
  }
  return touched;
}
