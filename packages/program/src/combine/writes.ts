import { entryOf } from "@x/base";
import type { Store } from "../summary/flow";
import { type Heap, type Instance, originOf } from "./heap";
import { type AbstractObject, type Slot, sees } from "./points-to";

/** A store of one instance, and the bytes of one object that it may cover. */
export interface Write {
  readonly instance: Instance;
  readonly store: Store;
  readonly slot: Slot;
}

/** Which stores can reach which loads, anywhere in the program. */
export class Writes {
  readonly #byObject = new Map<AbstractObject, Write[]>();
  readonly #seen = new Map<AbstractObject, Map<string, Write[]>>();

  constructor(heap: Heap) {
    for (const instance of heap.instances) {
      for (const store of instance.flow.constraints) {
        if (store.op !== "store") continue;
        for (const [object, slot] of instance.slotsOf(store.place))
          if (!object.isOpen && !(object.isConstant && instance.definition))
            entryOf(this.#byObject, object, () => []).push({ instance, store, slot });
      }
    }
  }

  /** Undefined if something other than a store may write there. */
  seenBy(object: AbstractObject, slot: Slot): readonly Write[] | undefined {
    if (object.isOpen || object.isCopiedInto || originOf(object) === undefined) return undefined;
    const known = entryOf(this.#seen, object, () => new Map());
    return entryOf(known, Object.values(slot).join(), () =>
      (this.#byObject.get(object) ?? []).filter((write) => sees(slot, write.slot)),
    );
  }
}

/** Whether an object holds zeros until it is written. Any other holds its initializer, or nothing that may be used. */
export function startsAsZeros(object: AbstractObject): boolean {
  const origin = originOf(object);
  if (origin?.kind === "allocation") return origin.allocation.isZeroed === true;
  return origin?.kind === "variable" && origin.definitions.some(({ isZeroed }) => isZeroed);
}
