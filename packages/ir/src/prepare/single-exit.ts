import type { Block } from "../model/values";
import { terminator } from "../queries";
import { type Draft, renameIncoming } from "./draft";

/** Makes all returns one, merges straight-line blocks, and gives the block that returns, if any does. */
export function singleExit(draft: Draft): Block | undefined {
  const returning = () => draft.body.blocks.filter((block) => terminator(block).op === "ret");
  const exits = returning();
  if (exits.length > 1) {
    const model = terminator(exits[0]!);
    const exit = draft.addBlockLike(model.block, "return");
    const ret = draft.copy(model, exit, undefined, 0);
    if (model.operands[0]) {
      const result = draft.phi(exit, model.operands[0].type, "result");
      for (const block of exits) {
        result.incoming.push(block);
        result.operands.push(terminator(block).operands[0]!);
      }
      exit.instructions.push(result);
      ret.operands[0] = result;
    }
    exit.instructions.push(ret);
    for (const block of exits) draft.decide(block, exit, undefined);
    draft.refresh();
  }
  mergeChains(draft);
  return returning()[0];
}

/** Joins each block with a successor that nothing else enters. */
function mergeChains(draft: Draft): void {
  const merged = new Set<Block>();
  for (const block of draft.body.blocks) {
    while (!merged.has(block) && terminator(block).op === "br" && block.successors.length === 1) {
      const next = block.successors[0]!;
      if (next.predecessors.length !== 1 || next.instructions[0]!.op === "phi") break;
      block.instructions.pop();
      for (const instruction of next.instructions) {
        instruction.block = block;
        block.instructions.push(instruction);
      }
      block.successors = next.successors;
      renameIncoming(next.successors, next, block);
      merged.add(next);
    }
  }
  if (merged.size > 0) draft.refresh();
}
