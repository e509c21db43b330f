import type { Diagnostic } from "@x/base";
import { withPaths } from "@x/driver";
import {
  type Analysis,
  analyze,
  makePatch,
  mergeInstances,
  type Project,
  readProfile,
  realPath,
} from "@x/driver/node";
import { type AdvisedFunction, chooseHunks, withoutPlan } from "@x/rewrite";
import { withProject } from "../input/project";
import { entriesOf } from "../output/entries";
import { printError, printNote } from "../output/errors";
import { colorsFor, toJson, toJsonPieces } from "../output/terminal";
import { toText } from "../output/text";
import { summarize } from "../summary/summary";
import { summaryToText } from "../summary/text";
import { chosenRegions, type Filter, filterFor } from "./filter";
import type { AnalyzeOptions } from "./options";

/** A report on one file with no more loops than this is its own summary. */
const FEW_LOOPS = 10;

export function runAnalyze(paths: readonly string[], options: AnalyzeOptions): Promise<void> {
  return withProject(paths, options, (project) => report(project, options));
}

async function report(project: Project, options: AnalyzeOptions): Promise<void> {
  const analysis = await analyze(project, {
    // A patch must suit every instance of a loop, whichever were asked for.
    functions: options.diff ? undefined : options.function,
    assume: options.assume,
    wholeProgram: options.wholeProgram,
    exhaustive: options.exhaustive,
    steps: options.steps,
    minWork: options.minWork,
    extents:
      !options.diff &&
      !options.summary &&
      (options.outputFormat === "text" || options.outputFormat === "html"),
    rank: options.diff || options.outputFormat !== "json",
    reorderFloats: options.reorderFloats,
    profile: options.profile === undefined ? undefined : readProfile(options.profile, project),
  });
  const errors = [...analysis.errors];
  const found = analysis.functions ?? [];
  // A file that is reached through several links must be patched once.
  const functions = options.diff ? withPaths(found, realPath) : found;
  const filter = filterFor(functions, options, analysis.regions);
  // What a filter looks for may be in a file that failed.
  if (errors.length === 0) errors.push(...filter.errors);

  const regions = chosenRegions(analysis.regions, functions, filter, options);
  const hasRace =
    regions.some(({ status }) => status === "race") ||
    functions.some((fn) =>
      fn.loops.some((loop) => loop.directive?.status === "race" && filter.wants(loop, fn)),
    );
  process.exitCode = errors.length > 0 ? 2 : Number(hasRace);
  analysis.notes.forEach(printNote);
  errors.forEach(printError);
  if (analysis.functions === undefined) return;
  for (const piece of await present(functions, filter, errors, { ...analysis, regions }, project, options))
    process.stdout.write(piece);
}

async function present(
  all: readonly AdvisedFunction[],
  { wants }: Filter,
  errors: readonly Diagnostic[],
  { ranking, regions, hasOrphanedDirectives }: Analysis,
  project: Project,
  options: AnalyzeOptions,
): Promise<Iterable<string | Uint8Array>> {
  const choice = { wants, reorderFloats: options.reorderFloats, hasOrphanedDirectives };
  if (options.diff) return [await (await import("./patch")).patchFor(project, all, choice)];
  const wanted = all.map((fn) => ({
    ...fn,
    loops: fn.loops.filter((loop) => wants(loop, fn)),
  }));
  const functions = mergeInstances(wanted.filter(({ loops }) => loops.length > 0));
  if (options.outputFormat === "json") {
    const reported = functions.map((fn) => ({ ...fn, loops: fn.loops.map(withoutPlan) }));
    return toJsonPieces({ version: 1, functions: reported, regions, errors });
  }
  const { SourceLines } = await import("../output/source-lines");
  const sources = new SourceLines((file) => project.read(file));
  const patch = () => {
    const real = withPaths(all, realPath);
    return makePatch(project, chooseHunks(real, { ...choice, wants: filterFor(real, options).wants }).hunks);
  };
  if (options.outputFormat === "sarif")
    return [
      toJson((await import("../output/sarif")).toSarif(functions, regions, errors, sources, await patch())),
    ];
  const entries = entriesOf(functions);
  const summary = summarize(entries, regions, ranking, options.reorderFloats);
  if (options.outputFormat === "html") {
    const { toHtml } = await import("../html/report");
    return [toHtml(summary, { sources, read: (file) => project.read(file), errors, patch: await patch() })];
  }
  const colors = colorsFor(process.stdout);
  if (options.summary) return [summaryToText(summary, sources, colors)];
  const isProject =
    new Set([...entries.map(({ loop }) => loop), ...regions].map(({ file }) => file)).size > 1 ||
    entries.length > FEW_LOOPS;
  const lead = isProject || ranking.isMeasured ? [summaryToText(summary, sources, colors), "\n"] : [];
  return [...lead, toText(entries, regions, sources, colors)];
}
