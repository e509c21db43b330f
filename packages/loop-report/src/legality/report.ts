import type { Legality } from "@x/polyhedral-validate";
import type { Dependence, Reason, Requirement } from "../report";

/** Whether some transformations may be made, as plain JSON data. */
export interface LegalityReport {
  readonly version: 1;
  readonly function: string;
  /** The first loop that is transformed. A check is valid just before it. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** As they were given. */
  readonly transformations: readonly string[];
  readonly legality: Legality;
  /** Empty unless it is `conditional`. */
  readonly requires: readonly Requirement[];
  /** For `illegal`: the dependence that would be reversed. Its vectors are those of the reversed instances. */
  readonly dependence: Dependence | null;
  /** That one, or for `conditional` examples of what goes wrong without each requirement. */
  readonly dependences: readonly Dependence[];
  /** For `unknown`: what could not be decided. */
  readonly reasons: readonly Reason[];
  /** Scratch scalars, declared outside a loop whose iterations now overlap. Each iteration needs its own. */
  readonly private: readonly string[];
  /**
   * Variables that must be computed anew where they are used: those that advance beside a loop's own, such as `k` in
   * `a[k++]`, and those with an assignment such as `t = 0` that a distribution may part from a use.
   */
  readonly recomputed: readonly string[];
  /** For a `vectorize` without a width: the largest that is safe, or `unlimited`. */
  readonly maxWidth?: string;
}
