import { intConstant } from "../create";
import type { IntPredicate } from "../model/operations";
import type { Instruction, IntConstant, Value } from "../model/values";

function unsigned({ type, value }: IntConstant): bigint {
  return BigInt.asUintN(type.bits, value);
}

function holds(predicate: IntPredicate, left: IntConstant, right: IntConstant): boolean {
  const difference = predicate[0] === "u" ? unsigned(left) - unsigned(right) : left.value - right.value;
  if (difference === 0n) return predicate === "eq" || (predicate !== "ne" && predicate[2] === "e");
  return predicate === "ne" || predicate[1] === (difference < 0n ? "l" : "g");
}

/** The result of the operations that conditions are made of, on constants. */
export function constantResult(instruction: Instruction): Value | undefined {
  const { type, operands } = instruction;
  const left = operands[0];
  if (left?.kind !== "int") return undefined;
  if (instruction.op === "select") return operands[left.value === 0n ? 2 : 1];
  if (type.kind !== "int") return undefined;
  if (instruction.op === "zext") return intConstant(type, unsigned(left));
  if (instruction.op === "sext" || instruction.op === "trunc") return intConstant(type, left.value);
  const right = operands[1];
  if (right?.kind !== "int") return undefined;
  switch (instruction.op) {
    case "icmp":
      return intConstant(type, Number(holds(instruction.predicate, left, right)));
    case "and":
      return intConstant(type, left.value & right.value);
    case "or":
      return intConstant(type, left.value | right.value);
    case "xor":
      return intConstant(type, left.value ^ right.value);
    default:
      return undefined;
  }
}
