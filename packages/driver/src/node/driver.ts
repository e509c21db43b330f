import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Unit } from "../unit";
import { Cache, type CacheOptions } from "./cache";
import { type Discovery, discover } from "./discover";
import { withAbsolutePaths } from "./files";
import { Loader, type LoaderOptions } from "./loader";
import { Project, type ProjectOptions } from "./project";
import { type ThreadOptions, Threads } from "./threads";

/** What stays the same for all of a driver's projects. */
export interface DriverOptions extends Omit<LoaderOptions, "moduleFolder">, ThreadOptions {
  /** Without it, nothing is kept between runs. */
  readonly cache?: CacheOptions;
}

/** Owns the compilers, worker threads and a cache. The threads keep the process alive until {@link Driver.close}. */
export class Driver {
  private readonly loader: Loader;
  private readonly threads: Threads;
  private readonly cache: Cache | undefined;
  /** Made when the first Fortran file is compiled. */
  private readonly moduleFolder = join(tmpdir(), `loopscope-modules-${randomUUID()}`);

  constructor(options: DriverOptions = {}) {
    this.loader = new Loader({ ...options, moduleFolder: this.moduleFolder });
    this.threads = new Threads(this.loader, options);
    this.cache = options.cache && new Cache(options.cache);
  }

  /** Finds the units that these paths stand for: files, compile databases, folders, or `-` for standard input. */
  async open(paths: readonly string[], options: ProjectOptions = {}): Promise<Project> {
    const buffers = withAbsolutePaths(options.buffers ?? {});
    return this.projectOf(await discover(paths, options.flags ?? [], buffers), options);
  }

  /** A project of units that are already known, such as those of a `Workspace`. */
  openUnits(units: readonly Unit[], options: Omit<ProjectOptions, "flags"> = {}): Project {
    return this.projectOf({ units: [...units], errors: [], notes: [] }, options);
  }

  private projectOf(discovery: Discovery, options: ProjectOptions): Project {
    const { loader, threads, cache } = this;
    const buffers = withAbsolutePaths(options.buffers ?? {});
    return new Project(discovery, { ...options, buffers }, { loader, threads, cache });
  }

  async close(): Promise<void> {
    await this.threads.close();
    await rm(this.moduleFolder, { recursive: true, force: true });
  }
}
