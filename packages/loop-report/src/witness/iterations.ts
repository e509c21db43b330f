import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import { inIteration, type Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import { type Counter, counterOf } from "../names/counters";
import { isWritten } from "../places";
import type { Instance } from "./instances";

/** A loop that the user wrote, and how its iterations are counted. */
interface Level {
  readonly loop: Loop;
  readonly count: Polynomial;
  readonly counter: Counter | undefined;
}

/** Where an instance is in the loops that the user wrote around it, outermost first. */
export interface Iterations {
  /** From 0. */
  readonly numbers: readonly string[];
  /** Such as `i = 3, j = 0`, with `#3` for a loop that has no variable. */
  readonly text: string;
}

/** Names the iterations of a region's instances. */
export class IterationWriter {
  readonly #levels = new Map<Loop, readonly Level[]>();

  constructor(readonly region: IrRegion) {}

  /**
   * @param isLastTest The instance is in the exit test that ends the region's loop, and so belongs to the iteration before.
   * @param note Is told each loop's iteration.
   */
  around(
    block: Block,
    { rename }: Instance,
    values: Valuation,
    isLastTest: boolean,
    note: (loop: Loop, number: bigint) => void,
  ): Iterations {
    const { terms, domains, facts, irLoop } = this.region;
    const numbers: string[] = [];
    let text = "";
    for (const { loop, count, counter } of this.#levelsOf(facts.prepared.loops.loopOf(block))) {
      const isPast = isLastTest && loop === irLoop;
      // The loops around the judged one are at one iteration for both instances.
      const isShared = loop.depth < irLoop!.depth;
      const number = values.of(isShared ? count : rename(count)) - (isPast ? 1n : 0n);
      const form =
        counter && isPast
          ? inIteration(terms, domains.symbols.scopeOf(loop), count.minus(1n))(counter.form)
          : counter?.form;
      if (text !== "") text += ", ";
      text +=
        form === undefined
          ? `#${number}`
          : `${counter!.local.name} = ${values.of(isShared ? form : rename(form))}`;
      numbers.push(`${number}`);
      note(loop, number);
    }
    return { numbers, text };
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
