// Arithmetic on estimates of work.

import type { Work } from "./summary/types";
import { constantSum, type Sum, toPolynomial, toSum } from "./sums";

/** Stands for a count that is not known. */
const GUESSED_COUNT = 16;

/** More is as good as unlimited. */
const MOST = 2 ** 39;

export function fixedWork(amount: number): Work {
  const least = Math.min(amount, MOST);
  return { least, estimate: constantSum(least), isBounded: true };
}

export const GUESSED: Work = { least: 0, estimate: constantSum(GUESSED_COUNT), isBounded: false };

export function totalWork(a: Work, b: Work): Work {
  const estimate = toSum(toPolynomial(a.estimate).plus(toPolynomial(b.estimate)));
  return combined(a, b, a.least + b.least, estimate, typicalOf(a.estimate) + typicalOf(b.estimate));
}

export function repeatedWork(a: Work, b: Work): Work {
  const estimate = toSum(toPolynomial(a.estimate).times(toPolynomial(b.estimate)));
  return combined(a, b, a.least * b.least, estimate, typicalOf(a.estimate) * typicalOf(b.estimate));
}

/** The value of an estimate if each parameter is a guessed count. */
export function typicalOf(estimate: Sum): number {
  const terms = estimate.map(([coefficient, ...factors]) => coefficient * GUESSED_COUNT ** factors.length);
  return Math.min(
    MOST,
    Math.max(
      0,
      terms.reduce((a, b) => a + b, 0),
    ),
  );
}

function combined(a: Work, b: Work, least: number, estimate: Sum | undefined, typical: number): Work {
  return {
    least: Math.min(least, MOST),
    estimate: estimate ?? constantSum(Math.min(typical, MOST)),
    isBounded: a.isBounded && b.isBounded && estimate !== undefined,
  };
}
