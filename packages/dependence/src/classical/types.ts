import type { Polynomial } from "@x/base";

/** A loop whose counter takes the values 0, 1, …, trips − 1. */
export interface CountedLoop {
  readonly counter: string;
  /** Over symbols and outer counters; absent if unknown. An upper bound is enough for all but `peelLast`. */
  readonly trips?: Polynomial | undefined;
}

/** The loops around two accesses, outermost first. The first `common` of each list are the same loops. */
export interface LoopsOfPair {
  readonly source: readonly CountedLoop[];
  readonly sink: readonly CountedLoop[];
  readonly common: number;
}

/**
 * One dimension of two accesses. Each side is over the counters of its own loops, and over symbols, which have
 * the same value at both accesses. Subscripts do not wrap.
 */
export interface SubscriptPair {
  readonly source: Polynomial;
  readonly sink: Polynomial;
}

/** Whether a claim about a polynomial in the symbols is proved. `false` is always a safe answer. */
export type SignOracle = (value: Polynomial, claim: "nonnegative" | "nonzero") => boolean;

/** How the source's iteration of a loop compares with the sink's. */
export type Direction = "<" | "=" | ">";

/** One entry for each common loop, outermost first. `*` stands for all three directions. */
export type DirectionVector = readonly (Direction | "*")[];

/** The tests of Goff, Kennedy and Tseng, "Practical Dependence Testing" (PLDI 1991). */
export type ClassicalTest =
  | "empty loop"
  | "ZIV"
  | "strong SIV"
  | "weak-crossing SIV"
  | "weak-zero SIV (source)"
  | "weak-zero SIV (sink)"
  | "exact SIV"
  | "exact RDIV"
  | "symbolic RDIV"
  | "GCD"
  | "Banerjee"
  | "Delta";

/** What one test found. In its sentence, `i` is the source's iteration and `i′` the sink's. */
export interface TestStep {
  readonly test: ClassicalTest;
  readonly kind: "independent" | "possible";
  readonly explanation: string;
}

/** A test's proof that two subscripts are never equal. */
export interface Disproof extends TestStep {
  readonly kind: "independent";
}

/** ⌊dividend / divisor⌋. The divisor is 1 when the value is a polynomial. */
export interface SplitIteration {
  readonly dividend: Polynomial;
  readonly divisor: Polynomial;
}

/** What holds, in one loop, of every pair of iterations that touch the same element. */
export interface LevelFacts {
  readonly directions: readonly Direction[];
  /** The sink's iteration less the source's. */
  readonly distance?: Polynomial | undefined;
  /** One of the two is the first iteration, so peeling it leaves no dependence. */
  readonly peelFirst?: boolean;
  /** One of the two is the last iteration. */
  readonly peelLast?: boolean;
  /** Of two different iterations, one is at most this and the other is later. Splitting here leaves none carried. */
  readonly splitIteration?: SplitIteration | undefined;
}

/** The answer of a test on a subscript with one loop. */
export type SivResult = Disproof | (TestStep & LevelFacts & { readonly kind: "possible" });

/** The answer of a test on a subscript with several loops. */
export type MivResult =
  Disproof | (TestStep & { readonly kind: "possible"; readonly vectors: readonly DirectionVector[] });

/** The facts about one common loop, over all subscripts. */
export interface ClassicalLevel extends LevelFacts {
  /** No subscript mentions the loop. */
  readonly scalar: boolean;
}

/** The answer for two accesses. `steps` lists the tests in the order in which they ran. */
export type ClassicalResult =
  | { readonly kind: "independent"; readonly decidedBy: ClassicalTest; readonly steps: readonly TestStep[] }
  | {
      readonly kind: "possible";
      /** Covers every conflict, those in which the sink runs first included. */
      readonly vectors: readonly DirectionVector[];
      readonly levels: readonly ClassicalLevel[];
      /** The accesses may conflict within one iteration of all common loops. */
      readonly loopIndependent: boolean;
      readonly steps: readonly TestStep[];
    };
