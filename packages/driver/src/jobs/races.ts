import type { Diagnostic } from "@x/base";
import { type RaceReport, type RaceReportOptions, reportRaces } from "@x/loop-report";
import type { FileFacts } from "@x/program";
import type { AdvisedFunction } from "@x/rewrite";
import { isNamed } from "../names";
import { toDiagnostic } from "../to-diagnostic";
import type { LoadedUnit } from "../unit";
import { withPaths } from "../with-paths";
import type { AnalysisSettings } from "./analyze";
import { grantsOf } from "./grants";
import { markUnit } from "./mark";

/** What to check, and what is known beyond the unit. */
export interface RaceSettings extends Pick<AnalysisSettings, "functions" | "assume"> {
  readonly facts?: FileFacts;
  /** The solver's budget for each team. */
  readonly teamSteps?: number;
  /** Only the regions that have a race. */
  readonly onlyRaces?: boolean;
  /** For a whole program: the symbols of this unit that other units mention. */
  readonly usedElsewhere?: readonly string[];
}

/** The directives of one unit. */
export interface UnitRaces extends RaceReport {
  /** One if the check itself failed. Its regions are then `unknown`. */
  readonly errors: readonly Diagnostic[];
}

const NO_RACES: UnitRaces = { regions: [], loops: [], errors: [] };

/** Checks a unit's OpenMP directives for races and wrong clauses. For a unit that has none, it costs nothing. */
export async function checkRaces(loaded: LoadedUnit, settings: RaceSettings = {}): Promise<UnitRaces> {
  const { functions: names, facts, usedElsewhere } = settings;
  const found = await markUnit(loaded);
  if (found === undefined) return NO_RACES;
  const { marked, module } = found;
  loaded.throwIfCancelled();
  const options: RaceReportOptions = {
    ...(await grantsOf(loaded, settings.assume)),
    written: { module: loaded.module, facts },
    steps: settings.teamSteps,
    onlyRaces: settings.onlyRaces,
    isSystemFile: loaded.compiled?.isSystemFile,
    isWholeProgram: usedElsewhere !== undefined,
    hasNoOtherCallers: (symbol) => usedElsewhere?.includes(symbol) === false,
    only: names && ((fn) => names.some((name) => isNamed(name, fn))),
  };
  try {
    return { ...withPaths(reportRaces(marked, module, options), loaded.pathOf), errors: [] };
  } catch (error) {
    const diagnostic = toDiagnostic(error, loaded.unit.name);
    const errors = [{ ...diagnostic, message: `in the race check: ${diagnostic.message}` }];
    return { ...withPaths(reportRaces(marked, "the race check failed", options), loaded.pathOf), errors };
  }
}

/** Gives each loop under a loop directive that directive's result. */
export function withDirectives(
  functions: readonly AdvisedFunction[],
  { loops }: RaceReport,
): readonly AdvisedFunction[] {
  if (loops.length === 0) return functions;
  return functions.map((fn) => {
    const directives = new Map(
      loops.flatMap(({ file, line, column, directive }) => {
        const isAtLine = (place: { file: string; line: number }) =>
          place.file === file && place.line === line;
        // The loops of one macro all have its place, and come outermost first.
        const rank = loops
          .filter((other) => isAtLine(other) && other.column === column)
          .findIndex((other) => other.directive === directive);
        const onLine = fn.loops.filter(isAtLine);
        const loop =
          onLine.filter((each) => each.column === column)[rank] ??
          onLine.findLast((each) => each.column <= column) ??
          onLine[0];
        return loop === undefined ? [] : [[loop, directive] as const];
      }),
    );
    return {
      ...fn,
      loops: fn.loops.map((loop) =>
        directives.has(loop) ? { ...loop, directive: directives.get(loop) } : loop,
      ),
    };
  });
}
