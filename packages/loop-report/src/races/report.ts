import type { Check, Fact, Position } from "../report";

/** `race` includes a wrong clause. `unproved` is safe if the requirements hold. */
export type RaceStatus = "safe" | "race" | "unproved" | "unknown";

/** One of the two accesses of a finding. */
export interface RaceAccess extends Position {
  readonly kind: "read" | "write";
  /** Such as `a[i - 1]`. */
  readonly text?: string;
  /** For a race, who makes it: `iteration i = 2`, `thread 1`. */
  readonly by?: string;
}

/** Replaces bytes of one line. Columns count from 1, and `endColumn` is the first that stays. */
export interface LineEdit extends Position {
  readonly endColumn: number;
  readonly text: string;
}

/** The smallest change that removes a fault. */
export interface RaceFix {
  readonly description: string;
  /** Empty where it takes a decision, or the place is in a macro. */
  readonly edits: readonly LineEdit[];
}

/** A fault of a directive, a gap in its proof, or a remark. */
export interface RaceFinding extends Position {
  /**
   * A `conflict` is a race, and a `clause` is one that a clause removes, or a wrong clause. A `note` says what a
   * requirement is for, and `unknown` what was not decided. A `remark` and a `performance` note change no status.
   */
  readonly kind: "conflict" | "clause" | "note" | "unknown" | "remark" | "performance";
  readonly message: string;
  readonly variable?: string;
  /** The clause to add. */
  readonly clause?: string;
  readonly accesses?: readonly RaceAccess[];
  readonly fix?: RaceFix;
}

/** That the implementation's default schedule is static. The clause makes sure of it. */
export interface ScheduleRequirement {
  readonly kind: "clause";
  readonly clause: "schedule(static)";
  /** Of the directive that lacks it. */
  readonly line: number;
}

/** What an `unproved` directive needs. A check is valid just before its outermost parallel construct. */
export type RaceRequirement = Check | Fact | ScheduleRequirement;

/** A directive, and whether what runs under it is right. */
export interface DirectiveCheck {
  /** With macros expanded. */
  readonly text: string;
  readonly line: number;
  /** That of the worst finding: `race`, then `unknown`, then `unproved`. */
  readonly status: RaceStatus;
  /** The worst first. */
  readonly findings: readonly RaceFinding[];
  readonly requires: readonly RaceRequirement[];
}

/** An outermost OpenMP construct. */
export interface RegionReport extends DirectiveCheck {
  readonly file: string;
  readonly column: number;
  /** Missing if the compiler emitted no code for it. */
  readonly function?: string;
}

/** A loop's directive, with the place of the loop. */
export interface LoopDirective {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly directive: DirectiveCheck;
}

/** The OpenMP constructs of one translation unit. */
export interface RaceReport {
  readonly regions: readonly RegionReport[];
  readonly loops: readonly LoopDirective[];
}
