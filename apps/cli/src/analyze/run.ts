import type { Diagnostic } from "@x/base";
import type { AdvisedFunction } from "@x/openmp";
import { discover, type Unit } from "../input/discover";
import { readSource, realPath } from "../input/files";
import { Loader } from "../input/load";
import { printError, printNote } from "../output/errors";
import { colorsFor, toJson, toJsonPieces } from "../output/terminal";
import { withPaths } from "../output/with-paths";
import { type Filter, filterFor } from "./filter";
import { mergeInstances } from "./merge";
import type { AnalyzeOptions } from "./options";
import { analyzeAll } from "./pool";

export async function runAnalyze(paths: readonly string[], options: AnalyzeOptions): Promise<void> {
  const { units, errors } = await discover(paths, options.compilerFlags);
  const loader = new Loader(options);
  if (units.some(({ kind }) => kind === "source")) await loader.findCompiler();
  const results = await analyzeAll(units, loader, options);
  errors.push(...results.flatMap((result) => result.errors));
  const found = results.flatMap((result) => result.functions ?? []);
  // A file that is reached through several links must be patched once.
  const functions = options.diff ? withPaths(found, realPath) : found;
  const filter = filterFor(functions, options);
  // What a filter looks for may be in a file that failed.
  if (errors.length === 0) errors.push(...filter.errors);

  const hasRace = functions.some((fn) =>
    fn.loops.some((loop) => loop.directive?.status === "race" && filter.wants(loop, fn)),
  );
  process.exitCode = errors.length > 0 ? 2 : Number(hasRace);
  const notes = new Map(results.flatMap((result) => result.notes).map((note) => [note.message, note]));
  for (const note of notes.values()) printNote(note);
  errors.forEach(printError);
  const hasResults = results.some((result) => result.functions !== undefined);
  if (!hasResults) return;
  for (const piece of await present(functions, filter, errors, units, options)) process.stdout.write(piece);
}

async function present(
  all: readonly AdvisedFunction[],
  { wants }: Filter,
  errors: readonly Diagnostic[],
  units: readonly Unit[],
  options: AnalyzeOptions,
): Promise<Iterable<string | Uint8Array>> {
  if (options.diff) return [(await import("./patch")).patchFor(all, wants, options)];
  const wanted = all.map((fn) => ({ ...fn, loops: fn.loops.filter((loop) => wants(loop, fn)) }));
  const functions = mergeInstances(wanted.filter(({ loops }) => loops.length > 0));
  if (options.outputFormat === "json") return toJsonPieces({ version: 1, functions, errors });
  const { SourceLines } = await import("../output/source-lines");
  const sources = new SourceLines(
    (file) => units.find(({ name }) => name === file)?.text ?? readSource(file),
  );
  if (options.outputFormat === "sarif")
    return [toJson((await import("../output/sarif")).toSarif(functions, errors, sources))];
  return [(await import("../output/text")).toText(functions, sources, colorsFor(process.stdout))];
}
