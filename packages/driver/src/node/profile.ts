import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { groupsByKey, InputError } from "@x/base";
import { type LineCounts, type Profile, parseLcov } from "@x/hotspots";
import type { Unit } from "../unit";
import { displayPath, readText } from "./files";
import type { Project } from "./project";

/**
 * Reads an lcov tracefile, and names its files as the project's results do. It may come from another machine or
 * checkout. Throws an `InputError` if it is about none of the project's files.
 */
export function readProfile(file: string, { units }: Project): Profile {
  const recorded = [...parseLcov(readText(file), file)].map(([path, counts]) => ({
    path: path.replaceAll("\\", "/"),
    counts,
  }));
  const names = new Map(units.map(({ name }) => [existsSync(name) ? realpathSync(name) : name, name]));
  const nameOf = (path: string) => names.get(realpathSync(path)) ?? displayPath(path);
  const folders = [".", dirname(file), ...new Set(units.flatMap(({ directory }) => directory ?? []))];
  const [from, to] = movedRoot(
    recorded.map(({ path }) => path),
    units,
  );

  const profile = new Map<string, LineCounts>();
  for (const { path, counts } of recorded) {
    const moved = path.startsWith(from) ? [to + path.slice(from.length)] : [];
    const here = folders
      .flatMap((folder) => [...moved, path].map((each) => resolve(folder, each)))
      .find(existsSync);
    if (here !== undefined) profile.set(nameOf(here), sumOf(counts, profile.get(nameOf(here))));
  }
  if (units.some(({ name, kind }) => profile.has(name) || kind === "ir")) return profile;
  throw new InputError({
    file,
    message: `has counts for none of the files that are analysed: its first is ${recorded[0]!.path}`,
  });
}

/** The part of a profile that one unit can use: its own file's counts, and those of headers. */
export function profilesByUnit(
  profile: Profile | undefined,
  { units }: Project,
): (unit: Unit) => Profile | undefined {
  const sources = new Set(units.map(({ name }) => name));
  return ({ name }) =>
    profile && new Map([...profile].filter(([path]) => path === name || !sources.has(path)));
}

/**
 * The start of the recorded paths, and what stands for it here. Each unit votes with the recorded paths that end as its
 * own does, and more for each folder that they have in common.
 */
function movedRoot(paths: readonly string[], units: readonly Unit[]): [from: string, to: string] {
  const byName = groupsByKey(paths, (path) => basename(path));
  const votes = new Map<string, number>();
  for (const own of units.map(({ name }) => resolve(name).replaceAll("\\", "/"))) {
    for (const path of byName.get(basename(own)) ?? []) {
      const [theirs, ours] = [path.split("/"), own.split("/")];
      let common = 0;
      for (; theirs.length > 0 && theirs.at(-1) === ours.at(-1); common++) {
        theirs.pop();
        ours.pop();
      }
      const roots = JSON.stringify([theirs, ours].map((parts) => parts.map((part) => `${part}/`).join("")));
      votes.set(roots, (votes.get(roots) ?? 0) + common);
    }
  }
  const [best] = [...votes].sort((a, b) => b[1] - a[1]);
  return best === undefined ? ["", ""] : JSON.parse(best[0]);
}

function sumOf(counts: LineCounts, earlier: LineCounts = new Map()): LineCounts {
  const sum = new Map(earlier);
  for (const [line, count] of counts) sum.set(line, (sum.get(line) ?? 0) + count);
  return sum;
}
