import { entryOf } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import { type Access, type Effect, tagsForbidRead } from "@x/effects";
import type { Block, Instruction, Loop, Value } from "@x/ir";
import { isCalloc } from "./contents";
import { mayFill, storesOfHelper } from "./helpers";
import { haveOneRoot, mayBeOneMember, memberOf, type Reading, readingOfLoad } from "./readings";

/** What all the ways back from a place come to, within one iteration of the loop around that place. */
export interface Trail {
  /** The writes to the reading's variable or array that may be the last. */
  readonly writes: readonly Instruction[];
  /** That loop, if some way gets to its header. */
  readonly loop: Loop | undefined;
  /** No way passes a write through another pointer, or a loop that writes. */
  readonly isExact: boolean;
}

/**
 * What an instruction does to a reading's bytes. `maybe`: it writes through a pointer that may be the same.
 * `part`: it writes some element of their array. `whole`: it writes them, or is a call that is taken to.
 */
type Impact = "none" | "maybe" | "part" | "whole" | "anything";

/** Searches backwards for the writes that a load can see. As everywhere in a witness, separate pointers have separate buffers. */
export class LastWrites {
  readonly #trails = new Map<Reading, Map<Block | Instruction, Trail | undefined>>();
  readonly #readings = new Map<Value, Reading>();

  constructor(readonly region: IrRegion) {}

  /** What a plain load reads where it stands. Undefined for any other value. */
  readingOf(load: Value): Reading | undefined {
    if (load.kind !== "instruction" || load.op !== "load" || load.volatile || load.atomic) return undefined;
    return entryOf(this.#readings, load, () => readingOfLoad(this.region, load));
  }

  /**
   * From just before an instruction, or from the end of a block. Undefined if on some way the bytes can hold anything:
   * it leads to the function's entry, or to a call with unknown effects.
   */
  before(reading: Reading, place: Block | Instruction): Trail | undefined {
    const trails = entryOf(this.#trails, reading, () => new Map());
    if (!trails.has(place)) trails.set(place, this.#walk(reading, place));
    return trails.get(place);
  }

  /** The writes of all trails, through any number of iterations. Undefined if one of the trails is. */
  allBefore(reading: Reading, place: Block | Instruction): Instruction[] | undefined {
    const writes: Instruction[] = [];
    const places = new Set([place]);
    for (const each of places) {
      const trail = this.before(reading, each);
      if (trail === undefined) return undefined;
      writes.push(...trail.writes);
      for (const from of trail.loop?.header.predecessors ?? []) places.add(from);
    }
    return writes;
  }

  /** How many bytes a pointer lies past the reading, if that is constant. */
  gap(pointer: Value, at: Block, reading: Reading): bigint | undefined {
    const address = reading.address();
    return (
      address &&
      this.region.domains.values.anyValue(pointer, at).minus(address.base).minus(address.offset).constant
    );
  }

  /** A loop on the way that writes the array is taken to fill it. */
  #walk(reading: Reading, place: Block | Instruction): Trail | undefined {
    const { facts } = this.region;
    const { loops } = facts.prepared;
    const start = "op" in place ? place.block : place;
    const around = loops.loopOf(start);
    const writes: Instruction[] = [];
    let loop: Loop | undefined;
    let isExact = true;
    /** Whether the way goes on past the block; undefined if anything may have been written. */
    const pass = (block: Block, end: number): boolean | undefined => {
      const effects = facts.effectsIn(block);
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
    const blocks = new Set([start]);
    for (const block of blocks) {
      let passed: Loop | undefined;
      for (let each = loops.loopOf(block); each && !each.contains(start); each = each.parent) passed = each;
      if (passed === undefined) {
        const goesOn = pass(block, block === start && "op" in place ? place.id : Number.POSITIVE_INFINITY);
        if (goesOn === undefined || (goesOn && block.predecessors.length === 0)) return undefined;
        if (goesOn && block === around?.header) loop = around;
        else if (goesOn) for (const from of block.predecessors) blocks.add(from);
      } else if (block !== passed.header) blocks.add(passed.header);
      else {
        const count = writes.length;
        for (const inner of passed.blocks)
          if (pass(inner, Number.POSITIVE_INFINITY) === undefined) return undefined;
        if (writes.length > count) isExact = false;
        else for (const from of block.predecessors) if (!passed.contains(from)) blocks.add(from);
      }
    }
    return { writes, loop, isExact };
  }

  #impact(instruction: Instruction, { obstacle, accesses }: Effect, reading: Reading): Impact {
    if (obstacle !== undefined) return this.#impactOfObstacle(instruction, reading);
    let impact: Impact = "none";
    for (let k = 0; k < accesses.length && (impact === "none" || impact === "maybe"); k++) {
      const own = accesses[k]!.kind === "write" ? this.#impactOfWrite(accesses[k]!, reading) : "none";
      if (own !== "none") impact = own;
    }
    return impact;
  }

  #impactOfWrite(write: Access, reading: Reading): Impact {
    const { effects } = this.region.facts;
    const { instruction, pointer, offset, size } = write;
    const own = reading.load.operands[0];
    if (tagsForbidRead(write, reading)) return "none";
    if (!haveOneRoot(effects, pointer, own)) {
      const isLoaded = (each: Value): boolean =>
        effects.objectsOf(each).some(({ kind }) => kind === "unknown");
      return (isLoaded(own) || isLoaded(pointer)) && effects.alias(pointer, own).kind === "may"
        ? "maybe"
        : "none";
    }
    const gap = this.gap(pointer, instruction.block, reading);
    if (gap !== undefined && size.kind !== "unbounded") {
      if (gap + offset >= reading.load.type.storeSize) return "none";
      if (size.kind === "constant") return gap + offset + size.bytes > 0n ? "whole" : "none";
    }
    const member = memberOf(pointer);
    if (instruction.op === "store") return mayBeOneMember(member, reading.member) ? "part" : "maybe";
    // A call that is given a whole struct may fill any member.
    return member === 0n || mayBeOneMember(member, reading.member) ? "whole" : "maybe";
  }

  #impactOfObstacle(instruction: Instruction, reading: Reading): Impact {
    const { effects } = this.region.facts;
    const own = reading.load.operands[0];
    if (effects.objectsOf(own)[0]!.value === instruction) return isCalloc(instruction) ? "whole" : "anything";
    if (
      mayFill(effects, instruction, own) &&
      storesOfHelper(effects, instruction, reading).some(({ isFill }) => isFill)
    )
      return "whole";
    const isGiven = (operand: Value): boolean =>
      operand.type.kind === "pointer" && effects.alias(operand, own).kind === "may";
    return effects.aliasAnyRead(own).kind === "may" || instruction.operands.some(isGiven)
      ? "anything"
      : "none";
  }
}
