// Composes what functions do by themselves into what their calls do, callees first (Triolet, Irigoin and Feautrier,
// "Direct Parallelization of Call Statements").
import type { ThreadState } from "@x/effects";
import type { CallEffects, Fault } from "../facts";
import { LOCAL, type OwnCall, type OwnEffects, type Stray, type Work } from "../summary/types";
import { type Atom, atomsOf, constantSum, isExact, keyOf, partsOf, renameGlobals } from "../sums";
import { mayOverwrite, merge, type Touch } from "../touches";
import { GUESSED, repeatedWork, totalWork, typicalOf } from "../work";
import { Binding } from "./binding";
import type { CallGraph } from "./call-graph";
import type { Captures } from "./captures";
import type { Definition } from "./linker";

/** Further touches count as strays. */
const MAX_TOUCHES = 96;

/** A touch whose pointer has a name only among the parameters of the function itself, or of its callee at `call`. */
export interface LostTouch {
  readonly kind: Touch["kind"];
  readonly base: Atom;
  readonly call?: number;
  readonly callee?: Definition;
}

/** The effects of a function, and what it takes to find the objects behind its strays. */
export interface Composed extends CallEffects {
  readonly ownStrays: readonly Stray[];
  readonly lost: readonly LostTouch[];
  /** The calls that count. */
  readonly calls: readonly number[];
}

const NOTHING: Composed = {
  touches: [],
  strays: { read: false, write: false },
  readsAnything: false,
  setsErrno: false,
  allocates: false,
  mayExit: false,
  ends: true,
  restsOnCallers: false,
  work: GUESSED,
  threadState: [],
  ownStrays: [],
  lost: [],
  calls: [],
};

/** The effects of all functions. Their global atoms have the linker's names. */
export class Effects {
  readonly #known = new Map<Definition, Composed | Fault>();

  constructor(
    private readonly graph: CallGraph,
    private readonly captures: Captures,
  ) {
    for (const members of graph.bottomUp) {
      const cycle = new Set(members);
      const isRecursive =
        members.length > 1 ||
        members[0]!.flow.calls.some((_, call) => graph.targetsOf(members[0]!, call)?.includes(members[0]!));
      for (const member of members) this.#known.set(member, NOTHING);
      // A recursive call passes on no section and no loaded pointer, so there are only finitely many touches to find.
      for (let round = 0, changed = true; changed; round++) {
        changed = false;
        for (const member of members) {
          const before = this.of(member);
          if ("fault" in before) continue;
          const after =
            round > 8 + 2 * members.length ? faultOf(member, "is recursive") : this.#compose(member, cycle);
          this.#known.set(member, after);
          changed ||= isRecursive && stateOf(before) !== stateOf(after);
        }
      }
    }
  }

  of(definition: Definition): Composed | Fault {
    return this.#known.get(definition)!;
  }

  #compose(definition: Definition, cycle: ReadonlySet<Definition>): Composed | Fault {
    const { linker } = this.graph;
    const { file, flow, behaviour } = definition;
    if ("fault" in behaviour.effects) return faultOf(definition, behaviour.effects.fault);
    const replaced = behaviour.effects.libraryNames.find((name) =>
      linker.isFunction(linker.symbolOf(file, name)),
    );
    if (replaced !== undefined)
      return faultOf(definition, `calls ${replaced}, which the program defines for itself`);
    for (const { call, declared } of behaviour.effects.calls) {
      const { callee } = flow.calls[call]!;
      const targets = this.graph.targetsOf(definition, call);
      const fault = targets?.map((target) => this.of(target)).find((effects) => "fault" in effects);
      if (declared === "free") continue;
      if (fault) return fault;
      if (targets === undefined && declared === undefined)
        return faultOf(
          definition,
          typeof callee === "string" ? `calls ${callee.replace(LOCAL, "")}` : "makes an indirect call",
        );
    }
    const own = renameGlobals(behaviour.effects, (name) => linker.symbolOf(file, name));
    const composition = new Composition(own, (call) => this.captures.givesNew(definition, call));
    for (const call of own.calls) {
      const targets = this.graph.targetsOf(definition, call.call) ?? [];
      const known = targets.filter((target) => !("fault" in this.of(target)));
      if (known.length === 0 && call.declared === "reads") composition.addPureCall(call);
      const isIndirect = typeof flow.calls[call.call]!.callee !== "string";
      for (const target of known)
        composition.addCall(call, target, this.of(target) as Composed, cycle.has(target), isIndirect);
    }
    return composition.finish(this.captures.keepsOf(definition));
  }
}

