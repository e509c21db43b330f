import { incomingValue, type Loop, type Prepared, type Value } from "@x/ir";

/** Steps that are followed from an address towards its base. */
const MAX_STEPS = 32;

/**
 * The nearest computed pointer on which an address in the loop is based, and which one of the source's variables holds
 * when the loop starts. A check can name that variable, even if it cannot name what the pointer was computed from.
 */
export function heldBaseOf(prepared: Prepared, loop: Loop, address: Value): Value | undefined {
  let pointer = address;
  for (let step = 0; step < MAX_STEPS && pointer.kind === "instruction"; step++) {
    const { op, block } = pointer;
    const isDerived = op === "getelementptr" || op === "bitcast";
    if (!loop.contains(block)) {
      const isComputed = isDerived || op === "phi" || op === "select";
      if (isComputed && prepared.localHolding(pointer, loop) !== undefined) return pointer;
    }
    const around = prepared.loops.loopOf(block);
    const entry = around?.header === block && loop.contains(block) ? around.preheader : undefined;
    if (isDerived) pointer = pointer.operands[0]!;
    else if (pointer.op === "phi" && entry !== undefined) pointer = incomingValue(pointer, entry);
    else return undefined;
  }
  return undefined;
}
