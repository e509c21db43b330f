import { dominatorTree } from "./flow/dominators";
import { formatOperand } from "./format";
import type { Block, Body, Instruction } from "./model/values";
import { filled } from "./tables";

/** A broken rule of SSA form. */
export interface Violation {
  readonly instruction: Instruction;
  readonly message: string;
}

/** Checks that phis open their blocks and match their predecessors, and that definitions dominate uses. */
export function verifyBody(body: Body): Violation | undefined {
  const entry = body.blocks[0]!;
  if (entry.predecessors.length > 0) {
    return {
      instruction: entry.predecessors[0]!.instructions.at(-1)!,
      message: "a branch goes to the entry block",
    };
  }
  const dominators = dominatorTree(body);
  const precedes = filled<Block | undefined>(body.blocks.length, undefined);
  for (const block of body.blocks) {
    for (const predecessor of block.predecessors) precedes[predecessor.id] = block;
    const reachable = dominators.contains(block);
    let inPhis = true;
    for (const instruction of block.instructions) {
      const incoming = instruction.op === "phi" ? instruction.incoming : undefined;
      if (!incoming) inPhis = false;
      else if (!inPhis) return { instruction, message: "a phi must come first in its block" };
      else if (
        incoming.length !== block.predecessors.length ||
        incoming.some((from) => precedes[from.id] !== block)
      ) {
        return { instruction, message: `this phi doesn't list the predecessors of %${block.name}` };
      }
      const { operands } = instruction;
      for (let k = 0; reachable && k < operands.length; k++) {
        const operand = operands[k]!;
        if (operand.kind !== "instruction") continue;
        const at = incoming ? incoming[k]! : block;
        const defined =
          operand.block === at
            ? incoming !== undefined || operand.id < instruction.id
            : dominators.dominates(operand.block, at) || !dominators.contains(at);
        if (!defined) {
          return {
            instruction,
            message: `${formatOperand(operand)} is not defined on every path to this use`,
          };
        }
      }
    }
  }
  return undefined;
}
