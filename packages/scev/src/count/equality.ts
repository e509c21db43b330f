import { constantValue, type Expr, isInvariant, readingOf, UNBOUNDED } from "../expression";
import { difference, type OperandComparison } from "../reason/comparison";
import { isPowerOfTwo, multipleOf } from "../reason/multiple";
import { narrow } from "../reason/narrow";
import { affineIn, inverse, twos } from "../recurrences";
import { constantChain, firstZero } from "./constant";
import { atLeast, constantLimit, type ExitProblem, exactly, type Limit, type Solution } from "./limit";

/** The loop goes on while the two sides are equal: for one iteration at most, if their difference moves. */
export function solveEqual({ loop, entry }: ExitProblem, { left, right }: OperandComparison): Solution {
  const { context } = loop;
  const affine = affineIn(context.sub(left.expr, right.expr), loop);
  if (affine === undefined || !entry.isNonZero(entry.integer(affine.step, "unsigned"))) return undefined;
  const gap = entry.integer(affine.start, "unsigned");
  const one = context.constant(1n, UNBOUNDED);
  const distance =
    affine.start.width === UNBOUNDED ? context.extremum("smax", gap, context.negate(gap)) : gap;
  return exactly(context.sub(one, context.extremum("smin", one, distance)));
}

/** The loop goes on while the two sides differ. */
export function solveUnequal(problem: ExitProblem, comparison: OperandComparison): Solution {
  const { loop } = problem;
  const gap = loop.context.sub(comparison.left.expr, comparison.right.expr);

  const readings = comparison.left.expr.isPointer
    ? (["unsigned"] as const)
    : (["signed", "unsigned"] as const);
  let withProgress: Limit | undefined;
  for (const signedness of readings) {
    const limit = solveIntegers(problem, difference(comparison, signedness));
    if (limit !== undefined && !limit.needsProgress) return limit;
    withProgress ??= limit;
  }
  if (gap.width === UNBOUNDED) return withProgress;
  const modular = solveModular(problem, gap);
  const isCertain = modular === "never" || modular?.needsProgress === false;
  return (isCertain ? modular : (withProgress ?? modular)) ?? solveExtended(problem, comparison);
}

/** gap = start + step·k doesn't wrap, so it is 0 at k = −start / step or never. */
function solveIntegers({ loop, entry, guarantees }: ExitProblem, gap: Expr): Limit | undefined {
  const { context } = loop;
  const affine = affineIn(gap, loop);
  if (affine === undefined || isInvariant(gap, loop)) return undefined;
  const direction = entry.atLeast(affine.step, 0n) ? 1n : entry.atMost(affine.step, 0n) ? -1n : undefined;
  const magnitude = (value: Expr, sign: bigint): Expr =>
    direction === undefined
      ? context.extremum("smax", value, context.negate(value))
      : context.scale(value, sign * direction);
  const [distance, stride] = [magnitude(affine.start, -1n), magnitude(affine.step, 1n)];
  const count = context.udiv(distance, stride);
  const isHit =
    stride.kind === "constant" &&
    multipleOf(distance, entry.premises) % stride.value === 0n &&
    entry.atLeast(distance, 0n);
  if (isHit || (entry.isNonZero(affine.step) && guarantees.isOnlyExit())) return exactly(count);
  return guarantees.mustBeTaken()
    ? exactly(context.udiv(distance, atLeast(entry, stride, 1n)), true)
    : undefined;
}

/** With step = 2^t · odd, start + step·k ≡ 0 needs 2^t | start, and then k ≡ −(start / 2^t) · odd⁻¹ modulo 2^(width − t). */
function solveModular({ loop, entry, guarantees }: ExitProblem, gap: Expr): Solution {
  const { context, width } = gap;
  const chain = constantChain(gap, loop);
  if (chain !== undefined) {
    const count = firstZero(chain, width);
    return count === undefined ? "never" : constantLimit(loop, count);
  }
  const affine = affineIn(gap, loop);
  if (affine === undefined || constantValue(affine.step) === 0n) return undefined;
  if (affine.step.kind !== "constant") {
    // A power of two returns to the same values, so the first lap reaches 0 if any does.
    const sign = [1n, -1n].find((each) => isPowerOfTwo(context.scale(affine.step, each), entry.premises));
    if (sign === undefined || !guarantees.mustBeTaken()) return undefined;
    const distance = entry.integer(context.scale(affine.start, -sign), "unsigned");
    const stride = entry.integer(context.scale(affine.step, sign), "unsigned");
    return exactly(context.udiv(distance, atLeast(entry, stride, 1n)), true);
  }
  const shift = BigInt(twos(affine.step.value));
  const isHit = multipleOf(affine.start, entry.premises) % (1n << shift) === 0n;
  if (!isHit && !guarantees.mustBeTaken()) return undefined;
  const scaled = context.scale(affine.start, -inverse(affine.step.value >> shift, width));
  return exactly(
    context.udiv(entry.integer(scaled, "unsigned"), context.constant(1n << shift, UNBOUNDED)),
    !isHit,
  );
}

/** An extended recurrence meets a wider value only if that fits its type, and then when their low bits meet. */
function solveExtended(problem: ExitProblem, { left, right }: OperandComparison): Solution {
  const { loop, tested, guarantees } = problem;
  const { context } = loop;
  const extended = left.expr;
  if (extended.kind !== "zext" && extended.kind !== "sext") return undefined;
  const [inner] = extended.operands;
  const target = right.integer(readingOf(extended));
  const isAlike = right.expr.kind === extended.kind && right.expr.operands[0].width === inner.width;
  const fits = isAlike || tested.fits(target, inner.width, readingOf(extended));
  if (!fits && !(isInvariant(target, loop) && guarantees.mustBeTaken())) return undefined;
  const limit = solveModular(problem, context.sub(inner, narrow(tested, target, inner.width)));
  return fits || typeof limit !== "object" ? limit : { ...limit, needsProgress: true };
}
