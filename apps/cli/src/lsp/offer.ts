import type { Replacement } from "../output/replacements";

/** A code action on the file that was asked about. */
export interface Offer {
  readonly title: string;
  readonly kind: "quickfix" | "refactor.rewrite";
  readonly edits: readonly Replacement[];
}
