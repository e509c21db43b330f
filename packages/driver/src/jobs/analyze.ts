import type { Diagnostic } from "@x/base";
import type { FunctionWork, Profile } from "@x/hotspots";
import { analyzeModule, type FactKind, type FunctionReport } from "@x/loop-report";
import { type AdvisedFunction, advise } from "@x/openmp";
import { type FileFacts, ProgramKnowledge } from "@x/program";
import { isNamed } from "../names";
import { toDiagnostic } from "../to-diagnostic";
import type { LoadedUnit } from "../unit";
import { withPaths } from "../with-paths";
import { isolatingFailures, releasingBodies } from "./functions";
import { grantsOf } from "./grants";
import { unitWorkload } from "./workload";

/** What to analyse, and how hard to try. */
export interface AnalysisSettings {
  /** Only the functions of these names, in system headers too. */
  readonly functions?: readonly string[];
  /** Kinds of fact that are granted everywhere. */
  readonly assume?: readonly FactKind[];
  /** Examine memory in full in loops that something else already keeps sequential. */
  readonly exhaustive?: boolean;
  /** The solver's budget for each loop. */
  readonly steps?: number;
  /** Also find where the work is. */
  readonly rank?: boolean;
  /** Line counts, by the paths that results use. */
  readonly profile?: Profile;
}

/** The loops of one unit. */
export interface UnitAnalysis {
  readonly functions: readonly AdvisedFunction[];
  /** One for each function whose analysis failed. */
  readonly errors: readonly Diagnostic[];
  /** Empty unless the settings ask for a ranking. */
  readonly workload: readonly FunctionWork[];
}

export async function analyzeUnit(
  loaded: LoadedUnit,
  settings: AnalysisSettings & { readonly facts?: FileFacts },
): Promise<UnitAnalysis> {
  const { unit, module, compiled } = loaded;
  const { functions: names, steps } = settings;
  // Clauses may excuse what keeps a loop sequential, and then its memory matters.
  const exhaustive = settings.exhaustive ?? compiled?.lines.some(({ text }) => text.includes("pragma omp"));
  const grants = await grantsOf(loaded, settings.assume);
  const program = new ProgramKnowledge(module, settings.facts);
  const errors: Diagnostic[] = [];
  const functions = isolatingFailures(
    (only) =>
      analyzeModule(module, {
        ...grants,
        program,
        file: unit.name,
        steps,
        exhaustive,
        only: releasingBodies(module, only),
      }),
    (fn) => {
      loaded.throwIfCancelled();
      return names === undefined ? loaded.isWanted(fn.file) : names.some((name) => isNamed(name, fn));
    },
    (error, { name }) => {
      loaded.throwIfCancelled();
      const diagnostic = toDiagnostic(error, unit.name);
      errors.push({ ...diagnostic, message: `in ${name}: ${diagnostic.message}` });
    },
  );
  const advised = withAdvice(withPaths(functions, loaded.pathOf), loaded);
  const workload = settings.rank ? unitWorkload(loaded, advised, settings.profile) : [];
  return { functions: advised, errors, workload };
}

function withAdvice(
  functions: readonly FunctionReport[],
  { compiled, pathOf, read }: LoadedUnit,
): AdvisedFunction[] {
  if (compiled === undefined) {
    return functions.map((fn) => ({
      ...fn,
      loops: fn.loops.map((loop) => ({ ...loop, pragma: null, advice: [] })),
    }));
  }
  return advise(functions, {
    read,
    lines: compiled.lines.map((line) => ({ ...line, file: pathOf(line.file) })),
  });
}
