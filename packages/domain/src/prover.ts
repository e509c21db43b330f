import { Budget, entryOf, type Polynomial, typeRange } from "@x/base";
import type { Domain } from "./domain";
import { atLeast, between, type Formula, keyOf, not, sizeOf, TRUE } from "./formula";
import type { Rewrite } from "./rewrite";
import { type Request, type Solution, Solver } from "./solver/solver";
import type { Terms } from "./terms";
import type { Scope } from "./variable";

/** Non-linear cases that a search for a point passes over before it gives up. */
const PATIENCE = 6;
/** Formulas of this many atoms, such as signs and ranges, come up again and again. Their answers are kept. */
const SHORT = 2;

/**
 * Answers questions about domains, given facts that always hold, within one budget.
 * @example
 * ```ts
 * import { Budget, Polynomial } from "@x/base";
 * import { equal, iterationsOf, less, Prover, Terms } from "@x/domain";
 *
 * // In for (k = 0; k < 10; k++), 3 * k is 27 once and never 28.
 * const terms = new Terms();
 * const loop = terms.loop("k");
 * const k = Polynomial.variable(loop.counter);
 * const iterations = iterationsOf(terms, loop, less(k, 10n));
 * const prover = new Prover(terms, [], new Budget(10_000));
 * console.log([27n, 28n].map((value) => prover.find(iterations, equal(k.times(3n), value)).kind).join());
 * // → solution,none
 * ```
 */
export class Prover {
  /** Shared with the provers that are made from this one. */
  #solver: Solver | undefined;
  /** Shared with those that know the same: by a domain and a short formula, whether they have a common point. */
  #answers: Map<Domain | Formula, Map<string, Solution["kind"]>> | undefined;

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
    const prover = this.#derive(this.facts, new Budget(steps, this.budget.unit, this.budget));
    this.#answers ??= new Map();
    prover.#answers = this.#answers;
    return prover;
  }

  #derive(facts: readonly Formula[], budget: Budget): Prover {
    const prover = new Prover(this.terms, facts, budget);
    prover.#solver = this.#sharedSolver();
    return prover;
  }

  #sharedSolver(): Solver {
    this.#solver ??= new Solver(this.terms, this.facts);
    return this.#solver;
  }

  #request(parts: Request["parts"], usesAllFacts: boolean, patience: number): Request {
    return { parts, facts: this.facts, usesAllFacts, patience, budget: this.budget };
  }

  #decide(parts: Request["parts"], patience: number): Solution["kind"] {
    const last = parts[1];
    if (parts.length !== 2 || !("kind" in last!) || sizeOf(last) > SHORT)
      return this.#sharedSolver().decide(this.#request(parts, false, patience));
    this.#answers ??= new Map();
    const known = entryOf(this.#answers, parts[0]!, () => new Map());
    const key = keyOf(last);
    let kind = known.get(key);
    if (kind === undefined || (kind === "unknown" && patience > 0)) {
      kind = this.#sharedSolver().decide(this.#request(parts, false, patience));
      if (kind !== "unknown" || !this.budget.exhausted) known.set(key, kind);
    }
    return kind;
  }

  /** A small point that lies in all of these and satisfies every fact. */
  find(...parts: (Domain | Formula)[]): Solution {
    return this.#sharedSolver().answer(this.#request(parts, true, PATIENCE));
  }

  /** Like {@link Prover.find} but quicker: the point may break facts that are about other variables. */
  sample(...parts: (Domain | Formula)[]): Solution {
    return this.#sharedSolver().answer(this.#request(parts, false, PATIENCE));
  }

  /** Like {@link Prover.sample}, for a caller that hopes for a proof: it stops at the first case that it can't decide. */
  challenge(...parts: (Domain | Formula)[]): Solution {
    return this.#sharedSolver().answer(this.#request(parts, false, 0));
  }

  /** True only if a point that lies in all of these was found. */
  admits(...parts: (Domain | Formula)[]): boolean {
    return this.#decide(parts, PATIENCE) === "solution";
  }

  /** True only if it is proved that no point lies in all of these. */
  excludes(...parts: (Domain | Formula)[]): boolean {
    return this.#decide(parts, 0) === "none";
  }

  /** True only if the claim is proved for every point of the domain. */
  proves(claim: Formula, domain: Domain | Formula = TRUE): boolean {
    return claim === TRUE || this.excludes(domain, not(claim));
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
