import { type Budget, Polynomial, type Undecided, withinBudget } from "@x/base";
import type { Domain, Prefix } from "../domain";
import { all, any, atLeast, equal, type Formula, isAtom, not } from "../formula";
import type { Terms } from "../terms";
import { compute, type Variable } from "../variable";
import { axiomOf, productLemma, rangeAxiom } from "./axioms";
import { Branch } from "./branch";
import { linearize } from "./linearize";
import { Valuation } from "./valuation";

/** A member of a set, the proof that it has none, or neither. */
export type Solution =
  | { readonly kind: "solution"; readonly values: Valuation }
  | { readonly kind: "none" }
  | (Undecided & { /** Whether more steps might decide it. */ readonly outOfSteps?: boolean });

/** Lemmas for one non-linear variable along one line of cases. */
const MAX_REFINEMENTS = 3;
/** Earlier iterations that are evaluated to confirm that a loop gets as far as a solution says. */
const MAX_PREFIX = 600n;

const NONE: Solution = { kind: "none" };
const NON_LINEAR: Undecided = { kind: "unknown", reason: "the conditions are not linear" };
const LONG_PREFIX: Undecided = { kind: "unknown", reason: "the loop's exit has no closed form" };

/**
 * Finds a small member of a domain, or proves that it has none.
 *
 * Only linear constraints go to the integer solver. Its point is then evaluated against everything else, and what
 * the point breaks is added, as constraints or as cases. So a solution is true of the whole problem, products
 * and wrap-around included, and the many conditions that never matter cost one evaluation each.
 *
 * @param background More conditions, which probably play no part.
 * @param patience How many undecided cases to pass over in search of a solution. After one, no proof is possible.
 */
export function solve(
  terms: Terms,
  domain: Domain,
  background: readonly Formula[],
  budget: Budget,
  patience: number,
): Solution {
  const solution = withinBudget(() => {
    const branch = new Branch(terms);
    branch.assume(domain.condition);
    return search(branch, background, {
      formulas: [domain.condition, ...background],
      prefixes: domain.prefixes,
      budget,
      patience,
    });
  });
  return solution.kind === "unknown" ? { ...solution, outOfSteps: budget.exhausted } : solution;
}

/** What all the cases of one search share. */
interface Search {
  readonly formulas: readonly Formula[];
  readonly prefixes: readonly Prefix[];
  readonly budget: Budget;
  patience: number;
}

function search(branch: Branch, waiting: readonly Formula[], state: Search): Solution {
  const { prefixes, budget } = state;
  let point = new Valuation(branch.terms, branch.point);
  let rest = waiting;
  for (;;) {
    budget.spend(2 + ((branch.active.length + branch.open.length + rest.length) >> 1));
    if (branch.isUnsettled) {
      const isFeasible = branch.settle(budget);
      if (isFeasible !== true) return isFeasible === false ? NONE : isFeasible;
      point = new Valuation(branch.terms, branch.point);
    }

    // What needs no case split goes first.
    const direct = [...outOfRange(branch, point), ...disagreements(branch, point)];
    const broken = rest.filter((formula) => !point.satisfies(formula));
    if (broken.length > 0) rest = rest.filter((formula) => !broken.includes(formula));
    for (const formula of [...direct, ...broken]) branch.assume(formula);
    if (branch.isUnsettled) continue;

    const index = branch.open.findIndex((formula) => !point.satisfies(formula));
    if (index >= 0) {
      const [disjunction] = branch.open.splice(index, 1);
      return splitCases(branch, disjunction!, rest, state);
    }

    const linear = linearLemma(branch, point);
    const isGuess = linear === undefined && branch.active.some((variable) => isWrong(variable, point));
    const lucky = isGuess ? withTrueProducts(branch, state) : undefined;
    if (lucky !== undefined) return { kind: "solution", values: lucky };
    const lemma = linear ?? nonLinearLemma(branch, point) ?? prefixLemma(prefixes, point, budget);
    if (lemma === undefined) return { kind: "solution", values: point };
    if (lemma.kind === "unknown") {
      state.patience--;
      return lemma;
    }
    if (lemma.kind === "any") return splitCases(branch, lemma, rest, state);
    branch.assume(lemma);
  }
}

/** The point with every defined variable recomputed, if that happens to satisfy the whole problem. */
function withTrueProducts(branch: Branch, { formulas, prefixes, budget }: Search): Valuation | undefined {
  const free = branch.active.filter(
    ({ definition }) =>
      !("operands" in definition) || (definition.kind === "apply" && !definition.operator.compute),
  );
  const values = new Valuation(
    branch.terms,
    new Map(free.map(({ name }) => [name, branch.point.get(name)!])),
  );
  const isSolution =
    disagreements(branch, values).next().done && formulas.every((formula) => values.satisfies(formula));
  return isSolution && prefixLemma(prefixes, values, budget) === undefined ? values : undefined;
}

