import { loadBeforeChoosing } from "./chosen-loads";
import type { Draft } from "./draft";
import { fold } from "./fold";
import { promoteSlots } from "./promote";
import { findSlots, isScalarSlot } from "./slots";
import { splitSlots } from "./split";

/** Each round gets one pointer or one copy further, and real code needs up to a dozen or two. */
const MAX_ROUNDS = 48;

/** Promotes the scalars that need no other change first. */
export function promoteScalars(draft: Draft): void {
  promoteSlots(draft, findSlots(draft).filter(isScalarSlot));
}

/** Folds, splits and promotes until nothing changes. */
export function simplify(draft: Draft, isCallee: boolean): void {
  let slotsAreSettled = false;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const folded = fold(draft, isCallee);
    if (slotsAreSettled && !folded) return;
    const slots = findSlots(draft);
    const scalars = slots.filter(isScalarSlot);
    promoteSlots(draft, scalars);
    slotsAreSettled = scalars.length === 0 && !splitSlots(draft, slots) && !loadBeforeChoosing(draft);
    if (slotsAreSettled && !folded) return;
  }
}
