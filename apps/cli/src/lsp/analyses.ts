import { setTimeout as delay } from "node:timers/promises";
import type { AnalysisSettings, Buffers, Unit } from "@x/driver";
import { analyze, Driver, realPath, Workspace } from "@x/driver/node";
import { driverOptions } from "../input/project";
import type { LspOptions } from "./command";
import { FileReport } from "./file-report";

/** The analysis of one version of a file. Its promises reject if it is cancelled. */
export interface Run {
  /** The first result: of the file by itself, if the whole build takes too long. */
  readonly first: Promise<FileReport>;
  /** With what the build's other files show. */
  readonly final: Promise<FileReport>;
  cancel(): void;
}

/** How long to wait for the whole build before the file is analysed by itself meanwhile. */
const PATIENCE_MS = 600;

/** In a larger build, each file is analysed by itself. */
const MAX_UNITS = 1000;

/** Starts the analyses of open files. */
export class Analyses {
  readonly settings: AnalysisSettings;
  private readonly workspace: Workspace;
  /** Each has its own threads, so that an edit never queues behind the rest of the build. */
  private readonly forFiles: Driver;
  private readonly forBuilds: Driver | undefined;

  constructor(options: LspOptions) {
    const common = { ...driverOptions(options), background: true };
    this.settings = { assume: options.assume };
    this.workspace = new Workspace({ database: options.compileCommands, flags: options.compilerFlags });
    this.forFiles = new Driver({ ...common, jobs: 1 });
    // Without a cache, each edit would compile the whole build.
    this.forBuilds = common.cache && new Driver(common);
  }

  /** @param after Milliseconds to wait first, in which another edit may come. */
  start(path: string, buffers: Buffers, after: number): Run {
    const controller = new AbortController();
    const { signal } = controller;
    const found = delay(after, undefined, { signal }).then(() => this.workspace.unitsOf(path));
    const analyzeOn = async (driver: Driver, others: readonly Unit[]) => {
      const { own, errors } = await found;
      // The build may know a file by another path than the editor does.
      const aliases = [
        ...Object.keys(buffers).map((name) => [realPath(name), name]),
        ...own.map(({ name }) => [name, path]),
      ];
      const all = {
        ...buffers,
        ...Object.fromEntries(aliases.map(([alias, name]) => [alias, buffers[name!]])),
      };
      const project = driver.openUnits([...own, ...others], { buffers: all, signal });
      const analysis = await analyze(project, this.settings, own);
      return new FileReport(project, own, { ...analysis, errors: [...errors, ...analysis.errors] });
    };
    const runs = found.then(({ others }) => {
      if (this.forBuilds === undefined || others.length === 0 || others.length > MAX_UNITS) {
        const alone = analyzeOn(this.forFiles, []);
        return { first: alone, final: alone };
      }
      const final = analyzeOn(this.forBuilds, others);
      const early = Promise.race([final, delay(PATIENCE_MS, undefined, { signal })]);
      return {
        final,
        first: early.then((report) => report ?? Promise.race([final, analyzeOn(this.forFiles, [])])),
      };
    });
    const first = runs.then((each) => each.first);
    const final = runs.then((each) => each.final);
    // Nobody need wait for a run, least of all for a cancelled one.
    void Promise.allSettled([first, final]);
    return { first, final, cancel: () => controller.abort() };
  }

  async close(): Promise<void> {
    await Promise.all([this.forFiles.close(), this.forBuilds?.close()]);
  }
}
