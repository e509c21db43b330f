/** Why a loop gets no pragma and no rewrite. */
export interface Refusal {
  /**
   * - `rewrite`: the code must change first, in a way that the patch can't make.
   * - `macro`: the preprocessor or a template keeps its text from being edited.
   * - `region`: it meets other directives, or state that each thread has for itself.
   * - `fact`: it needs a fact that is neither granted nor checked at run time.
   */
  readonly kind: "rewrite" | "macro" | "region" | "fact";
  readonly message: string;
}

/** Unwinds a planner. It is always caught, so it is no `Error`, which would record the stack. */
class Refused {
  constructor(readonly refusal: Refusal) {}
}

/** Ends the innermost {@link orRefusal}. */
export function refuse(kind: Refusal["kind"], message: string): never {
  throw new Refused({ kind, message });
}

/** The result of a planner, or the reason that it gave to {@link refuse}. */
export function orRefusal<T>(plan: () => T): T | { readonly refusal: Refusal } {
  try {
    return plan();
  } catch (error) {
    if (error instanceof Refused) return { refusal: error.refusal };
    throw error;
  }
}
