import type { Diagnostic } from "@x/base";
import { type LoopWork, rankLoops, serialSharesAround } from "@x/hotspots";
import type { RegionReport } from "@x/loop-report";
import {
  type AdvisedFunction,
  type NestResult,
  spreadLoops,
  weighedByNeighbours,
  weighedByProfile,
} from "@x/rewrite";
import type { AnalysisSettings } from "../jobs/analyze";
import { rankingKey } from "../jobs/workload";
import type { Unit } from "../unit";
import { mergeRegions } from "./merge";
import { profilesByUnit } from "./profile";
import { factsOf, type ProgramSettings } from "./program";
import type { Project } from "./project";

/** The loops of a project. */
export interface Analysis {
  /** In the order of the units. `undefined` if none of them could be read. */
  readonly functions: readonly AdvisedFunction[] | undefined;
  /** Empty unless the settings ask to optimise. */
  readonly nests: readonly NestResult[];
  /** Their outermost OpenMP constructs. One in a header is listed once, with its worst result. */
  readonly regions: readonly RegionReport[];
  /** The paths, units and functions that failed. */
  readonly errors: readonly Diagnostic[];
  readonly notes: readonly Diagnostic[];
  /** Whether some file has a directive that may bind to a region in another. */
  readonly hasOrphanedDirectives: boolean;
  /** Empty unless the settings ask for it. */
  readonly ranking: Ranking;
}

/** What a patch will be allowed to do, which bears on the edits that are worthwhile. */
export interface PatchSettings {
  readonly reorderFloats?: boolean;
}

/** Where a project's work is. */
export interface Ranking {
  /** By each loop's `rankingKey`. */
  readonly loops: ReadonlyMap<string, LoopWork>;
  /** Whether it comes from a profile. */
  readonly isMeasured: boolean;
}

/**
 * Gives each loop of a project, or of some of its units, its verdict. Rejects only if the project is cancelled, or its
 * clang can't be used.
 * @example
 * ```ts
 * import { analyze, Driver } from "@x/driver/node";
 *
 * const driver = new Driver();
 * const buffers = { "clear.c": "void clear(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }" };
 * const { functions } = await analyze(await driver.open(["clear.c"], { buffers }));
 * await driver.close();
 * console.log(functions?.[0]?.loops[0]?.pragma); // → #pragma omp parallel for
 * ```
 */
export async function analyze(
  project: Project,
  {
    wholeProgram,
    reorderFloats = false,
    ...settings
  }: AnalysisSettings & ProgramSettings & PatchSettings = {},
  units = project.units,
): Promise<Analysis> {
  const profileOf = profilesByUnit(settings.profile, project);
  const program = await factsOf(project, { wholeProgram });
  const inputFor = (unit: Unit) => ({
    ...settings,
    hasAllFiles: wholeProgram && project.errors.length === 0,
    profile: profileOf(unit),
    facts: program.facts.get(unit),
    usedElsewhere: program.usedElsewhere?.get(unit),
  });
  const results = await project.run("analyze", inputFor, { units });
  const isMeasured = settings.profile !== undefined;
  const outputs = results.flatMap(({ output }) => output ?? []);
  const notes = new Map(results.flatMap(({ notes }) => notes).map((note) => [note.message, note]));
  const workloads = outputs.map(({ workload }) => workload);
  const ranks = rankLoops(workloads, isMeasured);
  const found = outputs.flatMap(({ functions }) => functions);
  const spread = new Set(found.flatMap((fn) => spreadLoops(fn, reorderFloats).map(rankingKey)));
  const serialShares = serialSharesAround(workloads, isMeasured, (key) => spread.has(key));
  const weighed = weighedByProfile(
    weighedByNeighbours(found, (loop) => serialShares.get(rankingKey(loop))),
    outputs.flatMap(({ nests }) => nests),
    (loop) => {
      const work = ranks.get(rankingKey(loop));
      return work?.isMeasured ? work : undefined;
    },
  );
  return {
    functions: outputs.length === 0 ? undefined : weighed.functions,
    nests: weighed.nests,
    regions: mergeRegions(outputs.flatMap(({ regions }) => regions)),
    errors: [...project.errors, ...results.flatMap(({ output, error }) => error ?? output?.errors ?? [])],
    notes: [...project.notes, ...program.notes, ...notes.values()],
    hasOrphanedDirectives: program.hasOrphanedDirectives,
    ranking: { loops: ranks, isMeasured },
  };
}
