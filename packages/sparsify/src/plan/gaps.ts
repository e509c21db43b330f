import type { Sparsity } from "../algebra/sparsity";
import { apply, freeIndices, type Reduce, subterms, type Term } from "../notation/term";

/**
 * In `sum(j, exp(A(i,j) - m(i)))` the body is dense, but it has one value at all the gaps in row i of `A`. So the
 * sum runs over the entries, and adds that value times the number of gaps.
 *
 * Precondition: the sum is in ordinary arithmetic. Gives nothing unless some index is only in sparse operands.
 */
export function sumAroundGaps({ indices, body }: Reduce, sparsity: Sparsity): Term | undefined {
  if (sparsity.support(body).fill !== undefined) return undefined;
  const free = freeIndices(body);
  const leaves = subterms(body).filter(
    ({ kind }) => kind === "access" || kind === "index" || kind === "temporary",
  );
  const isSparseOperand = (leaf: Term) =>
    leaf.kind === "access" &&
    sparsity.keepsZero(leaf) &&
    freeIndices(leaf).every((index) => free.includes(index));
  const usersOf = (index: string) => leaves.filter((leaf) => freeIndices(leaf).includes(index));
  const index = indices.findLast((candidate) => usersOf(candidate).every(isSparseOperand));
  if (index === undefined) return undefined;
  const users = usersOf(index);
  const entries = users.reduce((a, b) => apply("add", a, b));
  const inGaps = sparsity.without(body, (leaf) => users.includes(leaf));
  const gaps = apply("nonzero", { kind: "reduce", reducer: "gaps", indices: [index], body: entries });
  const stored: Term = {
    kind: "reduce",
    reducer: "sum",
    indices: [index],
    body: apply("mask", body, entries),
  };
  const total = apply("add", stored, apply("mul", gaps, inGaps));
  const others = indices.filter((other) => other !== index);
  return others.length === 0 ? total : { kind: "reduce", reducer: "sum", indices: others, body: total };
}
