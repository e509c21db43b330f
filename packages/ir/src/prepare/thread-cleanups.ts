import type { LoopMetadata } from "../model/debug";
import type { Block, Instruction, Value } from "../model/values";
import { incomingValue, phisOf, terminator } from "../queries";
import { demoteCleanups } from "./demote-cleanups";
import type { Draft } from "./draft";
import { findSlots, isScalarSlot, type Slot } from "./slots";

/** The longest cleanup block that is copied, in instructions. */
const MAX_CLEANUP_SIZE = 64;

/**
 * Clang leaves a scope that has cleanups by storing a number in `cleanup.dest.slot`, jumping to the cleanups, and
 * switching on that number. This gives each number its own copy of the cleanups, which ends in a plain jump.
 * It runs before promotion, when the copies define no value that is used elsewhere.
 */
export function threadCleanups(draft: Draft): void {
  demoteCleanups(draft);
  if (!draft.body.blocks.some((block) => switchedSlot(block))) return;
  const slots = findSlots(draft).filter((slot) => isDestinationSlot(draft, slot));
  for (const slot of slots) new Threader(draft, slot).run();
  if (slots.length > 0) draft.refresh();
}

/** The pointer from which a block loads the number that it switches on. */
function switchedSlot(block: Block): Value | undefined {
  const last = terminator(block);
  const selector = last.op === "switch" ? last.operands[0] : undefined;
  return selector?.kind === "instruction" && selector.op === "load" && selector.block === block
    ? selector.operands[0]
    : undefined;
}

function isDestinationSlot(draft: Draft, slot: Slot): boolean {
  const { alloca, accesses } = slot;
  if (draft.locals[alloca.id]!.variable || !/^cleanup\.dest\.slot|^\d+$/.test(alloca.name)) return false;
  return (
    slot.markers.length === 0 &&
    alloca.block.id === 0 &&
    isScalarSlot(slot) &&
    accesses.every(({ instruction }) =>
      instruction.op === "store"
        ? instruction.operands[1].kind === "int"
        : switchedSlot(instruction.block) === alloca,
    )
  );
}

class Threader {
  /** The last store to the slot in each block that has one. */
  private readonly stores = new Map<Block, Instruction>();
  /** The blocks that define a value that another block uses. */
  private readonly exporting = new Set<Block>();
  private readonly copies = new Map<bigint, Map<Block, Block>>();
  /** The copies of the instructions of the block that was copied last. */
  private readonly latest = new Map<Value, Value>();

  constructor(
    private readonly draft: Draft,
    private readonly slot: Slot,
  ) {
    for (const block of draft.body.blocks) {
      for (const instruction of block.instructions) {
        const { op, operands } = instruction;
        if (op === "store" && operands[0] === slot.alloca) this.stores.set(block, instruction);
        for (let k = 0; k < operands.length; k++) {
          const operand = operands[k]!;
          if (operand.kind !== "instruction") continue;
          // A phi uses a value at the end of the edge's source. It can take a copy's value instead, but not a selector.
          const isLocal =
            op === "phi"
              ? instruction.incoming[k] === operand.block && terminator(operand.block).operands[0] !== operand
              : operand.block === block;
          if (!isLocal) this.exporting.add(operand.block);
        }
      }
    }
  }

  run(): void {
    for (const [block, store] of this.stores) {
      const number = store.operands[1]!;
      const selector = terminator(block).operands[0];
      const { instructions } = block;
      const readsOlderNumber =
        selector?.kind === "instruction" && instructions.indexOf(selector) < instructions.indexOf(store);
      if (number.kind === "int" && !readsOlderNumber) this.threadFrom(block, number.value);
    }
  }

  /** Where a block goes when the slot holds `number`, if that is certain. */
  private next(block: Block, number: bigint): Block | undefined {
    const last = terminator(block);
    if (last.op === "br") return last.operands.length === 0 ? block.successors[0] : undefined;
    if (last.op !== "switch" || switchedSlot(block) !== this.slot.alloca) return undefined;
    return block.successors[last.cases.indexOf(number) + 1];
  }

  private isCopyable(block: Block): boolean {
    const { instructions } = block;
    return (
      !this.stores.has(block) &&
      !this.exporting.has(block) &&
      !this.loopAt(block) &&
      instructions.length <= MAX_CLEANUP_SIZE &&
      instructions[0]!.op !== "phi"
    );
  }

  private loopAt(block: Block) {
    const home = this.draft.home(block);
    const loop = this.draft.writtenLoops.loopOf(home);
    return loop?.header === home ? loop : undefined;
  }

  private threadFrom(start: Block, number: bigint): void {
    const copies = this.copies.get(number) ?? new Map<Block, Block>();
    this.copies.set(number, copies);
    // The way from `start` is followed as far as it is certain, and copied up to its last switch.
    const path = new Set<Block>();
    let length = 0;
    for (let block = this.next(start, number); block && this.isCopyable(block) && !path.has(block); ) {
      path.add(block);
      if (copies.has(block) || switchedSlot(block) === this.slot.alloca) length = path.size;
      block = copies.has(block) ? undefined : this.next(block, number);
    }
    if (length === 0 && switchedSlot(start) !== this.slot.alloca) return;

    let from = start;
    let model = start;
    for (const block of [...path].slice(0, length)) {
      const known = copies.get(block);
      const copy = known ?? this.copyBlock(block, number);
      this.redirect(from, copy, undefined);
      if (known) return;
      copies.set(block, copy);
      [from, model] = [copy, block];
    }
    const target = this.next(model, number)!;
    for (const phi of from === model ? [] : phisOf(target)) {
      const value = incomingValue(phi, model);
      phi.operands.push(this.latest.get(value) ?? value);
      phi.incoming.push(from);
    }
    this.redirect(from, target, this.backEdgeMetadata(model, target));
  }

  /** The load that fed a switch goes with it, or the slot would still seem to be read. */
  private redirect(block: Block, target: Block, loop: LoopMetadata | undefined): void {
    const [selector] = terminator(block).operands;
    this.draft.decide(block, target, loop);
    const isUsed =
      this.exporting.has(block) ||
      block.instructions.some(({ operands }) => operands.some((each) => each === selector));
    if (!isUsed) block.instructions = block.instructions.filter((each) => each !== selector);
  }

  /** Clang doesn't annotate a `continue` that passes a cleanup, though it is a back edge like the others. */
  private backEdgeMetadata(from: Block, to: Block): LoopMetadata | undefined {
    const loop = this.loopAt(to);
    return loop?.contains(this.draft.home(from)) ? loop.metadata : undefined;
  }

  private copyBlock(block: Block, number: bigint): Block {
    const { draft } = this;
    this.latest.clear();
    const copy = draft.addBlockLike(block, `${block.name}.${number}`, draft.home(block));
    for (const instruction of block.instructions) {
      const made = draft.copy(instruction, copy, draft.origins[instruction.id], 0);
      const { operands } = made;
      for (let k = 0; k < operands.length; k++) operands[k] = this.latest.get(operands[k]!) ?? operands[k]!;
      draft.locals[made.id] = draft.locals[instruction.id];
      this.latest.set(instruction, made);
      copy.instructions.push(made);
    }
    return copy;
  }
}
