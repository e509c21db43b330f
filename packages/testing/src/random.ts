/** Scrambles 32 bits, so that neighbouring inputs give unrelated outputs. */
export function scramble(input: number): number {
  let x = Math.imul(input ^ (input >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return (x ^ (x >>> 15)) >>> 0;
}

/** A repeatable stream of choices: a scrambled counter. */
export class Random {
  #counter: number;

  constructor(seed: number) {
    this.#counter = scramble(seed + 1);
  }

  /** Uniform in [0, 1). */
  fraction(): number {
    this.#counter = (this.#counter + 0x9e3779b9) | 0;
    return scramble(this.#counter) / 2 ** 32;
  }

  /** Uniform from `low` to `high`, both included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }
}
