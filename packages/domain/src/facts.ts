import type { Domain } from "./domain";
import { type Formula, isAtom } from "./formula";
import type { Terms } from "./terms";

/** Whether each way to satisfy the formula constrains one of the variables. If not, it says nothing about them. */
function constrains(terms: Terms, formula: Formula, names: ReadonlySet<string>): boolean {
  if (isAtom(formula)) return terms.leavesOf(formula).some((name) => names.has(name));
  return formula.parts[formula.kind === "all" ? "some" : "every"]((part) => constrains(terms, part, names));
}

/** The facts that bear on a domain's variables, directly or through each other. */
export function relevantFacts(terms: Terms, facts: readonly Formula[], { condition }: Domain): Formula[] {
  const names = new Set(facts.length === 0 ? [] : terms.leavesOf(condition));
  const relevant: Formula[] = [];
  // A fact that is not linear is costly, and seldom helps unless the question has the same product.
  const products = new Set(facts.length === 0 ? [] : terms.productsOf(condition));
  const usable = facts.filter((fact) => terms.productsOf(fact).every((product) => products.has(product)));
  for (let rest = usable, count = -1; count !== relevant.length; ) {
    count = relevant.length;
    rest = rest.filter((fact) => {
      if (!constrains(terms, fact, names)) return true;
      relevant.push(fact);
      for (const name of terms.leavesOf(fact)) names.add(name);
      return false;
    });
  }
  return relevant;
}
