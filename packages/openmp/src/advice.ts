import type { SourceLine } from "@x/base";
import type { FunctionReport, LoopReport, Position } from "@x/loop-report";

/** What stands between a loop and its pragma, or must be known to use it. */
export interface Advice {
  /**
   * - `rewrite`: no pragma is right until the code changes.
   * - `macro`, `region`: the loop is inside a macro, or meets other OpenMP constructs.
   * - `prepare`: the pragma needs a statement before it.
   * - `caution`: the pragma is right, but a person should decide whether and where to put it.
   */
  readonly kind: "rewrite" | "macro" | "region" | "prepare" | "caution";
  readonly message: string;
  /** For `prepare`, the statement, if it can stand just before the loop without new braces. */
  readonly statement?: string;
}

/** A problem with a loop's directive, or a gap in its proof. */
export interface Finding extends Position {
  /** `conflict` and `clause` are races. A `note` is a possible one, and `unknown` is what wasn't analysed. */
  readonly kind: "conflict" | "clause" | "note" | "unknown";
  readonly message: string;
  readonly variable?: string;
  /** The clause to add. */
  readonly clause?: string;
}

/** The directive that a loop already has, and whether the loop is right under it. */
export interface DirectiveCheck {
  /** With macros expanded. */
  readonly text: string;
  readonly line: number;
  /** The worst of the findings: `race`, then `unknown`, then `unproved` for notes, and `safe` if there are none. */
  readonly status: "safe" | "race" | "unproved" | "unknown";
  readonly findings: readonly Finding[];
}

/** A loop's report, with what OpenMP makes of it. */
export interface AdvisedLoop extends LoopReport {
  /** The line to put before a `parallel` or `conditional` loop. Where it is `null`, `advice` says why. */
  readonly pragma: string | null;
  readonly advice: readonly Advice[];
  /** Only if the loop already has one. */
  readonly directive?: DirectiveCheck;
}

/** A function whose loops have advice. */
export interface AdvisedFunction extends FunctionReport {
  readonly loops: readonly AdvisedLoop[];
}

/** The code that a report was made from. Files are named as in the report. */
export interface Sources {
  /** A file's text as the user wrote it, or `undefined` if it can't be had. */
  readonly read: (file: string) => string | undefined;
  /** The preprocessed translation unit. Without it, macros and other files' declarations are not seen. */
  readonly lines?: readonly SourceLine[];
}
