import type { Instruction, Value } from "@x/ir";
import type { Update } from "../nest";

/** The values that a running value flows through, and where it leaves them. */
export interface Chain {
  readonly update: Update;
  readonly values: ReadonlySet<Value>;
  /** Users that are no part of the accumulation, for the caller to judge. */
  readonly exits: readonly Instruction[];
}
