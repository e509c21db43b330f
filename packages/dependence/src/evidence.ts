import { entryOf } from "@x/base";
import type { Domain, Prover, Valuation } from "@x/domain";
import { countersOf, haveOneBase } from "./exact/conflict";
import { directionVectors, type Vector } from "./exact/vectors";
import { findWitness, obscureVariables } from "./exact/witness";
import { type Access, commonLoops, type Nest } from "./nest";
import type { Conflict } from "./pairs";

/** A conflict that could be neither shown, excluded nor removed. */
export interface Doubt<A extends Access = Access> {
  readonly source: A;
  readonly sink: A;
  /** `subscript`: an address depends on data. `alias`: two pointers may overlap. */
  readonly cause: "subscript" | "alias" | "uncertain" | "undecided" | "budget";
  readonly detail?: string;
}

/** Once these steps are spent, on one conflict or on all, vectors say `*` where more work could have said more. */
const STEPS_FOR_VECTORS = 12_000;
const STEPS_FOR_ALL_VECTORS = 20_000;
/** Only a proof takes a direction off the list, and those that are found at all are found soon. */
const STEPS_FOR_A_DIRECTION = 1000;

/** Works out what a report shows of a conflict. */
export class Evidence<A extends Access> {
  #stepsLeft = STEPS_FOR_ALL_VECTORS;
  /** By the pairs of instances, which conflicts share. */
  readonly #witnesses = new Map<Domain, Valuation>();
  readonly #vectors = new Map<Domain, Vector[]>();

  constructor(
    readonly nest: Nest<A>,
    readonly prover: Prover,
    readonly isRealistic?: (source: A, sink: A, witness: Valuation) => boolean,
  ) {}

  /** `impossible` is a proof that only undefined executions have the conflict. */
  witness({ source, sink, pairs }: Conflict<A>): Valuation | Doubt<A> | "impossible" {
    if ([source, sink].some(({ isUncertain, bytes }) => isUncertain || bytes === undefined))
      return { source, sink, cause: "uncertain" };
    // Rows of two tables meet if the tables do, but a witness has no way to say that.
    if (!source.base.equals(sink.base) && (source.isIndirect || sink.isIndirect))
      return { source, sink, cause: "alias" };
    if (obscureVariables(this.nest, source, sink).length > 0) return { source, sink, cause: "subscript" };
    const found = findWitness(this.prover, this.nest, source, sink, pairs, this.#witnesses.get(pairs));
    if (found.kind === "none") return "impossible";
    if (found.kind === "unknown")
      return { source, sink, cause: found.outOfSteps ? "budget" : "undecided", detail: found.reason };
    this.#witnesses.set(pairs, found.values);
    if (this.isRealistic?.(source, sink, found.values) !== false) return found.values;
    return { source, sink, cause: "undecided", detail: "no input was found on which they meet" };
  }

  /** Over the common loops from the judged one inwards. `member` is one of the conflict's pairs. */
  vectors(conflict: Conflict<A>, member: Valuation | undefined): Vector[] {
    return entryOf(this.#vectors, conflict.pairs, () =>
      this.#findVectors(conflict, member ?? conflict.member),
    );
  }

  #findVectors(conflict: Conflict<A>, member: Valuation | undefined): Vector[] {
    const { source, sink, pairs, distance } = conflict;
    const loops = commonLoops(this.nest, source, sink);
    if (!haveOneBase(this.nest, source, sink)) return [loops.map((_, level) => (level === 0 ? "<" : "*"))];
    if (loops.length === 1 && typeof distance === "bigint") return [[distance]];
    const classical = distance === "open" ? undefined : conflict.classical?.();
    const distances =
      classical?.kind === "possible"
        ? classical.levels.map(({ distance }) => distance?.constant)
        : [undefined];
    if (distances.every((distance) => distance !== undefined)) return [distances];
    const prover = this.prover.limitedTo(Math.min(this.#stepsLeft, STEPS_FOR_VECTORS));
    const counters = loops.map((loop) => countersOf(this.nest, loop));
    const { vectors } = directionVectors(prover, pairs, counters, {
      member,
      isForward: true,
      steps: STEPS_FOR_A_DIRECTION,
    });
    this.#stepsLeft -= prover.budget.spent;
    return vectors.map((vector) => (vector[0] === "*" ? vector.with(0, "<") : vector));
  }
}
