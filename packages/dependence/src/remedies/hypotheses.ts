import type { Prover } from "@x/domain";
import type { Access } from "../nest";
import type { Conflict } from "../pairs";

/** Something about the contents of memory that would remove a conflict. Only its source knows what it says. */
export interface Hypothesis {
  readonly kind: "hypothesis";
}

/** What may be assumed about a loop's memory, where no check on its parameters helps. */
export interface HypothesisSource<A extends Access = Access> {
  /** Whether what is already proved about memory empties the conflict. */
  refutes(conflict: Conflict<A>, prover: Prover): boolean;
  /**
   * One that empties a conflict within one array.
   * @param mayBeInjective Whether it may say that an index array has no repeats.
   */
  forSubscripts(conflict: Conflict<A>, prover: Prover, mayBeInjective: boolean): Hypothesis | undefined;
  /** One that keeps these pairs of accesses, which have two bases, apart. */
  forPointers(pairs: readonly (readonly [A, A])[]): Hypothesis | undefined;
}
