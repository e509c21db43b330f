// Inclusion-based points-to analysis (Andersen, "Program Analysis and Specialization for the C Programming Language"),
// with fields told apart by their byte offsets.
import type { Shape } from "../summary/flow";
import { join, type Offset, ORIGIN, offsetOf, overlap, type Span, shifted, type Window } from "./offsets";

/** A larger set tells little, and costs much. Its objects escape, and `unknown` stands for them. */
const MAX_OBJECTS = 64;

/** An object with more kinds of store has all further ones put together. */
const MAX_CELLS = 400;

/** A copy of more elements than this doesn't keep them apart. */
const MAX_UNROLLED = 16;

/** Some bytes of an object, and how they are accessed. */
export interface Slot extends Span, Shape {}

/** What one kind of store puts into an object, or what one kind of load gets from it. */
interface Cell extends Slot {
  readonly pointers: Pointers;
}

/** All the objects that one variable, or one allocation in one context, stands for. */
export class AbstractObject<Origin = unknown> {
  /** Code that isn't seen may hold a pointer to it. */
  hasEscaped = false;
  /** That code may reach all of it, and not only some windows. */
  hasEscapedWhole = false;
  /** `memcpy` or the like writes to it, or unknown code to a window. */
  isCopiedInto = false;
  readonly stored: Map<string, Cell> = new Map();
  readonly loaded: Map<string, Cell> = new Map();
  /** Called with each cell of `stored`, and with `undefined` once unknown code can write to it. */
  readonly copiers: ((cell: Cell | undefined) => void)[] = [];

  constructor(
    readonly origin: Origin,
    /** Its initializer is all that is ever stored in it. */
    readonly isConstant = false,
  ) {}

  /** Whether unknown code can write anywhere in it. */
  get isOpen(): boolean {
    return this.hasEscapedWhole && !this.isConstant;
  }
}

type Listener = (object: AbstractObject, offset: Offset) => void;

/** A growing set of pointers: for each object, the offsets into it. */
export class Pointers {
  readonly targets: Map<AbstractObject, Offset> = new Map();
  readonly listeners: Listener[] = [];
}

/** Whether a load can get what a store has put. */
export function sees(load: Slot, store: Slot): boolean {
  const areUnlike = load.isTagged && store.isTagged && load.isPointer !== store.isPointer;
  return !areUnlike && overlap(load, store);
}

export function slotAt({ start, stride, window }: Offset, { bytes, isPointer, isTagged }: Shape): Slot {
  return { start, stride, window, bytes, isPointer, isTagged };
}

const EVERYWHERE: Slot = { start: 0, stride: 1, bytes: 1, isPointer: true, isTagged: false };

function nameOf({ start, stride, window, bytes, isPointer, isTagged }: Slot): string {
  return `${start} ${stride} ${bytes} ${Number(isPointer) + 2 * Number(isTagged)} ${window ?? ""}`;
}

/**
 * The solver. A number that is stored counts as `unknown`, and a load of a number lets the pointers that it sees escape,
 * so a pointer may pass through integers, unions and bytes.
 */
export class PointsTo {
  /** Stands for any object that has escaped, and for those of the code that isn't seen. */
  readonly unknown: AbstractObject = new AbstractObject(undefined);
  /** Stands for any object at all. Nothing is stored through it. */
  readonly anything: AbstractObject = new AbstractObject(undefined);
  /** Whatever is added here escapes. */
  readonly outside: Pointers = new Pointers();
  readonly objects: AbstractObject[] = [];
  #work: (() => void)[] = [];

  constructor(private readonly onEscape: (object: AbstractObject) => void) {
    this.unknown.hasEscaped = true;
    this.unknown.hasEscapedWhole = true;
  }

  create<Origin>(origin: Origin, isConstant = false): AbstractObject<Origin> {
    const object = new AbstractObject(origin, isConstant);
    this.objects.push(object);
    return object;
  }

  /** Runs a step later, which keeps the JavaScript stack short. */
  defer(step: () => void): void {
    this.#work.push(step);
  }

  solve(): void {
    while (this.#work.length > 0) {
      const round = this.#work;
      this.#work = [];
      for (const step of round) step();
    }
  }

  add(pointers: Pointers, object: AbstractObject, offset: Offset = ORIGIN): void {
    if (pointers === this.outside) {
      if (offset.window) this.#escapePart(object, offset.window);
      else this.escape(object);
      return;
    }
    const { targets, listeners } = pointers;
    const before = targets.get(object);
    const isSpecial = object === this.unknown || object === this.anything;
    if (before === undefined && !isSpecial) {
      if (targets.size >= MAX_OBJECTS) {
        this.escape(object);
        this.add(pointers, this.unknown);
      }
      if (object.hasEscapedWhole && targets.has(this.unknown)) return;
    }
    const after = isSpecial ? ORIGIN : before === undefined ? offset : join(before, offset);
    if (after === before) return;
    targets.set(object, after);
    const { length } = listeners;
    if (length === 0) return;
    this.defer(() => {
      if (targets.get(object) === after) for (let k = 0; k < length; k++) listeners[k]!(object, after);
    });
  }

