import { floorDiv } from "@x/base";
import type { Expr, Loop, Signedness, Unknown } from "../expression";
import type { Range } from "./interval";
import { contentOf, type Linear, linearize, primitiveOf } from "./linear";

/** What is known about an unknown value wherever it exists. */
export interface UnknownFacts {
  readonly signed?: Range;
  readonly unsigned?: Range;
  /** So many of its low bits are 0. */
  readonly trailingZeros?: number;
  /** At most one of its bits is 1. */
  readonly isPowerOfTwo?: boolean;
}

/** Upper bounds on the backedges taken in one run of a loop. */
export interface LoopBounds {
  /** An unbounded integer that is invariant in the loop. */
  readonly symbolic?: Expr | undefined;
  readonly constant?: bigint | undefined;
}

/** Facts that hold everywhere, asked for on demand. */
export interface Knowledge {
  unknown?(unknown: Unknown): UnknownFacts | undefined;
  loop?(loop: Loop): LoopBounds | undefined;
  /** Pays for each step of every proof. Once it is used up, answers rest on intervals alone. */
  readonly steps?: { left: number } | undefined;
}

/** What holds at one place. */
export interface Premises {
  readonly knowledge: Knowledge;
  /** Each is at least 0. */
  readonly nonNegative: readonly Linear[];
  /** None is 0. Their coefficients are coprime. */
  readonly nonZero: readonly Linear[];
  /** The unsigned value of each expression is a multiple of its number. */
  readonly multiples: readonly (readonly [Expr, bigint])[];
  /** Each has the value of its operation on its operands' values, all in that reading. */
  readonly noWrap: readonly (readonly [Expr, Signedness])[];
}

/** The oldest facts, which in a program are the farthest away, are forgotten beyond this many. */
const MAX_FACTS = 96;

function withLatest(fact: Linear, facts: readonly Linear[]): Linear[] {
  return [fact].concat(facts.length > MAX_FACTS ? facts.slice(0, MAX_FACTS) : facts);
}

export function withNonNegative(premises: Premises, integer: Expr): Premises {
  const form = linearize(integer);
  if (form.terms.length === 0) return premises;
  const scale = contentOf(form);
  const tight = { constant: floorDiv(form.constant, scale), terms: primitiveOf(form, scale).terms };
  return { ...premises, nonNegative: withLatest(tight, premises.nonNegative) };
}

export function withNonZero(premises: Premises, integer: Expr): Premises {
  const form = linearize(integer);
  const scale = contentOf(form);
  if (form.terms.length === 0 || form.constant % scale !== 0n) return premises;
  const reduced = { constant: form.constant / scale, terms: primitiveOf(form, scale).terms };
  return { ...premises, nonZero: withLatest(reduced, premises.nonZero) };
}
