import type { IrAccess } from "@x/dependence/ir";
import type { IrFunction, Local, SourcePosition } from "@x/ir";
import type { AccessPath, Check, Fact, Holder, LoopContext } from "@x/loop-analysis";
import type { Directive } from "./directives/directive";
import type { Construct, Copy } from "./lower/constructs";
import type { Gap } from "./lower/program";

/** One outermost construct of a function, in all the instances and calls that were found. */
export interface RegionAnalysis {
  readonly directive: Directive;
  readonly function: IrFunction;
  /** None that is more than `slow` means that it is safe. */
  readonly findings: readonly Finding[];
}

/** The regions of a translation unit. */
export interface RaceAnalysis {
  readonly regions: readonly RegionAnalysis[];
  /** For each directive that the compiler emitted code for, the findings about what runs under it. */
  readonly findings: ReadonlyMap<Directive, readonly Finding[]>;
}

/** One of two accesses. */
export interface End {
  readonly access: IrAccess | undefined;
  readonly position: SourcePosition | undefined;
  /** `expiry` is the end of a variable's life, and `clause` the combining of a reduction or the copying of a value. */
  readonly action: "read" | "write" | "expiry" | "clause";
}

/** One of two accesses that race, at one moment. */
export interface Moment extends End {
  readonly thread: bigint;
  /** The counters of the loops around it inside the team, outermost first. */
  readonly iteration: readonly { readonly local: Local; readonly value: bigint }[];
}

/** Why nothing orders two accesses. */
export type Cause =
  | {
      readonly kind:
        | "iterations"
        | "sections"
        | "every-thread"
        | "no-barrier"
        | "lanes"
        | "teams"
        | "league-lock";
    }
  | { readonly kind: "different-locks" | "one-lock" | "one-atomic" | "task" | "siblings" }
  /** The construct has no barrier at its end. */
  | { readonly kind: "nowait" | "masked"; readonly directive: Directive };

/** The smallest change that removes a fault. */
export type Fix =
  /** Adds a clause, in place of any other that names the variable. */
  | {
      readonly kind: "clause";
      readonly directive: Directive;
      readonly clause: "private" | "firstprivate" | "lastprivate" | "reduction" | "linear" | "map" | "copyin";
      readonly variable: string;
      /** What goes before the variable, such as an operator, or for `linear` after it. */
      readonly modifier?: string;
      /** The variable holds a truth value, for which Fortran has operators of its own. */
      readonly isLogical?: boolean;
      /** The clause that named the variable stays. */
      readonly keepsOthers?: boolean;
    }
  | { readonly kind: "remove-nowait" | "static-schedule"; readonly directive: Directive }
  /** Puts a directive before the statement at a position. */
  | { readonly kind: "atomic" | "barrier" | "taskwait"; readonly before: SourcePosition | undefined }
  | { readonly kind: "depend" | "one-lock" };

/** What is wrong with a clause. */
export type Fault =
  /** A private copy is read before it is set. */
  | "unset"
  /** A copy that its default constructor made is used as if it had the original's contents. */
  | "empty"
  /** A value passes from one iteration to the next through a thread's copy. */
  | "carried"
  /** The original is read after the loop, and has none of its assignments. */
  | "lost"
  /** A pointer or a function reaches the original while the construct uses the copy. */
  | "alias"
  /** The loop updates a reduction variable by another operator, or assigns it. */
  | "operator"
  /** The loop uses a reduction variable's running value. */
  | "partial"
  /** An iteration advances a linear variable by another step. */
  | "step"
  /** The last iteration may not assign a `lastprivate` variable. */
  | "last"
  /** A thread reads a `threadprivate` copy that lacks what serial code has assigned. */
  | "copyin"
  /** A `mergeable` task writes a copy that may be the original. */
  | "mergeable";

/** What is wrong with a `map`. */
export type MapFault =
  /** The device reads what was not copied to it. */
  | "unsent"
  /** What the device writes is not copied back. */
  | "unreturned"
  /** All is copied back, but not all was written. */
  | "part"
  /** The device uses a part of the array that is not in the section. */
  | "outside"
  /** The host uses what is on the device meanwhile. */
  | "stale";

/** Why two accesses were shown neither to race nor to stay apart. */
export type Doubt = "call" | "alias" | "subscript" | "by-hand" | "locality" | "budget" | "undecided";

/** Something that was found about one or two constructs. */
export type Finding = {
  /** The innermost around each place that it is about. */
  readonly constructs: readonly Construct[];
  /** Gives the accesses their names. */
  readonly context: LoopContext | undefined;
} & (
  | {
      readonly kind: "race";
      readonly ends: readonly [Moment, Moment];
      readonly between: "threads" | "teams" | "tasks" | "lanes";
      readonly element: AccessPath | undefined;
      /** The inputs on which it happens. */
      readonly values: readonly { readonly holder: Holder; readonly value: bigint }[];
      /** It takes data to have values, in a branch or a subscript, that it has not shown them to have there. */
      readonly assumesBranches: boolean;
      /** The word that both touch holds several bit-fields, or elements of a `std::vector<bool>`. */
      readonly isBitField: boolean;
      readonly cause: Cause;
      readonly fix: Fix | undefined;
    }
  | {
      /** With `isSure`, a wrong clause. Otherwise one that was not shown to be right. */
      readonly kind: "clause";
      readonly isSure: boolean;
      readonly fault: Fault;
      readonly copy: Copy;
      readonly position: SourcePosition | undefined;
      /** The operator or the step that the loop really uses. */
      readonly actual?: string;
      readonly fix?: Fix;
    }
  | {
      /** With `isSure`, a wrong `map`. Otherwise one that was not shown to be right. */
      readonly kind: "map";
      readonly isSure: boolean;
      readonly fault: MapFault;
      /** The item and its map type. */
      readonly name: string;
      readonly type: string;
      readonly position: SourcePosition | undefined;
    }
  | {
      /** The two accesses are apart if this holds. `distinct` is about their own two arrays. */
      readonly kind: "requirement";
      readonly ends: readonly [End, End];
      readonly requirement: Check | Fact | { readonly kind: "distinct" } | { readonly kind: "schedule" };
      readonly fix?: Fix;
    }
  | {
      readonly kind: "doubt";
      readonly ends: readonly [End, End];
      readonly doubt: Doubt;
      readonly detail?: string;
    }
  | {
      readonly kind: "gap";
      readonly what: Gap["what"];
      readonly name: string;
      readonly position: SourcePosition | undefined;
    }
  /** An orphaned construct was checked as if all threads of some team called its function alike. */
  | { readonly kind: "assumed-team" }
  | { readonly kind: "false-sharing"; readonly end: End; readonly stride: bigint }
  | { readonly kind: "locked-call"; readonly callee: string; readonly position: SourcePosition | undefined }
);
