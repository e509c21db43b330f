import type { FactKind, Verdict } from "@x/loop-report";
import type { ProjectOptions } from "../input/options";

/** In the order of their use to a reader. */
export const VERDICTS: readonly Verdict[] = ["parallel", "conditional", "carried", "unknown"];

/** The options of `loopscope analyze`. */
export interface AnalyzeOptions extends ProjectOptions {
  readonly outputFormat: "text" | "json" | "sarif" | "html";
  readonly summary?: boolean;
  readonly profile?: string;
  readonly function?: readonly string[];
  readonly verdict?: readonly Verdict[];
  readonly at?: readonly { readonly file: string; readonly line: number }[];
  readonly diff?: boolean;
  readonly reorderFloats?: boolean;
  readonly minWork?: number;
  readonly assume?: readonly FactKind[];
  readonly wholeProgram?: boolean;
  readonly exhaustive?: boolean;
  readonly steps?: number;
}
