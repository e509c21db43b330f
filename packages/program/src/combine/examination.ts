import { entryOf, groupBy } from "@x/base";
import { argumentKey, globalKey, loadedPointersOf, strayKey } from "../keys";
import { LOCAL, type Questions } from "../summary/types";
import { atomsOf, partsOf } from "../sums";
import type { Analyses } from "./analyses";
import type { CalleeView } from "./callees";
import { type Instance, originOf } from "./heap";
import { overlap } from "./offsets";
import type { AbstractObject, Slot } from "./points-to";
import type { TableLoad } from "./tables";

/** The objects that each pointer may lead to in one instance. */
type Sets = Map<string, readonly AbstractObject[]>;

/** What a call's key stands for. */
export type CallViews = ReadonlyMap<string, CalleeView>;

/** The values of one instance. */
export class Examination {
  readonly sets: Sets = new Map();
  readonly tables = new Map<string, TableLoad & { readonly isPointer: boolean }>();

  constructor(
    private readonly instance: Instance,
    private readonly questions: Questions,
    views: CallViews,
    private readonly analyses: Analyses,
  ) {
    for (const [key, node] of questions.pointers) this.sets.set(key, [...instance.node(node).targets.keys()]);
    for (const { key, place, moment, reach } of questions.tables)
      this.tables.set(key, {
        instance,
        slots: instance.slotsOf(place),
        moment,
        reach,
        isPointer: place.isPointer,
      });
    for (const [key, , call] of questions.calls) {
      const view = views.get(key);
      if (view) this.#addCall(key, call, view);
    }
  }

