import type { SourcePosition } from "./model/debug";
import type { Address, Call, Phi } from "./model/operations";
import type { Type } from "./model/types";
import type {
  Argument,
  Block,
  Body,
  Constant,
  Instruction,
  InstructionOf,
  IrFunction,
  Value,
} from "./model/values";
import { filled } from "./tables";

/** The instruction that ends a block. */
export function terminator(block: Block): Instruction {
  return block.instructions[block.instructions.length - 1]!;
}

/** The phis that open a block. */
export function phisOf(block: Block): InstructionOf<Phi>[] {
  const phis: InstructionOf<Phi>[] = [];
  for (const instruction of block.instructions) {
    if (instruction.op !== "phi") break;
    phis.push(instruction);
  }
  return phis;
}

/** What a phi takes from `predecessor`, which must be one of its block's. */
export function incomingValue(phi: Phi, predecessor: Block): Value {
  return phi.operands[phi.incoming.indexOf(predecessor)]!;
}

/** The bytes that an address adds to its base, if all its indices are constants. */
export function constantOffset({ steps, operands }: Address): bigint | undefined {
  let offset = 0n;
  for (let k = 0; k < steps.length; k++) {
    const step = steps[k]!;
    const index = operands[k + 1]!;
    if (step.kind === "field") offset += step.offset;
    else if (index.kind === "int") offset += index.value * step.stride;
    else return undefined;
  }
  return offset;
}

/** Looks through pointer `bitcast`s and addresses that add nothing. */
export function stripCasts(value: Value): Value {
  let current = value;
  while (current.kind === "instruction" || current.kind === "expression") {
    if (current.op === "bitcast" && current.type === current.operands[0].type) current = current.operands[0];
    else if (current.op === "getelementptr" && constantOffset(current) === 0n) current = current.operands[0];
    else break;
  }
  return current;
}

/** The function that a call names, if the call's arguments fit its signature. */
export function calledFunction(call: InstructionOf<Call>): IrFunction | undefined {
  const { operands } = call;
  let callee = stripCasts(operands[0]);
  if (callee.kind === "alias" && !callee.interposable) callee = stripCasts(callee.aliasee());
  if (callee.kind !== "function") return undefined;
  const { parameters, result, variadic } = callee.signature;
  const count = operands.length - 1;
  if (result !== call.type || (variadic ? count < parameters.length : count !== parameters.length))
    return undefined;
  for (let k = 0; k < parameters.length; k++) if (parameters[k] !== operands[k + 1]!.type) return undefined;
  return callee;
}

const typeSuffixes = /(\.(p\d\w*|(nx)?v\d\w*|i\d+|b?f\d+|ppcf128))+$/;

/** For a call of `llvm.memcpy.p0.p0.i64`, `memcpy`. Undefined for anything but a call of an intrinsic. */
export function intrinsicName(instruction: Instruction): string | undefined {
  if (instruction.op !== "call") return undefined;
  const callee = instruction.operands[0];
  if (callee.kind !== "function" || !callee.name.startsWith("llvm.")) return undefined;
  return callee.name.slice(5).replace(typeSuffixes, "");
}

/** Recognises `llvm.lifetime.start` and `llvm.lifetime.end`, with or without their size argument. */
export function lifetimeMarker(
  instruction: Instruction,
): { kind: "start" | "end"; pointer: Value } | undefined {
  if (instruction.op !== "call") return undefined;
  const { operands } = instruction;
  const callee = operands[0];
  if (callee.kind !== "function" || !callee.name.startsWith("llvm.lifetime.")) return undefined;
  return { kind: callee.name[14] === "s" ? "start" : "end", pointer: operands[operands.length - 1]! };
}

/** Whether a value is a `call` or an `invoke`. */
export function isCall(value: Value): value is InstructionOf<Call> {
  return value.kind === "instruction" && (value.op === "call" || value.op === "invoke");
}

/** The calls of a body, without lifetime markers and those that name a callee which `skips`. */
export function callsIn(body: Body, skips?: (callee: IrFunction) => boolean): InstructionOf<Call>[] {
  const calls: InstructionOf<Call>[] = [];
  for (const { instructions } of body.blocks) {
    for (const call of instructions) {
      if (!isCall(call) || lifetimeMarker(call)) continue;
      const [callee] = call.operands;
      if (callee.kind !== "function" || !skips?.(callee)) calls.push(call);
    }
  }
  return calls;
}

/** Indexes a body's uses. The result lists each user of a value once, in the order of ids. */
export function usersOf(body: Body): (value: Argument | Instruction) => readonly Instruction[] {
  return indexUses(body, false);
}

/** Like {@link usersOf}, and cheaper. */
export function usersOfPhis(body: Body): (phi: InstructionOf<Phi>) => readonly Instruction[] {
  return indexUses(body, true);
}

function indexUses(body: Body, onlyPhis: boolean): (value: Argument | Instruction) => readonly Instruction[] {
  const users = filled<Instruction[] | undefined>(body.valueCount, undefined);
  for (const block of body.blocks) {
    for (const instruction of block.instructions) {
      const { operands } = instruction;
      for (let k = 0; k < operands.length; k++) {
        const operand = operands[k]!;
        if (operand.kind !== "instruction" && operand.kind !== "argument") continue;
        if (onlyPhis && (operand.kind === "argument" || operand.op !== "phi")) continue;
        const list = users[operand.id];
        if (!list) users[operand.id] = [instruction];
        else if (list[list.length - 1] !== instruction) list.push(instruction);
      }
    }
  }
  return (value) => users[value.id] ?? [];
}

/** For inlined code, the call in the function's own source; otherwise the position itself. */
export function outermostPosition(position: SourcePosition): SourcePosition {
  let current = position;
  while (current.inlinedAt) current = current.inlinedAt;
  return current;
}

/** The scalar of this type that lies at a byte offset in a constant, or the zero-filled part that covers it. */
export function constantAt(constant: Constant, offset: bigint, type: Type): Constant | undefined {
  const whole = constant.type;
  if (offset < 0n || offset + type.storeSize > whole.size) return undefined;
  if (constant.kind === "zero") return constant;
  if (constant.kind !== "aggregate") return offset === 0n && whole.text === type.text ? constant : undefined;
  if (whole.kind === "array") {
    const { size } = whole.element;
    return constantAt(constant.elements[Number(offset / size)]!, offset % size, type);
  }
  if (whole.kind !== "struct") return undefined;
  const field = whole.offsets.findLastIndex((start) => start <= offset);
  return constantAt(constant.elements[field]!, offset - whole.offsets[field]!, type);
}
