import type { IrRegion } from "@x/dependence/ir";
import { atLeast, type Formula, TRUE, typeRange } from "@x/domain";
import { type DebugType, type InstructionOf, incomingValue, type Phi, terminator, type Value } from "@x/ir";

/** Whether a type is an `enum`, as the field of a report that says so. */
export function enumerated(type: DebugType | undefined): { enumerated?: true } {
  return type?.kind === "integer" && type.enumerated ? { enumerated: true } : {};
}

function unextended(value: Value): Value {
  const isExtension = value.kind === "instruction" && (value.op === "sext" || value.op === "zext");
  return isExtension ? unextended(value.operands[0]!) : value;
}

/**
 * Whether the exit test might decide otherwise if it compared in the counter's own type. C converts both sides to a
 * common type, in which a negative counter may be huge, or the bound lie before every value that the counter can have.
 * A bound beyond the far end needs no thought: the counter would overflow before it got there.
 */
export function dependsOnConversion(
  { exitTest, irLoop, domains, prover }: IrRegion,
  counter: InstructionOf<Phi>,
  type: DebugType | undefined,
): boolean {
  const test = exitTest && terminator(exitTest.test).operands[0];
  const before = irLoop!.preheader;
  if (test?.kind !== "instruction" || test.op !== "icmp" || type?.kind !== "integer") return false;
  const side = test.operands.findIndex((operand) => unextended(operand) === counter);
  const [, sign, order] = /^([su])([lg])/.exec(test.predicate) ?? [];
  if (side < 0 || order === undefined || counter.type.kind !== "int" || before === undefined) return false;
  const isSigned = sign === "s";
  if (test.operands[side] === counter && isSigned === type.signed) return false;

  const { min, max } = typeRange(counter.type.bits, type.signed ? "signed" : "unsigned");
  const bound = domains.values.integer(
    test.operands[1 - side]!,
    isSigned ? "signed" : "unsigned",
    test.block,
  );
  const rises = (order === "l") === (side === 0);
  const keepsSign: Formula =
    type.signed && !isSigned
      ? atLeast(domains.values.integer(incomingValue(counter, before), "signed", before), 0n)
      : TRUE;
  return !prover.proves(keepsSign) || !prover.proves(rises ? atLeast(bound, min) : atLeast(max, bound));
}
