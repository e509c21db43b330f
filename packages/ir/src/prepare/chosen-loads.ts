import type { Phi } from "../model/operations";
import type { Block, Instruction, InstructionOf, Value } from "../model/values";
import { usersOfPhis } from "../queries";
import { type Draft, Mark } from "./draft";

/**
 * `std::min` and `std::max` return a reference, so their result is a load from a phi of addresses, which would keep
 * the arguments in memory, and hide which value is chosen. Where the phi is only loaded from, at once and before any write, this loads on each edge
 * instead. Returns whether anything changed.
 */
export function loadBeforeChoosing(draft: Draft): boolean {
  const isLocal = (value: Value) => value.kind === "instruction" && value.op === "alloca";
  const isReference = (phi: Instruction) =>
    phi.type.kind === "pointer" && (phi.operands.some(isLocal) || draft.is(phi, Mark.inlined));
  const isLoadedAtOnce = (phi: Instruction) =>
    phi.block.instructions.some(({ op, operands }) => op === "load" && operands[0] === phi);
  const choices: InstructionOf<Phi>[] = [];
  for (const { instructions } of draft.body.blocks) {
    for (const phi of instructions) {
      if (phi.op !== "phi") break;
      if (isReference(phi) && phi.incoming.every(endsInJump) && isLoadedAtOnce(phi)) choices.push(phi);
    }
  }
  if (choices.length === 0) return false;
  const users = usersOfPhis(draft.body);
  let changed = false;
  for (const choice of choices) {
    const loads = users(choice).filter((user) => !draft.is(user, Mark.ghost));
    const first = loads.find((load) => load.block === choice.block);
    const isSame = (load: Instruction) =>
      load.op === "load" && !load.volatile && !load.atomic && load.type === first?.type;
    if (!first || !loads.every((load) => isSame(load) && nothingIntervenes(draft, choice.block, load)))
      continue;
    moveToEdges(draft, first, loads, choice);
    changed = true;
  }
  return changed;
}

function endsInJump(block: Block): boolean {
  return block.successors.length === 1 && block.instructions.at(-1)!.op === "br";
}

/** The most blocks that are searched between a phi and a load. */
const maxDistance = 8;

/** Whether nothing can write or stop between the top of `start` and `load`, which it dominates. */
function nothingIntervenes(draft: Draft, start: Block, load: Instruction): boolean {
  const intervenes = (other: Instruction) =>
    !draft.is(other, Mark.ghost) &&
    (other.op === "load"
      ? other.volatile || other.atomic
      : ["store", "call", "invoke", "opaque"].includes(other.op));
  if (load.block.instructions.find((other) => other === load || intervenes(other)) !== load) return false;
  const between = new Set(load.block === start ? [] : load.block.predecessors);
  for (const block of between) {
    if (between.size > maxDistance || block.instructions.some(intervenes)) return false;
    if (block !== start) for (const from of block.predecessors) between.add(from);
  }
  return true;
}

function moveToEdges(
  draft: Draft,
  load: Instruction,
  loads: readonly Instruction[],
  choice: InstructionOf<Phi>,
): void {
  const { block } = choice;
  const result = draft.phi(block, load.type, load.name);
  choice.incoming.forEach((from, k) => {
    const copy = draft.copy(load, from, draft.origins[load.id], draft.marks[load.id]!);
    copy.operands[0] = choice.operands[k]!;
    from.instructions.splice(-1, 0, copy);
    result.incoming.push(from);
    result.operands.push(copy);
  });
  for (const old of loads) draft.replace(old, result);
  draft.rewrite(
    new Map([[choice, [result]], ...loads.map((old): [Instruction, Instruction[]] => [old, []])]),
  );
}
