import type { Position } from "./report";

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
