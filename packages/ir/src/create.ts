import type { SourcePosition } from "./model/debug";
import type { AddressStep, Operation } from "./model/operations";
import type { IntType, Type } from "./model/types";
import type { Block, Body, Instruction, IntConstant, IrFunction, Value } from "./model/values";

/** The constant of `type` that is congruent to `value`. */
export function intConstant(type: IntType, value: bigint | number): IntConstant {
  return { kind: "int", type, value: BigInt.asIntN(type.bits, BigInt(value)) };
}

/** An empty block that belongs to no body yet. */
export function createBlock(name: string, irLine: number, inlinedFrom?: IrFunction): Block {
  return {
    id: -1,
    name,
    instructions: [],
    successors: [],
    predecessors: [],
    bindings: [],
    irLine,
    inlinedFrom,
  };
}

/**
 * An instruction for `block`, which the caller must add to it. It takes over the operation's arrays.
 * Every shape is written out, because spreading objects of many shapes is several times slower.
 */
// biome-ignore format: one shape on each line
export function createInstruction(
  from: Operation, name: string, type: Type, flags: number,
  block: Block, position: SourcePosition | undefined, irLine: number,
): Instruction {
  const kind = "instruction";
  const id = -1;
  switch (from.op) {
    case "load": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, bytes: from.bytes, align: from.align, volatile: from.volatile, atomic: from.atomic, tag: from.tag, range: from.range };
    case "store": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, bytes: from.bytes, align: from.align, volatile: from.volatile, atomic: from.atomic, tag: from.tag };
    case "getelementptr": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, steps: from.steps };
    case "br": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, loop: from.loop };
    case "call": case "invoke": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, attributes: from.attributes, argumentAttributes: from.argumentAttributes, resultAttributes: from.resultAttributes };
    case "icmp": case "fcmp": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, predicate: from.predicate } as Instruction;
    case "phi": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, incoming: from.incoming };
    case "alloca": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, allocated: from.allocated, align: from.align };
    case "switch": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, cases: from.cases, loop: from.loop };
    case "extractvalue": case "insertvalue": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, path: from.path } as Instruction;
    case "opaque": return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine, opcode: from.opcode, pure: from.pure };
    default: return { kind, op: from.op, operands: from.operands, id, name, type, flags, block, position, irLine } as Instruction;
  }
}

/** Numbers a body's blocks and instructions, and derives predecessors from successors. */
export function numberBody(body: Body): void {
  let next = body.function.arguments.length;
  let id = 0;
  for (const block of body.blocks) {
    block.id = id++;
    block.predecessors = [];
    for (const instruction of block.instructions) instruction.id = next++;
  }
  body.valueCount = next;
  for (const block of body.blocks) {
    for (const { predecessors } of block.successors) {
      if (predecessors.at(-1) !== block) predecessors.push(block);
    }
  }
}

/** The steps of a `getelementptr` over `source`, or undefined if the indices don't fit the type. */
export function addressSteps(source: Type, indices: readonly Value[]): AddressStep[] | undefined {
  const steps: AddressStep[] = [];
  let type = source;
  for (const index of indices) {
    if (index.type.kind !== "int") return undefined;
    if (steps.length === 0) {
      steps.push({ kind: "index", stride: type.size, length: undefined, element: type });
    } else if (type.kind === "array" || type.kind === "vector") {
      steps.push({ kind: "index", stride: type.element.size, length: type.length, element: type.element });
      type = type.element;
    } else if (type.kind === "struct" && index.kind === "int") {
      const field = Number(index.value);
      const offset = type.offsets[field];
      if (offset === undefined) return undefined;
      steps.push({ kind: "field", offset, struct: type, field });
      type = type.fields[field]!;
    } else {
      return undefined;
    }
  }
  return steps;
}
