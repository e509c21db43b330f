import type { Phi } from "../model/operations";
import type { Block, Instruction, InstructionOf, Value } from "../model/values";
import { phisOf, usersOf } from "../queries";
import { type Draft, Mark } from "./draft";

/**
 * `std::min` and `std::max` return a reference, so their result is a load from a phi of addresses, which would keep
 * the arguments in memory. Where that load is the phi's only use and nothing comes between them, this loads on each
 * edge instead. Returns whether anything changed.
 */
export function loadBeforeChoosing(draft: Draft): boolean {
  if (!draft.hasAllocas) return false;
  const isLocal = (value: Value) => value.kind === "instruction" && value.op === "alloca";
  const choices = draft.body.blocks.flatMap((block) =>
    phisOf(block).filter((phi) => phi.operands.some(isLocal) && phi.incoming.every(endsInJump)),
  );
  if (choices.length === 0) return false;
  const users = usersOf(draft.body);
  let changed = false;
  for (const choice of choices) {
    const [load, ...others] = users(choice);
    if (!load || others.length > 0 || load.op !== "load" || load.volatile || load.atomic) continue;
    if (!comesFirst(draft, load, choice.block)) continue;
    moveToEdges(draft, load, choice);
    changed = true;
  }
  draft.applyReplacements();
  return changed;
}

function endsInJump(block: Block): boolean {
  return block.successors.length === 1 && block.instructions.at(-1)!.op === "br";
}

/** Whether only phis and reads come before `load` in `block`. */
function comesFirst(draft: Draft, load: Instruction, block: Block): boolean {
  const isHarmless = (other: Instruction) =>
    other.op === "phi" || other.op === "load" || draft.is(other, Mark.ghost);
  return block.instructions.find((other) => other === load || !isHarmless(other)) === load;
}

function moveToEdges(draft: Draft, load: Instruction, choice: InstructionOf<Phi>): void {
  const { block } = choice;
  const result = draft.phi(block, load.type, load.name);
  choice.incoming.forEach((from, k) => {
    const copy = draft.copy(load, from, draft.origins[load.id], draft.marks[load.id]!);
    copy.operands[0] = choice.operands[k]!;
    from.instructions.splice(-1, 0, copy);
    result.incoming.push(from);
    result.operands.push(copy);
  });
  block.instructions = [result, ...block.instructions.filter((other) => other !== load && other !== choice)];
  draft.replace(load, result);
}
