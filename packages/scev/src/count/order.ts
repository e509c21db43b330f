import { max, mod, typeRange } from "@x/base";
import { constantValue, type Expr, isInvariant, readingOf, UNBOUNDED } from "../expression";
import { satisfying } from "../reason/assume";
import { type OperandComparison, slack } from "../reason/comparison";
import { linearize } from "../reason/linear";
import { isPowerOfTwo, multipleOf } from "../reason/multiple";
import { signednessOf } from "../reason/predicate";
import type { Prover } from "../reason/prover";
import { affineIn } from "../recurrences";
import { constantChain, firstExit } from "./constant";
import {
  atLeast,
  constantLimit,
  type ExitProblem,
  exactly,
  type Limit,
  NO_GUARANTEES,
  type Solution,
} from "./limit";

/** The loop goes on while an order (<, ≤, >, ≥) holds. */
export function solveOrder(problem: ExitProblem, comparison: OperandComparison): Solution {
  const room = slack(comparison);
  return solveConstants(problem, comparison) ?? solveSlack(problem, room) ?? boundBySlack(problem, room);
}

function solveConstants({ loop }: ExitProblem, { predicate, left, right }: OperandComparison): Solution {
  const { width } = left.expr;
  const chain = constantChain(left.expr, loop);
  const bound = constantValue(right.expr);
  if (chain === undefined || chain.length > 3 || bound === undefined || width === UNBOUNDED) return undefined;
  const count = firstExit(chain, width, signednessOf(predicate), satisfying(predicate, bound, width));
  return count === undefined ? undefined : constantLimit(loop, count);
}

/** The loop goes on while `room` ≥ 0. */
function solveSlack(problem: ExitProblem, room: Expr): Limit | undefined {
  const affine = affineIn(room, problem.loop);
  if (affine === undefined) return solveWrapping(problem, room);
  return solveLinear(problem, affine.start, room.context.negate(affine.step));
}

/** room − stride·k is first negative at k = ⌊(room + stride) / stride⌋, or at once. */
function solveLinear({ entry, guarantees }: ExitProblem, room: Expr, stride: Expr): Limit | undefined {
  const { context } = room;
  const count = (positive: Expr): Expr => {
    const reach = context.add(room, positive);
    const quotient = context.udiv(reach, positive);
    return quotient.kind === "udiv"
      ? context.udiv(atLeast(entry, reach, 0n), positive)
      : atLeast(entry, quotient, 0n);
  };
  if (entry.atLeast(stride, 1n)) return exactly(count(stride));
  // With another stride the test fails at once or never, and machine values cannot drift apart for ever.
  if (entry.isNonZero(stride) && guarantees.isOnlyExit()) return exactly(count(atLeast(entry, stride, 1n)));
  return guarantees.mustBeTaken() ? exactly(count(atLeast(entry, stride, 1n)), true) : undefined;
}

/** One side is a recurrence that may wrap. It counts like one that doesn't, if the test fails before it would. */
function solveWrapping(problem: ExitProblem, room: Expr): Limit | undefined {
  const { loop, entry, tested, guarantees } = problem;
  const { context } = room;
  const varying = linearize(room).terms.filter(({ atom }) => !isInvariant(atom, loop));
  const { atom, coefficient } = varying[0]!;
  const isExtension = atom.kind === "sext" || atom.kind === "zext";
  const affine = isExtension ? affineIn(atom.operands[0], loop) : undefined;
  if (varying.length !== 1 || affine === undefined || coefficient * coefficient !== 1n) return undefined;

  // Falling values are mirrored, so that `start` rises by `stride` while it is at most `last`.
  const direction = -coefficient;
  const type = typeRange(affine.step.width, readingOf(atom));
  const ceiling = direction > 0n ? type.max : -type.min;
  const start = context.scale(entry.integer(affine.start, readingOf(atom)), direction);
  const last = context.sub(room, context.scale(atom, coefficient));
  const step = context.scale(affine.step, direction);
  const signed = context.scale(entry.integer(affine.step, "signed"), direction);
  const stride = entry.atLeast(signed, 0n) ? signed : entry.integer(step, "unsigned");
  const solve = (): Limit | undefined => solveLinear(problem, context.sub(last, start), stride);
  if (stopsInTime(tested, start, stride, last, ceiling)) return solve();

  // A stride that divides 2^width returns to the same values, so a loop that wraps once never ends.
  const limit = isPowerOfTwo(step, entry.premises) && guarantees.mustBeTaken() ? solve() : undefined;
  const [lowest, slowest] = [tested.lower(start), tested.lower(stride)];
  const cap = lowest === undefined ? undefined : (ceiling - lowest) / max(slowest ?? 1n, 1n);
  return limit && { ...limit, cap, needsProgress: true };
}

/** Whether one stride more than any value of the progression up to `last` is still at most `ceiling`. */
function stopsInTime(prover: Prover, start: Expr, stride: Expr, last: Expr, ceiling: bigint): boolean {
  if (prover.atMost(last.context.add(last, stride), ceiling)) return true;
  const by = constantValue(stride);
  const highest = prover.upper(last);
  if (by === undefined || by === 0n || highest === undefined) return false;
  const { constant } = linearize(start);
  if (multipleOf(start.context.offset(start, -constant), prover.premises) % by !== 0n) return false;
  return highest - mod(highest - constant, by) + by <= ceiling;
}

/** A bound that changes in no known way is replaced by the greatest value that it can have. */
function boundBySlack(problem: ExitProblem, room: Expr): Limit | undefined {
  const { context } = room;
  const { loop, tested } = problem;
  const isProgression = (atom: Expr): boolean =>
    affineIn(atom.kind === "sext" || atom.kind === "zext" ? atom.operands[0] : atom, loop) !== undefined;
  const erratic = linearize(room).terms.flatMap(({ atom, coefficient }) =>
    isProgression(atom) ? [] : context.scale(atom, coefficient),
  );
  if (erratic.length === 0) return undefined;
  const part = context.add(...erratic);
  const greatest = tested.upper(part);
  const steady = context.sub(room, part);
  if (greatest === undefined || isInvariant(steady, loop)) return undefined;
  const limit = solveSlack({ ...problem, guarantees: NO_GUARANTEES }, context.offset(steady, greatest));
  return limit && { max: limit.max, needsProgress: false };
}
