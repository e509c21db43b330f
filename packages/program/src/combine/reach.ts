// Which objects lead to which, and what follows about memory that a call or an iteration allocates.
import { entryOf, once } from "@x/base";
import { type Atom, constantOf } from "../sums";
import type { Touch } from "../touches";
import type { Effects } from "./effects";
import { type Heap, type Instance, originOf } from "./heap";
import { join, type Offset, ORIGIN, shifted } from "./offsets";
import { type AbstractObject, type Slot, slotAt } from "./points-to";

/** Searches that would visit more objects or instances than this give up. */
const MAX_HOLDERS = 128;
const MAX_INSTANCES = 4000;

export type Targets = ReadonlyMap<AbstractObject, Offset>;

export class Reach {
  readonly #strays = {
    read: new Map<Instance, AbstractObject[]>(),
    write: new Map<Instance, AbstractObject[]>(),
  };
  readonly #holders = new Map<AbstractObject, readonly AbstractObject[] | null>();

  constructor(
    private readonly heap: Heap,
    private readonly effects: Effects,
  ) {}

  /** Where a pointer that is named in terms of an instance's parameters may point. */
  targetsOf(atom: Atom, instance: Instance): Targets {
    if (atom.kind === "global") return new Map([[this.heap.variable(atom.name), ORIGIN]]);
    if (atom.kind === "argument") {
      // The function may change its copy of a struct, so what is loaded from that is not what the caller stored.
      const move = instance.flow.constraints.find(
        (each) => each.op === "move" && each.from[0] === atom.index && isCopy(instance, atom.index),
      );
      return instance.node(move?.op === "move" ? move.to[0] : atom.index).targets;
    }
    const targets = new Map<AbstractObject, Offset>();
    if (atom.kind === "wrapped") return targets;
    for (const [holder, slot] of this.slotsOf(atom, instance))
      for (const [object, offset] of this.heap.solver.peek(holder, slot))
        targets.set(object, join(targets.get(object) ?? offset, offset));
    return targets;
  }

  /** The bytes that an atom is loaded from. */
  slotsOf(
    { from, offset, bytes, tag }: Atom & { kind: "load" },
    instance: Instance,
  ): [AbstractObject, Slot][] {
    const shape = { bytes, isPointer: true, isTagged: tag !== undefined };
    const at = (start: Offset): Offset =>
      offset.reduce(
        (sum, term) =>
          term.length === 1 ? shifted(sum, constantOf([term])!, 0) : shifted(sum, 0, Math.abs(term[0])),
        start,
      );
    return [...this.targetsOf(from, instance)].map(([object, start]) => [object, slotAt(at(start), shape)]);
  }

  /** The objects that a call's strays may touch, but for those that it must have allocated itself. */
  straysOf(callee: Instance, kind: Touch["kind"]): readonly AbstractObject[] {
    return entryOf(this.#strays[kind], callee, () =>
      [...this.#allStrays(callee, kind)].filter(
        (object) => !this.#isNewIn(callee, object) && !object.isConstant,
      ),
    );
  }

  /** The object and those from which pointers are seen to lead to it. Undefined if a global is among them. */
  holdersOf(object: AbstractObject): readonly AbstractObject[] | undefined {
    const search = (): AbstractObject[] | null => {
      const found = new Set([object]);
      for (const each of found) {
        if (originOf(each)?.kind !== "allocation" || found.size > MAX_HOLDERS) return null;
        for (const holder of this.#directHolders().get(each) ?? []) found.add(holder);
      }
      return [...found];
    };
    return entryOf(this.#holders, object, search) ?? undefined;
  }

  /**
   * If no argument and no global leads to an object, a call can only touch one that it has allocated. Even if it has
   * escaped: a pointer that comes back from there is `unknown`, which stays among the strays.
   */
  #isNewIn(callee: Instance, object: AbstractObject): boolean {
    const { signature, resultParameter } = callee.definition!;
    const isPassed = (each: AbstractObject): boolean =>
      signature
        .slice(1)
        .some((_, k) => callee.node(k).targets.has(each) && (k !== resultParameter || each === object));
    return this.holdersOf(object)?.some(isPassed) === false;
  }

  #allStrays(top: Instance, kind: Touch["kind"]): Set<AbstractObject> {
    const objects = new Set<AbstractObject>();
    const include = (targets: Targets): void => {
      for (const object of targets.keys()) objects.add(object);
    };
    const instances = new Set([top]);
    for (const instance of instances) {
      const effects = this.effects.of(instance.definition!);
      // A call that promises to touch nothing needs no summary.
      if ("fault" in effects || !effects.strays[kind]) continue;
      if (instances.size > MAX_INSTANCES) return new Set([this.heap.solver.anything]);
      for (const stray of effects.ownStrays)
        if (stray.kind === kind) include(instance.node(stray.node).targets);
      for (const { base, call, callee } of effects.lost.filter((each) => each.kind === kind)) {
        const owners =
          call === undefined
            ? [instance]
            : (instance.callees.get(call) ?? []).filter((each) => each.definition === callee);
        for (const owner of owners) include(this.targetsOf(base, owner));
      }
      for (const call of effects.calls)
        for (const callee of instance.callees.get(call) ?? []) instances.add(callee);
    }
    return objects;
  }

  readonly #directHolders = once(() => {
    const holders = new Map<AbstractObject, Set<AbstractObject>>();
    for (const holder of this.heap.solver.objects) {
      if (originOf(holder) === undefined) continue;
      for (const { pointers } of holder.stored.values())
        for (const object of pointers.targets.keys()) entryOf(holders, object, () => new Set()).add(holder);
    }
    return holders;
  });
}

function isCopy({ definition }: Instance, index: number): boolean {
  const { effects } = definition!.behaviour;
  return "copies" in effects && effects.copies.some(([parameter]) => parameter === index);
}
