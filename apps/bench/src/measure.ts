/** Runs something for about `budget` milliseconds, at least once, and gives the median time of a run. */
export type Batch = (budget: number) => number | Promise<number>;

export function median(samples: readonly number[]): number {
  const sorted = Float64Array.from(samples).sort();
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function geometricMean(ratios: readonly number[]): number {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

export function batchOf(run: () => unknown): Batch {
  return (budget) => {
    const times: number[] = [];
    for (const end = performance.now() + budget; times.length === 0 || performance.now() < end; ) {
      const start = performance.now();
      run();
      times.push(performance.now() - start);
    }
    return median(times);
  };
}

const warmUpMilliseconds = 60;
const batchMilliseconds = 15;

/** The median time of each rival. They take turns, so that a slow spell of the machine falls on all alike. */
export async function interleave(batches: readonly Batch[], rounds: number): Promise<number[]> {
  for (const batch of batches) await batch(warmUpMilliseconds);
  const samples = batches.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [rival, batch] of batches.entries()) samples[rival]!.push(await batch(batchMilliseconds));
  }
  return samples.map(median);
}
