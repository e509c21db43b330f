import { entryOf, once } from "@x/base";
import {
  atomsOf,
  type Domain,
  FALSE,
  type Formula,
  intersect,
  keyOf,
  type Prover,
  type Solution,
  TRUE,
  type Valuation,
} from "@x/domain";
import type { ClassicalResult } from "./classical/types";
import { countersOf, factsOfPair, later, secondDomain, sharesByte } from "./exact/conflict";
import type { Access, Nest } from "./nest";
import { ClassicalTier } from "./shapes";

/** Two accesses that were not proved apart, with the source in an earlier iteration than the sink. */
export interface Conflict<A extends Access = Access> {
  readonly source: A;
  readonly sink: A;
  /** The pairs of instances that conflict. Conflicts of one loop that have the same pairs mostly share this object. */
  readonly pairs: Domain;
  /** One of the pairs, which may break what is known on entry to the loop. */
  readonly member?: Valuation;
  /** In the judged loop, if the addresses make it a constant. With `open`, the classical tests would find none either. */
  readonly distance?: bigint | "open";
  /** What the classical tests say, where they apply. They run when this is first called. */
  classical?(): ClassicalResult | undefined;
  /** The solver steps that it took to find that the set may have a member. Later questions about it cost as much. */
  readonly cost?: number;
  /** The solver could not tell whether it has one. */
  readonly isUndecided?: boolean;
}

/** What is known of a set of pairs that may not be empty. */
interface Finding {
  readonly pairs: Domain;
  readonly found: Solution;
  readonly cost: number;
}

/** What a pair costs before the solver is asked, so that the budget bounds their number too. */
const STEPS_FOR_A_PAIR = 20;

/** Step limit for the query that uses no-overflow facts. It succeeds early or not at all. */
const STEPS_WITH_FACTS = 1000;

/** The classical tests suit addresses with products, but not once they have left this many in a row to the solver. */
const MAX_MISSES = 4;

/** Whether the classical tests leave room for this direction in the outermost loop. */
function mayLead(result: ClassicalResult | undefined, direction: "<" | ">"): boolean {
  return (
    result === undefined ||
    (result.kind === "possible" &&
      result.vectors.some((vector) => vector[0] === direction || vector[0] === "*"))
  );
}

/** Tests pairs of accesses with one base. Pairs with the same domains and the same gap are tested once. */
export class PairTester<A extends Access> {
  readonly #findings = new Map<Domain, Map<Domain, Map<string, Finding | "apart">>>();
  readonly #exclusive = new Map<Domain, Map<Domain, boolean>>();
  readonly #tier: ClassicalTier;
  #misses = 0;

  constructor(
    readonly nest: Nest<A>,
    readonly prover: Prover,
  ) {
    this.#tier = new ClassicalTier(nest, prover);
  }

  /** Whether no run of the loop has an instance in each of the domains. */
  areExclusive(first: Domain, other: Domain): boolean {
    const known = entryOf(this.#exclusive, first, () => new Map());
    return entryOf(known, other, () => this.prover.excludes(first, secondDomain(this.nest, other)));
  }

  /** The conflict of two accesses. `apart` holds at any place in memory; `undefined` only where they are. */
  test(source: A, sink: A): Conflict<A> | "apart" | undefined {
    const { nest, prover } = this;
    prover.budget.charge(STEPS_FOR_A_PAIR);
    const overlap = sharesByte(nest, source, sink);
    const distance = this.#distance(overlap);
    if (overlap === FALSE || (typeof distance === "bigint" && distance <= 0n)) return "apart";
    const classical = once(() => (prover.budget.exhausted ? undefined : this.#tier.test(source, sink)));
    const bySink = entryOf(this.#findings, source.domain, () => new Map());
    const finding = entryOf<string, Finding | "apart">(
      entryOf(bySink, sink.domain, () => new Map()),
      `${source.scope?.counter} ${sink.scope?.counter} ${sink.isInExitTest === true} ${keyOf(overlap)}`,
      () => this.#find(source, sink, overlap, classical),
    );
    if (finding === "apart") return finding;
    const { pairs, found, cost } = finding;
    const member = found.kind === "solution" ? found.values : undefined;
    const isUndecided = found.kind === "unknown" && found.outOfSteps === true;
    if (!isUndecided && !this.#isDefined(source, sink, pairs, member)) return undefined;
    return { source, sink, pairs, member, distance, classical, cost, isUndecided };
  }

  #distance(overlap: Formula): Conflict["distance"] {
    const { terms, loop } = this.nest;
    if (overlap === TRUE) return "open";
    if (overlap.kind !== "zero" || overlap.form.degree > 1) return undefined;
    if (overlap.form.mentions((name) => terms.get(name).definition.kind !== "counter")) return "open";
    // An equation s·k − s·k′ + c = 0 has been divided by s.
    const [first, other] = countersOf(this.nest, loop);
    return overlap.form.minus(first).plus(other).constant;
  }

  /** The classical tests go first where they are likely to be quicker, and otherwise only if the solver fails. */
  #find(
    source: A,
    sink: A,
    overlap: Formula,
    classical: () => ClassicalResult | undefined,
  ): Finding | "apart" {
    const { nest, prover } = this;
    const isApart = (): boolean =>
      !mayLead(this.#tier.known(sink, source), ">") || !mayLead(classical(), "<");
    if (this.#misses < MAX_MISSES && atomsOf(overlap).some(({ form }) => form.degree > 1)) {
      this.#misses = isApart() ? 0 : this.#misses + 1;
      if (this.#misses === 0) return "apart";
    }
    const pairs = intersect(later(nest, sink), overlap, source.domain, secondDomain(nest, sink.domain));
    const before = prover.budget.spent;
    const found = prover.challenge(pairs);
    const cost = prover.budget.spent - before;
    return found.kind === "none" || (found.kind === "unknown" && isApart())
      ? "apart"
      : { pairs, found, cost };
  }

  /** Whether a defined execution may have one of the pairs. */
  #isDefined(source: A, sink: A, pairs: Domain, member: Valuation | undefined): boolean {
    const facts = factsOfPair(this.nest, source, sink);
    if (facts.length === 0 || (member !== undefined && facts.every((fact) => member.satisfies(fact))))
      return true;
    return !this.prover
      .given(...facts)
      .limitedTo(STEPS_WITH_FACTS)
      .excludes(pairs);
  }
}
