import { min } from "@x/base";
import type { Activation, Datum, Iteration, LoopRun, Memory, Pointer } from "@x/ir";
import type { ScalarSlot } from "./scalars";

/** How many iterations to run before skipping, to learn each counter's step. */
const WARM_UP = 3;

interface Progress {
  readonly steps: ReadonlyMap<ScalarSlot, bigint>;
  /** From this pass on, this many more iterations have gone by than the interpreter has counted. */
  readonly skips: { readonly from: number; readonly total: bigint }[];
}

/**
 * Reaches far iterations, such as the 2³²nd, by advancing the scalars that grow by a constant step.
 * It does not show that the loop survives the iterations that are left out.
 */
export class FastForward {
  readonly #runs = new Map<LoopRun, Progress>();

  /** @param stops The iteration vectors to reach. */
  constructor(readonly stops: readonly (readonly bigint[])[]) {}

  /** The number of an iteration, those that were skipped included. */
  numberOf({ run, index }: Iteration): bigint {
    return BigInt(index) + (this.#runs.get(run)?.skips.findLast(({ from }) => from <= index)?.total ?? 0n);
  }

  /** Call on a back edge, with the scalars' values at each pass so far, the coming one included. */
  pass(
    ended: Iteration,
    samples: ReadonlyMap<ScalarSlot, readonly Datum[]>,
    activation: Activation,
    memory: Memory,
  ): void {
    const { run } = ended;
    const index = ended.index + 1;
    if (index === WARM_UP) this.#runs.set(run, { steps: constantSteps(samples), skips: [] });
    const progress = this.#runs.get(run);
    if (!progress) return;
    const now = this.numberOf({ run, index });
    const ahead = this.stops.flatMap((stop) => stop[run.loop.depth - 1] ?? []).filter((stop) => stop >= now);
    const distance = ahead.reduce(min, ahead[0] ?? now) - now - 1n;
    if (distance < 100n) return;
    progress.skips.push({ from: index, total: now + distance - BigInt(index) });
    for (const [{ slot, type }, step] of progress.steps) {
      const pointer = activation.read(slot) as Pointer;
      const value = (memory.load(pointer, type) as bigint) + step * distance;
      memory.store(pointer, type, BigInt.asIntN(8 * Number(type.storeSize), value));
    }
  }
}

function constantSteps(samples: ReadonlyMap<ScalarSlot, readonly Datum[]>): Map<ScalarSlot, bigint> {
  const steps = new Map<ScalarSlot, bigint>();
  for (const [scalar, [, a, b, c]] of samples) {
    if (typeof a === "bigint" && typeof b === "bigint" && c === 2n * b - a) steps.set(scalar, b - a);
  }
  return steps;
}
