import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { entryOf } from "@x/base";
import { includedNames } from "@x/clang";
import type { Buffers } from "../unit";
import { readBytes } from "./files";

/** The files on which a result depends, by absolute paths. */
export interface Dependencies {
  /** What clang read. */
  readonly sources: readonly string[];
  /** Where it looked for them. */
  readonly searchPath: readonly string[];
  /** What the job read. */
  readonly others: readonly string[];
}

interface FileState {
  /** Of the content; empty if there is no such file. */
  readonly digest: string;
  readonly includes: readonly string[];
}

/** The state of the user's files for the length of one run, each read once. */
export class Snapshot {
  private readonly takenAt = Date.now() + 1;
  private readonly files = new Map<string, FileState | undefined>();
  private readonly sourcesBySearchPath = new Map<string, Map<string, string | undefined>>();

  constructor(private readonly buffers: Buffers) {}

  /**
   * Changes whenever compiling again might give another result. `undefined` if a file has changed during this run, so
   * that nobody knows which content clang saw.
   */
  fingerprint({ sources, searchPath, others }: Dependencies): string | undefined {
    const known = entryOf(this.sourcesBySearchPath, searchPath.join("\0"), () => new Map());
    return digestOfAll([
      ...sources.map((file) => entryOf(known, file, () => this.sourceDigest(file, searchPath))),
      ...others.map((file) => this.stateOf(file)?.digest),
    ]);
  }

  /** The fingerprint of what a job has just read, if none of it has changed since the snapshot first saw it. */
  fingerprintIfUnchanged(dependencies: Dependencies): string | undefined {
    const files = [...dependencies.sources, ...dependencies.others];
    const hasChanged = files.some((file) => this.stateOf(file)?.digest !== "" && this.isNewer(file));
    return hasChanged ? undefined : this.fingerprint(dependencies);
  }

  /** Whether a file was written or removed after the run began. A buffer never changes. */
  private isNewer(file: string): boolean {
    if (Object.hasOwn(this.buffers, resolve(file))) return false;
    return (statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) >= this.takenAt;
  }

  /** Covers every file that an `#include` or `__has_include` in it could mean, since a new header may hide an old one. */
  private sourceDigest(file: string, searchPath: readonly string[]): string | undefined {
    const state = this.stateOf(file);
    // A file that was named by a macro or a flag was still found under one of these names.
    const ownNames = searchPath.flatMap((folder) =>
      file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : [],
    );
    const candidates = [...(state?.includes ?? []), ...ownNames].flatMap((name) =>
      [dirname(file), ...searchPath].map((folder) => pathFrom(folder, name)),
    );
    return digestOfAll([state, ...candidates.map((path) => this.stateOf(path))].map((each) => each?.digest));
  }

  private stateOf(file: string): FileState | undefined {
    return entryOf(this.files, file, () => {
      const bytes = readBytes(file, this.buffers);
      if (bytes === undefined) return { digest: "", includes: [] };
      if (this.isNewer(file)) return undefined;
      return { digest: digestOf(bytes), includes: /\.ll$/i.test(file) ? [] : includedNames(bytes) };
    });
  }
}

/** Unlike `resolve`, it leaves `..` to the file system, which knows the symbolic links. */
export function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

function digestOfAll(parts: readonly (string | undefined)[]): string | undefined {
  return parts.includes(undefined) ? undefined : digestOf(parts.join());
}

function digestOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("base64");
}
