import type { SourcePosition } from "./model/debug";
import type { Operation } from "./model/operations";
import type { Type } from "./model/types";
import type { Block, Instruction, Value } from "./model/values";

/** Every field that some operation has. */
type Details = { readonly [Shape in Operation as keyof Shape]?: unknown };

/**
 * The one representation of all instructions. With an object shape for each operation, every pass would pay for
 * a slow lookup of `op` and `operands`. The fields of particular operations stay in `details`, which copies share.
 */
// biome-ignore format: one accessor on each line
class InstructionNode {
  declare readonly kind: "instruction";
  declare readonly op: Operation["op"];
  declare readonly operands: Value[];
  declare id: number;
  declare readonly name: string;
  declare readonly type: Type;
  declare readonly flags: number;
  declare block: Block;
  declare readonly position: SourcePosition | undefined;
  declare readonly irLine: number;
  declare readonly details: Details;

  constructor(
    op: Operation["op"], operands: Value[], details: Details, name: string, type: Type, flags: number,
    block: Block, position: SourcePosition | undefined, irLine: number,
  ) {
    this.kind = "instruction";
    this.op = op;
    this.operands = operands;
    this.id = -1;
    this.name = name;
    this.type = type;
    this.flags = flags;
    this.block = block;
    this.position = position;
    this.irLine = irLine;
    this.details = details;
  }

  get predicate() { return this.details.predicate; }
  get steps() { return this.details.steps; }
  get path() { return this.details.path; }
  get incoming() { return this.details.incoming; }
  get allocated() { return this.details.allocated; }
  get align() { return this.details.align; }
  get bytes() { return this.details.bytes; }
  get volatile() { return this.details.volatile; }
  get atomic() { return this.details.atomic; }
  get tag() { return this.details.tag; }
  get pointee() { return this.details.pointee; }
  get association() { return this.details.association; }
  get isStride() { return this.details.isStride; }
  get range() { return this.details.range; }
  get attributes() { return this.details.attributes; }
  get argumentAttributes() { return this.details.argumentAttributes; }
  get resultAttributes() { return this.details.resultAttributes; }
  get loop() { return this.details.loop; }
  get cases() { return this.details.cases; }
  get opcode() { return this.details.opcode; }
  get pure() { return this.details.pure; }
}

/** An instruction for `block`, which the caller must add to it. It takes over the operation and its arrays. */
export function createInstruction(
  operation: Operation,
  name: string,
  type: Type,
  flags: number,
  block: Block,
  position: SourcePosition | undefined,
  irLine: number,
): Instruction {
  const { op, operands } = operation;
  return new InstructionNode(
    op,
    operands,
    operation,
    name,
    type,
    flags,
    block,
    position,
    irLine,
  ) as Instruction;
}

/** The same instruction for another place, with arrays of its own for its operands and incoming blocks. */
export function copyInstruction(
  from: Instruction,
  block: Block,
  position: SourcePosition | undefined,
  irLine: number,
): Instruction {
  const details = from.op === "phi" ? { incoming: from.incoming.slice() } : (from as InstructionNode).details;
  return new InstructionNode(
    from.op,
    from.operands.slice(),
    details,
    from.name,
    from.type,
    from.flags,
    block,
    position,
    irLine,
  ) as Instruction;
}
