import type { Polynomial } from "@x/base";
import { calledFunction, Flag, type Instruction, intrinsicName } from "@x/ir";
import type { Signedness } from "@x/scev";
import { bitwise, powerOfTwo } from "../bitwise";
import { tableEntry } from "./tables";
import type { MemoryModel, Values } from "./values";

const ABSOLUTE_VALUES: ReadonlySet<string> = new Set(["abs", "labs", "llabs"]);

/** The integer operations that scalar evolution has no node for. Undefined for any other instruction. */
export function integerOperation(
  values: Values,
  instruction: Instruction,
  bits: number,
  wanted: Signedness,
): Polynomial | undefined {
  const { terms } = values;
  const operand = (index: number, signedness: Signedness): Polynomial =>
    values.integer(instruction.operands[index]!, signedness, instruction.block);
  const from = (signedness: Signedness, result: Polynomial): Polynomial =>
    signedness === wanted ? result : terms.wrap(result, bits, wanted);
  const scale = (): Polynomial => powerOfTwo(terms, operand(1, "unsigned"), bits);

  switch (instruction.op) {
    case "sdiv": {
      const [dividend, divisor] = [operand(0, "signed"), operand(1, "signed")];
      const isFloor = (instruction.flags & Flag.exact) !== 0 && (divisor.constant ?? 0n) > 0n;
      return from(
        "signed",
        isFloor ? terms.floor(dividend, divisor.constantTerm) : terms.quotient(dividend, divisor),
      );
    }
    case "srem":
      return from("signed", terms.remainder(operand(0, "signed"), operand(1, "signed")));
    case "urem":
      return from("unsigned", terms.remainder(operand(0, "unsigned"), operand(1, "unsigned")));
    case "ashr": {
      const divisor = scale().constant;
      if (divisor !== undefined) return from("signed", terms.floor(operand(0, "signed"), divisor));
      return undefined;
    }
    case "lshr":
      return from("unsigned", terms.quotient(operand(0, "unsigned"), scale()));
    case "shl": {
      const product = operand(0, "signed").times(scale());
      return (instruction.flags & Flag.nsw) !== 0
        ? from("signed", product)
        : terms.wrap(product, bits, wanted);
    }
    case "and":
    case "or":
    case "xor":
      return from(
        "unsigned",
        bitwise(terms, instruction.op, operand(0, "unsigned"), operand(1, "unsigned"), bits),
      );
    case "load": {
      const [pointer] = instruction.operands;
      const start = "op" in pointer && pointer.op === "getelementptr" ? pointer.operands[0] : pointer;
      const [target] =
        start.kind === "global" && start.constant && !instruction.volatile
          ? values.targets(pointer, instruction.block)
          : [];
      return target && tableEntry(terms, instruction, target, wanted);
    }
    case "call": {
      const callee = calledFunction(instruction);
      const isLibrary =
        callee?.defined === false && ABSOLUTE_VALUES.has(callee.name) && values.memory.isPure?.(instruction);
      if (
        intrinsicName(instruction) !== "abs" &&
        !(isLibrary && instruction.operands[1]?.type.kind === "int")
      ) {
        return undefined;
      }
      return terms.wrap(
        terms.extreme("max", operand(1, "signed"), operand(1, "signed").negated()),
        bits,
        wanted,
      );
    }
    default:
      return undefined;
  }
}

/** A name that two instructions share only if equal operands give them equal results. Undefined if it is no function. */
export function operatorName(instruction: Instruction, memory: MemoryModel): string | undefined {
  const types = instruction.operands.map(({ type }) => type.text).join();
  switch (instruction.op) {
    case "call": {
      const callee = calledFunction(instruction);
      return callee !== undefined && memory.isPure?.(instruction) ? `@${callee.name} ${types}` : undefined;
    }
    case "icmp":
    case "fcmp":
      return `${instruction.op} ${instruction.predicate} ${types}`;
    case "extractvalue":
    case "insertvalue":
      return `${instruction.op} ${instruction.path} ${types}`;
    // These have a value even when an operand is poison, or depend on more than their operands.
    case "freeze":
    case "select":
    case "phi":
    case "getelementptr":
    case "alloca":
    case "load":
    case "invoke":
    case "opaque":
      return undefined;
    default:
      return `${instruction.op} ${instruction.flags} ${types}`;
  }
}
