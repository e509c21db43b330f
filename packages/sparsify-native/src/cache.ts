/** Built kernels on disk. They are code that this process will run, so only a folder private to the user will do. */
import { createHash, randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";

/** Past this many kernels, those that were used longest ago go. One takes about 20 kB. */
const mostKernels = 1000;

const digest = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");

function privateFolder(): string | undefined {
  const folder = join(envPaths("loopscope", { suffix: "" }).cache, "kernels");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const status = lstatSync(folder);
    const isOwn =
      process.getuid === undefined || (status.uid === process.getuid() && (status.mode & 0o077) === 0);
    return status.isDirectory() && isOwn ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** Loading a truncated library would crash the process, so each has its digest beside it. */
function isIntact(path: string): boolean {
  try {
    return readFileSync(`${path}.sha256`, "utf8") === digest(readFileSync(path));
  } catch {
    return false;
  }
}

function evict(folder: string): void {
  const names = readdirSync(folder);
  if (names.length <= 2 * mostKernels) return;
  const used = (name: string) =>
    statSync(join(folder, name.replace(/\.sha256$/, "")), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const byAge = names.map((name) => ({ name, time: used(name) })).sort((a, b) => a.time - b.time);
  for (const { name } of byAge.slice(0, mostKernels / 2)) rmSync(join(folder, name), { force: true });
}

function throughCache<T>(
  folder: string,
  key: string,
  build: (path: string) => boolean,
  load: (path: string) => T,
): T | undefined {
  const path = join(folder, `${digest(key)}.so`);
  if (isIntact(path)) utimesSync(path, new Date(), new Date());
  else {
    const partial = `${path}.${randomUUID()}`;
    try {
      if (!build(partial)) return undefined;
      writeFileSync(`${path}.sha256`, digest(readFileSync(partial)));
      renameSync(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
    evict(folder);
  }
  return load(path);
}

/**
 * Loads the library with this key, which `build` writes if it isn't cached. A cache that can't be used only costs
 * time. Gives nothing if the build fails.
 */
export function loadCached<T>(
  key: string,
  build: (path: string) => boolean,
  load: (path: string) => T,
): T | undefined {
  const folder = privateFolder();
  try {
    const loaded = folder === undefined ? undefined : throughCache(folder, key, build, load);
    if (loaded !== undefined) return loaded;
  } catch {
    // The folder may be full, or on a file system that runs no code.
  }
  const scratch = mkdtempSync(join(tmpdir(), "loopscope-"));
  try {
    const path = join(scratch, "kernel.so");
    return build(path) ? load(path) : undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
