import { type Budget, type Undecided, withinBudget } from "@x/base";
import type { Formula } from "../formula";
import type { Branch, Open } from "./branch";
import type { Cell, Clause, Question, Reasons } from "./cells";
import { congruenceLemma, envelopeLemma, nonLinearLemma, prefixLemma } from "./lemmas";
import { Limits } from "./limits";

/** How a search ends. After `solution`, the branch's point is one. */
export type Result = { readonly kind: "solution" | "none" } | Undecided;

/** How a case ends: with a solution, undecided, or with the reasons why it is empty. */
type Outcome = typeof SOLVED | Undecided | Reasons;

const SOLVED = { kind: "solution" } as const;

/** Splits that lie this far apart share a bit of {@link Reasons}. Only the outermost of them may clear it. */
const BITS = 30;

/**
 * Finds a small member of a domain, or proves that it has none.
 *
 * Only linear constraints go to the integer solver. Its point is then evaluated against everything else, and what
 * the point breaks is added, as constraints or as cases. So a solution is true of the whole problem, products
 * and wrap-around included, and the many conditions that never matter cost one evaluation each. A case that is empty
 * for reasons that don't include the latest split makes that split's other cases empty too, so they are skipped.
 *
 * @param branch Has assumed nothing. The caller resets it afterwards.
 * @param background More conditions, which probably play no part.
 * @param patience How many undecided cases to pass over in search of a solution.
 */
export function solve(
  branch: Branch,
  question: Question,
  background: readonly Clause[],
  budget: Budget,
  patience: number,
): Result {
  const outcome = withinBudget(() => new Search(branch, question, background, budget, patience).run());
  return typeof outcome === "number" ? { kind: "none" } : outcome;
}

class Search {
  readonly limits = new Limits();
  readonly related: string[] = [];
  depth = 0;

  constructor(
    readonly branch: Branch,
    readonly question: Question,
    readonly background: readonly Clause[],
    readonly budget: Budget,
    public patience: number,
  ) {}

  run(): Outcome {
    const { conditions } = this.question;
    for (let k = 0; k < conditions.length; k++) this.branch.assume(conditions[k]!, 0);
    return this.search(this.background);
  }

  /** @param background The conditions that have not been assumed yet. */
  search(background: readonly Clause[]): Outcome {
    const { branch, budget } = this;
    const { point, cells } = branch;
    for (let waiting = background; ; ) {
      budget.spend(2 + ((branch.active.length + branch.open.length + waiting.length) >> 1));
      const undecided = branch.settle(budget);
      if (undecided !== undefined) return undecided;
      if (branch.conflict !== undefined) return branch.conflict;

      // What needs no case split goes first.
      const disagreements = point.refresh();
      const broken: Clause[] = [];
      for (let k = 0; k < waiting.length; k++) if (!point.satisfies(waiting[k]!)) broken.push(waiting[k]!);
      if (broken.length > 0) waiting = waiting.filter((clause) => !broken.includes(clause));
      for (let k = 0; k < broken.length; k++) branch.assume(broken[k]!, 0);
      if (branch.isUnsettled) continue;

      const next = this.nextSplit();
      if (next === "assumed") continue;
      if (next !== undefined) return this.split(next, waiting);

      for (const [cell, twin] of disagreements) branch.assume(cells.clause(congruenceLemma(cell, twin)), 0);
      if (disagreements.length > 0) continue;

      const outcome = this.refine();
      if (outcome === undefined) continue;
      if (outcome.kind === "unknown") this.patience--;
      if (outcome.kind === "unknown" || outcome.kind === "solution") return outcome;
      const lemma = cells.clause(outcome);
      if (lemma.kind === "any") return this.split({ clause: lemma, reasons: 0 }, waiting);
      branch.assume(lemma, 0);
    }
  }

