import type { ExpressionSyntax } from "@x/base";
import type { Loop } from "../flow/loops";
import type { Target } from "../model/types";

/** What a language guarantees, and the habits of its compiler. */
export interface LanguageRules {
  /** Whether a slot that debug information doesn't describe serves one expression, by its name. */
  isTemporary(name: string): boolean;
  /** Whether the compiler made the loop up, as for an initialiser or an assignment of arrays. */
  isMadeUp(loop: Loop): boolean;
  /** Whether a function of the language's library, by its symbol, only serves to print. */
  isMessage(symbol: string): boolean;
  /** A variable can be named in all of its scope, and not only below its declaration. */
  readonly hasScopeWideNames: boolean;
  /** A variable's debug record stands where its life starts, so that one in a loop is new in each iteration. */
  readonly declaresAtBirth: boolean;
  /** Arrays have lower bounds, and may have descriptors. Addresses then show each subscript. */
  readonly hasDescriptors: boolean;
}

/** A step from an object to a part of it. Subscripts come outermost first. */
export type DesignatorStep = { readonly member: string } | { readonly subscript: string };

/** How a language refers to things. */
export interface LanguageNames {
  /**
   * A part of an object, as the user would write it.
   * @param root Empty for storage that has no name of its own, such as a common block.
   * @param isPointer Whether the root points to the object whose member comes first.
   */
  designator(root: string, steps: readonly DesignatorStep[], isPointer?: boolean): string;
  /** Stands for every subscript. */
  readonly anySubscript: string;
  /** A section is written by its first subscript and then its `length`, or its `last`. */
  readonly sectionsEndWith: "length" | "last";
  /** The name of a function that has no debug information, as one that is defined elsewhere hasn't. */
  ofSymbol(symbol: string): string;
  /** What a function of the language's library does, such as `stops the program`, if its symbol means nothing to a user. */
  describeCall(symbol: string): string | undefined;
}

/** How a language writes a condition that is tested before a loop. */
export interface LanguageChecks {
  readonly syntax: ExpressionSyntax;
  /** The signed types to compute in, narrowest first. */
  wideTypes(target: Target): readonly { readonly name: string; readonly bits: number }[];
  /** Whether a program can take addresses, compare them, and read memory as another type. */
  readonly hasAddresses: boolean;
  /** Whether the right side of an `and` or an `or` is evaluated only if it matters. */
  readonly shortCircuits: boolean;
  /** A variable or an element as an integer operand, if its text alone is not one in every case. */
  operand(text: string, isBoolean: boolean): string;
}

/** How a language writes what is not code. */
export interface LanguageDirectives {
  /** Starts an OpenMP directive. */
  readonly sentinel: string;
  /** Starts a comment that ends with its line. */
  readonly comment: string;
  /** A line of a file with any comment in that form, and in one case where case makes no difference. */
  canonical(line: string, file: string): string;
  /** Whether a line may be part of the heading of a function whose name is on a later one. */
  mayOpenFunction(line: string): boolean;
}

/** All that differs between the source languages. The analyses are the same for each. */
export interface Language {
  /** `c` stands for C++ too, and for IR of any unknown origin. */
  readonly name: "c" | "fortran";
  readonly rules: LanguageRules;
  readonly names: LanguageNames;
  readonly checks: LanguageChecks;
  readonly directives: LanguageDirectives;
}
