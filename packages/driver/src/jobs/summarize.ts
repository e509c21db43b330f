import { releaseBody } from "@x/llvm";
import { type FileSummary, summarizeModule } from "@x/program";
import type { LoadedUnit } from "../unit";

/** What the other units need to know about this one. */
export function summarizeUnit(loaded: LoadedUnit, _input: null): FileSummary {
  return summarizeModule(loaded.module, {
    isAnalysed: (fn) => loaded.isWanted(fn.subprogram()?.file.name),
    onDone(fn) {
      loaded.throwIfCancelled();
      loaded.reportProgress(fn);
      // The small ones are read again for each caller that inlines them.
      if (fn.mayHaveLoops()) releaseBody(fn);
    },
  });
}
