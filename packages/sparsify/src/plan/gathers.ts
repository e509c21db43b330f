import { affineIndex } from "@x/merger/internal";
import type { Sparsity } from "../algebra/sparsity";
import { dimensionIndex, indicesOf, showSubscript } from "../notation/subscript";
import { type Access, apply, mapAccesses, type Term } from "../notation/term";

/**
 * `A(i,p(j))` in CSR would search every row for every j. Such a gather becomes a product with a selection matrix,
 * `sum(k, A(i,k) * (k == p(j)))`, whose work follows the entries.
 */
export function withSelections(term: Term, sparsity: Sparsity): Term {
  let count = 0;
  const rewrite = (operand: Access): Term => {
    const { levels, order } = sparsity.tensor(operand.tensor).format;
    const dimension = order.find((candidate, level) => {
      const subscript = operand.subscripts[candidate]!;
      return (
        level > 0 &&
        levels[level] !== "dense" &&
        subscript.gather !== undefined &&
        indicesOf(subscript).length > 0
      );
    });
    if (dimension === undefined) return operand;
    const subscript = operand.subscripts[dimension]!;
    const index = dimensionIndex(operand.tensor, dimension) + "'".repeat(++count);
    const limit = { constant: 0, strict: false };
    const matches: Access = {
      kind: "access",
      tensor: `(${index} == ${showSubscript(subscript)})`,
      subscripts: [{ ...subscript, coefficients: new Map([[index, -1n]]) }],
      band: { low: limit, high: limit },
    };
    const selection: Term = {
      kind: "temporary",
      indices: [...new Set(indicesOf(subscript)), index],
      body: matches,
    };
    const whole = rewrite({ ...operand, subscripts: operand.subscripts.with(dimension, affineIndex(index)) });
    return { kind: "reduce", reducer: "sum", indices: [index], body: apply("mask", whole, selection) };
  };
  return mapAccesses(term, rewrite);
}
