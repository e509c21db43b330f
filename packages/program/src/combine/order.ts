// What runs once, and what runs before what, in a whole program.
import { precedes } from "../summary/control";
import type { Moment } from "../summary/flow";
import { type Heap, type Instance, originOf } from "./heap";
import type { AbstractObject } from "./points-to";

/** A moment in some call of an instance. */
export interface Event {
  readonly instance: Instance;
  readonly moment: Moment;
}

/** Searches up the call graph visit at most this many instances. */
const MAX_STEPS = 512;

export class Order {
  readonly #once = new Set<Instance>();

  constructor(heap: Heap) {
    // An instance is made after the first of its callers.
    for (const instance of heap.instances) {
      const { definition, callers, onlyCaller } = instance;
      const isMain =
        heap.linker.isWholeProgram &&
        definition?.name === "main" &&
        heap.instancesOf(definition).length === 1 &&
        callers.length === 0;
      const isCalledOnce =
        onlyCaller !== undefined &&
        this.#once.has(onlyCaller.instance) &&
        onlyCaller.instance.flow.calls[onlyCaller.call]!.isOnce;
      if (definition === undefined || isMain || isCalledOnce) this.#once.add(instance);
    }
  }

  /** Whether an instance runs at most once in a run of the program. */
  runsOnce(instance: Instance): boolean {
    return this.#once.has(instance);
  }

  /** Whether an abstract object stands for at most one real one. */
  isSingle(object: AbstractObject): boolean {
    const origin = originOf(object);
    if (origin?.kind === "allocation") return origin.allocation.isOnce && this.runsOnce(origin.instance);
    return (
      origin?.kind === "variable" &&
      origin.definitions.length > 0 &&
      !origin.definitions.some((each) => each.isThreadLocal)
    );
  }

  /**
   * Whether the first event has happened whenever the second does.
   * @param isCertain Whether the first happens before every return of its function.
   */
  dominates(first: Event, isCertain: boolean, second: Event): boolean {
    if (!this.runsOnce(first.instance)) return false;
    // The moments by which the first has happened: its own, and the ends of the calls that are sure to lead to it.
    const passed = new Map<Instance, Moment>([[first.instance, first.moment]]);
    for (let [instance, isSure] = [first.instance, isCertain]; isSure && instance.onlyCaller; ) {
      const { instance: above, call } = instance.onlyCaller;
      const site = above.flow.calls[call]!;
      if (site.end === undefined || typeof site.callee !== "string") break;
      passed.set(above, site.end);
      [instance, isSure] = [above, site.isCertain];
    }
    return this.#onAllWays(
      second,
      ({ instance, moment }) => passed.has(instance) && precedes(passed.get(instance)!, moment),
    );
  }

  /** Whether the first event cannot happen once the second has. Precondition: the second lies on no cycle. */
  isOverBy(first: Event, second: Event): boolean {
    if (!this.runsOnce(second.instance)) return false;
    const coming = new Map<Instance, Moment>([[second.instance, second.moment]]);
    for (let caller = second.instance.onlyCaller; caller; caller = caller.instance.onlyCaller)
      coming.set(caller.instance, caller.instance.flow.calls[caller.call]!.start);
    const isEarlier = ({ instance, moment }: Event): boolean => {
      const later = coming.get(instance);
      return later !== undefined && (moment[3] === later[3] ? moment[2] < later[2] : moment[3] < later[3]);
    };
    return (
      first.instance.definition === undefined ||
      this.#onAllWays(first, isEarlier, (instance) => coming.has(instance))
    );
  }

  /** Whether each chain of calls that leads to an event has a call, or the event itself, that passes a test. */
  #onAllWays(event: Event, test: (event: Event) => boolean, isLast = (_: Instance) => false): boolean {
    const events = [event];
    const seen = new Set<Instance>();
    for (const each of events) {
      const { instance } = each;
      if (test(each) || seen.has(instance)) continue;
      if (instance.isEntry || instance.callers.length === 0 || isLast(instance) || seen.size > MAX_STEPS)
        return false;
      seen.add(instance);
      for (const { instance: above, call } of instance.callers)
        events.push({ instance: above, moment: above.flow.calls[call]!.start });
    }
    return true;
  }
}
