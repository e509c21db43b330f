import { entryOf } from "@x/base";
import { fits } from "../facts";
import type { Allocation, CallSite, Constraint, Flow, Node, Place, Reference } from "../summary/flow";
import type { VariableSummary } from "../summary/types";
import { CopyPolicy } from "./contexts";
import type { Definition, Linker } from "./linker";
import { confined, type Offset, ORIGIN, shifted } from "./offsets";
import { type AbstractObject, Pointers, PointsTo, type Slot, slotAt } from "./points-to";

/** A call in one instance of its function. */
export interface Caller {
  readonly instance: Instance;
  readonly call: number;
}

/** A function in one calling context, or the initializers of a file. */
export class Instance {
  readonly callers: Caller[] = [];
  /** By the index of the call. */
  readonly callees: Map<number, Instance[]> = new Map();
  /** The calls that may run code that isn't seen. */
  readonly unknownCalls: Set<number> = new Set();
  /** Code that isn't seen calls it. */
  isEntry = false;
  readonly #nodes: Pointers[] = [];

  constructor(
    readonly id: number,
    readonly file: number,
    readonly flow: Flow,
    readonly definition: Definition | undefined,
  ) {}

  node(node: Node): Pointers {
    this.#nodes[node] ??= new Pointers();
    return this.#nodes[node];
  }

  /** The one call that runs it, if there is no other. */
  get onlyCaller(): Caller | undefined {
    return this.callers.length === 1 && !this.isEntry ? this.callers[0] : undefined;
  }

  /** The bytes of each object that an access may cover. */
  slotsOf(place: Place): [AbstractObject, Slot][] {
    const [node, by, stride] = place.at;
    return [...this.node(node).targets].map(([object, offset]) => [
      object,
      slotAt(shifted(offset, by, stride), place),
    ]);
  }
}

/** What an abstract object stands for. `unknown`, `anything` and the buffers of copies have none. */
export type Origin =
  | { readonly kind: "variable"; readonly definitions: readonly VariableSummary[] }
  | { readonly kind: "function"; readonly definition: Definition }
  | { readonly kind: "allocation"; readonly instance: Instance; readonly allocation: Allocation };

export function originOf(object: AbstractObject): Origin | undefined {
  return object.origin as Origin | undefined;
}

/** The points-to sets of a whole run: each function that can be reached is instantiated, and the call graph grows with the sets. */
export class Heap {
  readonly solver: PointsTo;
  readonly instances: Instance[] = [];
  readonly #instancesOf = new Map<Definition, Instance[]>();
  readonly #shared = new Map<Definition, Instance>();
  readonly #entries = new Map<Definition, Instance>();
  readonly #symbols = new Map<string | Definition, AbstractObject>();
  readonly #policy: CopyPolicy;

  constructor(readonly linker: Linker) {
    this.#policy = new CopyPolicy(linker);
    this.solver = new PointsTo((object) => {
      const origin = originOf(object);
      if (origin?.kind === "function") this.#enter(origin.definition);
    });
    for (const [file, { initializers }] of linker.files.entries())
      this.#instantiate(file, initializers, undefined);
    for (const entry of linker.entries()) this.#enter(entry);
    this.solver.solve();
  }

  /** None for a function that never runs. */
  instancesOf(definition: Definition): readonly Instance[] {
    return this.#instancesOf.get(definition) ?? [];
  }