  #addCall(key: string, call: number | null, { touches, result, hidden, facts, globals }: CalleeView): void {
    const { heap, reach } = this.analyses;
    if ("fault" in facts.effects) return;
    for (const [symbol, name] of globals)
      this.sets.set(globalKey(name.replace(LOCAL, "")), [heap.variable(symbol)]);
    const callees = call === null ? undefined : (this.instance.callees.get(call) ?? []);
    const over = (objectsOf: (callee: Instance) => Iterable<AbstractObject>): AbstractObject[] =>
      callees ? [...new Set(callees.flatMap((callee) => [...objectsOf(callee)]))] : [heap.solver.anything];
    for (const [pointer, atom] of loadedPointersOf(key, { touches, result })) {
      this.sets.set(
        pointer,
        over((callee) => reach.targetsOf(atom, callee).keys()),
      );
      const slots = callees?.flatMap((callee) => reach.slotsOf(atom, callee));
      if (slots) this.tables.set(pointer, { instance: this.instance, slots, isPointer: true });
    }
    for (const kind of ["read", "write"] as const) {
      if (!facts.effects.strays[kind]) continue;
      const bases = hidden.filter((touch) => touch.kind === kind).map(({ base }) => base);
      const objectsOf = (callee: Instance) => [
        ...reach.straysOf(callee, kind),
        ...bases.flatMap((base) => [...reach.targetsOf(base, callee).keys()]),
      ];
      this.sets.set(strayKey(key, kind), over(objectsOf));
    }
    // The sections' names mean nothing if a stray may write what they are loaded from.
    const written = this.sets.get(strayKey(key, "write")) ?? [];
    const atoms =
      written.length === 0
        ? []
        : touches.flatMap(({ base, section }) => [
            ...partsOf(base),
            ...atomsOf(section ? [...section.start, ...section.end] : []),
          ]);
    const holders = over((callee) =>
      atoms.flatMap((atom) => (atom.kind === "load" ? [...reach.targetsOf(atom.from, callee).keys()] : [])),
    );
    if (holders.some((holder) => written.includes(holder)))
      this.sets.set(strayKey(key, "write"), [heap.solver.anything]);
  }

  /** For each object, the pointers that may lead to it. */
  overlaps(keys: readonly string[]): string[][] {
    const { unknown } = this.analyses.heap.solver;
    const groups = new Map<AbstractObject, string[]>();
    for (const key of keys)
      for (const object of this.sets.get(key)!) entryOf(groups, object, () => []).push(key);
    const open = groups.get(unknown) ?? [];
    return [...groups].map(([object, group]) =>
      object.hasEscaped ? [...new Set([...group, ...open])] : group,
    );
  }

  /** The arguments that a caller writes the same, and the pointers that can only be one and the same address. */
  twins(): string[][] {
    const addresses = this.questions.pointers.flatMap(([key, node]) => {
      const [only, ...others] = this.instance.node(node).targets;
      const isOne =
        only && others.length === 0 && only[1].stride === 0 && this.analyses.order.isSingle(only[0]);
      return isOne ? [{ key, object: only[0], start: only[1].start }] : [];
    });
    const objects = addresses.map(({ object }) => object);
    const byAddress = groupBy(addresses, ({ object, start }) => `${objects.indexOf(object)} ${start}`);
    return [
      ...byAddress.map((group) => group.map(({ key }) => key)),
      ...twinArguments(this.instance, 4).map((group) => group.map(argumentKey)),
    ];
  }

  /** The loads of rows that are separate from each other, and from the rows of other such loads. */
  separateRows(): Set<string> {
    const loads = [...this.tables].filter(([, { isPointer }]) => isPointer);
    // Rows that are cut from a block are separate only from the others of their own table.
    const sharesBlock = (table: AbstractObject, slot: Slot): boolean => {
      const blocks = new Set([...this.analyses.heap.solver.peek(table, slot)].map(([block]) => block));
      const leadsThere = ([other, at]: readonly [AbstractObject, Slot]): boolean =>
        (other !== table || !overlap(at, slot)) &&
        [...this.analyses.heap.solver.peek(other, at)].some(
          ([block]) => blocks.has(block) || block.hasEscaped,
        );
      return loads.some(([, { slots }]) => slots.some(leadsThere));
    };
    // All loads of one table must count their rows from the same place.
    const withCommonStart = (load: TableLoad): TableLoad => {
      const starts = loads
        .filter(([, { slots }]) => slots.some(([table]) => load.slots.some(([own]) => own === table)))
        .flatMap(([, { reach }]) => reach?.start ?? []);
      return {
        ...load,
        reach: load.reach && { ...load.reach, start: Math.min(load.reach.start, ...starts) },
      };
    };
    const isSeparate = (load: TableLoad): boolean =>
      this.analyses.tables
        .rowsOf(withCommonStart(load))
        ?.every((rows, k) => rows === "allocated" || !sharesBlock(...load.slots[k]!)) === true;
    return new Set(loads.filter(([, load]) => isSeparate(load)).map(([key]) => key));
  }

  /** The keys of the calls that can allocate a pointer's objects, and of the locals and phis that can lead to them. */
  ownersOf(key: string): (string | undefined)[] {
    const { instance, questions } = this;
    const holders = this.sets.get(key)!.map((object) => this.analyses.reach.holdersOf(object));
    if (questions.holders === undefined || holders.includes(undefined) || !/^\d/.test(key))
      return [undefined];
    const objects = new Set((holders as AbstractObject[][]).flat());
    if ([...objects].some(({ hasEscaped }) => hasEscaped)) return [undefined];
    const leadsThere = (node: number): boolean =>
      [...instance.node(node).targets.keys()].some((object) => objects.has(object));
    if (instance.definition!.signature.slice(1).some((_, parameter) => leadsThere(parameter)))
      return [undefined];
    const phis = questions.holders.filter(([, node]) => leadsThere(node)).map(([holder]) => holder);
    return [...phis, ...[...objects].map((object) => this.#siteOf(object))];
  }

  /** The key of the instruction under which an object is allocated. */
  #siteOf(object: AbstractObject): string | undefined {
    const origin = originOf(object);
    if (origin?.kind !== "allocation") return undefined;
    if (origin.instance === this.instance)
      return this.questions.holders!.find(([, node]) => node === origin.allocation.node)?.[0];
    let caller = origin.instance.onlyCaller;
    while (caller && caller.instance !== this.instance) caller = caller.instance.onlyCaller;
    return caller && this.questions.calls.find(([, , call]) => call === caller.call)?.[0];
  }
}

/** Groups of parameters that some chain of callers, up to a length, makes the same. */
function twinArguments({ callers }: Instance, depth: number): number[][] {
  return callers.slice(0, 16).flatMap(({ instance, call }) => {
    const { twins, pointers } = instance.flow.calls[call]!;
    const positions = [...pointers.keys()].filter((k) => pointers[k] !== null);
    const passesOn = (group: readonly number[]) =>
      positions.filter(
        (k) => group.includes(pointers[k]![0]) && pointers[k]![1] === 0 && pointers[k]![2] === 0,
      );
    const inherited =
      depth > 0 && instance.callers.length === 1 ? twinArguments(instance, depth - 1).map(passesOn) : [];
    return [...groupBy(positions, (k) => String(twins?.[k] ?? k)), ...inherited].filter(
      (group) => group.length > 1,
    );
  });
}
