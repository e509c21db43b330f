import { releaseBody } from "@x/llvm";
import { type FileSummary, summarizeModule } from "@x/program";
import type { LoadedUnit } from "../unit";
import { hasDirective } from "./directives";

/** What the other units need to know about this one. */
export interface UnitSummary extends FileSummary {
  /** Whether it has a directive that may bind to a region in another file. */
  readonly hasOrphanedDirectives: boolean;
}

export function summarizeUnit(loaded: LoadedUnit, _input: null): UnitSummary {
  const summary = summarizeModule(loaded.module, {
    isAnalysed: (fn) => loaded.isWanted(fn.subprogram()?.file.name),
    onDone(fn) {
      loaded.throwIfCancelled();
      loaded.reportProgress(fn);
      releaseBody(fn);
    },
  });
  return { ...summary, hasOrphanedDirectives: hasDirective(loaded, /^(?!parallel|simd|declare)./) };
}
