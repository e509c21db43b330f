import type { Block, Instruction, Loop, Value } from "@x/ir";
import type { Access, Effect } from "../effect";
import type { FunctionEffects } from "../function-effects";
import type { MemoryObject } from "../objects";
import { tagsForbidRead } from "../tags";
import { fixedContentsAt, isCalloc } from "./contents";
import { type HelperStore, mayFill, storesOfHelper } from "./helpers";
import type { ReachingWrites } from "./reaching-writes";
import { type Addresses, haveOneRoot, mayBeOneMember, memberOf, moves, Reading } from "./readings";

/** What all the ways back from a place come to, within one iteration of the loop around that place. */
export interface Trail {
  /** The writes to the reading's variable or array that may be the last. */
  readonly writes: readonly Instruction[];
  /** That loop, if some way gets to its header. */
  readonly loop: Loop | undefined;
  /** No way passes a write through another pointer, or a loop that writes. */
  readonly isExact: boolean;
}

/** A walk that has been made. */
interface Search {
  readonly place: Block | Instruction;
  readonly trail: Trail | undefined;
  /** What {@link LastWrites.allBefore} gave; null until it is asked. */
  all: readonly Instruction[] | undefined | null;
}

/**
 * What an instruction does to a reading's bytes. `maybe`: it writes through a pointer that may be the same.
 * `part`: it writes some element of their array. `whole`: it writes them, or is a call that is taken to.
 */
type Impact = "none" | "maybe" | "part" | "whole" | "anything";

/** Searches backwards for the writes that a load can see. As everywhere in a witness, separate pointers have separate buffers. */
export class LastWrites {
  readonly #trails = new Map<Reading, Search[]>();
  readonly #readings = new Map<Value, Reading>();

  readonly effects: FunctionEffects;
  /** How often the model was asked for an address. */
  #gaps = 0;

  constructor(
    readonly reaching: ReachingWrites,
    readonly addresses: Addresses,
  ) {
    this.effects = reaching.effects;
  }

  /** Whether the first search back from a load already finds that its bytes can hold anything. */
  isOpen(load: Instruction): boolean {
    if (this.reaching.openLoads.has(load)) return true;
    const isNew = !this.#readings.has(load);
    const reading = this.readingOf(load);
    const gaps = this.#gaps;
    const isOpen = reading === undefined || this.isOpenAt(reading, load);
    if (isOpen && isNew && this.#gaps === gaps) this.reaching.openLoads.add(load);
    return isOpen;
  }

  /** The same, for any reading and place. */
  isOpenAt(reading: Reading, place: Block | Instruction): boolean {
    return (
      this.before(reading, place) === undefined &&
      fixedContentsAt(this.effects, reading.pointer) === undefined
    );
  }

  /** What a plain load reads where it stands. Undefined for any other value. */
  readingOf(load: Value): Reading | undefined {
    if (load.kind !== "instruction" || load.op !== "load" || load.volatile || load.atomic) return undefined;
    let reading = this.#readings.get(load);
    if (reading === undefined) {
      reading = new Reading(this, load, true);
      this.#readings.set(load, reading);
    }
    return reading;
  }

  /**
   * From just before an instruction, or from the end of a block. Undefined if on some way the bytes can hold anything:
   * it leads to the function's entry, or to a call with unknown effects.
   */
  before(reading: Reading, place: Block | Instruction): Trail | undefined {
    return this.#search(reading, place).trail;
  }

  /** The writes of all trails, through any number of iterations. Undefined if one of the trails is. */
  allBefore(reading: Reading, place: Block | Instruction): readonly Instruction[] | undefined {
    const search = this.#search(reading, place);
    if (search.all === null)
      search.all = search.trail?.loop ? this.#gather(reading, place) : search.trail?.writes;
    return search.all;
  }

  #search(reading: Reading, place: Block | Instruction): Search {
    const searches = this.#trails.get(reading) ?? [];
    for (const search of searches) if (search.place === place) return search;
    const search = { place, trail: this.#walk(reading, place), all: null };
    searches.push(search);
    this.#trails.set(reading, searches);
    return search;
  }

  #gather(reading: Reading, place: Block | Instruction): Instruction[] | undefined {
    const writes: Instruction[] = [];
    const places = [place];
    for (let k = 0; k < places.length; k++) {
      const trail = this.before(reading, places[k]!);
      if (trail === undefined) return undefined;
      for (const write of trail.writes) if (!writes.includes(write)) writes.push(write);
      for (const from of trail.loop?.header.predecessors ?? []) if (!places.includes(from)) places.push(from);
    }
    return writes;
  }

  /** How many bytes a pointer lies past the reading, if that is constant. */
  gap(pointer: Value, at: Block, reading: Reading): bigint | undefined {
    this.#gaps++;
    const address = reading.address();
    return address && this.addresses.anyValue(pointer, at).minus(address.base).minus(address.offset).constant;
  }

