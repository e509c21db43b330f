import { Budget, type Polynomial } from "@x/base";
import type { Domain } from "./domain";
import { atLeast, between, FALSE, type Formula, not, TRUE } from "./formula";
import { typeRange } from "./interval";
import { Branch } from "./solver/branch";
import { Cells, type Clause } from "./solver/cells";
import { relevantFacts } from "./solver/relevance";
import { type Solution, solve } from "./solver/solve";
import type { Rewrite, Terms } from "./terms";
import type { Scope } from "./variable";

/** So that one hard question leaves steps for the others. */
const STEPS_PER_QUESTION = 30_000;
/** Non-linear cases that a search for a point passes over before it gives up. */
const PATIENCE = 6;

/** Answers questions about domains, given facts that always hold, within one budget. */
export class Prover {
  /** Shared with the provers that are made from this one. */
  #branch: Branch | undefined;
  #clauses: readonly Clause[] | undefined;

  constructor(
    readonly terms: Terms,
    readonly facts: readonly Formula[],
    readonly budget: Budget,
  ) {}

  /** A prover that knows more. */
  given(...facts: readonly Formula[]): Prover {
    return facts.length === 0 ? this : this.#derive(this.facts.concat(facts), this.budget);
  }

  /** A prover that knows nothing. */
  withoutFacts(): Prover {
    return this.#derive([], this.budget);
  }

  /** A prover that may spend only some of the steps that are left. */
  limitedTo(steps: number): Prover {
    return this.#derive(this.facts, new Budget(steps, this.budget.unit, this.budget));
  }

  #derive(facts: readonly Formula[], budget: Budget): Prover {
    const prover = new Prover(this.terms, facts, budget);
    prover.#branch = this.#sharedBranch();
    return prover;
  }

  #sharedBranch(): Branch {
    this.#branch ??= new Branch(new Cells(this.terms));
    return this.#branch;
  }

  /** A small point that lies in all of these and satisfies every fact. */
  find(...parts: (Domain | Formula)[]): Solution {
    return this.#solve(parts, true, PATIENCE);
  }

  /** Like {@link Prover.find} but quicker: the point may break facts that are about other variables. */
  sample(...parts: (Domain | Formula)[]): Solution {
    return this.#solve(parts, false, PATIENCE);
  }

  /** True only if a point that lies in all of these was found. */
  admits(...parts: (Domain | Formula)[]): boolean {
    return this.#solve(parts, false, PATIENCE).kind === "solution";
  }

  /** True only if it is proved that no point lies in all of these. */
  excludes(...parts: (Domain | Formula)[]): boolean {
    return this.challenge(...parts).kind === "none";
  }

  /** Tries to prove that no point lies in all of these, and stops at the first point or case that stands in the way. */
  challenge(...parts: (Domain | Formula)[]): Solution {
    return this.#solve(parts, false, 0);
  }

  #solve(parts: readonly (Domain | Formula)[], usesAllFacts: boolean, patience: number): Solution {
    const branch = this.#sharedBranch();
    const { cells } = branch;
    const question = cells.question(parts);
    this.#clauses ??= this.facts.map((fact) => cells.clause(fact));
    const facts = usesAllFacts ? this.#clauses : relevantFacts(branch, this.#clauses, question.conditions);
    const share = new Budget(STEPS_PER_QUESTION, `${this.budget.unit} for one question`, this.budget);
    return solve(branch, question, facts, share, patience);
  }

  /** True only if the claim is proved for every point of the domain. */
  proves(claim: Formula, domain: Domain | Formula = TRUE): boolean {
    return claim === TRUE || this.excludes(domain, claim === FALSE ? TRUE : not(claim));
  }

  /** Turns floor divisions of what is never negative within the domain into C's, which are shorter to write. */
  truncator(domain: Domain | Formula): Rewrite {
    return this.terms.rewriter(({ definition }, rewrite) =>
      definition.kind === "floor" && this.proves(atLeast(definition.operands[0], 0n), domain)
        ? this.terms.quotient(rewrite(definition.operands[0]), definition.operands[1])
        : undefined,
    );
  }

  /** Drops the wrap-arounds that don't happen, and the choices that go one way, within the domain. */
  simplifier(domain: Domain | Formula, onlyInside?: Scope): Rewrite {
    return this.terms.rewriterIn(onlyInside, ({ definition }, rewrite): Polynomial | undefined => {
      if (definition.kind === "wrap") {
        const exact = rewrite(definition.operands[0]);
        const { min, max } = typeRange(definition.width, definition.signedness);
        return this.proves(between(min, exact, max), domain) ? exact : undefined;
      }
      if (definition.kind === "quotient" && (definition.operands[1].constant ?? 0n) > 0n) {
        const dividend = rewrite(definition.operands[0]);
        const isFloor = this.proves(atLeast(dividend, 0n), domain);
        return isFloor ? this.terms.floor(dividend, definition.operands[1].constantTerm) : undefined;
      }
      if (definition.kind !== "choice" && definition.kind !== "min" && definition.kind !== "max")
        return undefined;
      const [a, b] = definition.operands;
      const [first, second] =
        definition.kind === "choice"
          ? [definition.condition, not(definition.condition)]
          : definition.kind === "max"
            ? [atLeast(a, b), atLeast(b, a)]
            : [atLeast(b, a), atLeast(a, b)];
      return this.proves(first, domain) ? rewrite(a) : this.proves(second, domain) ? rewrite(b) : undefined;
    });
  }
}
