import type { ThreadState } from "@x/effects";
import type { CallEffects } from "../facts";
import type { OwnCall, OwnEffects, Stray, Work } from "../summary/types";
import { type Atom, atomsOf, constantSum, isExact, keyOf, partsOf } from "../sums";
import { mayOverwrite, merge, type Touch } from "../touches";
import { GUESSED, repeatedWork, totalWork, typicalOf } from "../work";
import { Binding } from "./binding";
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

/** The effects of one function, as its calls are added. */
export class Composition {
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
      result: own.result,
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
    const isExclusive = (each: Atom): boolean =>
      each.kind === "argument" && this.own.exclusive?.includes(each.index) === true;
    // A callee may make a pointer lead to a dummy argument.
    const isDirect = (each: Atom): boolean => each.kind !== "load" || each.isOwned === true;
    const areApart = [write.base, atom.from].some(isExclusive) && [write.base, atom.from].every(isDirect);
    if (areApart && keyOf(write.base) !== keyOf(atom.from)) return false;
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