  /** The first disjunction that the point breaks. But those that the bounds leave at most one case are just assumed. */
  nextSplit(): Open | "assumed" | undefined {
    const { branch, limits } = this;
    const kept: Open[] = [];
    const forced: Open[] = [];
    let first = -1;
    for (let k = 0; k < branch.open.length; k++) {
      const open = branch.open[k]!;
      const { clause } = open;
      if (!branch.point.satisfies(clause)) {
        let { reasons } = open;
        let possible: Clause | undefined;
        let count = 0;
        for (let p = 0; p < clause.count && count < 2; p++) {
          const part = branch.cells.partOf(clause, p);
          if (limits.refutes(part)) reasons |= limits.reasons;
          else if (++count === 1) possible = part;
        }
        if (count === 0) branch.conflict = reasons;
        if (count === 1) forced.push({ clause: possible!, reasons });
        if (count < 2) continue;
        if (first < 0) first = kept.length;
      }
      kept.push(open);
    }
    branch.open = kept;
    for (let k = 0; k < forced.length; k++) branch.assume(forced[k]!.clause, forced[k]!.reasons);
    if (forced.length > 0 || branch.conflict !== undefined) return "assumed";
    return first < 0 ? undefined : kept.splice(first, 1)[0];
  }

  /** For a point that breaks nothing but definitions: a solution, a lemma to split on, or nothing if it assumed one. */
  refine(): Exclude<Outcome, Reasons> | Formula | undefined {
    const { branch } = this;
    const wrong: Cell[] = [];
    for (let k = 0; k < branch.active.length; k++) {
      const cell = branch.active[k]!;
      if (cell.kind === "floor" || !branch.point.isWrong(cell)) continue;
      if (cell.kind === "product" || cell.kind === "apply") wrong.push(cell);
      else if (cell.lemmas === 0) {
        branch.save(cell);
        cell.lemmas = 1;
        return branch.cells.axiomOf(cell).formula;
      }
    }
    if (wrong.length === 0) return this.brokenPrefix() ?? SOLVED;
    if (this.holdsWithTrueProducts()) return SOLVED;
    for (const cell of wrong) {
      const lemma = cell.kind === "product" ? envelopeLemma(branch, cell) : undefined;
      if (lemma === undefined) continue;
      branch.assume(branch.cells.clause(lemma.formula), lemma.reasons);
      return undefined;
    }
    return nonLinearLemma(branch, wrong, this.related);
  }

  /** Recomputes every defined variable, and keeps that point if it happens to satisfy the whole problem. */
  holdsWithTrueProducts(): boolean {
    const { point } = this.branch;
    const holds = (clause: Clause): boolean => point.satisfies(clause);
    const isSolution =
      point.refresh(true).length === 0 &&
      this.question.conditions.every(holds) &&
      this.background.every(holds) &&
      this.brokenPrefix() === undefined;
    if (!isSolution) point.refresh();
    return isSolution;
  }

  brokenPrefix(): Formula | Undecided | undefined {
    const { prefixes } = this.question;
    return prefixes.length === 0
      ? undefined
      : prefixLemma(prefixes, this.branch.point.toValuation(), this.budget);
  }

  split({ clause, reasons }: Open, waiting: readonly Clause[]): Outcome {
    const { branch, limits } = this;
    const depth = this.depth++;
    const own = 1 << (depth % BITS);
    const outer = depth >= BITS ? ~0 : ~own;
    const related = this.related.length;
    const mark = branch.mark();
    const tried: Open[] = [];
    let blame = reasons;
    let undecided: Undecided | undefined;
    for (let k = 0; k < clause.count; k++) {
      const part = branch.cells.partOf(clause, k);
      if (limits.refutes(part)) {
        blame |= limits.reasons;
        continue;
      }
      // This case need not cover the earlier ones again.
      for (const earlier of tried) branch.assume(branch.cells.negation(earlier.clause), earlier.reasons);
      branch.assume(part, own);
      const outcome = this.search(waiting);
      const isFinal =
        typeof outcome === "number"
          ? (outcome & own) === 0
          : outcome.kind === "solution" || this.patience < 0;
      if (isFinal) {
        this.depth--;
        return outcome;
      }
      branch.undo(mark);
      this.related.length = related;
      if (typeof outcome === "number") blame |= outcome & outer;
      else undecided = outcome as Undecided;
      if (part.kind === "nonnegative" || part.kind === "nonzero")
        tried.push({ clause: part, reasons: typeof outcome === "number" ? outcome & outer : own });
    }
    this.depth--;
    return undecided ?? blame;
  }
}
