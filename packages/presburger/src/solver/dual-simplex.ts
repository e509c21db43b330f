// The lexicographic dual simplex with Gomory's cuts, as in Feautrier, "Parametric Integer Programming" (1988),
// without parameters.
//
// The tableau has a line for each variable and none for the constraints, which are evaluated at the current point
// and written in the columns only when violated. Each column is an integer that is at least 0, and is
// lexicographically positive, so the point where all columns are 0 is the least that the tableau describes.

import type { Budget } from "@x/base";
import { add, divides, floorDiv, gcd, type Int, mul, neg, sub } from "./int";
import type { Row } from "./row";
import { accumulate, CONSTANT, DENOMINATOR, FIRST, pivot } from "./tableau";

/** The tableau of variables that are only known to be at least 0. */
export function origin(size: number): Int[][] {
  return Array.from({ length: size }, (_, k) => {
    const line = new Array<Int>(FIRST + size).fill(0);
    line[DENOMINATOR] = 1;
    line[FIRST + k] = 1;
    return line;
  });
}

function express(row: Row, lines: readonly Int[][]): Int[] {
  const line = new Array<Int>(FIRST + lines.length).fill(0);
  line[DENOMINATOR] = 1;
  line[CONSTANT] = row.constant;
  for (let k = 0; k < row.variables.length; k++)
    accumulate(line, mul(row.coefficients[k]!, line[DENOMINATOR]!), lines[row.variables[k]!]!);
  return line;
}

/** A constraint that the current point violates, in the columns. The latest are tried first. */
function violatedLine(lines: readonly Int[][], rows: readonly Row[]): Int[] | undefined {
  const negative = lines.find((line) => line[CONSTANT]! < 0);
  if (negative !== undefined) return negative.slice();
  let scale: Int = 1;
  for (const line of lines) scale = mul(scale, floorDiv(line[DENOMINATOR]!, gcd(scale, line[DENOMINATOR]!)));
  const point = lines.map((line) => mul(line[CONSTANT]!, floorDiv(scale, line[DENOMINATOR]!)));
  const slack = sub(scale, 1);
  const row = rows.findLast((row) => add(row.evaluate(point), mul(slack, row.constant)) < 0);
  return row && express(row, lines);
}

/** If (k + Σ aⱼ·xⱼ) / d is an integer and d doesn't divide k, then (Σ (aⱼ mod d)·xⱼ − (−k mod d)) / d is one ≥ 0. */
function gomoryCut(lines: readonly Int[][]): Int[] | undefined {
  const line = lines.find((line) => !divides(line[DENOMINATOR]!, line[CONSTANT]!));
  if (line === undefined) return undefined;
  const d = line[DENOMINATOR]!;
  const mod = (a: Int): Int => sub(a, mul(d, floorDiv(a, d)));
  return [d, neg(mod(neg(line[CONSTANT]!))), ...line.slice(FIRST).map(mod)];
}

/** Of the columns that raise a violated line, the one that raises the point least for each unit gained; or −1. */
function cheapestColumn(violated: readonly Int[], lines: readonly Int[][]): number {
  let best = -1;
  for (let c = FIRST; c < violated.length; c++) {
    if (violated[c]! <= 0) continue;
    let order: Int = best < 0 ? -1 : 0;
    for (let r = 0; order === 0 && r < lines.length; r++)
      order = sub(mul(lines[r]![c]!, violated[best]!), mul(lines[r]![best]!, violated[c]!));
    if (order < 0) best = c;
  }
  return best;
}

/** Moves the tableau, in place, to the least integer point with every row ≥ 0. Undefined if there is none. */
export function leastPoint(lines: Int[][], rows: readonly Row[], budget: Budget): Int[] | undefined {
  for (;;) {
    budget.spend(1 + (rows.length >> 5));
    const violated = violatedLine(lines, rows) ?? gomoryCut(lines);
    if (violated === undefined) return lines.map((line) => floorDiv(line[CONSTANT]!, line[DENOMINATOR]!));
    const column = cheapestColumn(violated, lines);
    if (column < 0) return undefined;
    budget.spend(pivot(violated, column, lines));
  }
}
