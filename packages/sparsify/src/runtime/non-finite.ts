import type { Tensor } from "@x/tensor";
import type { Signature } from "../compiler";
import type { Plan } from "../plan/planner";

function allFinite({ values }: Tensor): boolean {
  // x − x is 0 for a finite x and otherwise NaN, so this needs no branch.
  let total = 0;
  for (let at = 0; at < values.length; at++) total += (values[at] as number) - (values[at] as number);
  return total === 0;
}

function hasInfinity({ values }: Tensor): boolean {
  return [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY].some((value) =>
    (values as Float64Array).includes(value),
  );
}

/** Whether the plan took a shortcut that holds only for finite values. */
export function trustsFiniteValues({ regrouped, padded, sparsity }: Plan): boolean {
  return (regrouped || padded) && sparsity.arithmetic.isFloat && sparsity.arithmetic.semiring === undefined;
}

/**
 * How to compute a result again, if a value that isn't finite may have spoilt a shortcut:
 * - ∞ · (2 − 1) is ∞, but ∞ · 2 − ∞ · 1 is NaN, so no infinity may take part in a regrouped plan;
 * - NaN times a zero that pads a temporary is NaN, where times an absent entry it is absent.
 *
 * Sums and products hand such values on to the result, so a finite one mostly proves that there were none.
 */
export function safer(plan: Plan, result: Tensor, inputs: Iterable<Tensor>): Partial<Signature> | undefined {
  const finite = allFinite(result);
  if (plan.regrouped && !(finite && plan.isPolynomial) && [...inputs].some(hasInfinity))
    return { regroup: false, pad: false };
  return plan.padded && !finite ? { pad: false } : undefined;
}