function faultOf({ sourceName }: Definition, fault: string): Fault {
  return { culprit: sourceName, fault };
}

/** What must stop changing before a cycle of calls is settled. */
function stateOf(effects: Composed | Fault): string {
  if ("fault" in effects) return "";
  const { touches, lost, work: _, stackBytes: __, ...others } = effects;
  return JSON.stringify([touches.map((touch) => JSON.stringify(touch)).sort(), lost.length, others]);
}

/** The effects of one function, as its calls are added. */
class Composition {
  readonly #touches: Touch[];
  readonly #strays: Stray[];
  readonly #lost: LostTouch[] = [];
  readonly #callees: CallEffects[] = [];
  readonly #threadState: Set<ThreadState>;
  #work: Work;
  #calleeStack: number | undefined = 0;
  #readsAnything: boolean;
  #restsOnCallers = false;

  constructor(
    private readonly own: OwnEffects,
    private readonly givesNew: (call: number) => boolean,
  ) {
    this.#touches = [...own.touches];
    this.#strays = [...own.strays];
    this.#threadState = new Set(own.threadState);
    this.#work = own.work;
    this.#readsAnything = own.readsAnything;
  }

  /** A callee that isn't seen, but that promises only to read. */
  addPureCall(call: OwnCall): void {
    this.#readsAnything = true;
    const binding = new Binding(call.arguments);
    for (const [index, value] of call.arguments.entries())
      if (value?.kind === "pointer")
        this.#addTouch({ kind: "read", base: { kind: "argument", index } }, binding);
  }

