import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";
import { isInstalled } from "../analysis/process";
import { geometricMean } from "../measure";
import { figure, printTable, ratio } from "../table";
import { type BuildOptions, build, COMPILERS, type Programs, THREADS } from "./build";
import { execute, Failure } from "./store";

export interface OptimizeOptions extends BuildOptions {
  readonly kernels?: string;
  readonly buildOnly?: boolean;
  readonly rounds: number;
}

/** Milliseconds, and speed-ups over that. */
interface Timing {
  readonly original: number;
  readonly polly: number;
  readonly rewritten: number;
}

const ownKernels = fileURLToPath(new URL("../../kernels", import.meta.url));

/** The programs take turns, and each is judged by its shortest call. */
function time({ original, polly, rewritten }: Programs, rounds: number): Timing {
  const shortest = new Map<string, number>();
  for (let round = 0; round < rounds; round++) {
    for (const program of new Set([original, polly ?? original, rewritten])) {
      const milliseconds = Number.parseFloat(execute([program], THREADS).stdout);
      shortest.set(program, Math.min(milliseconds, shortest.get(program) ?? milliseconds));
    }
  }
  const speedUp = (program: string): number => shortest.get(original)! / shortest.get(program)!;
  return {
    original: shortest.get(original)!,
    polly: polly ? speedUp(polly) : Number.NaN,
    rewritten: speedUp(rewritten),
  };
}

/** Undefined for a kernel that can't be built, which is reported. */
function tryToBuild(file: string, options: OptimizeOptions): Programs | undefined {
  try {
    const programs = build(file, options);
    if (options.buildOnly || !programs.isIdentical)
      console.log(`${outcomeOf(programs).padEnd(10)} ${programs.source}`);
    return programs;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    return undefined;
  }
}

function outcomeOf({ original, rewritten, isIdentical }: Programs): string {
  return original === rewritten ? "left alone" : isIdentical ? "identical" : "DIFFERENT";
}

/** Times each kernel whose name holds one of `names`, or all of them. A failure or a wrong result sets status 1. */
export function benchOptimize(names: readonly string[], options: OptimizeOptions): void {
  const [compiler] = COMPILERS[options.compiler];
  if (!isInstalled(compiler)) throw new InputError({ message: `${compiler} was not found` });
  const folder = options.kernels ?? ownKernels;
  const files = readdirSync(folder)
    .filter(
      (file) => /\.c(pp)?$/.test(file) && (names.length === 0 || names.some((name) => file.includes(name))),
    )
    .sort();
  if (files.length === 0) throw new InputError({ message: `no kernel in ${folder} matches` });
  const built = files.map((file) => ({
    name: parse(file).name,
    programs: tryToBuild(join(folder, file), options),
  }));
  if (built.some(({ programs }) => !programs?.isIdentical)) process.exitCode = 1;
  if (options.buildOnly) return;

  const results = built.map((each) => ({
    ...each,
    timing: each.programs && time(each.programs, options.rounds),
  }));
  const timings = results.flatMap(({ timing }) => timing ?? []);
  const speedUps = (summary: (ratios: number[]) => number, list: readonly Timing[]): string[] =>
    [
      list.map(({ polly }) => polly),
      list.map(({ rewritten }) => rewritten),
      list.map(({ polly, rewritten }) => rewritten / polly),
    ].map((ratios) => ratio(list.length === 0 ? undefined : summary(ratios)));
  const least = (ratios: number[]): number => Math.min(...ratios);
  printTable(
    `Speed-up over ${compiler} -O3 -march=native -fno-math-errno, on ${options.serial ? "one thread" : "two threads"}.`,
    ["Kernel", "As written (ms)", "Polly", "Rewritten", "Rewritten / Polly", "Result"],
    [
      ...results.map(({ name, programs, timing }) => [
        name,
        figure(timing?.original),
        ...speedUps(least, timing ? [timing] : []),
        programs ? outcomeOf(programs) : "FAILED",
      ]),
      [`Geometric mean of ${timings.length}`, "", ...speedUps(geometricMean, timings), ""],
      ["Worst", "", ...speedUps(least, timings), ""],
    ],
  );
}
