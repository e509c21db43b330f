import { Budget, type Undecided } from "@x/base";
import type { Domain } from "../domain";
import type { Formula } from "../formula";
import type { Terms } from "../terms";
import { Branch } from "./branch";
import { Cells, type Clause, type Question } from "./cells";
import type { Example } from "./point";
import { relevantFacts } from "./relevance";
import { type Result, solve } from "./search";
import type { Valuation } from "./valuation";

/** A member of a set, the proof that it has none, or neither. */
export type Solution =
  | { readonly kind: "solution"; readonly values: Valuation }
  | { readonly kind: "none" }
  | (Undecided & { /** Whether more steps might decide it. */ readonly outOfSteps?: boolean });

/** A question, and how hard to try. */
export interface Request {
  /** What the point must lie in. */
  readonly parts: readonly (Domain | Formula)[];
  readonly facts: readonly Formula[];
  /** Otherwise the point may break facts that are about other variables. */
  readonly usesAllFacts: boolean;
  /** Non-linear cases that the search passes over before it gives up. */
  readonly patience: number;
  readonly budget: Budget;
}

/** So that one hard question leaves steps for the others. */
const STEPS_PER_QUESTION = 30_000;
const WARM_START_STEPS = 2000;
const EXAMPLES = 4;

/** Answers questions over one set of variables, keeping what they have in common. */
export class Solver {
  readonly #branch: Branch;
  /** The latest points that were found or recalled, newest first. */
  readonly #examples: Example[] = [];
  #hasWarmStart = false;

  /** @param common The facts that most questions have. */
  constructor(
    terms: Terms,
    readonly common: readonly Formula[],
  ) {
    this.#branch = new Branch(new Cells(terms));
  }

  /** What {@link Solver.answer} would say, without the point. So any member will do, and an old one is tried first. */
  decide(request: Request): Solution["kind"] {
    const { kind } = this.#search(request, this.#share(request.budget), true);
    this.#branch.reset();
    return kind;
  }

  answer(request: Request): Solution {
    if (request.usesAllFacts) this.#findWarmStart(request);
    const share = this.#share(request.budget);
    const result = this.#search(request, share);
    this.#branch.reset();
    if (result.kind === "unknown")
      return { kind: "unknown", reason: result.reason, outOfSteps: share.exhausted };
    if (result.kind === "none") return { kind: "none" };
    return { kind: "solution", values: this.#branch.point.toValuation(this.#examples[0]!) };
  }

  /** Solves the common facts once. Searches that start from that point have little of them left to satisfy. */
  #findWarmStart({ budget, patience }: Request): void {
    if (this.#hasWarmStart || this.common.length === 0) return;
    this.#hasWarmStart = true;
    const request = { parts: [], facts: this.common, usesAllFacts: true, patience, budget };
    if (this.#search(request, new Budget(WARM_START_STEPS, budget.unit, budget)).kind === "solution")
      this.#branch.resetToHere();
    else this.#branch.reset();
  }

  #share(budget: Budget): Budget {
    return new Budget(STEPS_PER_QUESTION, `${budget.unit} for one question`, budget);
  }

  #search({ parts, facts, usesAllFacts, patience }: Request, budget: Budget, takesAny = false): Result {
    const branch = this.#branch;
    const question = branch.cells.question(parts);
    const clauses = branch.cells.clauses(facts);
    const background = usesAllFacts ? clauses : relevantFacts(branch, clauses, question.conditions);
    if (takesAny && this.#recall(question, background, budget)) return { kind: "solution" };
    branch.prefersSmall = !takesAny && patience > 0;
    const result = solve(branch, question, background, budget, patience);
    if (result.kind === "solution" && this.#examples.unshift(branch.point.toExample()) > EXAMPLES)
      this.#examples.pop();
    return result;
  }

  /** Whether a point that an earlier search found is in this set too. */
  #recall({ conditions, prefixes }: Question, background: readonly Clause[], budget: Budget): boolean {
    const examples = this.#examples;
    if (prefixes.length > 0 || examples.length === 0) return false;
    const clauses = background.concat(conditions);
    for (let k = 0; k < examples.length; k++) {
      budget.charge(1);
      if (!this.#branch.point.holdsAt(examples[k]!, clauses)) continue;
      if (k > 0) examples.unshift(examples.splice(k, 1)[0]!);
      return true;
    }
    return false;
  }
}
