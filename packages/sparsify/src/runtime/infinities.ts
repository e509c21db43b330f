import type { Tensor } from "@x/tensor";
import type { Planned } from "../plan/planner";

function holds({ values }: Tensor, test: (value: number) => boolean): boolean {
  for (let at = 0; at < values.length; at++) if (test(values[at] as number)) return true;
  return false;
}

/** Whether the plan moved factors across sums in arithmetic that has infinities. */
export function mayDistributeInfinity({ regrouped, sparsity }: Planned): boolean {
  return regrouped && sparsity.arithmetic.isFloat && sparsity.arithmetic.semiring === undefined;
}

/**
 * ∞ · (2 − 1) is ∞, but ∞ · 2 − ∞ · 1 is NaN, so where an infinity took part a regrouped result must be computed
 * again as written. Only a result that isn't finite is worth searching the inputs for.
 */
export function infinityTookPart(result: Tensor, inputs: Iterable<Tensor>): boolean {
  const isInfinite = (value: number) => Math.abs(value) === Number.POSITIVE_INFINITY;
  return (
    holds(result, (value) => !Number.isFinite(value)) && [...inputs].some((input) => holds(input, isInfinite))
  );
}
