import { isWithin, typeRange } from "@x/base";
import { type Block, Flag, type Instruction, type Value } from "@x/ir";
import type { Signedness } from "@x/scev";
import { atLeast, between, equal, type Formula, not } from "../formula";
import type { Values } from "./values";

/** Operations whose result is poison whenever an operand is. */
const STRICT: ReadonlySet<string> = new Set(
  "add sub mul shl lshr ashr and or xor sdiv udiv srem urem sext zext trunc icmp getelementptr bitcast".split(
    " ",
  ),
);
const MAX_OPERATIONS = 32;

/** Facts that hold when the value is not poison: nothing on the way to it overflowed, or divided by zero. */
export function definedness(values: Values, root: Value, at: Block): Formula[] {
  const facts: Formula[] = [];
  const { loops } = values.symbols.prepared;
  const cone = new Set<Value>([root]);
  for (const value of cone) {
    if (value.kind !== "instruction" || loops.loopOf(value.block)?.contains(at) === false) continue;
    facts.push(...factsOf(values, value, at));
    if (STRICT.has(value.op) && cone.size < MAX_OPERATIONS)
      for (const operand of value.operands) cone.add(operand);
  }
  return facts;
}

function factsOf(values: Values, instruction: Instruction, at: Block): Formula[] {
  const { type, op, flags, operands } = instruction;
  if (op === "getelementptr" && (flags & Flag.nuw) !== 0 && (flags & Flag.nusw) !== 0) {
    const isScaled = (_: Value, index: number): boolean => {
      const step = instruction.steps[index];
      return step?.kind === "index" && step.stride > 0n;
    };
    return operands
      .slice(1)
      .filter(isScaled)
      .map((index) => atLeast(values.integer(index, "signed", at), 0n));
  }
  if (type.kind !== "int") return [];
  const fits = (signedness: Signedness): Formula[] => {
    const [value, range] = [values.integer(instruction, signedness, at), typeRange(type.bits, signedness)];
    return isWithin(values.terms.rangeOf(value), range) ? [] : [between(range.min, value, range.max)];
  };
  if (op === "sdiv" || op === "srem" || op === "udiv" || op === "urem") {
    const [dividend, divisor] = operands.map((operand) =>
      values.integer(operand, op.startsWith("s") ? "signed" : "unsigned", at),
    );
    const isExact = (flags & Flag.exact) !== 0 && (divisor!.constant ?? 0n) > 0n;
    return [
      isExact ? equal(values.terms.modulo(dividend!, divisor!.constantTerm), 0n) : not(equal(divisor!, 0n)),
    ];
  }
  if (op === "shl" || op === "lshr" || op === "ashr") {
    return [between(0n, values.integer(operands[1]!, "unsigned", at), BigInt(type.bits - 1))];
  }
  if (op === "phi" || (flags & Flag.nsw) !== 0) return fits("signed");
  return (flags & Flag.nuw) !== 0 ? fits("unsigned") : [];
}
