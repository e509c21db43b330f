import type { Phi } from "../model/operations";
import type { Block, InstructionOf, Value } from "../model/values";
import { filled } from "../tables";
import { type Draft, Mark } from "./draft";
import type { Slot } from "./slots";

/** A phi, and the index of the slot that it stands for. */
type Merge = [phi: InstructionOf<Phi>, slot: number];

/**
 * Puts scalar slots into pruned SSA form (Cytron et al.): a phi goes where the iterated dominance frontier of a
 * slot's definitions meets its live range. The alloca and each lifetime marker define the slot as `undef`.
 * No phi is folded, however trivial, because each shows that a variable's value flows there.
 */
export function promoteSlots(draft: Draft, slots: readonly Slot[]): void {
  if (slots.length === 0) return;
  const slotOf = filled(draft.body.valueCount, -1);
  slots.forEach(({ alloca, accesses, markers }, index) => {
    const local = draft.locals[alloca.id]!;
    local.inMemory = false;
    const retire = (id: number) => {
      slotOf[id] = index;
      draft.marks[id]! |= Mark.ghost;
      draft.locals[id] = local;
    };
    retire(alloca.id);
    for (const marker of markers) retire(marker.id);
    for (const { instruction } of accesses) retire(instruction.id);
  });
  const merges = placePhis(draft, slots, slotOf);
  rename(draft, slots, slotOf, merges);
  for (const block of draft.body.blocks) {
    const phis = merges[block.id];
    if (phis) block.instructions = [...phis.map(([phi]) => phi), ...block.instructions];
  }
  draft.applyReplacementsToPhis();
}

function dominanceFrontiers({ body, dominators }: Draft): Block[][] {
  const frontiers = body.blocks.map((): Block[] => []);
  for (const block of body.blocks) {
    if (block.predecessors.length < 2) continue;
    const dominator = dominators.parent(block);
    for (const predecessor of block.predecessors) {
      for (let runner = predecessor; runner !== dominator; runner = dominators.parent(runner)!) {
        const frontier = frontiers[runner.id]!;
        if (frontier[frontier.length - 1] === block) break;
        frontier.push(block);
      }
    }
  }
  return frontiers;
}

function placePhis(draft: Draft, slots: readonly Slot[], slotOf: readonly number[]): (Merge[] | undefined)[] {
  const { blocks } = draft.body;
  const defining = slots.map((): Block[] => []);
  /** The blocks that read a slot before they define it. */
  const exposing = slots.map((): Block[] => []);
  for (const block of blocks) {
    for (const { id, op } of block.instructions) {
      const slot = slotOf[id]!;
      if (slot < 0 || defining[slot]!.at(-1) === block) continue;
      if (op !== "load") defining[slot]!.push(block);
      else if (exposing[slot]!.at(-1) !== block) exposing[slot]!.push(block);
    }
  }

  const merges = filled<Merge[] | undefined>(blocks.length, undefined);
  let frontiers: Block[][] | undefined;
  // Each of these holds, for a block, the last slot of which it was true.
  const defines = filled(blocks.length, -1);
  const liveIn = defines.slice();
  const inFrontier = defines.slice();
  slots.forEach(({ alloca }, slot) => {
    const definitions = defining[slot]!;
    const work = exposing[slot]!;
    if (work.length === 0 || definitions.length === 1) return;
    for (const block of definitions) defines[block.id] = slot;
    for (const block of work) liveIn[block.id] = slot;
    for (let block = work.pop(); block; block = work.pop()) {
      for (const predecessor of block.predecessors) {
        if (liveIn[predecessor.id] === slot || defines[predecessor.id] === slot) continue;
        liveIn[predecessor.id] = slot;
        work.push(predecessor);
      }
    }
    frontiers ??= dominanceFrontiers(draft);
    let count = 0;
    for (let block = definitions.pop(); block; block = definitions.pop()) {
      for (const join of frontiers[block.id]!) {
        if (inFrontier[join.id] === slot || liveIn[join.id] !== slot) continue;
        inFrontier[join.id] = slot;
        const phi = draft.phi(join, alloca.allocated, `${alloca.name}.${count++}`, draft.locals[alloca.id]);
        merges[join.id] ??= [];
        merges[join.id]!.push([phi, slot]);
        if (defines[join.id] !== slot) definitions.push(join);
      }
    }
  });
  return merges;
}

/** Walks the dominator tree with each slot's current value, undoing a subtree's assignments on leaving it. */
function rename(
  draft: Draft,
  slots: readonly Slot[],
  slotOf: readonly number[],
  merges: (Merge[] | undefined)[],
): void {
  const undefs = slots.map(({ alloca }): Value => ({ kind: "undef", type: alloca.allocated }));
  const current = undefs.slice();
  const undoSlots: number[] = [];
  const undoValues: Value[] = [];
  const assign = (slot: number, value: Value) => {
    undoSlots.push(slot);
    undoValues.push(current[slot]!);
    current[slot] = value;
  };
  let hasReplaced = false;
  const stack: [block: Block, undoLength: number][] = [[draft.body.blocks[0]!, 0]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [block, undoLength] = next;
    while (undoSlots.length > undoLength) current[undoSlots.pop()!] = undoValues.pop()!;
    for (const [phi, slot] of merges[block.id] ?? []) assign(slot, phi);
    for (const instruction of block.instructions) {
      if (hasReplaced) draft.resolveOperands(instruction);
      const slot = slotOf[instruction.id]!;
      if (slot < 0) continue;
      hasReplaced ||= instruction.op === "load";
      if (instruction.op === "load") draft.replace(instruction, current[slot]!);
      else assign(slot, instruction.op === "store" ? instruction.operands[1] : undefs[slot]!);
    }
    for (const successor of block.successors) {
      for (const [phi, slot] of merges[successor.id] ?? []) {
        if (phi.incoming.at(-1) === block) break;
        phi.incoming.push(block);
        phi.operands.push(current[slot]!);
      }
    }
    for (const child of draft.dominators.children(block)) stack.push([child, undoSlots.length]);
  }
}
