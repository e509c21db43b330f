import { type Diagnostic, InputError } from "@x/base";
import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import { type FactKind, type RaceReport, type RaceReportOptions, reportRaces } from "@x/loop-report";
import type { FileFacts } from "@x/program";
import { MARKERS, type MarkedUnit, markDirectives, mayHaveDirectives } from "@x/races";
import type { AdvisedFunction } from "@x/rewrite";
import { isNamed } from "../names";
import { toDiagnostic } from "../to-diagnostic";
import type { LoadedUnit } from "../unit";
import { withPaths } from "../with-paths";
import { grantsOf } from "./grants";

/** What to check, and what is known beyond the unit. */
export interface RaceSettings {
  /** Only the regions in functions of these names. */
  readonly functions?: readonly string[];
  readonly assume?: readonly FactKind[];
  readonly facts?: FileFacts;
  /** The solver's budget for each team. */
  readonly teamSteps?: number;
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
  const { compiled } = loaded;
  const { functions: names, facts, usedElsewhere } = settings;
  if (compiled === undefined || !compiled.lines.some(({ text }) => mayHaveDirectives(text))) return NO_RACES;
  // Only -fopenmp expands the macros in a directive.
  const preprocessed = await loaded.inspect(compiled.dialect.openmp ? ["-E", "-fopenmp"] : ["-E"]);
  const marked = markDirectives(preprocessed, compiled.dialect.language);
  if (marked.directives.length === 0) return NO_RACES;
  const module = await compileMarked(loaded, marked);
  loaded.throwIfCancelled();
  const options: RaceReportOptions = {
    ...(await grantsOf(loaded, settings.assume)),
    written: { module: loaded.module, facts },
    steps: settings.teamSteps,
    isSystemFile: compiled.isSystemFile,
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

/** The IR of the marked text, or why there is none. Functions that nothing uses are emitted only if they hold a directive. */
async function compileMarked(loaded: LoadedUnit, { text, directives }: MarkedUnit): Promise<Module | string> {
  const compile = (everything: boolean) => loaded.compilePreprocessed(text, everything);
  try {
    let ir = await compile(false);
    const found = new Set(
      Array.from(ir.matchAll(new RegExp(`@${MARKERS.directive}\\(i32 [a-z ]*(\\d+)`, "g")), ([, id]) => id),
    );
    if (found.size < directives.length) ir = await compile(true).catch(() => ir);
    return readModule(ir, `${loaded.unit.name} (with its directives marked)`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { line, message } = error.diagnostic;
    return `the clauses of this file's directives don't compile${line === undefined ? "" : `: line ${line}`}: ${message}`;
  }
}
