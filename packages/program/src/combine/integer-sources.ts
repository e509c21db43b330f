// Where the value of an integer comes from, across calls and through memory.
import { entryOf } from "@x/base";
import type { Guard, Integer } from "../summary/flow";
import type { Heap, Instance } from "./heap";
import { coincide } from "./offsets";
import type { Order } from "./order";
import type { AbstractObject, Slot } from "./points-to";
import { startsAsZeros, type Write, type Writes } from "./writes";

/** An integer of one instance. Compared by identity. */
export interface Cell {
  readonly instance: Instance;
  readonly index: number;
  readonly integer: Integer;
}

/** For an argument, a result or a load: the integers that it may be a copy of. */
export interface Sources {
  /** Undefined if it may be anything. */
  readonly cells: readonly Cell[] | undefined;
  readonly mayBeZero: boolean;
  /** Only some of its bytes may be set to zero. */
  readonly mayLoseBytes?: boolean;
  /** The tests that it is known to have passed. */
  readonly guards: readonly Guard[];
}

/** A load that can see more stores than this may be anything. */
const MAX_WRITES = 200;

export class IntegerSources {
  readonly #cells = new Map<Instance, Cell[]>();
  readonly #sources = new Map<Cell, Sources>();
  readonly #guards = new Map<AbstractObject, { instance: Instance; guard: Guard; slot: Slot }[]>();

  constructor(
    heap: Heap,
    private readonly writes: Writes,
    private readonly order: Order,
  ) {
    for (const instance of heap.instances.filter((each) => order.runsOnce(each))) {
      for (const guard of instance.flow.guards) {
        const [first, ...others] = instance.slotsOf(guard.place);
        if (first && others.length === 0 && first[1].stride === 0 && order.isSingle(first[0]))
          entryOf(this.#guards, first[0], () => []).push({ instance, guard, slot: first[1] });
      }
    }
  }

  cellOf(instance: Instance, index: number): Cell {
    const cells = entryOf(this.#cells, instance, () => []);
    cells[index] ??= { instance, index, integer: instance.flow.integers[index]! };
    return cells[index];
  }

  /** Precondition: it is an argument, a result or a load. */
  of(cell: Cell): Sources {
    return entryOf(this.#sources, cell, () => {
      const { instance, integer } = cell;
      if (integer.op === "load") return this.#loaded(instance, integer);
      const found =
        integer.op === "argument"
          ? passed(instance, integer.index)
          : returned(instance, (integer as { call: number }).call);
      return { cells: this.#cellsOf(found, integer.bits), mayBeZero: false, guards: [] };
    });
  }

  #cellsOf(
    found: readonly (readonly [Instance, number | null | undefined])[] | undefined,
    bits: number,
  ): Cell[] | undefined {
    const cells = found?.map(([instance, index]) =>
      typeof index === "number" ? this.cellOf(instance, index) : undefined,
    );
    return cells?.every((each) => each?.integer.bits === bits) ? (cells as Cell[]) : undefined;
  }

  #loaded(instance: Instance, { place, moment, bits }: Integer & { op: "load" }): Sources {
    const slots = instance.slotsOf(place);
    const found: [Instance, number | undefined][] = [];
    let [mayBeZero, mayLoseBytes] = [false, false];
    let guards: Guard[] = [];
    for (const [object, slot] of slots) {
      const writes = this.writes.seenBy(object, slot);
      if (writes === undefined || writes.length > MAX_WRITES)
        return { cells: undefined, mayBeZero, guards: [] };
      const isSingle = slot.stride === 0 && moment !== undefined && this.order.isSingle(object);
      const hasHappened = ({ instance: writer, store, slot: written }: Write): boolean =>
        written.stride === 0 &&
        store.moment !== undefined &&
        coincide(slot, written) &&
        writer.node(store.place.at[0]).targets.size === 1 &&
        this.order.dominates({ instance: writer, moment: store.moment }, store.isCertain === true, {
          instance,
          moment: moment!,
        });
      const isWritten = isSingle && writes.some(hasHappened);
      mayBeZero ||= startsAsZeros(object) && !isWritten;
      for (const { instance: writer, store, slot: written } of writes) {
        if (isWritten && writer.definition === undefined) continue;
        const isWhole = coincide(slot, written);
        mayBeZero ||= store.isZero === true;
        mayLoseBytes ||= store.isZero === true && !isWhole;
        if (!store.isZero) found.push([writer, isWhole ? store.integer : undefined]);
      }
      if (slots.length > 1 || !isSingle) continue;
      guards = (this.#guards.get(object) ?? [])
        .filter(({ slot: tested }) => coincide(slot, tested))
        .filter(({ instance: tester, guard }) =>
          this.order.dominates({ instance: tester, moment: guard.passed }, guard.isCertain, {
            instance,
            moment,
          }),
        )
        .filter(({ instance: tester, guard }) => writes.every((write) => this.#isOver(write, tester, guard)))
        .map(({ guard }) => guard);
    }
    return { cells: this.#cellsOf(found, bits), mayBeZero, mayLoseBytes, guards };
  }

  #isOver({ instance, store: { moment } }: Write, tester: Instance, guard: Guard): boolean {
    if (instance.definition === undefined) return true;
    return (
      moment !== undefined &&
      this.order.isOverBy({ instance, moment }, { instance: tester, moment: guard.loaded })
    );
  }
}

function passed(
  { isEntry, callers }: Instance,
  index: number,
): [Instance, number | null | undefined][] | undefined {
  return isEntry
    ? undefined
    : callers.map(({ instance, call }) => [instance, instance.flow.calls[call]!.integers[index]]);
}

function returned({ unknownCalls, callees }: Instance, call: number): [Instance, number][] | undefined {
  if (unknownCalls.has(call)) return undefined;
  return callees
    .get(call)
    ?.flatMap((callee) => callee.flow.integerResults.map((index): [Instance, number] => [callee, index]));
}