function splitCases(
  branch: Branch,
  disjunction: Formula,
  waiting: readonly Formula[],
  state: Search,
): Solution {
  let outcome: Solution = NONE;
  const parts = isAtom(disjunction) ? [disjunction] : disjunction.parts;
  for (const part of parts) {
    const next = part === parts.at(-1) ? branch : branch.copy();
    next.assume(part);
    const result = search(next, waiting, state);
    if (result.kind === "solution" || (result.kind === "unknown" && state.patience < 0)) return result;
    if (result.kind === "unknown") outcome = result;
    // Later cases need not cover this one again.
    if (part.kind === "nonnegative" || part.kind === "nonzero") branch.assume(not(part));
  }
  return outcome;
}

function* outOfRange({ active }: Branch, point: Valuation): Generator<Formula> {
  for (const variable of active) {
    const value = point.value(variable.name);
    const { min, max } = variable.range;
    if ((min !== undefined && value < min) || (max !== undefined && value > max)) yield rangeAxiom(variable);
  }
}

/** Congruence: an operator gives equal results for equal operands. */
function* disagreements({ active, terms }: Branch, point: Valuation): Generator<Formula> {
  for (const variable of active) {
    const twin = point.twinOf(variable);
    if (twin === undefined || point.value(twin) === point.value(variable.name)) continue;
    const [ours, theirs] = [variable, terms.get(twin)].map(({ definition }) =>
      definition.kind === "apply" ? definition.operands : [],
    );
    const differ = ours!.map((operand, index) => not(equal(operand, theirs![index]!)));
    yield any(equal(Polynomial.variable(variable.name), Polynomial.variable(twin)), ...differ);
  }
}

function isWrong({ name, definition }: Variable, point: Valuation): boolean {
  const value = compute(definition, point.value);
  return value !== undefined && value !== point.value(name);
}

function linearLemma(branch: Branch, point: Valuation): Formula | undefined {
  for (const variable of branch.active) {
    const { kind } = variable.definition;
    if (kind === "product" || kind === "apply" || kind === "floor") continue;
    if (branch.refinements.has(variable.name) || !isWrong(variable, point)) continue;
    branch.refinements.set(variable.name, 1);
    return axiomOf(branch.terms, variable);
  }
  return undefined;
}

function nonLinearLemma(branch: Branch, point: Valuation): Formula | Undecided | undefined {
  const roundsOf = ({ name }: Variable): number => branch.refinements.get(name) ?? 0;
  const wrong = branch.active.filter(
    (variable) => ["product", "apply"].includes(variable.definition.kind) && isWrong(variable, point),
  );
  if (wrong.length === 0) return undefined;
  const related = relateProducts(branch);
  if (related !== undefined) return related;
  const variable = wrong.reduce((a, b) => (roundsOf(b) < roundsOf(a) ? b : a));
  const rounds = roundsOf(variable);
  if (rounds >= MAX_REFINEMENTS) return NON_LINEAR;
  branch.refinements.set(variable.name, rounds + 1);
  const { definition } = variable;
  const self = Polynomial.variable(variable.name);
  if (definition.kind === "product") {
    const [a, b] = definition.operands;
    return productLemma(self, [a, b], rounds === 0 ? [0n, 0n] : [point.of(a), point.of(b)]);
  }
  const operands = definition.kind === "apply" ? definition.operands : [];
  const pinned = operands.map((operand) => equal(operand, point.of(operand)));
  return any(all(...pinned, equal(self, compute(definition, point.value)!)), ...pinned.map(not));
}

/** n·a − n·b = n·(a − b), and (a + c)·a − (b + c)·b = (a + b + c)·(a − b). */
function differenceOf(
  terms: Terms,
  [m, a]: readonly [Polynomial, Polynomial],
  [n, b]: readonly [Polynomial, Polynomial],
): Polynomial | undefined {
  if (m.equals(n)) return linearize(terms, n.times(a.minus(b)));
  return m.minus(a).equals(n.minus(b)) ? terms.product(m.plus(b), a.minus(b)) : undefined;
}

/** States the difference of two products as one product, whose sign says what neither says alone. */
function relateProducts({ active, refinements, terms }: Branch): Formula | undefined {
  const products = active.flatMap(({ name, definition }) =>
    definition.kind === "product" && !refinements.has(`derived ${name}`)
      ? [{ name, operands: definition.operands }]
      : [],
  );
  for (const [index, first] of products.entries()) {
    for (const second of products.slice(index + 1)) {
      const key = `${first.name} ${second.name}`;
      const difference = refinements.has(key)
        ? undefined
        : differenceOf(terms, first.operands, second.operands);
      if (difference === undefined) continue;
      refinements.set(key, 1);
      for (const name of difference.variables()) {
        if (!active.includes(terms.get(name))) refinements.set(`derived ${name}`, 1);
      }
      return equal(Polynomial.variable(first.name).minus(Polynomial.variable(second.name)), difference);
    }
  }
  return undefined;
}

function prefixLemma(
  prefixes: readonly Prefix[],
  point: Valuation,
  budget: Budget,
): Formula | Undecided | undefined {
  for (const { length, at } of prefixes) {
    const count = point.of(length);
    for (let iteration = 0n; iteration < count; iteration++) {
      if (iteration === MAX_PREFIX) return LONG_PREFIX;
      budget.spend(8);
      const continued = at(iteration);
      if (!point.satisfies(continued)) return any(atLeast(iteration, length), continued);
    }
  }
  return undefined;
}
