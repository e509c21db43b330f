import type { Budget, Polynomial, Undecided } from "@x/base";
import type { Prefix } from "../domain";
import { all, any, atLeast, equal, type Formula, not } from "../formula";
import type { Terms } from "../terms";
import { productLemma } from "./axioms";
import type { Branch } from "./branch";
import type { Cell, Line, Reasons } from "./cells";
import { Limits } from "./limits";
import { linearize } from "./linearize";
import type { Valuation } from "./valuation";

/** A formula that the point breaks, and that follows from some case splits. Most are true everywhere. */
export interface Lemma {
  readonly formula: Formula;
  readonly reasons: Reasons;
}

/** Lemmas that split cases, for one non-linear variable along one line of cases. */
const MAX_REFINEMENTS = 3;
/** Lemmas that need no split, likewise, and the largest bound that one uses. Larger ones are just the ends of types. */
const MAX_ENVELOPES = 3;
const MAX_CORNER = 2 ** 28;
/** Earlier iterations that are evaluated to confirm that a loop gets as far as a solution says. */
const MAX_PREFIX = 600n;

const NON_LINEAR: Undecided = { kind: "unknown", reason: "the conditions are not linear" };
const LONG_PREFIX: Undecided = { kind: "unknown", reason: "the loop's exit has no closed form" };

function operandsOf({ variable: { definition } }: Cell): readonly Polynomial[] {
  return "operands" in definition ? definition.operands : [];
}

/** Congruence: an operator gives equal results for equal operands. */
export function congruenceLemma(cell: Cell, twin: Cell): Formula {
  const differ = operandsOf(cell).map((operand, index) => not(equal(operand, operandsOf(twin)[index]!)));
  return any(equal(cell.variable.self, twin.variable.self), ...differ);
}

/**
 * What the bounds on a product's factors say of it: its sign, and what a wrong value breaks. Where a − a₀ and b − b₀ each keep one
 * sign, so does their product, which is linear in a·b. If a factor is fixed, that decides the product.
 */
export function envelopeLemma(branch: Branch, product: Cell, isWrong = true): Lemma | undefined {
  const { cells, point } = branch;
  const factors = cells.operandsOf(product) as readonly [Line, Line];
  // A product inside a factor has no bounds until it has had its own lemmas.
  for (const inner of factors[0].cells.concat(factors[1].cells)) {
    const lemma = inner.kind === "product" ? envelopeLemma(branch, inner, false) : undefined;
    if (lemma !== undefined) return lemma;
  }
  const { self } = product.variable;
  const limits = new Limits();
  const [first, second] = factors.map((factor) =>
    [-1, 1].map((side) => ({ side, at: side * limits.of(factor, side), reasons: limits.reasons })),
  );
  for (const [[low, high], other] of [
    [first!, factors[1]],
    [second!, factors[0]],
  ] as const) {
    if (low!.at === high!.at && (isWrong || !product.isActive))
      return {
        formula: equal(self, other.form.times(BigInt(low!.at))),
        reasons: low!.reasons | high!.reasons,
      };
  }
  const [least, leastOther] = [first![0]!, second![0]!];
  if (least.at >= 0 && leastOther.at >= 0 && product.low < 0)
    return { formula: atLeast(self, 0n), reasons: least.reasons | leastOther.reasons };
  if (!isWrong || product.envelopes >= MAX_ENVELOPES) return undefined;
  for (const a of first!) {
    for (const b of second!) {
      if (Math.max(Math.abs(a.at), Math.abs(b.at)) > MAX_CORNER) continue;
      const [a0, b0, sign] = [BigInt(a.at), BigInt(b.at), BigInt(a.side * b.side)];
      const [x, y] = factors.map((factor) => BigInt(point.of(factor)));
      if (sign * (BigInt(product.value) - a0 * y! - b0 * x! + a0 * b0) >= 0n) continue;
      branch.save(product);
      product.envelopes++;
      const rest = self
        .minus(factors[1].form.times(a0))
        .minus(factors[0].form.times(b0))
        .plus(a0 * b0);
      return { formula: atLeast(rest.times(sign), 0n), reasons: a.reasons | b.reasons };
    }
  }
  return undefined;
}

/**
 * Rules out the value that one of these products or applications has.
 * @param related The pairs of products whose difference has been stated on the way here, and the products that took.
 */
export function nonLinearLemma(
  branch: Branch,
  wrong: readonly Cell[],
  related: string[],
): Formula | Undecided {
  const difference = relateProducts(branch, related);
  if (difference !== undefined) return difference;
  const cell = wrong.reduce((a, b) => (b.lemmas < a.lemmas ? b : a));
  if (cell.lemmas >= MAX_REFINEMENTS) return NON_LINEAR;
  branch.save(cell);
  cell.lemmas++;
  const { point, cells } = branch;
  const { self } = cell.variable;
  const operands = operandsOf(cell);
  const values = cells.operandsOf(cell).map((operand: Line) => BigInt(point.of(operand)));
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

/** States the difference of two products as one product, whose sign says what neither says alone. */
function relateProducts({ active, cells }: Branch, related: string[]): Formula | undefined {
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
