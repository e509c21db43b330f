import type { Node } from "@x/source";

/** Why a loop is left as it is. It unwinds to {@link unlessRefused}, and is no `Error`, which would record the stack. */
export class Refusal {
  constructor(
    /**
     * - `rewrite`: the code must change first, in a way that the patch can't make.
     * - `macro`: the preprocessor or a template keeps its text from being edited.
     * - `region`: it meets other directives, or state that each thread has for itself.
     * - `fact`: it needs a fact that is neither granted nor checked at run time.
     */
    readonly kind: "rewrite" | "macro" | "region" | "fact",
    readonly message: string,
    /** What stands in the way. */
    readonly node?: Node,
  ) {}
}

export function refuse(kind: Refusal["kind"], message: string): never {
  throw new Refusal(kind, message);
}

/** Refuses to reorder a nest as it is written. */
export function decline(message: string, node?: Node): never {
  throw new Refusal("rewrite", message, node);
}

export function unlessRefused<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** The same, for results that are told apart by their fields. */
export function orRefusal<T>(work: () => T): T | { readonly refusal: Refusal } {
  const outcome = unlessRefused(work);
  return outcome instanceof Refusal ? { refusal: outcome } : outcome;
}
