import { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import { inIteration, type Rewrite, type Valuation } from "@x/domain";
import { type Block, type Loop, phisOf } from "@x/ir";
import { isTestedByExit } from "../inductions";
import { variableOf } from "../names/path";
import { isWritten } from "../places";

/** Where an instance is in one of the loops around it. */
export interface Iteration {
  readonly loop: Loop;
  /** From 0. */
  readonly number: bigint;
  /** Such as `i = 3`, or `#3` for a loop that has no variable. */
  readonly text: string;
}

/** An integer variable of the source, and its value at the start of an iteration. */
interface Counter {
  readonly name: string;
  readonly form: Polynomial;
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
      const text = form === undefined ? `#${number}` : `${counter!.name} = ${values.of(instance(form))}`;
      iterations.unshift({ loop, number, text });
    }
    return iterations;
  }

  /** The induction variable that the exit tests, or else the first. */
  #counterOf(loop: Loop): Counter | undefined {
    if (!this.#counters.has(loop)) {
      const { terms, domains, facts } = this.region;
      let found: Counter | undefined;
      for (const phi of phisOf(loop.header)) {
        const local = phi.type.kind === "int" ? variableOf(facts.prepared, phi) : undefined;
        const form = local?.artificial === false ? closedForm(domains, loop, phi) : undefined;
        if (form === undefined || !terms.variesIn(form, domains.symbols.scopeOf(loop))) continue;
        const isTested = isTestedByExit(loop, phi);
        if (found === undefined || isTested) found = { name: local!.name, form };
        if (isTested) break;
      }
      this.#counters.set(loop, found);
    }
    return this.#counters.get(loop);
  }
}