  /** Calls the listener for each pointer of the set, now and later. */
  watch(pointers: Pointers, listener: Listener): void {
    pointers.listeners.push(listener);
    for (const [object, offset] of pointers.targets) listener(object, offset);
  }

  copy(to: Pointers, from: Pointers, by = 0, stride = 0): void {
    this.watch(from, (object, offset) => this.add(to, object, shifted(offset, by, stride)));
  }

  escape(object: AbstractObject): void {
    if (object.hasEscapedWhole || object === this.anything) return;
    object.hasEscaped = true;
    object.hasEscapedWhole = true;
    this.defer(() => {
      for (const { pointers } of object.stored.values()) this.copy(this.outside, pointers);
      if (object.isOpen) {
        for (const { pointers } of object.loaded.values()) this.add(pointers, this.unknown);
        for (const copier of object.copiers) copier(undefined);
      }
      this.onEscape(object);
    });
  }

  /** Unknown code may read and write each byte of a window. */
  #escapePart(object: AbstractObject, window: Window): void {
    const slot = { ...EVERYWHERE, window, isPointer: false };
    if (object.hasEscapedWhole) return;
    object.hasEscaped = true;
    object.isCopiedInto = true;
    this.load(this.outside, object, slot);
    if (!object.isConstant) this.storeInto(object, slot);
  }

  /** For a number, `to` is `outside`. */
  load(to: Pointers, object: AbstractObject, slot: Slot): void {
    if (object.isOpen || object === this.anything) {
      this.add(to, object.isOpen ? this.unknown : object);
      return;
    }
    const name = nameOf(slot);
    let cell = object.loaded.get(name);
    if (cell === undefined) {
      cell = { ...slot, pointers: slot.isPointer ? new Pointers() : this.outside };
      object.loaded.set(name, cell);
      for (const stored of object.stored.values()) this.#connect(cell, stored);
    }
    if (slot.isPointer) this.copy(to, cell.pointers);
  }

  /** The set that a store adds to. */
  storeInto(object: AbstractObject, slot: Slot): Pointers {
    if (object.isOpen || object === this.anything) return this.outside;
    const isCrowded = object.stored.size >= MAX_CELLS && !object.stored.has(nameOf(slot));
    const name = nameOf(isCrowded ? EVERYWHERE : slot);
    let cell = object.stored.get(name);
    if (cell === undefined) {
      const made = { ...(isCrowded ? EVERYWHERE : slot), pointers: new Pointers() };
      cell = made;
      object.stored.set(name, made);
      if (object.hasEscapedWhole) this.copy(this.outside, made.pointers);
      for (const loaded of object.loaded.values()) this.#connect(loaded, made);
      for (const copier of object.copiers) this.defer(() => copier(made));
    }
    if (!slot.isPointer) this.add(cell.pointers, this.unknown);
    return cell.pointers;
  }

  /** Copies bytes from `source` at `from` to `target` at `to`. Without `bytes`, any number of them. */
  move(
    target: AbstractObject,
    to: Offset,
    source: AbstractObject,
    from: Offset,
    bytes: number | undefined,
  ): void {
    target.isCopiedInto = true;
    const copier = (cell: Cell | undefined): void => {
      if (cell === undefined) {
        this.storeInto(target, {
          ...(bytes === undefined ? { ...EVERYWHERE, window: to.window } : { ...to, bytes }),
          isPointer: false,
          isTagged: false,
        });
        return;
      }
      for (const position of positionsWithin(cell, from, bytes)) {
        const slot = slotAt(shifted(to, position.start, position.stride), { ...cell, isTagged: false });
        const pointers = this.storeInto(target, slot);
        if (cell.isPointer) this.copy(pointers, cell.pointers);
      }
    };
    source.copiers.push(copier);
    for (const cell of source.isOpen ? [undefined] : [...source.stored.values()]) copier(cell);
  }

  /** What a load would get, once all is solved. */
  peek(object: AbstractObject, slot: Slot): Iterable<readonly [AbstractObject, Offset]> {
    if (object.isOpen || object === this.anything) return [[object.isOpen ? this.unknown : object, ORIGIN]];
    return [...object.stored.values()].flatMap((cell) =>
      sees(slot, cell) ? [...cell.pointers.targets] : [],
    );
  }

  #connect(load: Cell, store: Cell): void {
    if ((load.isPointer || store.isPointer) && sees(load, store)) this.copy(load.pointers, store.pointers);
  }
}

/** Where a cell lies among the bytes that are copied from `from`, counted from the first of them. */
function positionsWithin(cell: Span, from: Offset, bytes: number | undefined): Offset[] {
  const relative = shifted(cell, -from.start, from.stride);
  if (bytes === undefined) return overlap({ ...EVERYWHERE, window: from.window }, cell) ? [relative] : [];
  if (!overlap({ ...from, bytes }, cell)) return [];
  const { start, stride } = relative;
  if (stride === 0 || (bytes + cell.bytes) / stride > MAX_UNROLLED) return [relative];
  const positions: Offset[] = [];
  for (let at = start - stride * Math.ceil(cell.bytes / stride); at < bytes; at += stride)
    if (at + cell.bytes > 0) positions.push(offsetOf(at, 0));
  return positions;
}
