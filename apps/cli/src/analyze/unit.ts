import { type Diagnostic, InputError } from "@x/base";
import type { FunctionIdentity, FunctionReport } from "@x/loop-report";
import type { AdvisedFunction } from "@x/openmp";
import type { Unit } from "../input/discover";
import { isNamed, type Loaded, type Loader, withPaths } from "../input/load";
import { toDiagnostic } from "../output/errors";
import type { AnalyzeOptions } from "./options";

/** What came of one unit. */
export interface UnitResult {
  /** `undefined` if the unit could not be read at all. */
  readonly functions: readonly AdvisedFunction[] | undefined;
  readonly errors: readonly Diagnostic[];
  readonly notes: readonly Diagnostic[];
}

export function failure(error: unknown, unit: Unit): UnitResult {
  return { functions: undefined, errors: [toDiagnostic(error, unit.name)], notes: [] };
}

/** Never rejects: one bad file must not lose the others' results. */
export async function analyzeUnit(unit: Unit, loader: Loader, options: AnalyzeOptions): Promise<UnitResult> {
  try {
    // The analysis loads while clang runs.
    const [loaded, { analyzeModule }] = await Promise.all([loader.load(unit), import("./analysis")]);
    // A patch must suit every instance of a loop, whichever were asked for.
    const names = options.diff ? undefined : options.function;
    // Clauses may excuse what keeps a loop sequential, and then its memory matters.
    const exhaustive =
      options.exhaustive ?? loaded.compiled?.lines.some(({ text }) => text.includes("pragma omp"));
    const errors: Diagnostic[] = [];
    const functions = isolatingFailures(
      (only) => analyzeModule(loaded.module, { file: unit.name, steps: options.steps, exhaustive, only }),
      (fn) => (names === undefined ? loaded.isWanted(fn.file) : names.some((name) => isNamed(name, fn))),
      (error, { name }) => {
        const diagnostic = toDiagnostic(error, unit.name);
        errors.push({ ...diagnostic, message: `in ${name}: ${diagnostic.message}` });
      },
    );
    return {
      functions: await withAdvice(withPaths(functions, loaded.pathOf), loaded),
      errors,
      notes: loaded.notes,
    };
  } catch (error) {
    return failure(error, unit);
  }
}

type Choice = (fn: FunctionIdentity) => boolean;

/** Analyses the chosen functions together or, if that fails on valid input, one by one, so that only one is lost. */
function isolatingFailures(
  analyze: (only: Choice) => FunctionReport[],
  isChosen: Choice,
  onFailure: (error: unknown, fn: FunctionIdentity) => void,
): FunctionReport[] {
  const chosen: FunctionIdentity[] = [];
  try {
    return analyze((fn) => isChosen(fn) && chosen.push(fn) > 0);
  } catch (error) {
    if (error instanceof InputError || chosen.length === 0) throw error;
  }
  return chosen.flatMap((fn) => {
    try {
      return analyze(({ linkageName }) => linkageName === fn.linkageName);
    } catch (error) {
      onFailure(error, fn);
      return [];
    }
  });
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
