import type { Diagnostic } from "@x/base";
import { withPaths } from "@x/driver";
import { analyze, makePatch, type Project, readProfile, realPath, writePatch } from "@x/driver/node";
import { chooseOptimization, type Hunk, type NestResult, type Optimization } from "@x/rewrite";
import { filterFor } from "../analyze/filter";
import { withProject } from "../input/project";
import { printError, printNote } from "../output/errors";
import { plural } from "../output/numbers";
import { toJson } from "../output/terminal";
import type { OptimizeOptions } from "./command";
import { proposeTransformation } from "./transform";

export function runOptimize(paths: readonly string[], options: OptimizeOptions): Promise<void> {
  return withProject(paths, options, (project) => optimize(project, options));
}

/** The changes to make, and what failed on the way to them. */
export interface Proposal {
  readonly choice: Optimization;
  readonly errors: Diagnostic[];
}

async function search(project: Project, options: OptimizeOptions): Promise<Proposal> {
  const { serial, assume, wholeProgram, minWork, reorderFloats } = options;
  const profile = options.profile === undefined ? undefined : readProfile(options.profile, project);
  const analysis = await analyze(
    project,
    {
      assume,
      wholeProgram,
      minWork,
      profile,
      rank: !serial,
      reorderFloats: options.reorderFloats,
      optimize: { serial },
    },
    project.units.filter(({ kind }) => kind !== "fortran"),
  );
  const errors = [...analysis.errors];
  // A file that is reached through several links must be patched once.
  const [functions, found] = [
    withPaths(analysis.functions ?? [], realPath),
    withPaths(analysis.nests, realPath),
  ];
  const { wants, errors: unmatched } = filterFor(functions, options);
  if (errors.length === 0) errors.push(...unmatched);
  analysis.notes.forEach(printNote);
  for (const { name, kind } of project.units)
    if (kind !== "source") printNote({ file: name, message: "skipped: optimize rewrites only C and C++" });

  const { hasOrphanedDirectives } = analysis;
  const choice = chooseOptimization(functions, found, {
    wants,
    serial,
    reorderFloats,
    hasOrphanedDirectives,
  });
  return { choice, errors };
}

async function optimize(project: Project, options: OptimizeOptions): Promise<void> {
  const { choice, errors } = await (options.transform ? proposeTransformation : search)(project, options);
  const patch = await makePatch(project, choice.hunks);
  const ofNests = new Set(choice.nests.map(({ change }) => change?.hunk));
  const threaded = patch.hunks.filter((hunk) => !ofNests.has(hunk));
  const nests = choice.nests.map((nest) => ({ ...nest, status: statusOf(nest, patch.hunks) }));
  const notes = [
    ...nests.map(({ file, line, status, message }) => ({
      file,
      line,
      message: `${status === "rewritten" ? status : "not reordered"}: ${message}`,
    })),
    ...threaded.map(({ file, line }) => ({ file, line, message: "made parallel where it stands" })),
    ...choice.skipped.map(({ loop: { file, line }, reason }) => ({
      file,
      line,
      message: `not made parallel: ${reason}`,
    })),
  ];
  for (const note of [
    ...notes.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
    ...patch.notes,
  ])
    printNote(note);
  const loops = threaded.reduce((sum, hunk) => sum + hunk.loops, 0);
  printNote({
    message: `${plural(patch.hunks.length - threaded.length, "nest")} rewritten and ${plural(loops, "loop")} made parallel in ${plural(patch.files.length, "file")}`,
  });

  if (options.write && errors.length === 0) errors.push(...(await writePatch(patch)));
  errors.forEach(printError);
  process.exitCode = errors.length > 0 ? 2 : options.transform && patch.hunks.length === 0 ? 1 : 0;
  if (options.outputFormat === "json") {
    const listed = nests.map(({ change, ...nest }) => ({
      ...nest,
      rewrite: nest.status === "rewritten" ? change!.hunk.edit.text : null,
    }));
    const parallel = threaded.map(({ file, line }) => ({ file, line }));
    process.stdout.write(
      toJson({ version: 1, nests: listed, parallel, diff: new TextDecoder().decode(patch.diff), errors }),
    );
  } else if (!options.write) process.stdout.write(patch.diff);
}

function statusOf({ change }: NestResult, kept: readonly Hunk[]): "rewritten" | "unchanged" {
  return change !== undefined && kept.includes(change.hunk) ? "rewritten" : "unchanged";
}
