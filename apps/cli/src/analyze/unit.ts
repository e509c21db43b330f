import type { Diagnostic } from "@x/base";
import type { FunctionReport } from "@x/loop-report";
import type { AdvisedFunction } from "@x/openmp";
import type { Unit } from "../input/discover";
import { isNamed, type Loaded, type Loader, withPaths } from "../input/load";
import { toDiagnostic } from "../output/errors";
import type { AnalyzeOptions } from "./options";

/** What came of one unit. */
export interface UnitResult {
  readonly functions: readonly AdvisedFunction[];
  /** Why there are no results. */
  readonly error?: Diagnostic;
  readonly notes: readonly Diagnostic[];
}

export function failure(error: unknown, unit: Unit): UnitResult {
  return { functions: [], error: toDiagnostic(error, unit.name), notes: [] };
}

/** Never rejects: one bad file must not lose the others' results. */
export async function analyzeUnit(unit: Unit, loader: Loader, options: AnalyzeOptions): Promise<UnitResult> {
  try {
    // The analysis loads while clang runs.
    const [loaded, { analyzeModule }] = await Promise.all([loader.load(unit), import("@x/loop-report")]);
    // A patch must suit every instance of a loop, whichever were asked for.
    const names = options.diff ? undefined : options.function;
    const functions = analyzeModule(loaded.module, {
      file: unit.name,
      steps: options.steps,
      only: (fn) =>
        names === undefined ? loaded.isWanted(fn.file) : names.some((name) => isNamed(name, fn)),
    });
    return { functions: await withAdvice(withPaths(functions, loaded.pathOf), loaded), notes: loaded.notes };
  } catch (error) {
    return failure(error, unit);
  }
}

async function withAdvice(
  functions: readonly FunctionReport[],
  { compiled, pathOf, read }: Loaded,
): Promise<AdvisedFunction[]> {
  if (compiled === undefined) {
    return functions.map((fn) => ({
      ...fn,
      loops: fn.loops.map((loop) => ({ ...loop, pragma: null, advice: [] })),
    }));
  }
  const { advise } = await import("@x/openmp");
  return advise(functions, {
    read,
    lines: compiled.lines.map((line) => ({ ...line, file: pathOf(line.file) })),
  });
}
