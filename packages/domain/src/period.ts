import { gcd, max, type Polynomial } from "@x/base";
import { type Domain, inIteration, where } from "./domain";
import { any, equal, type Formula, less, mapForms, not } from "./formula";
import type { Terms } from "./terms";
import { isInside, type Scope, type Variable } from "./variable";

/** A value step·k + start modulo 2^width, for the loop's counter k. */
interface Cycle {
  readonly step: Polynomial;
  readonly width: number;
}

/**
 * The iterations of a loop before its tests start to repeat, if its counter occurs in them only in values that wrap.
 * A loop that gets further never ends. Such a value repeats after 2^width / gcd(step, 2^width) iterations, and of
 * those powers of two the largest serves for all.
 */
export function beforeRepeating(terms: Terms, loop: Scope, continues: Formula): Domain | undefined {
  const cycleOf = ({ definition }: Variable): Cycle | undefined => {
    if (definition.kind !== "wrap") return undefined;
    const line = definition.operands[0].linearIn(loop.counter);
    const isSteady =
      line !== undefined && !terms.variesIn(line.slope, loop) && !terms.variesIn(line.rest, loop);
    return isSteady ? { step: line.slope, width: definition.width } : undefined;
  };
  const varies = ({ scope }: Variable): boolean => isInside(scope, loop);
  const varying = terms
    .support([continues], (each) => varies(each) && cycleOf(each) === undefined)
    .filter(varies);
  if (varying.some(({ inputs }) => inputs.length === 0)) return undefined;
  const cycles = varying.flatMap((variable) => cycleOf(variable) ?? []);
  const periodOf = ({ step, width }: Cycle): bigint =>
    (1n << BigInt(width)) / gcd(step.content, 1n << BigInt(width));
  const k = terms.get(loop.counter).self;
  const inPeriod = less(k, cycles.map(periodOf).reduce(max, 1n));
  if (cycles.every(({ step }) => step.degree === 0)) return where(inPeriod);
  // A step that is a parameter can shorten the period, down to 1.
  const hasMoved = (count: bigint): Formula =>
    any(...cycles.map(({ step, width }) => not(equal(terms.wrap(step.times(count), width, "unsigned"), 0n))));
  const endsAtOnce = not(mapForms(continues, inIteration(terms, loop, 0n)));
  const { condition } = where(inPeriod, any(endsAtOnce, hasMoved(1n)));
  return { condition, prefixes: [{ length: k, at: (iteration) => hasMoved(iteration + 1n) }] };
}
