import { Polynomial } from "@x/base";
import { binomial } from "../algebra/arithmetic";
import { type Expr, type Loop, reading, type Signedness } from "../expression";
import type { Range } from "../reason/interval";
import { twos } from "../recurrences";

/** Times that a recurrence may jump over the values that would end the loop before the search gives up. */
const MAX_WRAPS = 64;
const MAX_DEGREE = 8;

/** The operands of a recurrence of the loop, if they are all constants. */
export function constantChain(expr: Expr, loop: Loop): bigint[] | undefined {
  if (expr.kind !== "recurrence" || expr.loop !== loop || expr.operands.length > MAX_DEGREE + 1)
    return undefined;
  const chain = expr.operands.flatMap((operand) => (operand.kind === "constant" ? operand.value : []));
  return chain.length === expr.operands.length ? chain : undefined;
}

function valueAt(chain: readonly bigint[], k: bigint): bigint {
  return chain.reduce((total, operand, degree) => total + operand * binomial(k, degree), 0n);
}

/**
 * The least k ≥ 0 at which the chain is 0 modulo 2^width. Times degree! it is an integer polynomial, whose roots
 * modulo a power of two are found bit by bit.
 */
export function firstZero(chain: readonly bigint[], width: number): bigint | undefined {
  const k = Polynomial.variable("k");
  let polynomial = Polynomial.of(0n);
  let factorial = 1n;
  for (let degree = chain.length - 1; degree >= 0; degree--) {
    polynomial = polynomial.times(k.minus(BigInt(degree))).plus(chain[degree]! * factorial);
    if (degree > 0) factorial *= BigInt(degree);
  }
  const leastRoot = (f: Polynomial, bits: number): bigint | undefined => {
    const shift = f.isZero ? bits : twos(f.content);
    if (shift >= bits) return 0n;
    const reduced = f.dividedBy(1n << BigInt(shift)).quotient;
    let best: bigint | undefined;
    for (const low of [0n, 1n]) {
      if (reduced.evaluate(() => low) % 2n !== 0n) continue;
      const high = leastRoot(
        reduced.substitute(() => k.times(2n).plus(low)),
        bits - shift,
      );
      if (high !== undefined && (best === undefined || 2n * high + low < best)) best = 2n * high + low;
    }
    return best;
  };
  return leastRoot(polynomial, width + twos(factorial));
}

/** The least k in (from, to] at which a test that stays true once true holds. Precondition: it holds at `to`. */
function bisect(from: bigint, to: bigint, test: (k: bigint) => boolean): bigint {
  let [low, high] = [from, to];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (test(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The least k at which a chain of degree 1 or 2, over the unbounded integers, is outside the range. */
function firstOutside(chain: readonly bigint[], { min, max }: Range): bigint {
  const isOutside = (k: bigint): boolean => {
    const value = valueAt(chain, k);
    return value < min || value > max;
  };
  if (isOutside(0n)) return 0n;
  const [, step = 0n, bend = 0n] = chain;
  if (bend === 0n) return (step > 0n ? max - chain[0]! : min - chain[0]!) / step + 1n;
  // The values are monotonic up to the turn, and after it.
  const turn = step * bend < 0n ? (-step + bend - (bend > 0n ? 1n : -1n)) / bend : 0n;
  if (isOutside(turn)) return bisect(0n, turn, isOutside);
  return bisect(turn, turn + max - min + 2n, isOutside);
}

/** The least k at which a wrapping chain of degree 1 or 2 reads as a value outside the range. */
export function firstExit(
  chain: readonly bigint[],
  width: number,
  signedness: Signedness,
  range: Range,
): bigint | undefined {
  let k = 0n;
  for (let wraps = 0; wraps < MAX_WRAPS; wraps++) {
    const rest = chain.map((_, degree) =>
      reading(valueAt(chain.slice(degree), k), width, degree === 0 ? signedness : "signed"),
    );
    const further = firstOutside(rest, range);
    if (further === 0n) return k;
    k += further;
  }
  return undefined;
}
