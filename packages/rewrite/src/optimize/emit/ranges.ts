// Interval arithmetic on the generated bounds, to show that none overflows `int`.

import { floorDiv, max, min } from "@x/base";
import type { Bound, QuasiAffine } from "@x/schedule";
import { decline } from "../../refusal";
import { SIZE_LIMIT } from "../nest";

interface Ends {
  readonly low: bigint;
  readonly high: bigint;
}

/** Leaves room for the few units that printing adds to a bound. */
const INT_LIMIT = (1n << 31n) - 1024n;

export class Ranges {
  /** Of the latest declaration of each generated variable. Any other name is a parameter. */
  readonly #variables = new Map<string, Ends>();

  /** Notes a variable that lies between two bounds, and may step past them. */
  declare(name: string, lower: Bound, upper: Bound, step: bigint): void {
    const ends = { low: this.check(lower).low - step, high: this.check(upper).high + step };
    if (!isInt(ends)) overflow();
    this.#variables.set(name, ends);
  }

  /** Refuses a bound in which some step could overflow. */
  check(bound: Bound): Ends {
    if (bound.kind === "value") return this.fits(bound.value) ? sum(this.#termsOf(bound.value)) : overflow();
    if (bound.operands.length === 0) decline("a new loop has no bound");
    const choose = bound.kind === "min" ? min : max;
    return bound.operands
      .map((operand) => this.check(operand))
      .reduce((a, b) => ({ low: choose(a.low, b.low), high: choose(a.high, b.high) }));
  }

  /** Whether the terms can be added in any order, or moved across a comparison. */
  fits(value: QuasiAffine): boolean {
    return isInt(
      sum(this.#termsOf(value).map(({ low, high }) => ({ low: min(low, 0n), high: max(high, 0n) }))),
    );
  }

  #termsOf({ affine, floors }: QuasiAffine): Ends[] {
    const scaled = (factor: bigint, { low, high }: Ends): Ends => ({
      low: min(factor * low, factor * high),
      high: max(factor * low, factor * high),
    });
    return [
      ...affine.monomials.map(({ coefficient, factors: [name] }) =>
        scaled(
          coefficient,
          name === undefined
            ? { low: 1n, high: 1n }
            : (this.#variables.get(name) ?? { low: -1n, high: SIZE_LIMIT }),
        ),
      ),
      ...floors.map(({ coefficient, numerator, divisor }) => {
        const { low, high } = this.check({ kind: "value", value: numerator });
        return scaled(coefficient, { low: floorDiv(low, divisor), high: floorDiv(high, divisor) });
      }),
    ];
  }
}

function sum(terms: readonly Ends[]): Ends {
  return terms.reduce((a, b) => ({ low: a.low + b.low, high: a.high + b.high }), { low: 0n, high: 0n });
}

function isInt({ low, high }: Ends): boolean {
  return -INT_LIMIT < low && high < INT_LIMIT;
}

function overflow(): never {
  return decline("the new loops' bounds could overflow");
}
