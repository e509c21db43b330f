/** Exported code has no runtime to check a regrouped plan for it, so it checks itself, by the rules of `safer`. */
import { loadValue } from "../algebra/value";
import type { Block } from "../code/block";
import { any, convert, eq, FALSE, ne, operation, or, sub, TRUE } from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { arraysOf } from "../code/program";
import type { Plan } from "../plan/planner";
import type { Storage } from "./context";
import { entriesOf } from "./storage";

const isInfinite = (part: Expr) => eq(operation("abs", part), Number.POSITIVE_INFINITY);
const isNotFinite = (part: Expr) => ne(sub(part, part), 0);

/** Sets the flag if the test holds for a part of any value. */
function search(block: Block, tensor: Storage, test: (part: Expr) => Expr, flag: Variable): void {
  block.for("p", 0, convert(entriesOf(tensor), "index"), (body, at) =>
    body.assign(flag, or(flag, any(loadValue(tensor.values, at).map(test)))),
  );
}

/** Drops the result, and falls back on the plan as written, if an infinity or an empty sum may have spoilt it. */
export function lowerFallback(
  { sparsity, isPolynomial }: Plan,
  block: Block,
  inputs: readonly Storage[],
  result: Storage,
  sizes: readonly Expr[],
): void {
  block.push({
    kind: "comment",
    text: "Regrouping the sums holds only for finite values, and if no sum is empty.",
  });
  const isSpoilt = block.mutable("spoilt", any(sizes.map((size) => eq(size, 0))));
  if (sparsity.arithmetic.semiring === undefined) {
    const isSuspect = isPolynomial ? block.mutable("not_finite", FALSE) : undefined;
    if (isSuspect !== undefined) search(block, result, isNotFinite, isSuspect);
    block.if(isSuspect ?? TRUE, (suspect) => {
      for (const input of inputs) search(suspect, input, isInfinite, isSpoilt);
    });
  }
  block.if(isSpoilt, (spoilt) => {
    spoilt.free(...arraysOf(result));
    spoilt.push({ kind: "fallback" });
  });
}
