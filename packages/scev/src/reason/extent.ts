import { type Expr, isInvariant, type Loop, UNBOUNDED } from "../expression";
import { affineIn } from "../recurrences";
import { coefficientIn } from "./linear";
import type { Prover } from "./prover";

/** Takes each recurrence, innermost first, at the end of its loop where it is least. */
export function leastOverLoops(prover: Prover, integer: Expr): Expr {
  const { context } = integer;
  let bound = integer;
  while (bound.kind === "recurrence") {
    const affine = affineIn(bound, bound.loop);
    if (affine === undefined) break;
    const { start, step } = affine;
    if (prover.atLeast(step, 0n)) bound = start;
    else {
      const last = prover.atMost(step, 0n) ? lastIteration(prover, bound.loop) : undefined;
      if (last === undefined) break;
      bound = context.add(start, context.mul(step, last));
    }
  }
  return bound;
}

/** A condition on the counter is preferred to the count: a loop that tests first skips its body the last time. */
function lastIteration({ premises }: Prover, loop: Loop): Expr | undefined {
  const { context } = loop;
  const counter = context.counter(loop);
  for (const fact of premises.nonNegative) {
    const coefficient = coefficientIn(fact, counter);
    const others = fact.terms.filter(({ atom }) => atom !== counter);
    if (coefficient >= 0n || !others.every(({ atom }) => isInvariant(atom, loop))) continue;
    const rest = others.map((term) => context.scale(term.atom, term.coefficient));
    const room = context.add(context.constant(fact.constant, UNBOUNDED), ...rest);
    return context.udiv(room, context.constant(-coefficient, UNBOUNDED));
  }
  return premises.knowledge.loop?.(loop)?.symbolic;
}
