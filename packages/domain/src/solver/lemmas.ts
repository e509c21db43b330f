import type { Budget, Polynomial, Undecided } from "@x/base";
import type { Prefix } from "../domain";
import { all, any, atLeast, equal, type Formula, not } from "../formula";
import type { Terms } from "../terms";
import { productLemma } from "./axioms";
import type { Branch } from "./branch";
import type { Cell } from "./cells";
import { linearize } from "./linearize";
import type { Valuation } from "./valuation";

/** Earlier iterations that are evaluated to confirm that a loop gets as far as a solution says. */
const MAX_PREFIX = 600n;

export const LONG_PREFIX: Undecided = { kind: "unknown", reason: "the loop's exit has no closed form" };

function operandsOf({ variable: { definition } }: Cell): readonly Polynomial[] {
  return "operands" in definition ? definition.operands : [];
}

/** Congruence: an operator gives equal results for equal operands. */
export function congruenceLemma(cell: Cell, twin: Cell): Formula {
  const differ = operandsOf(cell).map((operand, index) => not(equal(operand, operandsOf(twin)[index]!)));
  return any(equal(cell.variable.self, twin.variable.self), ...differ);
}

/** Rules out the wrong value that a product or an application has. A product's first lemma is about signs. */
export function valueLemma({ point, cells }: Branch, cell: Cell): Formula {
  const { self } = cell.variable;
  const operands = operandsOf(cell);
  const values = cells.operandsOf(cell).map((operand) => BigInt(point.of(operand)));
  if (cell.kind === "product") {
    const factors = operands as readonly [Polynomial, Polynomial];
    if (cell.lemmas > 1) return productLemma(self, factors, values as [bigint, bigint]);
    cell.axiom ??= cells.clause(productLemma(self, factors, [0n, 0n]));
    return cell.axiom.formula;
  }
  const pinned = operands.map((operand, index) => equal(operand, values[index]!));
  return any(all(...pinned, equal(self, BigInt(point.computed(cell)!))), ...pinned.map(not));
}

/** n·a − n·b = n·(a − b), and (a + c)·a − (b + c)·b = (a + b + c)·(a − b). */
function differenceOf(terms: Terms, first: Cell, second: Cell): Polynomial | undefined {
  const [m, a] = operandsOf(first) as [Polynomial, Polynomial];
  const [n, b] = operandsOf(second) as [Polynomial, Polynomial];
  if (m.equals(n)) return linearize(terms, n.times(a.minus(b)));
  return m.minus(a).equals(n.minus(b)) ? terms.product(m.plus(b), a.minus(b)) : undefined;
}

/**
 * States the difference of two products as one product, whose sign says what neither says alone.
 * @param related The pairs for which that has been done, and the products that it took. It is added to.
 */
export function relateProducts({ active, cells }: Branch, related: string[]): Formula | undefined {
  const products = active.filter(
    ({ kind, variable }) => kind === "product" && !related.includes(variable.name),
  );
  for (let i = 0; i < products.length; i++) {
    for (let j = i + 1; j < products.length; j++) {
      const first = products[i]!;
      const second = products[j]!;
      const key = `${first.variable.name} ${second.variable.name}`;
      if (!cells.differences.has(key)) cells.differences.set(key, differenceOf(cells.terms, first, second));
      const difference = cells.differences.get(key);
      if (difference === undefined || related.includes(key)) continue;
      related.push(key, ...difference.variables().filter((name) => !cells.get(name).isActive));
      return equal(first.variable.self.minus(second.variable.self), difference);
    }
  }
  return undefined;
}

/** That the loop goes on in an earlier iteration, where with these values it does not. */
export function prefixLemma(
  prefixes: readonly Prefix[],
  values: Valuation,
  budget: Budget,
): Formula | Undecided | undefined {
  for (const { length, at } of prefixes) {
    const count = values.of(length);
    for (let iteration = 0n; iteration < count; iteration++) {
      if (iteration === MAX_PREFIX) return LONG_PREFIX;
      budget.spend(8);
      const continued = at(iteration);
      if (!values.satisfies(continued)) return any(atLeast(iteration, length), continued);
    }
  }
  return undefined;
}
