import { type Budget, gcd, Polynomial } from "@x/base";
import { type Constraint, shadow } from "@x/presburger";
import { all, atLeast, conjuncts, equal, type Formula, less } from "../formula";
import type { Terms } from "../terms";
import type { Variable } from "../variable";
import { axiomOf, productLemma } from "./axioms";
import { linearize } from "./linearize";
import type { Valuation } from "./valuation";

/**
 * Generalises a solution of `formula` to conditions on the kept variables alone: the shadow of the convex piece
 * in which the solution lies. They hold of the solution. Where the piece is not linear they also hold of more
 * than its projection, so they are a guess for the caller to verify.
 */
export function generalize(
  terms: Terms,
  formula: Formula,
  solution: Valuation,
  keep: (variable: Variable) => boolean,
  budget: Budget,
): readonly Formula[] | undefined {
  const constraints: Constraint[] = [];
  const seen = new Set<string>();
  const isKept = (name: string): boolean => {
    const variable = terms.get(name);
    const { definition } = variable;
    if (definition.kind !== "product") return keep(variable);
    return definition.operands.every((operand) => operand.variables().every(isKept));
  };

  const describe = (name: string): void => {
    if (seen.has(name) || isKept(name)) return;
    seen.add(name);
    const variable = terms.get(name);
    const { definition, range } = variable;
    const self = Polynomial.variable(name);
    if (range.min === 0n) follow(atLeast(self, 0n));
    if (range.max !== undefined && range.max < 1n << 16n) follow(atLeast(range.max, self));
    const axiom =
      definition.kind === "product"
        ? productLemma(self, definition.operands, [0n, 0n])
        : axiomOf(terms, variable);
    if (axiom !== undefined) follow(axiom);
  };

  /** Takes the atoms that make the formula true of the solution. */
  const follow = (part: Formula): void => {
    if (part.kind === "all") part.parts.forEach(follow);
    else if (part.kind === "any") {
      const reason = part.parts.findLast((candidate) => solution.satisfies(candidate));
      if (reason !== undefined) follow(reason);
    } else if (part.kind === "nonzero")
      follow(solution.of(part.form) > 0n ? less(0n, part.form) : less(part.form, 0n));
    else if ("form" in part) {
      const form = linearize(terms, part.form);
      constraints.push({ kind: part.kind, form });
      form.variables().forEach(describe);
    }
  };

  follow(formula);
  const projected = shadow(constraints, isKept, budget);
  if (projected.kind === "unknown") return undefined;
  const multiplyOut = terms.rewriter(({ definition }, rewrite) =>
    definition.kind === "product"
      ? rewrite(definition.operands[0]).times(rewrite(definition.operands[1]))
      : undefined,
  );
  const bounds = projected.constraints.flatMap(({ kind, form }) =>
    (kind === "zero" ? [form, form.negated()] : [form]).map((side) => atLeast(multiplyOut(side), 0n)),
  );
  // A shadow loses strides: in 2·k + m = 0 it forgets that m is even.
  const strides = constraints.flatMap(({ kind, form }) => {
    const kept = form.filter(({ factors }) => factors.every(isKept));
    const stride = form
      .minus(kept)
      .monomials.reduce((divisor, { coefficient }) => gcd(divisor, coefficient), 0n);
    if (kind !== "zero" || stride < 2n || stride > 64n) return [];
    const multiple = multiplyOut((kept.monomials[0]?.coefficient ?? 0n) < 0n ? kept.negated() : kept);
    return [equal(terms.remainder(multiple, Polynomial.of(stride)), 0n)];
  });
  return conjuncts(all(...bounds, ...strides));
}
