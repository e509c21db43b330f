import { badField } from "./arguments";

/** The answer of a search that could not decide. */
export interface Undecided {
  readonly kind: "unknown";
  readonly reason: string;
}

/** Unwinds a search. It is common and always caught, so it is no `Error`, which would record the stack. */
class Exhausted {
  constructor(readonly message: string) {}
}

/** A limit on work, counted in steps so that results are repeatable. */
export class Budget {
  #left: number;

  /** @param unit What a step is, for the message that names the limit. */
  constructor(
    readonly limit: number,
    readonly unit: string = "solver steps",
    /** A wider budget that pays for every step too. */
    readonly parent?: Budget,
  ) {
    if (typeof limit !== "number" || Number.isNaN(limit))
      throw badField(`the limit of ${unit}`, "a number", limit);
    this.#left = limit;
  }

  get spent(): number {
    return this.limit - this.#left;
  }

  get exhausted(): boolean {
    return this.#left < 0 || (this.parent?.exhausted ?? false);
  }

  /** Counts steps that were taken outside any {@link withinBudget}. The next `spend` notices if they ran over. */
  charge(steps: number): void {
    this.#left -= steps;
    this.parent?.charge(steps);
  }

  /** Once the steps are used up, unwinds to the nearest {@link withinBudget}. */
  spend(steps = 1): void {
    this.#left -= steps;
    this.parent?.spend(steps);
    if (this.#left < 0) throw new Exhausted(`reached the limit of ${this.limit} ${this.unit}`);
  }
}

/**
 * Runs `work`, and turns a budget that runs out inside it into an answer.
 * @example
 * ```ts
 * import { Budget, withinBudget } from "@x/base";
 *
 * console.log(withinBudget(() => new Budget(5).spend(6))?.kind); // → unknown
 * ```
 */
export function withinBudget<T>(work: () => T): T | Undecided {
  try {
    return work();
  } catch (error) {
    if (error instanceof Exhausted) return { kind: "unknown", reason: error.message };
    throw error;
  }
}
