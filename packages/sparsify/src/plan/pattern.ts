import { isDense } from "@x/tensor";
import type { Sparsity } from "../algebra/sparsity";
import { type Access, accessesOf, freeIndices, show, type Term } from "../notation/term";
import { hasPlainSubscripts } from "./rearrange";
import { type Stage, storageOrder } from "./stage";

/**
 * The operand whose entries are just those of the target, in the same order, as in `2 * A` or SDDMM. It must have one
 * compressed level, the last, and be the only sparse one.
 */
export function patternOf({ target, loops, body, assembly }: Stage, sparsity: Sparsity): Access | undefined {
  const { region } = sparsity.support(body);
  const [operand, ...others] = accessesOf(body).filter(
    ({ tensor, subscripts }) =>
      !isDense(sparsity.tensor(tensor).format) || subscripts.some(({ clipped }) => clipped),
  );
  if (!["append", "pattern"].includes(assembly) || operand === undefined || others.length > 0)
    return undefined;
  const { format } = sparsity.tensor(operand.tensor);
  const isAlike =
    format.levels.join() === target.format.levels.join() &&
    format.levels.indexOf("compressed") === loops.length - 1 &&
    hasPlainSubscripts(operand) &&
    storageOrder(operand, format).join() === loops.join();
  return isAlike && sparsity.keepsZero(body) && region.kind === "leaf" && region.term.kind === "access"
    ? operand
    : undefined;
}

/** Whether a term depends on the indices only through one operand, as `2 * A(i,j)` does. */
export function dependsOnlyOn(term: Term, operand: Access, indices: readonly string[]): boolean {
  if (!freeIndices(term).some((index) => indices.includes(index))) return true;
  if (term.kind === "access") return show(term) === show(operand);
  return term.kind === "apply" && term.operands.every((part) => dependsOnlyOn(part, operand, indices));
}
