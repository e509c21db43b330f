import type { Diagnostic } from "@x/base";
import type { FunctionReport } from "@x/loop-report";
import type { AdvisedFunction } from "@x/openmp";
import type { Unit } from "../input/discover";
import type { Loaded, Loader } from "../input/load";
import { isNamed } from "../input/names";
import { toDiagnostic } from "../output/errors";
import { withPaths } from "../output/with-paths";
import { isolatingFailures, releasingBodies } from "./functions";
import type { AnalyzeOptions } from "./options";
import { longestFirst, Share } from "./share";

/** A unit to analyse. With `nextFunction`, in shared memory, other threads work on it too. */
export interface Task extends Unit {
  readonly nextFunction?: Int32Array;
}

/** What came of one unit. */
export interface UnitResult {
  /** `undefined` if the unit could not be read at all. */
  readonly functions: readonly AdvisedFunction[] | undefined;
  /** For a share of a unit: the line of each of its functions in the IR. */
  readonly places?: readonly number[];
  readonly errors: readonly Diagnostic[];
  readonly notes: readonly Diagnostic[];
}

export function failure(error: unknown, unit: Unit): UnitResult {
  return { functions: undefined, errors: [toDiagnostic(error, unit.name)], notes: [] };
}

/** Never rejects: one bad file must not lose the others' results. */
export async function analyzeUnit(unit: Task, loader: Loader, options: AnalyzeOptions): Promise<UnitResult> {
  try {
    // The analysis loads while clang runs.
    const [loaded, { analyzeModule }] = await Promise.all([loader.load(unit), import("./analysis")]);
    // A patch must suit every instance of a loop, whichever were asked for.
    const names = options.diff ? undefined : options.function;
    // Clauses may excuse what keeps a loop sequential, and then its memory matters.
    const exhaustive =
      options.exhaustive ?? loaded.compiled?.lines.some(({ text }) => text.includes("pragma omp"));
    const share = unit.nextFunction && new Share(unit.nextFunction);
    const module = share ? longestFirst(loaded.module) : loaded.module;
    const errors: Diagnostic[] = [];
    const functions = isolatingFailures(
      (only) =>
        analyzeModule(module, {
          file: unit.name,
          steps: options.steps,
          exhaustive,
          only: releasingBodies(module, only),
        }),
      (fn) =>
        (names === undefined ? loaded.isWanted(fn.file) : names.some((name) => isNamed(name, fn))) &&
        (share?.takesNext() ?? true),
      (error, { name }) => {
        const diagnostic = toDiagnostic(error, unit.name);
        errors.push({ ...diagnostic, message: `in ${name}: ${diagnostic.message}` });
      },
    );
    return {
      functions: await withAdvice(withPaths(functions, loaded.pathOf), loaded),
      places: share && functions.map(({ name, linkageName = name }) => module.symbol(linkageName)!.irLine),
      errors,
      notes: loaded.notes,
    };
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
