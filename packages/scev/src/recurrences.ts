import { extendedGcd } from "@x/base";
import {
  type Expr,
  isCurrentIn,
  isInvariant,
  type Loop,
  loopContains,
  type Recurrence,
  UNBOUNDED,
} from "./expression";
import { fold, rebuild } from "./traverse";

/** What a recurrence gains from one iteration to the next. */
export function stepOf({ context, operands, loop }: Recurrence): Expr {
  return context.recurrence(operands.slice(1), loop);
}

/** expr = start + step·k in iteration k of the loop, if it has that form. An invariant has step 0. */
export function affineIn(expr: Expr, loop: Loop): { start: Expr; step: Expr } | undefined {
  if (isInvariant(expr, loop)) return { start: expr, step: expr.context.constant(0n, expr.width) };
  if (expr.kind !== "recurrence" || expr.loop !== loop || expr.operands.length !== 2) return undefined;
  return { start: expr.operands[0]!, step: expr.operands[1]! };
}

/** The number of factors 2 in a non-zero integer. */
export function twos(value: bigint): number {
  return (value & -value).toString(2).length - 1;
}

/** The inverse of an odd number modulo 2^width. */
export function inverse(odd: bigint, width: number): bigint {
  return BigInt.asUintN(width, extendedGcd(odd, 1n << BigInt(width)).x);
}

/**
 * C(n, k) modulo 2^width. With k! = 2^t · odd, the falling factorial is taken modulo 2^(width + t), so that
 * dividing by 2^t loses nothing, and the odd part has an inverse.
 */
function choose(n: Expr, k: number, width: number): Expr {
  const { context } = n;
  if (k === 1) return context.resize(n, "unsigned", width);
  let factorial = 1n;
  for (let index = 2n; index <= k; index++) factorial *= index;
  const shift = twos(factorial);
  const wide = context.resize(n, "unsigned", width + shift);
  const falling = context.mul(
    ...Array.from({ length: k }, (_, index) => context.offset(wide, BigInt(-index))),
  );
  if (width === UNBOUNDED) return context.udiv(falling, context.constant(factorial, width));
  const halved = context.udiv(falling, context.constant(1n << BigInt(shift), wide.width));
  return context.scale(context.truncate(halved, width), inverse(factorial >> BigInt(shift), width));
}

function sumAt(operands: readonly Expr[], iteration: Expr): Expr {
  if (iteration.kind === "constant" && iteration.value === 0n) return operands[0]!;
  const { context, width } = operands[0]!;
  return context.add(
    ...operands.map((operand, k) => (k === 0 ? operand : context.mul(operand, choose(iteration, k, width)))),
  );
}

/** The expression with the loop's recurrences taken at an iteration: an unsigned number of any width. */
export function atIteration(root: Expr, loop: Loop, iteration: Expr): Expr {
  return fold<Expr>(
    root,
    (expr, operands) =>
      expr.kind === "recurrence" && expr.loop === loop ? sumAt(operands, iteration) : rebuild(expr, operands),
    (expr) => (isInvariant(expr, loop) ? expr : undefined),
  );
}

/**
 * The expression as seen from `scope` (undefined: outside all loops): recurrences of loops that have ended
 * by then take their values on exit. They stay as they are where `backedgeCount` has no answer.
 * @param backedgeCount Also told the width that is wanted, though any width will do.
 */
export function atScope(
  root: Expr,
  scope: Loop | undefined,
  backedgeCount: (loop: Loop, width: number) => Expr | undefined,
): Expr {
  const results = new Map<Expr, Expr>();
  const resolve = (start: Expr): Expr =>
    fold<Expr>(
      start,
      (expr, operands) => {
        if (expr.kind !== "recurrence" || loopContains(expr.loop, scope)) return rebuild(expr, operands);
        const count = backedgeCount(expr.loop, expr.width);
        return count === undefined ? rebuild(expr, operands) : sumAt(operands, resolve(count));
      },
      (expr) => (isCurrentIn(expr, scope) ? expr : undefined),
      results,
    );
  return resolve(root);
}

/** The pointer that an address is an offset from. An integer is its own base. */
export function pointerBase(address: Expr): Expr {
  let base = address;
  while (base.isPointer && (base.kind === "add" || base.kind === "recurrence")) {
    base = base.operands.find(({ isPointer }) => isPointer)!;
  }
  return base;
}
