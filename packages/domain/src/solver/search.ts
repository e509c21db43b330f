import { type Budget, type Undecided, withinBudget } from "@x/base";
import type { Branch, Open } from "./branch";
import { type Clause, type Question, type Reasons, SMALL_BOUND } from "./cells";
import { Limits } from "./limits";
import { Refiner, SOLVED } from "./refiner";

/** How a search ends. After `solution`, the branch's point is one. */
export type Result = { readonly kind: "solution" | "none" } | Undecided;

/** How a case ends: with a solution, undecided, or with the reasons why it is empty. */
type Outcome = typeof SOLVED | Undecided | Reasons;

/** Splits that lie this far apart share a bit of {@link Reasons}. Only the outermost of them may clear it. */
const BITS = 29;
/** The reason for what holds only if nothing wraps around. */
const NO_WRAP: Reasons = 1 << BITS;

/** How a search treats the cases in which a value wraps around. */
type Wrapping = "briefly" | "never" | "freely";

/** The rounds that a search may spend in such cases before the others get their turn. */
const WRAPPED_ROUNDS = 50;
const TOO_MUCH_WRAPPING: Undecided = { kind: "unknown", reason: "values wrap around" };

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
  const attempt = (wrapping: Wrapping): Outcome =>
    new Search(branch, question, background, budget, patience, wrapping).run();
  const outcome = withinBudget(() => {
    const first = attempt("briefly");
    if (first !== TOO_MUCH_WRAPPING) return first;
    // A bad early choice can be made up for by wrapping, in very many ways. Most sets have a member without.
    branch.reset();
    const second = attempt("never");
    if (typeof second === "number" ? (second & NO_WRAP) === 0 : second === SOLVED || patience === 0)
      return second;
    branch.reset();
    return attempt("freely");
  });
  return typeof outcome === "number" ? { kind: "none" } : outcome;
}

/** Whether it is a small bound on an active cell. Those cost little, and often fix a factor or its sign. */
function isBound({ kind, line }: Clause): boolean {
  if (line === undefined || line.cells.length !== 1 || kind === "nonzero") return false;
  return line.cells[0]!.isActive && Math.abs(line.constant) < SMALL_BOUND;
}

class Search {
  readonly limits = new Limits();
  readonly refiner: Refiner;
  depth = 0;
  /** How many values wrap around in this case, and how many rounds such cases have had. */
  wraps = 0;
  wrappedRounds = 0;

  constructor(
    readonly branch: Branch,
    readonly question: Question,
    readonly background: readonly Clause[],
    readonly budget: Budget,
    public patience: number,
    readonly wrapping: Wrapping,
  ) {
    this.refiner = new Refiner(branch, question, background, budget, patience > 0);
  }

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
      if (this.wraps > 0 && this.wrapping === "briefly" && ++this.wrappedRounds > WRAPPED_ROUNDS)
        return TOO_MUCH_WRAPPING;
      budget.spend(2 + ((branch.active.length + branch.open.length + waiting.length) >> 1));
      branch.settle(budget);
      if (branch.conflict !== undefined) return branch.conflict;

      // What needs no case split goes first.
      const disagreements = point.refresh();
      if (waiting.length > 0) waiting = this.assumeBroken(waiting);
      if (branch.isUnsettled) continue;

      const open = this.nextSplit();
      if (open === "assumed") continue;
      if (open !== undefined) return this.split(open, waiting, false);

      const next = this.refiner.refine(disagreements);
      if (next === undefined) continue;
      if (next.kind === "unknown") this.patience--;
      if (next.kind === "unknown" || next.kind === "solution") return next;
      const { clause } = next;
      const isWrap = next.kind === "wrap";
      if (isWrap && this.wrapping === "never") branch.assume(cells.partOf(clause, 0), NO_WRAP);
      else return this.split({ clause, reasons: 0 }, waiting, isWrap);
    }
  }

  /** Assumes the conditions that the point breaks, and returns the rest. */
  assumeBroken(waiting: readonly Clause[]): readonly Clause[] {
    const { branch } = this;
    let broken: Clause[] | undefined;
    for (let k = 0; k < waiting.length; k++) {
      if (!isBound(waiting[k]!) && branch.point.satisfies(waiting[k]!)) continue;
      broken ??= [];
      broken.push(waiting[k]!);
    }
    if (broken === undefined) return waiting;
    for (let k = 0; k < broken.length; k++) branch.assume(broken[k]!, 0);
    return waiting.filter((clause) => !broken.includes(clause));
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

  /** @param isWrap In all cases but the first, a value wraps around. */
  split({ clause, reasons }: Open, waiting: readonly Clause[], isWrap: boolean): Outcome {
    const { branch, limits, refiner, wraps } = this;
    const depth = this.depth++;
    const own = 1 << (depth % BITS);
    const outer = depth >= BITS ? ~0 : ~own;
    const related = refiner.related.length;
    const { prefixLemmas } = refiner;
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
      if (isWrap && k > 0) this.wraps = wraps + 1;
      const outcome = this.search(waiting);
      this.wraps = wraps;
      const isFinal =
        typeof outcome === "number"
          ? (outcome & own) === 0
          : outcome === SOLVED || outcome === TOO_MUCH_WRAPPING || this.patience < 0;
      if (isFinal) {
        this.depth--;
        return outcome;
      }
      branch.undo(mark);
      refiner.related.length = related;
      refiner.prefixLemmas = prefixLemmas;
      if (typeof outcome === "number") blame |= outcome & outer;
      else undecided = outcome as Undecided;
      if (part.kind === "nonnegative" || part.kind === "nonzero")
        tried.push({ clause: part, reasons: typeof outcome === "number" ? outcome & outer : own });
    }
    this.depth--;
    return undecided ?? blame;
  }
}