  addCall(
    call: OwnCall,
    callee: Definition,
    effects: CallEffects,
    isRecursive: boolean,
    isIndirect: boolean,
  ): void {
    const binding = new Binding(call.arguments);
    for (const touch of effects.touches) {
      const { kind, base } = touch;
      const isAdded =
        !(isRecursive && base.kind === "load") &&
        this.#addTouch(
          {
            ...touch,
            section: isRecursive ? undefined : touch.section,
            isCertain: call.isCertain && !isIndirect ? touch.isCertain : undefined,
          },
          binding,
        );
      if (!isAdded) this.#lost.push({ kind, base, call: call.call, callee });
    }
    this.#callees.push(effects);
    this.#restsOnCallers ||= isIndirect;
    for (const state of effects.threadState) this.#threadState.add(state);
    const stack = isRecursive ? undefined : effects.stackBytes;
    this.#calleeStack =
      stack === undefined || this.#calleeStack === undefined ? undefined : Math.max(stack, this.#calleeStack);
    const { least, estimate, isBounded } = isRecursive ? GUESSED : effects.work;
    const bound = binding.sum(estimate, "high");
    const isNamed = bound !== undefined && atomsOf(bound).every(({ kind }) => kind === "argument");
    const work = {
      least: isIndirect ? 0 : least,
      estimate: isNamed ? bound : constantSum(typicalOf(estimate)),
      isBounded: isBounded && isNamed,
    };
    this.#work = totalWork(this.#work, repeatedWork(call.times, work));
  }

  #addTouch({ kind, base, section, tag, isCertain }: Touch, binding: Binding): boolean {
    const pointer = binding.pointer(base);
    if (pointer === undefined) return false;
    const bound = section && pointer.offset && binding.section(section, pointer.offset);
    const isWhole =
      (isCertain &&
        bound &&
        isExact(pointer.offset!) &&
        binding.isExact(section.start) &&
        binding.isExact(section.end)) ||
      undefined;
    for (const each of pointer.bases)
      this.#touches.push({ kind, base: each, section: bound, tag, isCertain: isWhole });
    for (const stray of pointer.strays) this.#strays.push({ kind, ...stray });
    return true;
  }

  /** @param keeps For each parameter, whether the function may store it. */
  finish(keeps: readonly boolean[]): Composed {
    const { own } = this;
    const touches = merge(this.#withoutCopies(this.#withEntryValuesOnly(merge(this.#touches), keeps)));
    const ordered = touches.toSorted((a, b) => Number(a.kind === "read") - Number(b.kind === "read"));
    this.#lost.push(...ordered.slice(MAX_TOUCHES));
    const ownStrays = this.#strays.filter(({ call }) => call === undefined || !this.givesNew(call));
    const any = (test: (effects: CallEffects) => boolean): boolean => this.#callees.some(test);
    const strays = (kind: Touch["kind"]): boolean =>
      [...ownStrays, ...this.#lost].some((each) => each.kind === kind) ||
      any((callee) => callee.strays[kind]);
    const isStackFixed = this.#calleeStack !== undefined && !own.threadState.includes("alloca");
    return {
      touches: touches.length > MAX_TOUCHES ? ordered.slice(0, MAX_TOUCHES) : touches,
      strays: { read: strays("read"), write: strays("write") },
      readsAnything: this.#readsAnything || any((callee) => callee.readsAnything),
      setsErrno: own.setsErrno || any((callee) => callee.setsErrno),
      allocates: own.allocates || any((callee) => callee.allocates),
      mayExit: own.mayExit || any((callee) => callee.mayExit),
      ends: own.ends && !any((callee) => !callee.ends),
      restsOnCallers: this.#restsOnCallers || any((callee) => callee.restsOnCallers),
      work: this.#work,
      threadState: [...this.#threadState].sort(),
      stackBytes: isStackFixed ? own.frameBytes + this.#calleeStack! : undefined,
      ownStrays,
      lost: this.#lost.map(({ kind, base, call, callee }) => ({ kind, base, call, callee })),
      calls: own.calls.map(({ call }) => call),
    };
  }

  /**
   * Gives up the names of loads that the function's own writes may change. Strays need not be asked: a call whose
   * strays write anything but new memory has unknown effects.
   */
  #withEntryValuesOnly(touches: readonly Touch[], keeps: readonly boolean[]): Touch[] {
    const writes = touches.filter(({ kind }) => kind === "write");
    const answers = new Map<string, boolean>();
    const isChanged = (atom: Atom): boolean => {
      if (atom.kind !== "load") return false;
      const { from } = atom;
      const isLeakedCopy =
        from.kind === "argument" && this.#copyOf(from) !== undefined && keeps[from.index] === true;
      const key = keyOf(atom);
      if (!answers.has(key))
        answers.set(key, isLeakedCopy || writes.some((write) => this.#mayOverwrite(write, atom)));
      return answers.get(key)!;
    };
    return touches.flatMap((touch) => {
      if (partsOf(touch.base).some(isChanged)) {
        this.#lost.push(touch);
        return [];
      }
      const { start = [], end = [] } = touch.section ?? {};
      return [atomsOf([...start, ...end]).some(isChanged) ? { ...touch, section: undefined } : touch];
    });
  }

  /** No other name leads to a parameter's copy, unless the function stores its address. */
  #mayOverwrite(write: Touch, atom: Atom & { kind: "load" }): boolean {
    const involvesCopy = this.#copyOf(write.base) !== undefined || this.#copyOf(atom.from) !== undefined;
    return (!involvesCopy || keyOf(write.base) === keyOf(atom.from)) && mayOverwrite(write, atom);
  }

  #copyOf(atom: Atom): number | undefined {
    return atom.kind === "argument"
      ? this.own.copies.find(([index]) => index === atom.index)?.[1]
      : undefined;
  }

  /** All that a caller sees of a parameter's copy is that it is made. */
  #withoutCopies(touches: readonly Touch[]): Touch[] {
    const copying = this.own.copies.map(
      ([index, bytes]): Touch => ({
        kind: "read",
        base: { kind: "argument", index },
        section: { start: [], end: constantSum(bytes) },
      }),
    );
    return [...touches.filter(({ base }) => this.#copyOf(base) === undefined), ...copying];
  }
}
