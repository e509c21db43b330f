import { InputError } from "@x/base";
import type { LoadedUnit } from "@x/driver";
import { Driver, type DriverOptions, type Progress, type Project } from "@x/driver/node";
import { printNote } from "../output/errors";
import { plural } from "../output/numbers";
import { showProgress } from "../output/terminal";
import type { InputOptions, ProjectOptions } from "./options";
import { tuneV8 } from "./tuning";

/** Defined by the build: a hash of all the code in it. Run from its sources, the command has none, and no cache. */
declare const BUILD_HASH: string | undefined;

export function driverOptions({ clang, flang, systemHeaders, jobs, cache }: ProjectOptions): DriverOptions {
  const folder = process.env.LOOPSCOPE_CACHE || undefined;
  return {
    clang,
    flang,
    systemHeaders,
    jobs,
    cache: cache && typeof BUILD_HASH === "string" ? { build: BUILD_HASH, folder } : undefined,
  };
}

/** Opens the paths, shows the progress of the jobs that `work` runs, and stops the threads afterwards. */
export async function withProject<Result>(
  paths: readonly string[],
  options: ProjectOptions,
  work: (project: Project) => Promise<Result>,
): Promise<Result> {
  tuneV8();
  const driver = new Driver({
    ...driverOptions(options),
    onClangProgress: (done, total) =>
      showProgress(done < total ? `Loading clang … ${Math.floor((100 * done) / total)}%` : ""),
  });
  try {
    return await work(await driver.open(paths, { flags: options.compilerFlags, onProgress }));
  } finally {
    await driver.close();
  }
}

function onProgress({ job, done, total, fraction, waitingFor }: Progress): void {
  const files = total > 1 ? `, ${done} of ${total} files` : "";
  showProgress(
    waitingFor === undefined ? "" : `${job}: ${Math.floor(100 * fraction)}%${files}  ${waitingFor.name}`,
  );
}

/** For the commands that take one file. */
export function loadOne(
  path: string,
  options: InputOptions & { readonly asWritten?: boolean },
): Promise<LoadedUnit> {
  return withProject([path], options, async (project) => {
    const { units, errors, notes } = project;
    notes.forEach(printNote);
    if (errors[0] !== undefined) throw new InputError(errors[0]);
    if (units.length !== 1)
      throw new InputError({
        file: path,
        message: `holds ${plural(units.length, "file")}: name one of them`,
      });
    const loaded = await project.load(units[0]!, options.asWritten);
    loaded.notes.forEach(printNote);
    return loaded;
  });
}
