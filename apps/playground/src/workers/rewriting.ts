// What needs clang's syntax tree. These are the jobs that the command runs, on the page's one file.
import { JOBS, type LoadedUnit } from "@x/driver";
import type { GivenOrder, RegionReport } from "@x/loop-report";
import {
  type AdvisedLoop,
  applyEdits,
  chooseOptimization,
  editsOf,
  unifiedDiff,
  withoutPlan,
} from "@x/rewrite";
import { SourceFile } from "@x/source";
import type { LoopsState } from "../state";
import { MAIN } from "./main-file";

/** Each loop with its pragma or rewrite, and the OpenMP regions with their races. */
export interface Advice {
  readonly loops: readonly AdvisedLoop[];
  readonly regions: readonly RegionReport[];
}

export interface RewriteOptions {
  readonly optimize: NonNullable<LoopsState["optimize"]>;
  readonly reorderFloats: boolean;
}

/** The source, made faster. */
export interface Rewritten {
  /** `null` if nothing is changed. */
  readonly patch: { readonly text: string; readonly diff: string } | null;
  /** What was done to each loop or nest, or why nothing was. */
  readonly notes: readonly { readonly line: number; readonly message: string; readonly isChanged: boolean }[];
  readonly orders: readonly GivenOrder[];
}

export async function adviseOn(loaded: LoadedUnit): Promise<Advice> {
  const { functions, regions } = await JOBS.analyze(loaded, {});
  return { loops: functions.flatMap(({ loops }) => loops.map(withoutPlan)), regions };
}

/** The library's reasons name the command's options. */
function forThePage(message: string): string {
  return message
    .replace("--reorder-floats allows that", "the box above allows that")
    .replace(/ \(--whole-program [^)]*\)/, "");
}

/** The patch of `loopscope optimize` or, for `threads`, of `loopscope analyze --diff`. */
export async function rewrite(
  loaded: LoadedUnit,
  { optimize, reorderFloats }: RewriteOptions,
): Promise<Rewritten> {
  const serial = optimize === "serial";
  const { functions, nests, errors } = await JOBS.analyze(
    loaded,
    optimize === "threads" ? {} : { optimize: { serial } },
  );
  const choice = chooseOptimization(functions, nests, { serial, reorderFloats });
  const dropped = await JOBS.readBack(loaded, choice.hunks);
  const hunks = choice.hunks.filter((hunk) => !dropped.some((each) => each.hunk === hunk));
  const ofNests = choice.nests.flatMap(({ change }) => change?.hunk ?? []);
  const kept = choice.nests.filter(({ change }) => change === undefined || hunks.includes(change.hunk));
  const notes = [
    ...kept.map(({ line, message, change }) => ({
      line,
      message: change ? message : `not reordered: ${message}`,
      isChanged: change !== undefined,
    })),
    ...hunks
      .filter((hunk) => !ofNests.includes(hunk))
      .map(({ line }) => ({ line, message: "threads share its iterations", isChanged: true })),
    ...[
      ...choice.skipped.map(({ loop, reason }) => ({ line: loop.line, message: `no threads: ${reason}` })),
      ...dropped.map(({ hunk, reason }) => ({
        line: hunk.line,
        message: `its edit failed when it was read back (${reason}). That is a bug in Loopscope: please report it`,
      })),
      ...errors.map(({ line = 1, message }) => ({ line, message })),
    ].map((note) => ({ ...note, isChanged: false })),
  ];
  const file = new SourceFile(MAIN, loaded.readBytes(MAIN)!);
  const edits = editsOf(file, hunks);
  return {
    patch:
      hunks.length === 0
        ? null
        : { text: applyEdits(file.text, edits), diff: new TextDecoder().decode(unifiedDiff(file, edits)) },
    notes: notes
      .map((note) => ({ ...note, message: forThePage(note.message) }))
      .sort((a, b) => a.line - b.line),
    orders: kept.flatMap(({ id, change }) =>
      change?.order === undefined ? [] : { loop: id, statements: change.order },
    ),
  };
}