  /**
   * A loop on the way that writes the array is taken to fill it. A way around a fill doesn't count, since the test that
   * skips the fill, such as `n > 0`, often skips the reader too.
   */
  #walk(reading: Reading, place: Block | Instruction): Trail | undefined {
    const { loops } = this.reaching.prepared;
    const start = "op" in place ? place.block : place;
    const around = loops.loopOf(start);
    const writes: Instruction[] = [];
    let loop: Loop | undefined;
    let isExact = true;
    /** Whether the way goes on past the block; undefined if anything may have been written. */
    const pass = (block: Block, end: number): boolean | undefined => {
      const effects = this.reaching.effectsIn(block);
      for (let k = effects.length - 1; k >= 0; k--) {
        const instruction = effects[k]![0];
        const impact = instruction.id < end ? this.#impact(instruction, effects[k]![1], reading) : "none";
        if (impact === "none") continue;
        if (impact === "anything") return undefined;
        if (impact !== "maybe") writes.push(instruction);
        if (impact === "whole") return false;
        isExact = false;
      }
      return true;
    };
    let isOpen = false;
    let isFilled = false;
    const blocks = new Set([start]);
    for (const block of blocks) {
      let passed: Loop | undefined;
      for (let each = loops.loopOf(block); each && !each.contains(start); each = each.parent) passed = each;
      const count = writes.length;
      if (passed === undefined) {
        const goesOn = pass(block, block === start && "op" in place ? place.id : Number.POSITIVE_INFINITY);
        if (goesOn === undefined || (goesOn && block.predecessors.length === 0)) isOpen = true;
        else if (!goesOn) isFilled ||= writes[writes.length - 1]!.op !== "store";
        else if (block === around?.header) loop = around;
        else for (const from of block.predecessors) blocks.add(from);
      } else if (block !== passed.header) blocks.add(passed.header);
      else if (passed.blocks.some((inner) => pass(inner, Number.POSITIVE_INFINITY) === undefined))
        isOpen = true;
      else if (writes.length > count) [isExact, isFilled] = [false, true];
      else for (const from of block.predecessors) if (!passed.contains(from)) blocks.add(from);
      if (isOpen && !moves(reading.pointer)) return undefined;
    }
    return isOpen && !isFilled ? undefined : { writes, loop, isExact: isExact && !isOpen };
  }

  #impact(instruction: Instruction, { obstacle, accesses, allocates }: Effect, reading: Reading): Impact {
    const isSource = allocates && this.effects.objectsOf(reading.pointer)[0]!.value === instruction;
    if (obstacle !== undefined || isSource) return this.#impactOfObstacle(instruction, reading);
    let impact: Impact = "none";
    for (let k = 0; k < accesses.length && (impact === "none" || impact === "maybe"); k++) {
      const own = accesses[k]!.kind === "write" ? this.#impactOfWrite(accesses[k]!, reading) : "none";
      if (own !== "none") impact = own;
    }
    return impact;
  }

  #impactOfWrite(write: Access, reading: Reading): Impact {
    const { effects } = this;
    const { instruction, pointer, offset, size } = write;
    const own = reading.pointer;
    if (tagsForbidRead(write, reading)) return "none";
    if (!haveOneRoot(effects, pointer, own)) {
      const isEitherLoaded =
        effects.objectsOf(own).some(isLoaded) || effects.objectsOf(pointer).some(isLoaded);
      return isEitherLoaded && effects.alias(pointer, own).kind === "may" ? "maybe" : "none";
    }
    const gap = this.gap(pointer, instruction.block, reading);
    if (gap !== undefined && size.kind !== "unbounded") {
      if (gap + offset >= reading.type.storeSize) return "none";
      if (size.kind === "constant") return gap + offset + size.bytes > 0n ? "whole" : "none";
    }
    const member = memberOf(pointer);
    if (instruction.op === "store") return mayBeOneMember(member, reading.member()) ? "part" : "maybe";
    // A call that is given a whole struct may fill any member.
    return member === 0n || mayBeOneMember(member, reading.member()) ? "whole" : "maybe";
  }

  #impactOfObstacle(instruction: Instruction, reading: Reading): Impact {
    const { effects } = this;
    const own = reading.pointer;
    const isSource = effects.objectsOf(own)[0]!.value === instruction;
    if (isSource && isCalloc(instruction)) return "whole";
    if (
      (isSource || mayFill(effects, instruction, own)) &&
      storesOfHelper(effects, instruction, reading).some(isFill)
    )
      return "whole";
    if (isSource || reading.isExposed()) return "anything";
    for (const operand of instruction.operands)
      if (operand.type.kind === "pointer" && effects.alias(operand, own).kind === "may") return "anything";
    return "none";
  }
}

function isLoaded({ kind }: MemoryObject): boolean {
  return kind === "unknown";
}

function isFill(store: HelperStore): boolean {
  return store.isFill;
}
