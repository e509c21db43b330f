import type { Instruction, Value } from "@x/ir";
import type { Update } from "../nest";
import type { Extreme } from "./extremes";

/** The values that a running value flows through, and where it leaves them. */
export interface Chain {
  readonly update: Update;
  readonly values: ReadonlySet<Value>;
  /** Users that are no part of the accumulation, for the caller to judge. */
  readonly exits: readonly Instruction[];
  /** Loads that the source skips once the running value is decided, and that a thread with its own copy would make. */
  readonly speculated?: readonly Instruction[];
  /** The one comparison of a minimum or maximum, if other variables are assigned under it. */
  readonly selection?: Extreme;
}
