// The code actions that come from @x/rewrite. Each is the patch that the command would print for that loop.
import { entryOf, groupBy } from "@x/base";
import { type AnalysisSettings, withPaths } from "@x/driver";
import { analyze, makePatch, realPath } from "@x/driver/node";
import { type AdvisedLoop, type ChoiceOptions, chooseHunks, chooseOptimization, type Hunk } from "@x/rewrite";
import { replacementsOf } from "../output/replacements";
import type { FileReport } from "./file-report";
import type { Offer } from "./offer";

/** Reading a patch back compiles the file, and clients ask for actions at each move of the cursor. */
const offersOf = new WeakMap<FileReport, Map<string, Promise<Offer[]>>>();

/** Threads for the outermost of these nested loops that is worth them. */
export function parallelize(report: FileReport, loops: readonly AdvisedLoop[]): Promise<Offer[]> {
  const choose = (reorderFloats: boolean) =>
    chooseHunks(withPaths(report.functions, realPath), { ...choiceOf(report, loops), reorderFloats }).hunks;
  return remembered(report, "parallelize", loops, async () => {
    const [exact, reordering] = [choose(false), choose(true)];
    const titleOf = ([hunk]: readonly Hunk[]) => `Parallelise the loop at line ${hunk?.line}`;
    const isSame = exact[0]?.edit.start === reordering[0]?.edit.start;
    return [
      ...(await offer(report, titleOf(exact), exact)),
      ...(await offer(
        report,
        `${titleOf(reordering)}, reordering floating-point operations`,
        isSame ? [] : reordering,
      )),
    ];
  });
}

/** A faster order for the nest of these loops, with threads and without. */
export function optimize(
  report: FileReport,
  loops: readonly AdvisedLoop[],
  settings: AnalysisSettings,
): Promise<Offer[]> {
  const isOneOfThem = (other: AdvisedLoop) => loops.some((loop) => placeOf(loop) === placeOf(other));
  const owners = report.functions.filter((fn) => fn.loops.some(isOneOfThem));
  if (!owners.some((fn) => fn.loops.some(({ depth }) => depth > 1))) return Promise.resolve([]);
  const functions = owners.map(({ name, linkageName = name }) => linkageName);
  const offerWith = async (serial: boolean) => {
    const analysis = await analyze(
      report.project,
      { ...settings, functions, optimize: { serial } },
      report.units,
    );
    const { nests } = chooseOptimization(
      withPaths(analysis.functions ?? [], realPath),
      withPaths(analysis.nests, realPath),
      {
        ...choiceOf(report, loops),
        serial,
      },
    );
    const nest = nests.find(({ change }) => change !== undefined);
    if (nest === undefined) return [];
    return offer(
      report,
      `Optimise the nest at line ${nest.line}${serial ? " without threads" : ""}: ${nest.message}`,
      [nest.change!.hunk],
    );
  };
  return remembered(report, "optimize", loops, async () => {
    const offers = [...(await offerWith(false)), ...(await offerWith(true))];
    return groupBy(offers, ({ edits }) => JSON.stringify(edits)).map(([first]) => first!);
  });
}

function placeOf({ file, line, column }: AdvisedLoop): string {
  return `${file}:${line}:${column}`;
}

function choiceOf({ analysis }: FileReport, loops: readonly AdvisedLoop[]): ChoiceOptions {
  const places = new Set(withPaths(loops, realPath).map(placeOf));
  return {
    wants: (loop) => places.has(placeOf(loop)),
    hasOrphanedDirectives: analysis.hasOrphanedDirectives,
  };
}

/** None if there are no hunks, or if they fail when they are read back. */
async function offer({ project }: FileReport, title: string, hunks: readonly Hunk[]): Promise<Offer[]> {
  if (hunks.length === 0) return [];
  const patch = await makePatch(project, hunks);
  if (patch.hunks.length < hunks.length) return [];
  return [{ title, kind: "refactor.rewrite", edits: replacementsOf(patch.files[0]!, hunks) }];
}

function remembered(
  report: FileReport,
  action: string,
  loops: readonly AdvisedLoop[],
  compute: () => Promise<Offer[]>,
): Promise<Offer[]> {
  const offers = offersOf.get(report) ?? new Map<string, Promise<Offer[]>>();
  offersOf.set(report, offers);
  const key = [action, ...loops.map(({ line, column }) => `${line}:${column}`)].join(" ");
  return entryOf(offers, key, compute);
}
