import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

/** The V8 of Node 20. Later ones have other tiers of compilers, and complain of flags that they have dropped. */
const TUNED_VERSION = "11.3.";

/** Passes of the optimising compiler that take longer than the code they improve ever runs. */
const SKIPPED_PASSES = [
  "loop-peeling",
  "splitting",
  "move-optimization",
  "store-elimination",
  "cf-optimization",
  "jt",
];

/**
 * The analysis is much code that each runs briefly, so optimising it can cost more than it saves: inline little, and
 * start late, even with small functions, and above all if no core is free to do it. The baseline tier and a full-sized
 * young generation pay at once. Collecting on several threads only takes cores from the others, and where an object is
 * made says little about it.
 */
function flagsFor(threads: number): string[] {
  const hasSpareCores = 2 * threads <= availableParallelism();
  return [
    "--max-inlined-bytecode-size-cumulative=50",
    `--interrupt-budget=${hasSpareCores ? 200_000 : 800_000}`,
    "--max-bytecode-size-for-early-opt=0",
    "--interrupt-budget-factor-for-feedback-allocation=2",
    "--semi-space-growth-factor=16",
    "--no-allocation-site-pretenuring",
    ...SKIPPED_PASSES.map((pass) => `--no-turbo-${pass}`),
    ...(hasSpareCores ? [] : ["--no-parallel-scavenge"]),
  ];
}

/**
 * Suits V8 to the analysis. The flags hold for all threads, and V8 refuses bytecode that was kept under other flags,
 * Node's own included. So each thread calls this once it has loaded, and the last one sets them.
 * @param loaded In shared memory: the number of threads that have called this.
 */
export function tuneOnceLoaded(loaded: Int32Array, threads: number): void {
  const isLast = Atomics.add(loaded, 0, 1) === threads - 1;
  if (isLast && process.versions.v8.startsWith(TUNED_VERSION))
    setFlagsFromString(flagsFor(threads).join(" "));
}
