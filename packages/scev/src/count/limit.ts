import { min } from "@x/base";
import { type Expr, type Loop, UNBOUNDED } from "../expression";
import type { Prover } from "../reason/prover";

/** What may be concluded from "otherwise the loop would go on for ever". Asked only when it would help. */
export interface Guarantees {
  /** Nothing but this test ends a run: no other exit, no call that doesn't come back, no endless inner loop. */
  isOnlyExit(): boolean;
  /** This test is the only exit, and a run that never ends is undefined behaviour. */
  mustBeTaken(): boolean;
}

export const NO_GUARANTEES: Guarantees = { isOnlyExit: () => false, mustBeTaken: () => false };

/** One exit test of a loop, made in every iteration that takes the backedge. */
export interface ExitProblem {
  readonly loop: Loop;
  /** Knows what holds when the loop is entered. */
  readonly entry: Prover;
  /** Also knows what holds if the test is ever made. */
  readonly tested: Prover;
  readonly guarantees: Guarantees;
}

/** In which iteration a test first fails. Counts are unbounded integers, never negative. */
export interface Limit {
  readonly exact?: Expr | undefined;
  readonly max: Expr;
  /** A constant that the count cannot pass, though its expression can in runs that are undefined. */
  readonly cap?: bigint | undefined;
  /** Holds only because the loop has to end. */
  readonly needsProgress: boolean;
}

/** `never`: the test always lets the loop go on. Undefined: nothing is known. */
export type Solution = Limit | "never" | undefined;

export function exactly(count: Expr, needsProgress = false): Limit {
  return { exact: count, max: count, needsProgress };
}

export function constantLimit(loop: Loop, count: bigint, needsProgress = false): Limit {
  return exactly(loop.context.constant(count, UNBOUNDED), needsProgress);
}

/** max(integer, floor), without the maximum where it is needless. */
export function atLeast(prover: Prover, integer: Expr, floor: bigint): Expr {
  const bound = integer.context.constant(floor, UNBOUNDED);
  if (prover.atLeast(integer, floor)) return integer;
  return prover.atMost(integer, floor) ? bound : integer.context.extremum("smax", integer, bound);
}

/** The least of some counts, without those that are known to be no less than another. */
export function least(prover: Prover, counts: readonly Expr[]): Expr {
  const { context } = counts[0]!;
  let kept: Expr[] = [];
  for (const count of counts) {
    if (kept.some((other) => prover.atLeast(context.sub(count, other), 0n))) continue;
    kept = [...kept.filter((other) => !prover.atLeast(context.sub(other, count), 0n)), count];
  }
  return context.extremum("smin", ...kept);
}

export function leastConstant(bounds: readonly (bigint | undefined)[]): bigint | undefined {
  const known = bounds.filter((bound) => bound !== undefined);
  return known.length === 0 ? undefined : known.reduce(min);
}
