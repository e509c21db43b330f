import { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import { inIteration, type Rewrite, type Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import { type Counter, counterOf } from "../names/counters";
import { isWritten } from "../places";

/** Where an instance is in one of the loops around it. */
export interface Iteration {
  readonly loop: Loop;
  /** From 0. */
  readonly number: bigint;
  /** Such as `i = 3`, or `#3` for a loop that has no variable. */
  readonly text: string;
}

/** Names the iterations of a region's instances. */
export class IterationWriter {
  readonly #counters = new Map<Loop, Counter | undefined>();

  constructor(readonly region: IrRegion) {}

  /**
   * For the loops that the user wrote around a block, outermost first.
   * @param isLastTest The instance is in the exit test that ends the region's loop, and so belongs to the iteration before.
   */
  around(block: Block, instance: Rewrite, values: Valuation, isLastTest: boolean): Iteration[] {
    const { terms, domains, facts, irLoop } = this.region;
    const iterations: Iteration[] = [];
    for (let loop = facts.prepared.loops.loopOf(block); loop !== undefined; loop = loop.parent) {
      if (!isWritten(loop)) continue;
      const scope = domains.symbols.scopeOf(loop);
      const count = Polynomial.variable(scope.counter);
      const isPast = isLastTest && loop === irLoop;
      const number = values.of(instance(count)) - BigInt(isPast);
      const counter = this.#counterOf(loop);
      const form =
        counter && isPast ? inIteration(terms, scope, count.minus(1n))(counter.form) : counter?.form;
      const text =
        form === undefined ? `#${number}` : `${counter!.local.name} = ${values.of(instance(form))}`;
      iterations.unshift({ loop, number, text });
    }
    return iterations;
  }

  #counterOf(loop: Loop): Counter | undefined {
    if (!this.#counters.has(loop)) this.#counters.set(loop, counterOf(this.region, loop));
    return this.#counters.get(loop);
  }
}
