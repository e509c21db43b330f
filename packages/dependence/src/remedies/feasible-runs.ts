import { entryOf, Polynomial } from "@x/base";
import {
  all,
  atLeast,
  type Domain,
  equal,
  type Formula,
  inIteration,
  mapForms,
  type Prover,
  TRUE,
} from "@x/domain";
import { atSecond, second } from "../exact/conflict";
import { type Access, loopsBetween, type Nest } from "../nest";

/** A loop that a check lets run this long counts as free to run arbitrarily long. */
const LONG_RUN = 100_000_000n;

/**
 * What a check must leave possible. Any conflict goes away if the loop is too short to reach it, or if its accesses
 * never run; such a check is true and useless.
 */
export class FeasibleRuns {
  #longest: bigint | undefined;
  readonly #runs = new Map<Domain, Map<Domain, Map<string, Formula>>>();

  constructor(
    readonly nest: Nest,
    readonly prover: Prover,
  ) {}

  /** That the loop has at least this many iterations. */
  runs(count: bigint): Formula {
    const { terms, loop, body } = this.nest;
    return mapForms(body.condition, inIteration(terms, loop, count - 1n));
  }

  /** As many iterations as the loop can have, up to `LONG_RUN`. */
  get longest(): bigint {
    if (this.#longest === undefined) {
      let [low, high] = [this.prover.admits(this.runs(LONG_RUN)) ? LONG_RUN : 2n, LONG_RUN];
      while (low < high) {
        const middle = (low + high + 1n) / 2n;
        if (this.prover.admits(this.runs(middle))) low = middle;
        else high = middle - 1n;
      }
      this.#longest = low;
    }
    return this.#longest;
  }

  /** That the loop runs `count` iterations, and both accesses run, as late and as often as they could without a check. */
  ordinaryRun(a: Access, b: Access, count: bigint): Formula {
    const known = entryOf(
      entryOf(this.#runs, a.domain, () => new Map()),
      b.domain,
      () => new Map(),
    );
    const key = `${count} ${a.scope?.counter} ${b.scope?.counter} ${a.bytes?.toString()},${b.bytes?.toString()}`;
    return entryOf(known, key, () => this.#findRun(a, b, count));
  }

  #findRun(a: Access, b: Access, count: bigint): Formula {
    const { terms, loop } = this.nest;
    const rename = second(this.nest);
    const preferences = (access: Access): Formula[] =>
      loopsBetween(loop, access.scope).map((scope) =>
        atLeast(Polynomial.variable(scope.counter), scope === loop ? count - 1n : 1n),
      );
    const needed = all(this.runs(count), a.domain.condition, atSecond(this.nest, b.domain.condition));
    const sizes = [a.bytes, b.bytes && rename(b.bytes)].flatMap((bytes) =>
      bytes === undefined ? [] : [atLeast(bytes, 1n)],
    );
    // Pointers that bound the loop lie whole elements apart.
    const width = a.bytes?.constant ?? 0n;
    const isWhole =
      width > 1n
        ? terms
            .support([needed])
            .filter((variable) => this.nest.isPointer?.(variable))
            .map(({ name }) => equal(terms.modulo(Polynomial.variable(name), width), 0n))
        : [];
    const wanted = [
      ...isWhole,
      ...sizes,
      ...preferences(a),
      ...preferences(b).map((preference) => mapForms(preference, rename)),
    ];
    if (this.prover.admits(needed, ...wanted)) return all(needed, ...wanted);
    return [needed, ...wanted].reduce(
      (run, preference) => (this.prover.admits(run, preference) ? all(run, preference) : run),
      TRUE,
    );
  }
}
