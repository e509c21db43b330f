import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import { inIteration, type Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import { isWritten } from "../places";
import { type Counter, counterOf } from "../variables/counters";
import type { Instance } from "./instances";
import type { Iteration } from "./types";

/** A loop that the user wrote, and how its iterations are counted. */
interface Level {
  readonly loop: Loop;
  readonly count: Polynomial;
  readonly counter: Counter | undefined;
}

/** Tells where an instance is in the loops that the user wrote around it. */
export class IterationLocator {
  readonly #levels = new Map<Loop, readonly Level[]>();

  constructor(readonly region: IrRegion) {}

  /**
   * @param isLastTest The instance is in the exit test that ends the region's loop, and so belongs to the iteration before.
   */
  around(block: Block, { rename }: Instance, values: Valuation, isLastTest: boolean): Iteration[] {
    const { terms, domains, facts, irLoop } = this.region;
    return this.#levelsOf(facts.prepared.loops.loopOf(block)).map(({ loop, count, counter }) => {
      const isPast = isLastTest && loop === irLoop;
      // The loops around the judged one are at one iteration for both instances.
      const isShared = loop.depth < irLoop!.depth;
      const number = values.of(isShared ? count : rename(count)) - (isPast ? 1n : 0n);
      const form =
        counter && isPast
          ? inIteration(terms, domains.symbols.scopeOf(loop), count.minus(1n))(counter.form)
          : counter?.form;
      const value = form && values.of(isShared ? form : rename(form));
      return { loop, number, counter: counter && { local: counter.local, value: value! } };
    });
  }

  #levelsOf(loop: Loop | undefined): readonly Level[] {
    if (loop === undefined) return [];
    let levels = this.#levels.get(loop);
    if (levels === undefined) {
      const { terms, domains } = this.region;
      levels = this.#levelsOf(loop.parent);
      if (isWritten(loop)) {
        const count = terms.get(domains.symbols.scopeOf(loop).counter).self;
        levels = [...levels, { loop, count, counter: counterOf(this.region, loop) }];
      }
      this.#levels.set(loop, levels);
    }
    return levels;
  }
}
