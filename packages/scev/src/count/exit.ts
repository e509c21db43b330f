import { badField, typeRange } from "@x/base";
import { type Expr, isInvariant, type Loop, type Signedness, UNBOUNDED } from "../expression";
import { compared, type Facts } from "../facts";
import { satisfying, withRange } from "../reason/assume";
import type { Operand, OperandComparison } from "../reason/comparison";
import { decide } from "../reason/decide";
import { narrow } from "../reason/narrow";
import { isEquality, type Predicate, SWAPPED, signednessOf } from "../reason/predicate";
import { type Premises, withNonNegative } from "../reason/premises";
import { Prover } from "../reason/prover";
import { atIteration } from "../recurrences";
import { contains } from "../traverse";
import { solveEqual, solveUnequal } from "./equality";
import { constantLimit, type ExitProblem, type Guarantees, leastConstant, type Solution } from "./limit";
import { solveOrder } from "./order";

/** A number of backedges taken. It is invariant in its loop, and means something only if the loop is entered. */
export interface Count {
  /** As an unbounded integer. */
  readonly integer: Expr;
  /** As an unsigned machine integer: as wide as the exit test, or wider if that is too narrow. */
  readonly expression: Expr;
  /** It holds only for runs that end, which `mustprogress` or `willreturn` says that all defined ones do. */
  readonly needsProgress: boolean;
}

/** What is known about the number of backedges that are taken before a loop, or one of its exits, ends a run. */
export interface Counts {
  /** A run takes exactly so many, unless something else ends it earlier: another exit, or a call that doesn't return. */
  readonly exact?: Count | undefined;
  /** No run takes more. */
  readonly symbolicMax?: Count | undefined;
  /** No run takes more. It needs progress if the symbolic maximum does. */
  readonly constantMax?: bigint | undefined;
}

/** `never`: the test never ends the loop. */
export type Outcome = Counts | "never";

/** What the caller of {@link exitCount} vouches for. */
export interface ExitOptions {
  /** Nothing but this test ends a run of the loop. */
  readonly onlyExit?: boolean;
  /** A run that never ends is undefined behaviour. */
  readonly mustProgress?: boolean;
}

/**
 * When a loop that goes on while `left predicate right` holds comes to its end.
 * @param loop The loop that the test belongs to.
 * @param test The comparison, as `[predicate, left, right]`.
 * @param facts Must hold in every iteration that makes the test.
 * @param options What is known of the loop's other exits, and of its progress.
 * @example
 * ```ts
 * import { Context, exitCount, parse, print } from "@x/scev";
 *
 * // for (i = 0; i < 100; i += 8)
 * const context = new Context();
 * const loop = context.loop("%loop");
 * const { expr: i, facts } = parse(context, "{0,+,8}<%loop>", { loops: [loop], width: 32 });
 * const { exact } = exitCount(loop, ["slt", i, context.constant(100n, 32)], facts);
 * console.log(exact && print(exact.expression)); // → 13
 * ```
 */
export function exitCount(
  loop: Loop,
  [predicate, left, right]: readonly [Predicate, Expr, Expr],
  facts: Facts,
  { onlyExit = false, mustProgress = false }: ExitOptions = {},
): Counts {
  if (loop?.context === undefined) throw badField("loop", "a loop of a Context", loop);
  if (facts?.premises === undefined) throw badField("facts", "a Facts, such as Facts.from()", facts);
  const comparison = compared(new Prover(facts.premises), predicate, left, right);
  const guarantees = {
    isOnlyExit: () => onlyExit && left.width !== UNBOUNDED,
    mustBeTaken: () => onlyExit && mustProgress,
  };
  const outcome = solveComparison(loop, comparison, facts.premises, guarantees, true);
  return outcome === "never" ? {} : outcome;
}

