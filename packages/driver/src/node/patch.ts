import { isAbsolute, sep } from "node:path";
import type { Diagnostic } from "@x/base";
import { editsOf, type Hunk, unifiedDiff } from "@x/rewrite";
import { SourceFile } from "@x/source";
import { realPath } from "./files";
import type { Project } from "./project";

/** Hunks that have been read back, as a patch. */
export interface Patch {
  /** Those that are kept. */
  readonly hunks: readonly Hunk[];
  /** The files that they edit, as they are before. */
  readonly files: readonly SourceFile[];
  /** A unified diff, in each file's own encoding. */
  readonly diff: Uint8Array;
  readonly notes: readonly Diagnostic[];
}

/**
 * Compiles the project with the hunks applied, and makes a patch of those that do no harm.
 * @param chosen Their files are named by their real paths.
 */
export async function makePatch(project: Project, chosen: readonly Hunk[]): Promise<Patch> {
  const fortran = project.units.filter(({ kind }) => kind === "fortran");
  const editsFortran = fortran.some(({ name }) => chosen.some(({ file }) => file === realPath(name)));
  const saves = await project.run("staticArrays", ({ name }) => realPath(name), {
    units: editsFortran ? fortran : [],
  });
  const hunks = [...chosen, ...saves.flatMap(({ output = [] }) => output)];
  const files = [...new Set(hunks.map(({ file }) => file))].flatMap((path) => {
    const bytes = project.readBytes(path);
    return bytes === undefined ? [] : new SourceFile(path, bytes);
  });
  const isInFile = (hunk: Hunk) => files.some(({ path }) => path === hunk.file);
  const sources = new Set(project.units.map(({ name }) => realPath(name)));
  const hunksOf = (name: string) =>
    hunks.filter((hunk) => isInFile(hunk) && (hunk.file === realPath(name) || !sources.has(hunk.file)));
  const units = project.units.filter(({ kind, name }) => kind !== "ir" && hunksOf(name).length > 0);
  const results = await project.run("readBack", ({ name }) => hunksOf(name), { units });
  const keyOf = ({ file, edit }: Hunk) => `${file}:${edit.start}`;
  const dropped = new Map(
    results.flatMap(({ output = [] }) => output.map(({ hunk, reason }) => [keyOf(hunk), reason] as const)),
  );
  const unread = new Map(
    results.flatMap(({ unit, error }) =>
      error === undefined ? [] : hunksOf(unit.name).map((hunk) => [hunk, unit.name] as const),
    ),
  );
  const reasonFor = (hunk: Hunk): string | undefined => {
    if (!isInFile(hunk)) return "it is not in a file";
    if (unread.has(hunk)) return `its edit could not be read back, since ${unread.get(hunk)} doesn't compile`;
    const fault = dropped.get(keyOf(hunk));
    return (
      fault &&
      `its edit failed when it was read back (${fault}). That is a bug in Loopscope: please report it`
    );
  };
  const kept = hunks.filter((hunk) => reasonFor(hunk) === undefined);
  const edited = files.filter(({ path }) => kept.some(({ file }) => file === path));
  return {
    hunks: kept,
    files: edited,
    diff: Buffer.concat(
      edited.map((file) => unifiedDiff(file, editsOf(file, kept), file.path.split(sep).join("/"))),
    ),
    notes: [
      ...hunks.flatMap((hunk) =>
        kept.includes(hunk)
          ? []
          : { file: hunk.file, line: hunk.line, message: `skipped: ${reasonFor(hunk)}` },
      ),
      ...edited
        .filter(({ path }) => isAbsolute(path))
        .map(({ path }) => ({
          file: path,
          message: "outside the working directory: apply its part with `patch -d / -p1`",
        })),
    ],
  };
}
