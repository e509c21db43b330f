// Proves facts about a table from all the stores that can reach it.
import type { TableFactKind } from "@x/effects";
import type { Fill, IntegerSum, Moment } from "../summary/flow";
import type { RowReach } from "../summary/types";
import type { Captures } from "./captures";
import type { RunConstants } from "./constants";
import { type Instance, originOf } from "./heap";
import { coincide, shifted } from "./offsets";
import type { Order } from "./order";
import type { AbstractObject, Slot } from "./points-to";
import type { Ranges } from "./ranges";
import { startsAsZeros, type Write, type Writes } from "./writes";

/** A load of a table's elements in one instance. */
export interface TableLoad {
  readonly instance: Instance;
  readonly slots: readonly (readonly [AbstractObject, Slot])[];
  readonly moment?: Moment;
  readonly reach?: RowReach;
}

/** Why the rows of a table are separate: each is an allocation, or they are cut from one block at even distances. */
export type Rows = "allocated" | "cut";

/** The stores of one run of a fill. */
interface Filling {
  readonly instance: Instance;
  readonly fill: Fill;
  readonly writes: readonly Write[];
}

/** No moment of a function comes later. */
const LAST: Moment = [0, 0, Infinity, Infinity];

export class Tables {
  constructor(
    private readonly writes: Writes,
    private readonly order: Order,
    private readonly ranges: Ranges,
    private readonly constants: RunConstants,
    private readonly captures: Captures,
  ) {}

  /** For each table that the load may read, why its rows are separate. Undefined unless all are. */
  rowsOf(load: TableLoad): Rows[] | undefined {
    const rows = load.slots.map(([object, slot]) => this.#rowsOf(object, slot, load));
    return rows.includes(undefined) ? undefined : (rows as Rows[]);
  }

  proves(kind: "unique" | "increasing", load: TableLoad): boolean {
    return load.slots.every(([object, slot]) => {
      const seen = this.writes.seenBy(object, slot);
      // An exchange may bring in what any store has put anywhere in the table.
      const writes = seen?.some(({ store }) => store.role?.kind === "swap")
        ? this.writes.seenBy(object, { ...slot, start: 0, stride: 1 })
        : seen;
      if (!writes?.every((write) => coincide(slot, write.slot))) return false;
      // Each value is stored once, and an exchange within the table changes nothing about which values it holds.
      const lasting =
        kind === "unique"
          ? writes.filter(({ store }) => store.role?.kind !== "swap")
          : this.#withoutCounts(writes);
      const filling = this.#onlyFilling(lasting);
      if (filling?.fill.kind !== kind) return false;
      const { instance, fill } = filling;
      if (!fill.increments.every((increment) => (this.ranges.of(instance, increment)?.min ?? 0n) >= 0n))
        return false;
      if (kind === "increasing" && this.#commonBase(filling) === undefined) return false;
      const hasEarlierValues =
        startsAsZeros(object) || (kind === "increasing" && lasting.length < writes.length);
      return !hasEarlierValues || this.#isFilledBefore(object, filling, load);
    });
  }

  /** Leaves out the stores that are over when a table is summed in place, as `start[i + 1] += start[i]` does. */
  #withoutCounts(writes: readonly Write[]): readonly Write[] {
    const fillOf = ({ instance, store: { role } }: Write) =>
      role?.kind === "fill" ? instance.flow.fills[role.fill] : undefined;
    const sum = writes.find((write) => fillOf(write)?.chainStart !== undefined);
    if (sum === undefined) return writes;
    const start = { instance: sum.instance, moment: fillOf(sum)!.chainStart! };
    const isOver = ({ instance, store }: Write): boolean =>
      this.order.isOverBy({ instance, moment: store.during ?? store.moment ?? LAST }, start);
    return writes.filter(
      (write) => (write.instance === sum.instance && fillOf(write) === fillOf(sum)) || !isOver(write),
    );
  }

  /** Whether some table that the load may read is given nothing but repeated values. */
  contradicts(kind: TableFactKind, { slots }: TableLoad): boolean {
    return slots.some(([object, slot]) => {
      const writes =
        this.writes.seenBy(object, slot)?.filter(({ store }) => kind !== "rows" || !store.isZero) ?? [];
      return (
        kind !== "increasing" &&
        writes.length > 0 &&
        writes.every(({ store }) => store.role?.kind === "repeat")
      );
    });
  }

  /**
   * If each allocation is stored in one place only, and is then at most exchanged with another, different places hold
   * different allocations.
   */
  #rowsOf(object: AbstractObject, slot: Slot, load: TableLoad): Rows | undefined {
    const all = this.writes.seenBy(object, slot)?.filter(({ store }) => !store.isZero);
    if (!all?.every((write) => coincide(slot, write.slot))) return undefined;
    const isSwap = ({ instance, store: { role, pointer } }: Write): boolean =>
      role?.kind === "swap" && pointer !== undefined && !instance.node(pointer[0]).targets.has(object);
    // An exchange may bring in what another kind of store has put anywhere in the table.
    const others = all.some(isSwap)
      ? this.writes.seenBy(object, { ...slot, start: 0, stride: 1 })!.filter(({ store }) => !store.isZero)
      : all;
    const writes = others.filter((write) => !isSwap(write));
    const isOwner = ({ instance, store: { role } }: Write): boolean =>
      role?.kind === "owner" &&
      (role.call === undefined || this.captures.givesNew(instance.definition!, role.call));
    if (writes.every(isOwner)) return "allocated";
    const filling = this.#onlyFilling(writes);
    // An exchange during the fill would change where a chain goes on from.
    if (filling?.fill.chainStart && writes.length < others.length) return undefined;
    const pitch =
      filling?.fill.pitch &&
      this.#commonBase(filling) &&
      this.constants.of(filling.instance, filling.fill.pitch);
    const staysInRow = (last: IntegerSum): boolean => {
      const end: IntegerSum = [...last, [-load.reach!.start]];
      const reach = this.constants.of(load.instance, end);
      const room = reach && pitch ? pitch.minus(reach).constant : undefined;
      const opposite = end.map(([coefficient, ...factors]) => [-coefficient, ...factors] as const);
      const least = pitch?.constant === undefined ? undefined : this.ranges.leastOf(load.instance, opposite);
      return (room !== undefined && room >= 0n) || (least !== undefined && pitch!.constant! + least >= 0n);
    };
    return pitch && load.reach?.ends.every(staysInRow) ? "cut" : undefined;
  }

