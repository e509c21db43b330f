import type { Polynomial } from "@x/base";
import { isAtom } from "../formula";
import { partsOf } from "../variable";
import type { Branch } from "./branch";
import type { Cell, Cells, Clause, Support } from "./cells";

interface Gathered {
  readonly leaves: Cell[];
  readonly products: string[];
}

function merge(into: Gathered, { leaves, products }: Support): void {
  for (let k = 0; k < leaves.length; k++) if (!into.leaves.includes(leaves[k]!)) into.leaves.push(leaves[k]!);
  for (let k = 0; k < products.length; k++)
    if (!into.products.includes(products[k]!)) into.products.push(products[k]!);
}

function gather(cells: Cells, { monomials }: Polynomial, into: Gathered): void {
  for (let k = 0; k < monomials.length; k++) {
    const { factors } = monomials[k]!;
    if (factors.length > 1) into.products.push(factors.join());
    for (let f = 0; f < factors.length; f++) merge(into, supportOfCell(cells, cells.get(factors[f]!)));
  }
}

/** What the cell's value rests on. */
export function supportOfCell(cells: Cells, cell: Cell): Support {
  if (cell.support !== undefined) return cell.support;
  const { name, definition } = cell.variable;
  const { kind } = definition;
  const support: Gathered = { leaves: [], products: [] };
  if (kind === "symbol" || kind === "counter" || (kind === "apply" && !definition.operator.compute))
    support.leaves.push(cell);
  else for (const part of partsOf(definition)) gather(cells, part, support);
  if (kind === "apply") support.products.length = 0;
  if ((kind === "quotient" || kind === "remainder") && definition.operands[1].degree > 0)
    support.products.push(name);
  cell.support = support;
  return support;
}

function supportOf(cells: Cells, clause: Clause): Support {
  if (clause.support !== undefined) return clause.support;
  const support: Gathered = { leaves: [], products: [] };
  if (isAtom(clause.formula)) gather(cells, clause.formula.form, support);
  else for (let k = 0; k < clause.count; k++) merge(support, supportOf(cells, cells.partOf(clause, k)));
  clause.support = support;
  return support;
}

/** Whether each way to satisfy the clause constrains a cell with the stamp. If not, it says nothing about them. */
function constrains(cells: Cells, clause: Clause, stamp: number): boolean {
  if (clause.line !== undefined) {
    const { leaves } = supportOf(cells, clause);
    for (let k = 0; k < leaves.length; k++) if (leaves[k]!.stamp === stamp) return true;
    return false;
  }
  const decisive = clause.kind === "all";
  for (let k = 0; k < clause.count; k++)
    if (constrains(cells, cells.partOf(clause, k), stamp) === decisive) return decisive;
  return !decisive;
}

function mark({ leaves }: Support, stamp: number): void {
  for (let k = 0; k < leaves.length; k++) leaves[k]!.stamp = stamp;
}

/** The facts that bear on the variables of some conditions, directly or through each other. */
export function relevantFacts(
  branch: Branch,
  facts: readonly Clause[],
  conditions: readonly Clause[],
): Clause[] {
  const relevant: Clause[] = [];
  if (facts.length === 0) return relevant;
  const { cells } = branch;
  const stamp = branch.tick();
  for (let k = 0; k < conditions.length; k++) mark(supportOf(cells, conditions[k]!), stamp);
  // A fact that is not linear is costly, and seldom helps unless the question has the same product.
  const isAsked = (product: string): boolean =>
    conditions.some(({ support }) => support!.products.includes(product));
  for (let count = -1; count !== relevant.length; ) {
    count = relevant.length;
    for (let k = 0; k < facts.length; k++) {
      const fact = facts[k]!;
      if (relevant.includes(fact) || !constrains(cells, fact, stamp)) continue;
      const support = supportOf(cells, fact);
      if (!support.products.every(isAsked)) continue;
      relevant.push(fact);
      mark(support, stamp);
    }
  }
  return relevant;
}
