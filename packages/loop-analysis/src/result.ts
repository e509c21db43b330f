import type { Polynomial } from "@x/base";
import type { Doubt, ReductionOperator, Separation, Vector } from "@x/dependence";
import type { FunctionFacts, IrAccess, PlacedObstacle } from "@x/dependence/ir";
import type { Formula } from "@x/domain";
import type { DebugType, Instruction, Local, Value } from "@x/ir";
import type { LoopContext } from "./context";
import type { Heading, OutlinedLoop } from "./outline";
import type { Position } from "./places";
import type { EntryCondition } from "./variables/entry-checks";
import type { AccessPath, Holder } from "./variables/holder";
import type { Section } from "./variables/sections";
import type { Witness } from "./witness/types";

/** A function's loops. The IR in the result belongs to `facts.prepared`: small callees inlined, and locals promoted. */
export interface FunctionAnalysis {
  readonly facts: FunctionFacts;
  /** In source order, each before those nested in it. */
  readonly loops: readonly LoopAnalysis[];
}

/** The first of these that applies. */
export type Verdict = "parallel" | "conditional" | "carried" | "unknown";

/** What is found about one loop. */
export interface LoopAnalysis extends OutlinedLoop {
  readonly verdict: Verdict;
  /** The accesses, the terms of every polynomial here, and their holders. Undefined for a loop that is not analysed. */
  readonly context: LoopContext | undefined;
  /** Entries into the body. */
  readonly tripCount: Polynomial | undefined;
  /** The branches that leave it, but for those that end the process with an error. */
  readonly exits: number;
  /** Whether it or a callee has such a branch. Run in parallel, another iteration than the first to fail may be the one that takes it. */
  readonly mayFail: boolean;
  /** For a `parallel` or `conditional` loop: it is so in this program, and another caller could change that. */
  readonly restsOnCallers: boolean;
  /** Locals declared outside the loop that each iteration writes before it reads, and that are dead afterwards. */
  readonly private: readonly Local[];
  /** The one that the exit tests comes first. */
  readonly inductions: readonly Induction[];
  /** Locals declared outside the loop that each iteration changes and puts back. */
  readonly restored: readonly Local[];
  /** Empty unless the verdict is `conditional`. */
  readonly requires: readonly Requirement[];
  readonly reasons: readonly Reason[];
  readonly dependences: readonly Dependence[];
  readonly suggestions: readonly Suggestion[];
  /** Memory accesses in one run of the loop, if every trip count in the nest is a constant. */
  readonly work: bigint | undefined;
}

/** A variable whose value follows from the iteration number. */
export interface Induction {
  readonly local: Local;
  readonly phi: Instruction;
  /** Its value at the start of an iteration. */
  readonly form: Polynomial;
  /** What each iteration adds, in elements for a pointer. Undefined if that is not the same in each. */
  readonly step: Polynomial | undefined;
  readonly liveAfter: boolean;
  /** It is a sum that has no other use in the loop, and so a reduction too. */
  readonly accumulates: boolean;
  /**
   * For the variable that the exit tests: why (bound − first) / step, in its own type, might not be the loop's count.
   * It is `narrow`er than `int`, it or its bound is `converted` for the test, or it or that difference `wraps` around.
   */
  readonly miscount: "narrow" | "converted" | "wraps" | undefined;
}

/** A promoted local, or in IR without variables an SSA value. */
export interface ScalarStorage {
  readonly kind: "scalar";
  readonly local: Local | undefined;
  readonly value: Value | undefined;
}

/** Part of an object in memory. */
export interface MemoryStorage {
  readonly kind: "memory";
  /** All those of the loop that go to it. They have one `origin`, the IR pointer to the object. */
  readonly accesses: readonly IrAccess[];
  readonly section: Section;
}

/** An array whose updated elements no section is known to hold. Each update must be atomic. */
export interface ScatteredStorage {
  readonly kind: "scattered";
  readonly array: ArrayReference;
  /** All the loop's accesses to the array: the load and the store of each update. */
  readonly accesses: readonly IrAccess[];
}

/** A condition to test just before the loop. */
export interface Check {
  readonly kind: "check";
  /** In the terms of the loop's model. */
  readonly condition: Formula;
  /** The same in the source's variables, with its loads guarded. */
  readonly onEntry: EntryCondition;
  /** Given if the condition is that two ranges of bytes are apart, or is a part of that. */
  readonly separation: Separation<IrAccess> | undefined;
}

