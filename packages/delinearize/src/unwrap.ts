import { type Expr, type Facts, fold, isPolynomial, UNBOUNDED } from "@x/scev";
import type { Margins } from "./bounds";

/**
 * Moves each extension of narrow arithmetic, as in `a[i * n + j]` with `unsigned` indices, to the leaves. That is
 * right if the margins are not negative.
 */
export function withoutWrapping(root: Expr, facts: Facts): { integer: Expr; unwrapped: Margins[] } {
  const { context } = root;
  const unwrapped: Margins[] = [];
  const open = (integer: Expr): Expr =>
    fold<Expr>(
      integer,
      (expr, operands) => context.withOperands(expr, operands),
      (expr) => {
        if (isPolynomial(expr)) return undefined;
        if ((expr.kind !== "sext" && expr.kind !== "zext") || !isPolynomial(expr.operands[0])) return expr;
        const [narrow] = expr.operands;
        const value = open(facts.congruent(narrow, expr.kind === "sext" ? "signed" : "unsigned"));
        const size = 1n << BigInt(narrow.width);
        const lower = context.offset(value, expr.kind === "sext" ? size / 2n : 0n);
        unwrapped.push({ lower, upper: context.sub(context.constant(size - 1n, UNBOUNDED), lower) });
        return value;
      },
    );
  return { integer: open(root), unwrapped };
}
