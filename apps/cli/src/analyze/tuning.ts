import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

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
 * What makes each V8 optimise later, by `delay` times as much. V8 complains of flags that it doesn't know, so the
 * versions that are not here stay as they are.
 */
const TIERING: Readonly<Record<string, (delay: number) => string[]>> = {
  // Node 20
  "11.3": (delay) => [
    `--interrupt-budget=${200_000 * delay}`,
    "--max-bytecode-size-for-early-opt=0",
    "--interrupt-budget-factor-for-feedback-allocation=2",
    "--semi-space-growth-factor=16",
    ...SKIPPED_PASSES.map((pass) => `--no-turbo-${pass}`),
  ],
  // Node 22
  "12.4": (delay) => [`--invocation-count-for-turbofan=${10_000 * delay}`],
  // Node 24, 25 and 26
  "13.6": withMiddleTier,
  "14.1": withMiddleTier,
  "14.6": withMiddleTier,
};

/** Maglev compiles quickly, and its code does nearly as well. */
function withMiddleTier(delay: number): string[] {
  return [
    `--invocation-count-for-maglev=${500 * delay}`,
    `--invocation-count-for-turbofan=${100_000 * delay}`,
  ];
}

/**
 * The analysis is much code that each runs briefly, so optimising it can cost more than it saves: inline little, and
 * start late, above all if no core is free to do it. Collecting on several threads only takes cores from the others,
 * and where an object is made says little about how long it lives.
 */
function flagsFor(v8: string, hasSpareCores: boolean): string[] {
  const tiering = TIERING[v8.split(".", 2).join(".")];
  if (tiering === undefined) return [];
  return [
    ...tiering(hasSpareCores ? 1 : 4),
    "--max-inlined-bytecode-size-cumulative=50",
    "--no-allocation-site-pretenuring",
    ...(hasSpareCores ? [] : ["--no-parallel-scavenge"]),
  ];
}

/**
 * Suits V8 to the analysis. The flags hold for all threads, and V8 refuses bytecode that was kept under other flags,
 * Node's own included. So each thread calls this once it has loaded, and the last one sets them.
 * @param loaded In shared memory: the number of threads that have called this.
 */
export function tuneOnceLoaded(loaded: Int32Array, threads: number): void {
  if (Atomics.add(loaded, 0, 1) < threads - 1) return;
  for (const flag of flagsFor(process.versions.v8, 2 * threads <= availableParallelism()))
    setFlagsFromString(flag);
}
