import type { ExpressionSyntax, Interval } from "@x/base";
import type { Variable } from "../variable";

/** How a variable is written: as a C operand that binds at least as tightly as a cast. */
export interface Spelling {
  readonly text: string;
  /** Takes the place of `text` for a compiler. */
  readonly code?: string;
  /** The values of that operand's C type. Without it, the variable is a mathematical integer. */
  readonly range?: Interval;
  /** Precedes the text in C, to give it a type with that range. A reader needs it only if it `rereads`. */
  readonly cast?: string;
  /** Given if the cast changes the value, by reading this many bits with the other signedness. */
  readonly rereads?: number;
  /** A pointer leads a sum, and a loop variable leads a product. */
  readonly place?: "first" | "early";
}

/** How to write variables, and the signed types to compute in, narrowest first. */
export interface Notation {
  /** Undefined for a variable that has no name of its own. */
  spell(variable: Variable): Spelling | undefined;
  readonly wideTypes: readonly { readonly name: string; readonly bits: number }[];
  /** By default that of C. */
  readonly syntax?: ExpressionSyntax | undefined;
}
