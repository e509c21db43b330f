import type { Alloca } from "../model/operations";
import type { Block, Instruction, InstructionOf, Value } from "../model/values";
import { constantOffset, intrinsicName, lifetimeMarker } from "../queries";
import { filled } from "../tables";
import { type Draft, Mark } from "./draft";

/** A load, a store, or one end of a `memcpy`, `memmove` or `memset`, at a known place in a slot. */
export interface SlotAccess {
  readonly instruction: Instruction;
  readonly offset: number;
  readonly bytes: number;
  readonly writes: boolean;
}

/** An alloca whose address is only ever used to access it at constant offsets. */
export interface Slot {
  readonly alloca: InstructionOf<Alloca>;
  /** In the order of the draft's blocks and their instructions. */
  readonly accesses: SlotAccess[];
  readonly markers: Instruction[];
  /** The `getelementptr`s into it. */
  readonly addresses: Instruction[];
}

interface Candidate extends Slot {
  readonly size: number;
  /** Where its address was assigned to a variable that is now promoted. */
  readonly savedAt: Block[];
  escapes: boolean;
}

/** The largest object that is taken apart, in bytes. */
const MAX_SLOT_SIZE = 256n;

/** Finds the allocas that could live in registers. */
export function findSlots(draft: Draft): Slot[] {
  if (!draft.hasAllocas) return [];
  const { blocks, valueCount } = draft.body;
  const { marks } = draft;
  const candidates: Candidate[] = [];
  const roots = filled<Candidate | undefined>(valueCount, undefined);
  const offsets = filled(valueCount, 0);
  const rootOf = (value: Value) => (value.kind === "instruction" ? roots[value.id] : undefined);
  const phis: Instruction[] = [];

  /** Records the use of a slot as operand `k`; false if that lets its address out. */
  const record = (slot: Candidate, instruction: Instruction, k: number): boolean => {
    const offset = offsets[(instruction.operands[k] as Instruction).id]!;
    let bytes: number | undefined;
    if (instruction.op === "load" || instruction.op === "store") {
      if (k === 0 && !instruction.volatile && !instruction.atomic) bytes = instruction.bytes;
    } else if (instruction.op === "getelementptr") {
      const step = constantOffset(instruction);
      if (step === undefined || offset + Number(step) < 0 || offset + Number(step) > slot.size) return false;
      roots[instruction.id] = slot;
      offsets[instruction.id] = offset + Number(step);
      slot.addresses.push(instruction);
      return true;
    } else if (lifetimeMarker(instruction)) {
      slot.markers.push(instruction);
      return offset === 0;
    } else {
      bytes = bulkLength(instruction);
    }
    if (bytes === undefined || offset + bytes > slot.size) return false;
    slot.accesses.push({ instruction, offset, bytes, writes: instruction.op === "store" || k === 1 });
    return true;
  };

  for (const block of blocks) {
    for (const instruction of block.instructions) {
      if (marks[instruction.id]! & Mark.ghost) {
        if (instruction.op === "store") rootOf(instruction.operands[1])?.savedAt.push(block);
      } else if (instruction.op === "phi") {
        phis.push(instruction);
      } else if (instruction.op === "alloca") {
        const [count] = instruction.operands;
        const { size } = instruction.allocated;
        if (count.kind !== "int" || count.value !== 1n || size > MAX_SLOT_SIZE) continue;
        const slot = {
          alloca: instruction,
          size: Number(size),
          accesses: [],
          markers: [],
          addresses: [],
          savedAt: [],
          escapes: false,
        };
        candidates.push(slot);
        roots[instruction.id] = slot;
      } else if (candidates.length > 0) {
        const { operands } = instruction;
        for (let k = 0; k < operands.length; k++) {
          const operand = operands[k]!;
          const slot = operand.kind === "instruction" ? roots[operand.id] : undefined;
          if (slot && !slot.escapes) slot.escapes = !record(slot, instruction, k);
        }
      }
    }
  }
  draft.hasAllocas = candidates.length > 0;
  for (const phi of phis) {
    for (const operand of phi.operands) {
      const slot = rootOf(operand);
      if (slot) slot.escapes = true;
    }
  }
  return candidates.filter((slot) => !slot.escapes && !isSharedThroughPointer(draft, slot));
}

/** The constant length of a `memcpy`, `memmove` or constant `memset` that isn't volatile. */
function bulkLength(instruction: Instruction): number | undefined {
  const name = intrinsicName(instruction);
  const [, , source, length, volatile] = instruction.operands;
  if (name !== "memcpy" && name !== "memmove" && !(name === "memset" && source?.kind === "int"))
    return undefined;
  const isPlain = instruction.operands.length === 5 && volatile?.kind === "int" && volatile.value === 0n;
  return isPlain && length?.kind === "int" && length.value >= 0n ? Number(length.value) : undefined;
}

/**
 * Whether a loop writes the variable while a pointer to it, taken before that loop, is around. A private copy
 * would not be what that pointer points to, so the variable must not pass for a scalar.
 */
function isSharedThroughPointer(draft: Draft, { accesses, savedAt }: Candidate): boolean {
  if (savedAt.length === 0) return false;
  return accesses.some(({ instruction, writes }) => {
    const loop = writes ? draft.writtenLoops.loopOf(draft.home(instruction.block)) : undefined;
    return loop !== undefined && savedAt.some((block) => !loop.contains(draft.home(block)));
  });
}

/** Whether the slot is one scalar that is always loaded and stored whole, as itself. */
export function isScalarSlot({ alloca, accesses, addresses }: Slot): boolean {
  const type = alloca.allocated;
  if (addresses.length > 0 || type.kind === "struct" || type.kind === "array") return false;
  return accesses.every(({ instruction }) =>
    instruction.op === "store"
      ? instruction.operands[1].type === type
      : instruction.op === "load" && instruction.type === type,
  );
}
