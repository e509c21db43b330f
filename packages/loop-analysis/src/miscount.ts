import type { InductionVariable, IrRegion } from "@x/dependence/ir";
import { atLeast, inIteration, typeRange } from "@x/domain";
import { type DebugType, incomingValue, terminator, type Value } from "@x/ir";
import type { Induction } from "./result";

/** A range that would take more iterations than this to overflow is taken not to. */
const LONG_RUN = 100_000_000n;

function unextended(value: Value): Value {
  const isExtension = value.kind === "instruction" && (value.op === "sext" || value.op === "zext");
  return isExtension ? unextended(value.operands[0]!) : value;
}

/**
 * Why (bound − first) / step, in the counter's own type, might not be the loop's count.
 * A bound beyond the far end of that type needs no thought: the counter would overflow before it got there.
 */
export function miscountOf(
  { exitTest, irLoop, domains, prover, terms, loop }: IrRegion,
  { value: counter, form }: InductionVariable,
  type: DebugType | undefined,
): Induction["miscount"] {
  const test = exitTest && terminator(exitTest.test).operands[0];
  const before = irLoop!.preheader;
  if (test?.kind !== "instruction" || test.op !== "icmp" || type?.kind !== "integer") return undefined;
  const side = test.operands.findIndex((operand) => unextended(operand) === counter);
  if (side < 0 || counter.type.kind !== "int" || before === undefined) return undefined;
  if (counter.type.bits < 32) return "narrow";

  const own = type.signed ? "signed" : "unsigned";
  const { min, max } = typeRange(counter.type.bits, own);
  const [, sign, order] = /^([su])([lg])/.exec(test.predicate) ?? [];
  const compared = sign === undefined ? own : sign === "s" ? "signed" : "unsigned";
  const wrap = terms
    .support([form], () => false)
    .find(({ definition, scope }) => definition.kind === "wrap" && scope === loop);
  const exact = wrap?.definition.kind === "wrap" ? wrap.definition.operands[0] : form;
  const step =
    inIteration(terms, loop!, 1n)(exact).minus(inIteration(terms, loop!, 0n)(exact)).constant ?? 1n;
  const isPlain = order !== undefined && test.operands[side] === counter && compared === own;
  const isCoarse = type.signed && (step < 0n ? -step : step) * LONG_RUN > max;
  if (isPlain && !isCoarse) return undefined;

  const first = domains.values.integer(incomingValue(counter, before), own, before);
  const bound = domains.values.integer(test.operands[1 - side]!, compared, test.block);
  if (order === undefined) {
    // `!=` also ends a loop that wraps around on the way.
    const heads = step < 0n ? atLeast(first, bound) : atLeast(bound, first);
    return (type.signed && wrap === undefined) || prover.proves(heads) ? undefined : "wraps";
  }
  const rises = (order === "l") === (side === 0);
  // C compares in a common type, in which a negative counter may be huge, or the bound lie before all its values.
  if (type.signed && compared === "unsigned" && !prover.proves(atLeast(first, 0n))) return "converted";
  if (!prover.proves(rises ? atLeast(bound, min) : atLeast(max, bound))) return "converted";
  const range = rises ? bound.minus(first) : first.minus(bound);
  return isCoarse && !prover.proves(atLeast(max, range)) ? "wraps" : undefined;
}
