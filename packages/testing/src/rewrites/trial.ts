// Rewrites a file of kernels, builds it, and compares each run with the original's.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { rewriteKernels } from "./files";
import type { Kernel } from "./generate";

/** One way to compile the rewritten file. */
export interface Build {
  readonly compiler: "gcc" | "clang";
  /** With the address and undefined-behaviour sanitisers, or else for this processor. */
  readonly isSanitised: boolean;
  /** Of optimisation. By default 0 with the sanitisers, and 3 without. */
  readonly level?: number;
}

/** A kernel that was rewritten wrongly, or the file's first if no one kernel is to blame. */
export interface RewriteFault {
  readonly seed: number;
  readonly message: string;
}

export interface RewriteTrial {
  /** The seeds of the kernels whose text changed. */
  readonly rewritten: number[];
  /** Those of them that took new loops in some run. */
  readonly reached: number[];
  /** How many runs were compared, over all builds. */
  readonly runs: number;
  readonly faults: RewriteFault[];
}

const COMPILERS = { gcc: { c: "gcc", cpp: "g++" }, clang: { c: "clang-22", cpp: "clang++-22" } } as const;
const SANITISED = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
const NEW_LOOPS = " in new loops";

function execute(command: readonly string[]): { ok: boolean; stdout: string; stderr: string } {
  const { status, signal, stdout, stderr } = spawnSync(command[0]!, command.slice(1), {
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" },
    timeout: 900_000,
  });
  return { ok: status === 0, stdout: stdout ?? "", stderr: (stderr || `${signal}`).slice(0, 1500) };
}

function succeed(command: readonly string[]): void {
  const { ok, stderr } = execute(command);
  if (!ok) throw new Error(`${command.join(" ")}\n${stderr}`);
}

export function hasCompilers(): boolean {
  return Object.values(COMPILERS).every((each) =>
    Object.values(each).every((name) => execute([name, "--version"]).ok),
  );
}

/** What each run prints, or why it stopped. After a stop, the program starts again at the next kernel. */
function outcomesOf(program: string, owners: readonly number[]): (string | undefined)[] {
  const outcomes: (string | undefined)[] = [];
  while (outcomes.length < owners.length) {
    const { ok, stdout, stderr } = execute([program, `${outcomes.length}`]);
    outcomes.push(...stdout.split("\n").slice(0, -1));
    if (ok) break;
    // A leak is reported after the last run.
    if (outcomes.length === owners.length) outcomes.pop();
    const owner = owners[outcomes.length];
    outcomes.push(`stopped: ${stderr}`);
    while (owners[outcomes.length] === owner) outcomes.push(undefined);
  }
  return outcomes;
}

/**
 * Works in `folder`, and leaves its files there. `rewrite` changes a file in place, or throws. The reference is the
 * original, built by GCC at `-O1`. No build contracts products and sums.
 * Precondition: the kernels have one language.
 */
export async function tryRewriting(
  kernels: readonly Kernel[],
  rewrite: (file: string) => void | Promise<void>,
  builds: readonly Build[],
  folder: string,
): Promise<RewriteTrial> {
  const { language, seed: first } = kernels[0]!;
  const files = await rewriteKernels(kernels, rewrite, folder).catch(String);
  if (typeof files === "string") {
    const message = `rewriting in ${folder} failed: ${files}`;
    return { rewritten: [], reached: [], runs: 0, faults: [{ seed: first, message }] };
  }
  const { changed, before, after } = files;
  const rewritten = changed.map(({ seed }) => seed);
  if (changed.length === 0) return { rewritten, reached: [], runs: 0, faults: [] };

  const [callers, reference] = [join(folder, "callers.o"), join(folder, "reference")];
  const gcc = [COMPILERS.gcc[language], "-w", "-ffp-contract=off"];
  succeed([...gcc, "-O0", "-c", files.callers, "-o", callers]);
  succeed([...gcc, "-O1", before, callers, "-lm", "-o", reference]);
  const runs = changed.flatMap(({ seed, runs }) => runs.map((run) => ({ seed, run })));
  const owners = runs.map(({ seed }) => seed);
  const expected = outcomesOf(reference, owners);

  const reached = new Set<number>();
  const faults = builds.flatMap(({ compiler, isSanitised, level = isSanitised ? 0 : 3 }): RewriteFault[] => {
    const name = `${compiler}${isSanitised ? "-sanitised" : ""}`;
    const program = join(folder, name);
    const flags = [
      "-w",
      "-fopenmp",
      "-ffp-contract=off",
      `-O${level}`,
      ...(isSanitised ? SANITISED : ["-march=native"]),
    ];
    const compiled = execute([COMPILERS[compiler][language], ...flags, after, callers, "-lm", "-o", program]);
    if (!compiled.ok)
      return [{ seed: first, message: `${name} doesn't compile ${after}:\n${compiled.stderr}` }];
    const outcomes = outcomesOf(program, owners).map((outcome, k) => {
      if (outcome?.endsWith(NEW_LOOPS)) reached.add(owners[k]!);
      return outcome?.replace(NEW_LOOPS, "");
    });
    return rewritten.flatMap((seed) => {
      const k = outcomes.findIndex(
        (outcome, k) => owners[k] === seed && (outcome !== expected[k] || outcome!.startsWith("stopped")),
      );
      const what = outcomes[k]?.startsWith("stopped") ? outcomes[k] : "the results differ";
      return k < 0
        ? []
        : [{ seed, message: `${name}, nest${seed} in ${after}, ${JSON.stringify(runs[k]!.run)}: ${what}` }];
    });
  });
  return { rewritten, reached: [...reached], runs: runs.length * builds.length, faults };
}
