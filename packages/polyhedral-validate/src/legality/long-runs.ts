import { Polynomial } from "@x/base";
import type { Access } from "@x/dependence";
import { FeasibleRuns, loopsBetween, second } from "@x/dependence/internal";
import { all, atLeast, type Formula, mapForms } from "@x/domain";

/** How far a check must let a loop run: alone, and in a nest, where the product of two counts should fit an `int`. */
const FAR = { alone: 100_000_000n, nested: 20_000n };

/** A transformation moves the iterations of several loops, so a check must leave every one of them free to run. */
export class LongRuns extends FeasibleRuns {
  readonly #runs = new Map<Access, Formula>();

  override get longest(): bigint {
    return FAR.alone;
  }

  override ordinaryRun(a: Access, b: Access, count: bigint): Formula {
    const [ours, theirs] = [a, b].map((access) => {
      if (count < this.longest) return this.#reaching(access, count - 1n);
      if (!this.#runs.has(access)) this.#runs.set(access, this.#reaching(access, undefined));
      return this.#runs.get(access)!;
    });
    const both = all(ours!, mapForms(theirs!, second(this.nest)));
    return this.prover.admits(both) ? both : ours!;
  }

  /** That the access runs, with each counter at `goal` or as near as it can get. */
  #reaching({ scope, domain }: Access, goal: bigint | undefined): Formula {
    const counters = loopsBetween(this.nest.loop, scope)
      .map(({ counter }) => Polynomial.variable(counter))
      .filter((counter) => this.prover.admits(domain.condition, atLeast(counter, 1n)));
    const far = goal ?? (counters.length > 1 ? FAR.nested : FAR.alone);
    return counters.reduce((run, counter) => {
      const reaches = (count: bigint): boolean => this.prover.admits(run, atLeast(counter, count));
      let [low, high] = [reaches(far) ? far : 0n, far];
      while (low < high) {
        const middle = (low + high + 1n) / 2n;
        if (reaches(middle)) low = middle;
        else high = middle - 1n;
      }
      return all(run, atLeast(counter, low));
    }, domain.condition);
  }
}
