// Looks for rewrites that slow a program: times generated nests before and after, at sizes that nobody chose.

import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { groupBy } from "@x/base";
import { generateKernel, type Kernel, rewriteKernels } from "@x/testing";
import { builtCommand } from "../analysis/process";
import { geometricMean } from "../measure";
import { figure, printTable, ratio } from "../table";
import { type BuildOptions, COMPILERS, FLAGS, THREADS } from "./build";
import { execute } from "./store";

export interface GeneratedOptions extends BuildOptions {
  readonly seed: number;
  readonly count: number;
}

/** One run of one nest. Times are the shortest so far, in nanoseconds. */
interface Timing {
  readonly seed: number;
  readonly sizes: string;
  before: number;
  after: number;
  takesNewLoops: boolean;
}

const LARGE_ITERATIONS = 6_000_000;
const SLOWER = 0.95;
/** A run that seems slower is timed this often again, since other work on the machine only ever adds time. */
const RETRIES = 6;
/** Both versions get the same alignment, which otherwise moves a short loop's time by a tenth or more. */
const ALIGNED = ["-falign-functions=64", "-falign-loops=64"];

const speedUp = ({ before, after }: Timing): number => before / after;

/** Without the runs that are only about correctness: those with overlap, and those of an empty nest. */
function withTimedRuns(kernel: Kernel): Kernel {
  const runs = kernel.runs.filter(({ overlap, sizes }) => overlap === 0 && !Object.values(sizes).includes(0));
  return { ...kernel, runs };
}

async function timeKernels(
  kernels: readonly Kernel[],
  { compiler, serial }: BuildOptions,
  folder: string,
): Promise<Timing[]> {
  const options = ["--write", "--no-cache", ...(serial ? ["--serial"] : []), "--", "-march=native"];
  const files = await rewriteKernels(
    kernels,
    (file) => void execute([process.execPath, builtCommand(), "optimize", file, ...options]),
    folder,
  );
  const driver = COMPILERS[compiler][kernels[0]!.language === "c" ? 0 : 1];
  const callers = `${files.callers}.o`;
  execute([driver, "-w", "-O1", "-DTIMED", "-c", files.callers, "-o", callers]);
  for (const file of [files.before, files.after])
    execute([driver, "-w", ...FLAGS, ...ALIGNED, "-fopenmp", file, callers, "-lm", "-o", `${file}.out`]);

  const timings = files.changed.flatMap(({ seed, source, runs }) =>
    runs.map(({ sizes }): Timing => {
      const used = Object.entries(sizes).filter(([name]) => new RegExp(`\\b${name}\\b`).test(source));
      const text = used.map(([name, value]) => `${name} = ${value}`).join(", ");
      return { seed, sizes: text, before: Infinity, after: Infinity, takesNewLoops: false };
    }),
  );
  const time = (first: number, count: number): void => {
    for (const version of ["before", "after"] as const) {
      const { stdout } = execute([`${files[version]}.out`, `${first}`, `${count}`], THREADS);
      for (const [k, line] of stdout.split("\n").slice(0, -1).entries()) {
        const timing = timings[first + k]!;
        timing[version] = Math.min(timing[version], Number.parseFloat(line));
        timing.takesNewLoops ||= line.includes("new loops");
      }
    }
  };
  time(0, timings.length);
  for (let round = 0; round < RETRIES; round++)
    for (const [k, timing] of timings.entries()) if (speedUp(timing) < SLOWER) time(k, 1);
  return timings;
}

export async function benchGenerated(options: GeneratedOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-bench-"));
  const kernels = Array.from({ length: options.count }, (_, k) =>
    withTimedRuns(generateKernel(options.seed + k, LARGE_ITERATIONS)),
  );
  const timings: Timing[] = [];
  for (const alike of groupBy(kernels, ({ language }) => language))
    timings.push(...(await timeKernels(alike, options, folder)));

  const isSlower = (timing: Timing): boolean => speedUp(timing) < SLOWER;
  const isShort = ({ before }: Timing): boolean => before < 1000;
  printTable(
    `Runs of a microsecond or more that got slower. The files are in ${folder}.`,
    ["Nest", "Sizes", "As written (µs)", "Speed-up", "Loops"],
    timings
      .filter((timing) => isSlower(timing) && !isShort(timing))
      .sort((a, b) => speedUp(a) - speedUp(b))
      .map((timing) => [
        `nest${timing.seed}`,
        timing.sizes,
        figure(timing.before / 1000),
        ratio(speedUp(timing)),
        timing.takesNewLoops ? "new" : "original",
      ]),
  );
  const groups = {
    "In the new loops": timings.filter(({ takesNewLoops }) => takesNewLoops),
    "Elsewhere, a microsecond or more": timings.filter((each) => !each.takesNewLoops && !isShort(each)),
    "Elsewhere, shorter": timings.filter((each) => !each.takesNewLoops && isShort(each)),
  };
  printTable(
    `Speed-up of the ${new Set(timings.map(({ seed }) => seed)).size} of ${kernels.length} nests that changed.`,
    ["Runs", "Count", "Geometric mean", `Under ${SLOWER}`, "Worst"],
    Object.entries(groups).map(([name, group]) => [
      name,
      `${group.length}`,
      ratio(geometricMean(group.map(speedUp))),
      `${group.filter(isSlower).length}`,
      ratio(group.length === 0 ? undefined : Math.min(...group.map(speedUp))),
    ]),
  );
}