  /** @param symbol From {@link Linker.symbolOf}. */
  variable(symbol: string): AbstractObject {
    return entryOf(this.#symbols, symbol, () => {
      const definitions = this.linker.variablesNamed(symbol);
      const object = this.solver.create<Origin>(
        { kind: "variable", definitions },
        this.linker.isConstant(symbol),
      );
      if (this.linker.isExposed(symbol)) this.solver.escape(object);
      return object;
    });
  }

  #symbol(file: number, name: string): AbstractObject {
    const symbol = this.linker.symbolOf(file, name);
    if (!this.linker.isFunction(symbol)) return this.variable(symbol);
    const definition = this.linker.functionNamed(file, name);
    if (definition === undefined) return this.solver.unknown;
    return entryOf(this.#symbols, definition, () =>
      this.solver.create<Origin>({ kind: "function", definition }, true),
    );
  }

  #enter(definition: Definition): void {
    if (this.#entries.has(definition)) return;
    const { solver } = this;
    const instance = this.#instantiate(definition.file, definition.flow, definition);
    this.#entries.set(definition, instance);
    instance.isEntry = true;
    for (let k = 1; k < definition.signature.length; k++) solver.add(instance.node(k - 1), solver.unknown);
    solver.copy(solver.outside, instance.node(definition.flow.result));
  }

  #instantiate(file: number, flow: Flow, definition: Definition | undefined): Instance {
    const instance = new Instance(this.instances.length, file, flow, definition);
    this.instances.push(instance);
    if (definition) entryOf(this.#instancesOf, definition, () => []).push(instance);
    this.solver.defer(() => {
      for (const constraint of flow.constraints) this.#constrain(instance, constraint);
      for (const index of flow.calls.keys()) this.#call({ instance, call: index });
    });
    return instance;
  }

  #watch(
    instance: Instance,
    [node, by, stride]: Reference,
    listener: (object: AbstractObject, offset: Offset) => void,
  ): void {
    this.solver.watch(instance.node(node), (object, offset) => listener(object, shifted(offset, by, stride)));
  }

  #copy(to: Pointers, instance: Instance, [node, by, stride]: Reference): void {
    this.solver.copy(to, instance.node(node), by, stride);
  }

  #constrain(instance: Instance, constraint: Constraint): void {
    const { solver } = this;
    switch (constraint.op) {
      case "object":
        solver.add(
          instance.node(constraint.node),
          solver.create<Origin>({ kind: "allocation", instance, allocation: constraint }),
        );
        break;
      case "symbol":
        solver.add(instance.node(constraint.node), this.#symbol(instance.file, constraint.name));
        break;
      case "unknown":
      case "anything":
        solver.add(instance.node(constraint.node), solver[constraint.op]);
        break;
      case "copy":
        this.#copy(instance.node(constraint.node), instance, constraint.from);
        break;
      case "confine":
        this.#watch(instance, constraint.from, (object, offset) =>
          solver.add(instance.node(constraint.node), object, confined(offset, constraint.bytes)),
        );
        break;
      case "escape":
        solver.copy(solver.outside, instance.node(constraint.node));
        break;
      case "load": {
        const { node, place } = constraint;
        const to = node === undefined ? solver.outside : instance.node(node);
        this.#watch(instance, place.at, (object, offset) => solver.load(to, object, slotAt(offset, place)));
        break;
      }
      case "store": {
        const { place, pointer, isZero } = constraint;
        if (isZero) break;
        const reached = new Set<Pointers>();
        this.#watch(instance, place.at, (object, offset) => {
          // Only its initializer stores into a constant.
          if (object.isConstant && instance.definition) return;
          const cell = solver.storeInto(object, slotAt(offset, place));
          if (pointer && !reached.has(cell)) this.#copy(cell, instance, pointer);
          reached.add(cell);
        });
        break;
      }
      case "move": {
        // With a buffer between them, the work is the sum of the two sets' sizes and not their product.
        const { to, from, bytes } = constraint;
        const buffer = solver.create(undefined);
        this.#watch(instance, from, (object, offset) => solver.move(buffer, ORIGIN, object, offset, bytes));
        this.#watch(instance, to, (object, offset) => {
          if (!object.isConstant) solver.move(object, offset, buffer, ORIGIN, bytes);
        });
        break;
      }
    }
  }

  #call(caller: Caller): void {
    const { instance, call } = caller;
    const site = instance.flow.calls[call]!;
    if (typeof site.callee === "string") {
      const callee = this.linker.calleesOf(instance.definition!)[call];
      if (callee) this.#bind(caller, site, callee, true);
      else if (!site.isLibrary || this.linker.isFunction(this.linker.symbolOf(instance.file, site.callee)))
        this.#callUnknown(caller, site);
      return;
    }
    const bound = new Set<AbstractObject>();
    this.solver.watch(instance.node(site.callee), (object) => {
      if (bound.has(object)) return;
      bound.add(object);
      const origin = originOf(object);
      if (origin?.kind === "function" && fits(site.signature, origin.definition))
        this.#bind(caller, site, origin.definition, false);
      else {
        if (origin?.kind === "function") this.solver.escape(object);
        this.#callUnknown(caller, site);
      }
    });
  }

  #callUnknown({ instance, call }: Caller, { pointers, result }: CallSite): void {
    if (instance.unknownCalls.has(call)) return;
    instance.unknownCalls.add(call);
    for (const pointer of pointers) if (pointer) this.#copy(this.solver.outside, instance, pointer);
    if (result !== undefined) this.solver.add(instance.node(result), this.solver.unknown);
  }

  #bind(caller: Caller, { pointers, result }: CallSite, definition: Definition, isDirect: boolean): void {
    const { instance } = caller;
    const fresh = () => this.#instantiate(definition.file, definition.flow, definition);
    const callee =
      this.#activeAbove(instance, definition) ??
      (this.#policy.grantsCopy(definition, isDirect) ? fresh() : entryOf(this.#shared, definition, fresh));
    callee.callers.push(caller);
    entryOf(instance.callees, caller.call, () => []).push(callee);
    pointers.forEach((pointer, k) => {
      // `va_arg` gets unknown pointers.
      if (pointer)
        this.#copy(
          k + 1 < definition.signature.length ? callee.node(k) : this.solver.outside,
          instance,
          pointer,
        );
    });
    if (result !== undefined) this.solver.copy(instance.node(result), callee.node(definition.flow.result));
  }

  /** A recursive call goes back to the instance that it came from. */
  #activeAbove(instance: Instance, definition: Definition): Instance | undefined {
    const { recursive } = this.#policy;
    const seen = new Set<Instance>();
    for (
      let above: Instance | undefined = instance;
      above && !seen.has(above);
      above = above.callers[0]?.instance
    ) {
      if (!recursive.has(above.definition!)) break;
      if (above.definition === definition) return above;
      seen.add(above);
    }
    return undefined;
  }
}