  /** Set if all the writes belong to one fill that runs once. */
  #onlyFilling(writes: readonly Write[]): Filling | undefined {
    const [first] = writes;
    const role = first?.store.role;
    if (role?.kind !== "fill" || !this.order.runsOnce(first!.instance)) return undefined;
    const belongs = ({ instance, store }: Write): boolean =>
      instance === first!.instance && store.role?.kind === "fill" && store.role.fill === role.fill;
    return writes.every(belongs)
      ? { instance: first!.instance, fill: first!.instance.flow.fills[role.fill]!, writes }
      : undefined;
  }

  /** The offset of the one address that the bases of a fill's stores all stand for, however often they are loaded. */
  #commonBase({ instance, writes }: Filling): { start: number } | undefined {
    const bases = writes.flatMap(({ store: { role } }) => {
      const [node, by, stride] = (role as typeof role & { kind: "fill" }).base;
      return [...instance.node(node).targets].map(([object, offset]) => ({
        object,
        ...shifted(offset, by, stride),
      }));
    });
    const [first] = bases;
    const isOne =
      first &&
      this.order.isSingle(first.object) &&
      bases.every(
        ({ object, start, stride }) => object === first.object && start === first.start && stride === 0,
      );
    return isOne ? first : undefined;
  }

  #isNoLarger(object: AbstractObject, instance: Instance, bytes: IntegerSum): boolean {
    const origin = originOf(object);
    if (origin?.kind === "variable") {
      const least = this.ranges.leastOf(instance, bytes);
      return least !== undefined && origin.definitions.every((definition) => definition.bytes <= least);
    }
    if (origin?.kind !== "allocation") return false;
    const [, allocated] = origin.instance.flow.sizes.find(([node]) => node === origin.allocation.node) ?? [];
    const size = allocated && this.constants.of(origin.instance, allocated);
    const room = size && this.constants.of(instance, bytes)?.minus(size).constant;
    return room !== undefined && room >= 0n;
  }

  /** Whether none of an object's earlier values is left by the time of the load. */
  #isFilledBefore(
    object: AbstractObject,
    filling: Filling,
    { instance: reader, moment }: TableLoad,
  ): boolean {
    const {
      instance,
      fill: { cover },
    } = filling;
    if (!cover || !moment || this.#commonBase(filling)?.start !== 0) return false;
    if (!this.#isNoLarger(object, instance, cover.bytes)) return false;
    const hasEnded = (at: Instance, when: Moment | undefined): boolean =>
      when !== undefined &&
      this.order.dominates({ instance, moment: cover.end }, cover.isCertain, { instance: at, moment: when });
    // An exchange during the fill could move a zero to where the fill has been.
    const swaps = this.writes
      .seenBy(object, filling.writes[0]!.slot)!
      .filter(({ store }) => store.role?.kind === "swap");
    return hasEnded(reader, moment) && swaps.every((swap) => hasEnded(swap.instance, swap.store.moment));
  }
}
