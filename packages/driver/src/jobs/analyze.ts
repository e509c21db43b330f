import { type Diagnostic, InputError } from "@x/base";
import type { FunctionWork, Profile } from "@x/hotspots";
import type { IrFunction } from "@x/ir";
import type { FactKind, RegionReport } from "@x/loop-report";
import { ProgramKnowledge } from "@x/program";
import {
  type AdvisedFunction,
  advise,
  adviseFortran,
  functionsToPlan,
  functionsWithNests,
  type NestResult,
  type OptimizeOptions,
  optimizeNests,
  type SurveyedFunction,
  surveyModule,
} from "@x/rewrite";
import type { TranslationUnit } from "@x/source";
import { isNamed } from "../names";
import { toDiagnostic } from "../to-diagnostic";
import type { LoadedUnit } from "../unit";
import { withExtents } from "../with-extents";
import { withPaths } from "../with-paths";
import { hasDirective } from "./directives";
import { fortranTextOf, threadPrivateOf } from "./fortran";
import { isolatingFailures, releasingBodies } from "./functions";
import { grantsOf } from "./grants";
import { checkRaces, type RaceSettings, withDirectives } from "./races";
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
  /** The least work for which a patch gives a loop threads. */
  readonly minWork?: number;
  /** Whether the run has every file that includes the user's headers. */
  readonly hasAllFiles?: boolean;
  /** Plan no pragmas or rewrites, which takes clang's AST. */
  readonly verdictsOnly?: boolean;
  /** Also look for a faster order of each nest. */
  readonly optimize?: Pick<OptimizeOptions, "serial">;
  /** Give each position the `extent` of its access, for a reader. */
  readonly extents?: boolean;
  /** Also find where the work is. */
  readonly rank?: boolean;
  /** Line counts, by the paths that results use. They decide the ranking, and which loops are worth a patch. */
  readonly profile?: Profile;
}

/** The loops of one unit. */
export interface UnitAnalysis {
  readonly functions: readonly AdvisedFunction[];
  /** Empty unless the settings ask to optimise. */
  readonly nests: readonly NestResult[];
  readonly regions: readonly RegionReport[];
  /** One for each function whose analysis failed. */
  readonly errors: readonly Diagnostic[];
  /** Empty unless the settings ask for a ranking. */
  readonly workload: readonly FunctionWork[];
}

export async function analyzeUnit(
  loaded: LoadedUnit,
  settings: AnalysisSettings & RaceSettings,
): Promise<UnitAnalysis> {
  const { unit, module, compiled } = loaded;
  const { functions: names, steps, exhaustive } = settings;
  const grants = await grantsOf(loaded, settings.assume);
  const program = new ProgramKnowledge(module, settings.facts);
  const threadPrivate =
    loaded.fortran && !settings.verdictsOnly ? (await threadPrivateOf(loaded)).symbols : undefined;
  const errors: Diagnostic[] = [];
  const functions = isolatingFailures(
    (only) =>
      surveyModule(
        module,
        settings.verdictsOnly ? undefined : loaded.fortran ? "fortran" : compiled?.dialect.language,
        {
          ...grants,
          program,
          threadPrivate,
          file: unit.name,
          steps,
          exhaustive,
          only: releasingBodies(module, only),
        },
      ),
    (fn) => {
      loaded.throwIfCancelled();
      loaded.reportProgress(module.symbol(fn.linkageName) as IrFunction);
      return names === undefined ? loaded.isWanted(fn.file) : names.some((name) => isNamed(name, fn));
    },
    (error, { name }) => {
      loaded.throwIfCancelled();
      const diagnostic = toDiagnostic(error, unit.name);
      errors.push({ ...diagnostic, message: `in ${name}: ${diagnostic.message}` });
    },
  );
  const reports = functions.map(({ report }) => withPaths(report, loaded.pathOf));
  const hasNests =
    settings.optimize !== undefined &&
    compiled?.dialect.openmp === true &&
    functionsWithNests(reports).length > 0;
  // The optimiser looks into the functions that a nest calls.
  const whole = hasNests ? await loaded.readSource() : undefined;
  const races = await checkRaces(loaded, settings);
  errors.push(...races.errors);
  const shown =
    settings.extents && !settings.verdictsOnly
      ? reports.map(({ name, linkageName = name }) => linkageName)
      : [];
  const needsSource =
    compiled !== undefined &&
    (shown.length > 0 ||
      (settings.extents && races.regions.length > 0) ||
      functionsToPlan(functions).size > 0);
  const source =
    whole ??
    (needsSource ? await sourceFor(new Set([...shown, ...functionsToPlan(functions)]), loaded) : undefined);
  const marked = <T>(value: T): T => (settings.extents ? withExtents(value, source) : value);
  const advised = marked(withDirectives(withAdvice(functions, loaded, settings, source), races));
  const nests = whole
    ? optimizeNests(module, reports, whole, {
        ...settings.optimize,
        minWork: settings.minWork,
        program,
        wholeProgram: settings.hasAllFiles,
      })
    : [];
  const workload = settings.rank || settings.profile ? unitWorkload(loaded, advised, settings.profile) : [];
  return {
    functions: advised,
    regions: marked(races.regions),
    nests,
    errors,
    workload,
  };
}

function withAdvice(
  found: readonly SurveyedFunction[],
  loaded: LoadedUnit,
  { minWork, hasAllFiles }: AnalysisSettings,
  source: TranslationUnit | undefined,
): AdvisedFunction[] {
  const { compiled, pathOf } = loaded;
  const functions = found.map(({ report, surveys }) => ({ report: withPaths(report, pathOf), surveys }));
  if (loaded.fortran !== undefined && functionsToPlan(found).size > 0)
    return adviseFortran(functions, fortranTextOf(loaded), {
      minWork,
      lacksOpenmp: !loaded.fortran.openmp,
    });
  if (compiled === undefined) return advise(functions, undefined);
  return advise(functions, source, {
    minWork,
    wholeProgram: hasAllFiles,
    lacksOpenmp: !compiled.dialect.openmp,
  });
}

/** The AST of some functions. Without it, the verdicts still stand. */
async function sourceFor(
  symbols: ReadonlySet<string>,
  loaded: LoadedUnit,
): Promise<TranslationUnit | undefined> {
  // A directive in any function that a loop calls matters. On some targets the AST's symbols start with a `_`.
  const isWanted = (symbol: string) => symbols.has(symbol) || symbols.has(symbol.slice(1));
  try {
    return await loaded.readSource(hasDirective(loaded, /./) ? undefined : isWanted);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
