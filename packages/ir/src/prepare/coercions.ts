import type { Instruction } from "../model/values";
import { usersOf } from "../queries";
import { type Draft, Mark, type Rewrites } from "./draft";
import { accessedType, partition } from "./pieces";
import type { Slot, SlotAccess } from "./slots";
import { makeCopy, makeTemporary } from "./temporaries";

/**
 * Calling conventions pass two `int`s as an `i64`, and two `float`s as a vector. Once the call is inlined, such a
 * value is only loaded and stored again, yet its width keeps both structs from being split. This turns it into
 * bulk copies through a temporary, which split anywhere. Returns whether anything changed.
 */
export function undoCoercions(draft: Draft, slots: readonly Slot[]): boolean {
  const rewrites: Rewrites = new Map();
  let users: ReturnType<typeof usersOf> | undefined;
  const realUsers = (value: Instruction) => {
    users ??= usersOf(draft.body);
    return users(value).filter((user) => !draft.is(user, Mark.ghost));
  };
  /** The load whose value an access moves, if that value is never anything but stored. */
  const copyingLoad = ({ instruction }: SlotAccess): Instruction | undefined => {
    const load = instruction.op === "store" ? instruction.operands[1] : instruction;
    if (load.kind !== "instruction" || load.op !== "load" || load.volatile || load.atomic) return undefined;
    return realUsers(load).every((user) => user.op === "store" && !user.volatile && !user.atomic)
      ? load
      : undefined;
  };

  for (const slot of slots) {
    const wide = new Set(slot.accesses.filter((access) => isCoerced(access, slot)));
    const loads = [...wide].map(copyingLoad);
    if (
      wide.size === 0 ||
      loads.includes(undefined) ||
      !partition(slot, draft.body.function.module.layout, wide)
    )
      continue;
    for (const load of loads as Instruction[]) {
      if (rewrites.has(load)) continue;
      const bytes = load.type.storeSize;
      const temporary = makeTemporary(draft, load, bytes, "coerced");
      rewrites.set(load, [temporary, makeCopy(draft, load, temporary, load.operands[0]!, bytes)]);
      for (const store of realUsers(load))
        rewrites.set(store, [makeCopy(draft, store, store.operands[0]!, temporary, bytes)]);
    }
  }
  return draft.rewrite(rewrites);
}

/** Whether an access is a small vector of floats, or an integer of which another access uses a part. */
function isCoerced({ instruction, offset, bytes }: SlotAccess, { accesses, alloca }: Slot): boolean {
  const type = accessedType(instruction);
  if (type?.kind === "vector")
    return type.element.kind === "float" && bytes <= 8 && alloca.allocated !== type;
  const isPart = (other: SlotAccess) =>
    other.bytes < bytes && other.offset >= offset && other.offset < offset + bytes;
  return type?.kind === "int" && type.bits === 8 * bytes && accesses.some(isPart);
}
