import { createHash, randomUUID } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import { pack, unpack } from "./pack";

/** Where to keep results between runs. */
export interface CacheOptions {
  /** Names the build of the calling program, Loopscope's packages included. Results of another build are never used. */
  readonly build: string;
  /** By default `loopscope/results` in the user's cache folder. */
  readonly folder?: string;
  /** By default 256 MB. */
  readonly maxBytes?: number;
}

/** A key's first hexadecimal digit picks a subfolder. Each has its share of the limit, so trimming lists few files. */
const SHARDS = 16;

/**
 * Values by key, one file each, with the least recently used evicted first. A file appears by renaming, so runs can
 * share the folder, and it has a checksum. Whatever goes wrong with the disk is a miss.
 */
export class Cache {
  private readonly folder: string;
  private readonly grownShards = new Set<string>();

  constructor(private readonly options: CacheOptions) {
    this.folder = options.folder ?? join(envPaths("loopscope", { suffix: "" }).cache, "results");
  }

  get<Value>(key: unknown): Value | undefined {
    const file = this.fileOf(key);
    ignoringFailure(() => utimesSync(file, new Date(), new Date()));
    const entry = ignoringFailure(() => unpack<{ file: string; value: Value }>(readFileSync(file)));
    return entry?.file === file ? entry.value : undefined;
  }

  set(key: unknown, value: unknown): void {
    const file = this.fileOf(key);
    const partial = `${file}.${randomUUID()}`;
    this.grownShards.add(dirname(file));
    ignoringFailure(() => {
      // Results quote the user's source.
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      try {
        writeFileSync(partial, pack({ file, value }));
        renameSync(partial, file);
      } finally {
        rmSync(partial, { force: true });
      }
    });
  }

  /** Brings the cache back within its limit. */
  trim(): void {
    for (const shard of this.grownShards) {
      const files = (ignoringFailure(() => readdirSync(shard)) ?? [])
        .filter((name) => /^[\da-f]{64}\b/.test(name))
        .flatMap((name) => ignoringFailure(() => ({ name, stats: statSync(join(shard, name)) })) ?? []);
      let room = (this.options.maxBytes ?? 256 * 2 ** 20) / SHARDS;
      for (const { name, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
        room -= Math.max(stats.size, stats.blocks * 512);
        if (room < 0) ignoringFailure(() => rmSync(join(shard, name)));
      }
    }
    this.grownShards.clear();
  }

  private fileOf(key: unknown): string {
    const text = JSON.stringify([this.options.build, process.versions.v8, key], withCollections);
    const name = createHash("sha256").update(text).digest("hex");
    return join(this.folder, name[0]!, name);
  }
}

/** Spells out the values that JSON would refuse, or would confuse with others. */
function withCollections(_key: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return { [value.constructor.name]: [...value] };
  const isInexpressible = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return isInexpressible ? { [typeof value]: String(value) } : value;
}

function ignoringFailure<Result>(access: () => Result): Result | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
