import type { Loop } from "../flow/loops";

/** What a language guarantees, and the habits of its compiler. */
export interface LanguageRules {
  /** Whether a slot that debug information doesn't describe serves one expression, by its name. */
  isTemporary(name: string): boolean;
  /** Whether the compiler made the loop up, as for an initialiser or an assignment of arrays. */
  isMadeUp(loop: Loop): boolean;
  /** A variable can be named in all of its scope, and not only below its declaration. */
  readonly hasScopeWideNames: boolean;
  /** A variable's debug record stands where its life starts, so that one in a loop is new in each iteration. */
  readonly declaresAtBirth: boolean;
}

/** How a language writes what is not code. */
export interface LanguageDirectives {
  /** Starts an OpenMP directive. */
  readonly sentinel: string;
  /** Starts a comment that ends with its line. */
  readonly comment: string;
}

/** All that differs between the source languages. The analyses are the same for each. */
export interface Language {
  /** `c` stands for C++ too, and for IR of any unknown origin. */
  readonly name: "c" | "fortran";
  readonly rules: LanguageRules;
  readonly directives: LanguageDirectives;
}
