import { type Module, prepareForAnalysis } from "@x/ir";
import { chosenFunctions, outlineLoops } from "@x/loop-analysis/internal";
import type { AnalyzeOptions } from "../analyze";

/** For each loop's id, the line of its header in the IR text. With debug information, the report gives the source's. */
export function headerLines(module: Module, options: AnalyzeOptions = {}): Map<string, number> {
  return new Map(
    chosenFunctions(module, options)
      .flatMap((fn) => outlineLoops(prepareForAnalysis(fn), options.file ?? module.file))
      .map(({ loop, heading }) => [heading.id, loop?.header.irLine ?? heading.line]),
  );
}
