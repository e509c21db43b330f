import { setTimeout as delay } from "node:timers/promises";
import type { AnalysisSettings, Buffers, Unit } from "@x/driver";
import { analyze, Driver, type Project, realPath, Workspace } from "@x/driver/node";
import { driverOptions } from "../input/project";
import type { LspOptions } from "./command";
import { FileReport } from "./file-report";

/** The analysis of one version of a file. Its promises reject if it is cancelled. */
export interface Run {
  /** Only verdicts and races: of the file by itself, unless the whole build is quick. */
  readonly first: Promise<FileReport>;
  /** With what the build's other files show, and with the way to run each loop in parallel. */
  readonly final: Promise<FileReport>;
  cancel(): void;
}

/** If all of a file's results took less than this, its next verdicts wait for the rest of the build. */
const QUICK_MS = 1000;

/** In a larger build, each file is analysed by itself. */
const MAX_UNITS = 1000;

/** Starts the analyses of open files. */
export class Analyses {
  readonly settings: AnalysisSettings;
  private readonly workspace: Workspace;
  /** Each has its own threads, so that an edit never queues behind the rest of the build. */
  private readonly forFiles: Driver;
  private readonly forBuilds: Driver | undefined;
  private readonly quickFiles = new Set<string>();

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
    const runs = delay(after, undefined, { signal }).then(async () => {
      const { own, others, errors } = await this.workspace.unitsOf(path, buffers);
      const options = { buffers: withAliases(buffers, path, own), signal };
      const reportOn = async (project: Project, verdictsOnly: boolean) => {
        const analysis = await analyze(
          project,
          { ...this.settings, verdictsOnly, extents: true, rank: !verdictsOnly },
          own,
        );
        return new FileReport(project, own, { ...analysis, errors: [...errors, ...analysis.errors] });
      };
      const alone = this.forFiles.openUnits(own, options);
      const hasBuild = others.length > 0 && others.length <= MAX_UNITS;
      const project = (hasBuild && this.forBuilds?.openUnits([...own, ...others], options)) || alone;
      // Verdicts that change a moment after they appear are a nuisance, so a quick build is waited for.
      const first = reportOn(this.quickFiles.has(path) ? project : alone, true);
      const final = first.then(async () => {
        const start = performance.now();
        const report = await reportOn(project, false);
        if (performance.now() - start < QUICK_MS) this.quickFiles.add(path);
        else this.quickFiles.delete(path);
        return report;
      });
      return { first, final };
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

/** The buffers, also under the other paths by which the build may know their files. */
function withAliases(buffers: Buffers, path: string, own: readonly Unit[]): Buffers {
  const real = Object.entries(buffers).map(([name, text]) => [realPath(name), text]);
  return { ...buffers, ...Object.fromEntries([...real, ...own.map(({ name }) => [name, buffers[path]])]) };
}
