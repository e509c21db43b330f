// Piecewise-affine values, such as an index that is clamped to an image. An expression is evaluated once for each way
// in which its comparisons can come out.

import type { Polynomial } from "@x/base";
import { decline } from "../../refusal";

/** A value, and where it is taken. */
export interface Case<T> {
  readonly when: readonly Polynomial[];
  readonly value: T;
}

const MAX_CASES = 100;

interface Run {
  /** The choices to make, as far as they are known. */
  readonly script: number[];
  /** How many cases each choice so far had. */
  readonly counts: number[];
  readonly when: Polynomial[];
}

export class Cases {
  #run: Run | undefined;

  /** Every result of some work, in the order of its choices. */
  all<T>(work: () => T): Case<T>[] {
    const outer = this.#run;
    const found: Case<T>[] = [];
    try {
      for (let script: number[] | undefined = []; script !== undefined; ) {
        if (found.length === MAX_CASES) decline("a subscript has too many cases");
        const run: Run = { script, counts: [], when: [] };
        this.#run = run;
        found.push({ value: work(), when: run.when });
        const last = run.counts.findLastIndex((count, depth) => (run.script[depth] ?? 0) + 1 < count);
        script =
          last < 0
            ? undefined
            : run.counts
                .slice(0, last + 1)
                .map((_, depth) => (run.script[depth] ?? 0) + Number(depth === last));
      }
    } finally {
      this.#run = outer;
    }
    return found;
  }

  /** The result of some work that must make no choice. */
  only<T>(work: () => T): T {
    const [first, other] = this.all(work);
    return other === undefined ? first!.value : decline("this has several cases");
  }

  /** One of some cases. Outside {@link all} there must be no choice. */
  choose<T>(cases: readonly Case<T>[]): T {
    const run = this.#run ?? decline("a bound or a condition has several cases");
    const { when, value } = cases[run.script[run.counts.length] ?? 0]!;
    run.counts.push(cases.length);
    run.when.push(...when);
    return value;
  }
}