/** An accumulation whose running value has no other use in the loop. */
export interface Reduction {
  readonly kind: "reduction";
  /** `argmin` and `argmax`: the variable is the place of the best key, as in `if (a[i] > a[best]) best = i`. */
  readonly operator: ReductionOperator | "argmin" | "argmax";
  /** Whether floating-point operations would be reordered. */
  readonly reorders: boolean;
  readonly storage: ScalarStorage | MemoryStorage | ScatteredStorage;
  /** As declared. */
  readonly type: DebugType | undefined;
  /** For `min` and `max`: the variables that are assigned with each new extreme, and must be combined with it. */
  readonly places?: readonly Local[];
  /** With `places`, and for `argmin` and `argmax`: which iteration wins among those with equal keys. */
  readonly keeps?: "first" | "last";
  /** For `argmin` and `argmax`: the comparison of the two keys. */
  readonly compare?: Instruction;
  /**
   * As in `ok = ok && a[i]`: a thread would make loads that the source skips once the value is decided, and that are
   * not known to be in bounds.
   */
  readonly speculates?: true;
}

/** Storage that each iteration writes before it reads. */
export interface PrivateCopy {
  readonly kind: "private";
  /** Whether the last iteration's value is needed afterwards. */
  readonly last: boolean;
  readonly storage: ScalarStorage | MemoryStorage;
}

/** An array as a whole. */
export interface ArrayReference {
  readonly root: Holder;
  /** Leads to one of its elements. Undefined for all that `root` points to, or is. */
  readonly path: AccessPath | undefined;
}

/** Something about the contents of memory, in one run of the loop and for the elements that it uses. */
export interface Fact {
  readonly kind: "fact";
  readonly fact: "distinct" | "rows" | "unique" | "increasing" | "range";
  /** One, but for `distinct`, where the first shares no storage with the others. */
  readonly arrays: readonly ArrayReference[];
  /** The loop's accesses to them. */
  readonly accesses: readonly IrAccess[];
  /** For `range`, both included. */
  readonly bounds: readonly [Polynomial, Polynomial] | undefined;
  /**
   * For a fact about an index array that can be tested at run time: the elements to test, along the one subscript whose
   * length is not 1. They are safe to read just before the loop if it has at least one iteration.
   */
  readonly scan: Section | undefined;
}

/** What a `conditional` loop needs. */
export type Requirement = Check | Reduction | PrivateCopy | Fact;

/** Two iterations, of which the source runs first and the sink depends on it. */
export type Dependence<R = Requirement> = {
  /** One entry for each common loop that the user wrote, from the function's outermost. */
  readonly vectors: readonly Vector[];
  /** Undefined only beside a `remedy`, for a conflict that could be neither shown nor excluded. */
  readonly witness: Witness | undefined;
  /** What removes this dependence, even if others remain. */
  readonly remedy: R | undefined;
} & (
  | {
      readonly through: "memory";
      readonly kind: "flow" | "anti" | "output";
      readonly source: IrAccess;
      readonly sink: IrAccess;
    }
  | {
      readonly through: "scalar";
      readonly kind: "scalar" | "anti" | "output";
      readonly scalar: ScalarStorage;
      readonly source: Position;
      readonly sink: Position;
    }
  | {
      readonly through: "control";
      readonly kind: "control";
      readonly source: Position;
      readonly sink: Position;
    }
);

/** An obstacle to a proof. */
export type Reason = { readonly position: Position } & (
  | { readonly cause: "obstacle"; readonly obstacle: PlacedObstacle }
  /** Two accesses were shown neither to meet nor to stay apart. The position is the culprit's. */
  | { readonly cause: "memory"; readonly doubt: Doubt<IrAccess>; readonly culprit: IrAccess }
  /** A scalar may pass between iterations, or under a transformation have its uses reordered or an update lost. */
  | { readonly cause: "scalar" | "scalar-order" | "lost-update"; readonly scalar: ScalarStorage }
  /** An exit depends on a value that the loop may change. */
  | { readonly cause: "exit" }
  /** A transformation's new order is not known. */
  | { readonly cause: "order"; readonly detail: string }
  /** Memory was not examined, since something else keeps the loop sequential. */
  | { readonly cause: "skipped" }
  /** A check needs a value that is not available before the loop. */
  | { readonly cause: "unavailable" }
  | { readonly cause: "irreducible"; readonly where: "itself" | "inside" | "nearby" }
  /** The nest is deeper than `MAX_LOOP_DEPTH`. */
  | { readonly cause: "depth" }
);

/** A rewrite after which the loop is parallel or needs no check, or a sign that another order would be better. */
export type Suggestion =
  | { readonly kind: "peel-first" | "peel-last" }
  /** The first part ends where the counter, or else the iteration number, is `last`. */
  | { readonly kind: "split"; readonly counter: Local | undefined; readonly last: Polynomial }
  | { readonly kind: "restrict"; readonly parameters: readonly Holder[] }
  /** Each dependence that was found leads from one statement to a later one. */
  | { readonly kind: "distribute" }
  /** Those dependences don't cross the inner loop `other`, or cross it by a distance that a skew makes positive. */
  | { readonly kind: "interchange" | "skew"; readonly other: Heading }
  /** The access jumps between cache lines in this loop, and is contiguous along the outer loop `other`. */
  | { readonly kind: "memory-order"; readonly other: Heading; readonly access: IrAccess };