/** @param isAlwaysTested Whether a run that makes the test in some iteration makes it in the first one too. */
export function solveComparison(
  loop: Loop,
  given: OperandComparison,
  entry: Premises,
  guarantees: Guarantees,
  isAlwaysTested: boolean,
): Outcome {
  const comparison = isInvariant(given.left.expr, loop)
    ? { predicate: SWAPPED[given.predicate], left: given.right, right: given.left }
    : given;
  const first = firstTest(loop, comparison);
  const tested = new Prover(isAlwaysTested ? withOperandsInRange(entry, loop, first) : entry);
  const solution = solve({ loop, entry: new Prover(entry), tested, guarantees }, comparison, first);
  if (typeof solution !== "object") return solution ?? {};

  const { width } = comparison.left.expr;
  const highest = leastConstant([tested.upper(solution.max), solution.cap]);
  const isZero = highest !== undefined && highest <= 0n;
  const constantMax = isZero ? 0n : highest;
  const count = (integer: Expr): Count => {
    const bits = constantMax === undefined ? UNBOUNDED : Math.max(width, constantMax.toString(2).length);
    const positive = withNonNegative(
      tested.premises,
      integer.kind === "udiv" ? integer.operands[0] : integer,
    );
    const isPlain = !contains(integer, ({ kind }) => kind === "smax" || kind === "smin");
    const expression =
      bits === UNBOUNDED ? integer : narrow(isPlain ? new Prover(positive) : tested, integer, bits);
    return { integer, expression, needsProgress: solution.needsProgress };
  };
  const symbolicMax = count(isZero ? loop.context.constant(0n, UNBOUNDED) : solution.max);
  return {
    exact: isZero || solution.exact !== undefined ? symbolicMax : undefined,
    symbolicMax,
    constantMax,
  };
}

function solve(problem: ExitProblem, comparison: OperandComparison, first: OperandComparison): Solution {
  const { loop, tested, guarantees } = problem;
  const { predicate, left, right } = comparison;
  const isFixed = (test: OperandComparison): boolean =>
    isInvariant(test.left.expr, loop) && isInvariant(test.right.expr, loop);
  let solution: Solution;
  if (!isFixed(comparison)) {
    solution = (predicate === "eq" ? solveEqual : predicate === "ne" ? solveUnequal : solveOrder)(
      problem,
      comparison,
    );
    const equality = isSettled(solution) ? undefined : asEquality(comparison);
    if (equality !== undefined) {
      const other = (equality.predicate === "eq" ? solveEqual : solveUnequal)(problem, equality);
      solution = isSettled(other) ? other : (solution ?? other);
    }
    if (isSettled(solution)) return solution;
  }
  const passesFirst = isFixed(first) ? decide(tested, first) : undefined;
  if (passesFirst === false) return constantLimit(loop, 0n);
  if (solution !== undefined) return solution;
  const gap = left.expr.context.sub(left.expr, right.expr);
  if (!isFixed(comparison) && !(isEquality(predicate) && isInvariant(gap, loop))) {
    return passesFirst && decide(tested, comparison) ? "never" : undefined;
  }
  if (passesFirst) return "never";
  return guarantees.mustBeTaken() ? constantLimit(loop, 0n, true) : undefined;
}

function isSettled(solution: Solution): boolean {
  return solution === "never" || (solution?.exact !== undefined && !solution.needsProgress);
}

/** `x >u 0` is `x != 0`, and `x <=u 0` is `x == 0`. */
function asEquality({ predicate, left, right }: OperandComparison): OperandComparison | undefined {
  const { context, width } = right.expr;
  if (isEquality(predicate) || right.expr.kind !== "constant" || width === UNBOUNDED) return undefined;
  const { min, max } = satisfying(predicate, right.expr.value, width);
  const isSingle = min === max;
  if (!isSingle && max - min + 2n !== 1n << BigInt(width)) return undefined;
  const expr = context.constant(isSingle ? min : max + 1n, width);
  const integer = (signedness: Signedness): Expr => context.extend(expr, signedness, UNBOUNDED);
  return { predicate: isSingle ? "eq" : "ne", left, right: { expr, integer } };
}

function firstTest(loop: Loop, { predicate, left, right }: OperandComparison): OperandComparison {
  const zero = loop.context.constant(0n, UNBOUNDED);
  const initial = (operand: Operand): Operand => ({
    expr: atIteration(operand.expr, loop, zero),
    integer: (signedness) => atIteration(operand.integer(signedness), loop, zero),
  });
  return { predicate, left: initial(left), right: initial(right) };
}

/** The operands of a test that is made are machine values, whatever sums they are written as. */
function withOperandsInRange(
  entry: Premises,
  loop: Loop,
  { predicate, left, right }: OperandComparison,
): Premises {
  const { width } = left.expr;
  if (width === UNBOUNDED) return entry;
  const readings: Signedness[] = isEquality(predicate) ? ["signed", "unsigned"] : [signednessOf(predicate)];
  let premises = entry;
  for (const operand of [left, right].filter(({ expr }) => isInvariant(expr, loop))) {
    for (const signedness of readings) {
      const integer = operand.integer(signedness);
      if (integer.kind === "sext" || integer.kind === "zext" || !isInvariant(integer, loop)) continue;
      premises = withRange(premises, integer, typeRange(width, signedness));
    }
  }
  return premises;
}
