import type { Sparsity } from "../algebra/sparsity";
import { apply, freeIndices, literal, type Term } from "../notation/term";
import { type Contraction, contracted, flatten, product } from "./regroup";

/** How many times the rounding error of the sum as written is tolerated. */
const errorGrowth = { f32: 16, f64: 1024 };

function summands(term: Term, negated = false): { term: Term; negated: boolean }[] {
  if (term.kind !== "apply" || (term.operator !== "add" && term.operator !== "sub"))
    return [{ term, negated }];
  const [left, right] = term.operands as [Term, Term];
  return [...summands(left, negated), ...summands(right, negated !== (term.operator === "sub"))];
}

const joined = (operator: "add" | "max", terms: readonly Term[]) =>
  terms.reduce((a, b) => apply(operator, a, b));

/**
 * Present where the parts of a sum cancel. If their products have absolute sums m₁, m₂, … with total m, the error
 * is about ε·m. As written it is about ε times the absolute sum of the whole, which is at least |total| and at
 * least 2·max(mₖ) − m.
 */
function cancellation(total: Term, magnitudes: readonly Term[], growth: number): Term {
  const all = joined("add", magnitudes);
  const dominance = apply("sub", apply("mul", literal(2), joined("max", magnitudes)), all);
  const least = apply("max", apply("abs", total), dominance);
  return apply("nonzero", apply("lt", apply("mul", literal(growth), least), all));
}

/**
 * `sum(j, (A(i,j) + c) * x(j))` as a sum for each term of its one bracket, so that the sparse ones stay sparse.
 * The elements in which those sums would cancel each other's digits are computed as written.
 */
export function multipliedOut({ term, factors, indices }: Contraction, sparsity: Sparsity): Term | undefined {
  const { semiring, isFloat, scalar } = sparsity.arithmetic;
  const [bracket, ...more] = factors.filter((factor) => summands(factor).length > 1);
  if (bracket === undefined || more.length > 0 || semiring !== undefined) return undefined;
  const parts = summands(bracket).map(({ term: summand, negated }) => {
    const inner = flatten(summand, sparsity);
    const all = factors.flatMap((factor) => (factor === bracket ? inner.factors : [factor]));
    const summed = [...inner.indices, ...indices];
    return {
      negated,
      sum: contracted(all, summed),
      magnitude: contracted(
        all.map((factor) => apply("abs", factor)),
        summed,
      ),
    };
  });
  const total = parts
    .slice(1)
    .reduce((sum, part) => apply(part.negated ? "sub" : "add", sum, part.sum), parts[0]!.sum);
  if (!isFloat) return total;
  const free = freeIndices(term);
  const cancels: Term = {
    kind: "temporary",
    indices: free.length === 0 ? indices.slice(0, 1) : free,
    body: cancellation(
      total,
      parts.map(({ magnitude }) => magnitude),
      errorGrowth[scalar as "f32" | "f64"],
    ),
  };
  const asWritten: Term = {
    kind: "reduce",
    reducer: "sum",
    indices,
    body: apply("mask", product(factors), cancels),
  };
  return apply("either", asWritten, total);
}
