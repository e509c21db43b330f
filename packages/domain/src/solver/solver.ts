import { Budget, type Undecided } from "@x/base";
import type { Domain } from "../domain";
import type { Formula } from "../formula";
import type { Terms } from "../terms";
import { Branch } from "./branch";
import { Cells } from "./cells";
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
const STEPS_FOR_HOME = 2000;

/** Answers questions over one set of variables, keeping what they have in common. */
export class Solver {
  readonly #branch: Branch;
  #isAtHome = false;

  /** @param common The facts that most questions have. */
  constructor(
    terms: Terms,
    readonly common: readonly Formula[],
  ) {
    this.#branch = new Branch(new Cells(terms));
  }

  /** What {@link Solver.answer} would say, without the point. */
  decide(request: Request): Solution["kind"] {
    const { kind } = this.#search(request, this.#share(request.budget));
    this.#branch.reset();
    return kind;
  }

  answer(request: Request): Solution {
    if (request.usesAllFacts) this.#goHome(request);
    const share = this.#share(request.budget);
    const result = this.#search(request, share);
    const values = result.kind === "solution" ? this.#branch.point.toValuation() : undefined;
    this.#branch.reset();
    if (result.kind === "unknown")
      return { kind: "unknown", reason: result.reason, outOfSteps: share.exhausted };
    return values === undefined ? { kind: "none" } : { kind: "solution", values };
  }

  /** Solves the common facts once. Searches that start from that point have little of them left to satisfy. */
  #goHome({ budget, patience }: Request): void {
    if (this.#isAtHome || this.common.length === 0) return;
    this.#isAtHome = true;
    const request = { parts: [], facts: this.common, usesAllFacts: true, patience, budget };
    if (this.#search(request, new Budget(STEPS_FOR_HOME, budget.unit, budget)).kind === "solution")
      this.#branch.resetToHere();
    else this.#branch.reset();
  }

  #share(budget: Budget): Budget {
    return new Budget(STEPS_PER_QUESTION, `${budget.unit} for one question`, budget);
  }

  #search({ parts, facts, usesAllFacts, patience }: Request, budget: Budget): Result {
    const branch = this.#branch;
    const question = branch.cells.question(parts);
    const clauses = branch.cells.clauses(facts);
    const background = usesAllFacts ? clauses : relevantFacts(branch, clauses, question.conditions);
    return solve(branch, question, background, budget, patience);
  }
}
