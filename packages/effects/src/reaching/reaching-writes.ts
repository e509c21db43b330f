import { entryOf } from "@x/base";
import type { Block, Instruction, InstructionOf, Load, Loop, Prepared } from "@x/ir";
import { type Access, type Effect, isFree } from "../effect";
import type { FunctionEffects } from "../function-effects";
import type { MemoryObject } from "../objects";
import { tagsForbidRead } from "../tags";

/** How a block changes memory. */
interface Writes {
  readonly accesses: readonly Access[];
  /** The last instruction that may write anything. */
  readonly lastObstacle: Instruction | undefined;
}

/**
 * Which writes a load can see: reaching definitions for memory, searched backwards on demand. The answers hold in
 * every execution. `LastWrites` narrows them to the runs that a witness describes.
 */
export class ReachingWrites {
  readonly #active = new Map<Block, readonly (readonly [Instruction, Effect])[]>();
  readonly #writes = new Map<Block, Writes>();
  readonly #loopWrites = new Map<Loop, readonly Access[] | "anything">();
  /** Loads whose bytes were found to be able to hold anything, whatever their addresses. @internal */
  readonly openLoads: Set<Instruction> = new Set();

  constructor(
    readonly prepared: Prepared,
    readonly effects: FunctionEffects,
  ) {}

  /** The instructions of a block that do more than compute a value. */
  effectsIn(block: Block): readonly (readonly [Instruction, Effect])[] {
    return entryOf(this.#active, block, () => {
      const found: [Instruction, Effect][] = [];
      for (const instruction of block.instructions) {
        const effect = this.effects.effectOf(instruction);
        if (!isFree(effect)) found.push([instruction, effect]);
      }
      return found;
    });
  }

  /** All the writes of a loop. */
  writesOf(loop: Loop): readonly Access[] | "anything" {
    return entryOf(this.#loopWrites, loop, () => {
      const writes = loop.blocks.map((block) => this.#writesIn(block));
      const isUnknown = writes.some(({ lastObstacle }) => lastObstacle !== undefined);
      return isUnknown ? "anything" : writes.flatMap(({ accesses }) => accesses);
    });
  }

  /** The writes of a loop that a load in it may see. */
  seenIn(loop: Loop, load: InstructionOf<Load>): readonly Access[] | "anything" {
    const writes = this.writesOf(loop);
    return writes === "anything" ? writes : writes.filter((write) => this.#maySee(load, write));
  }

  /** Whether the load reads memory that cannot be written. */
  isConstant(load: InstructionOf<Load>): boolean {
    return this.effects.objectsOf(load.operands[0]).every(({ constant }) => constant);
  }

  /** Whether a loop leaves the load's bytes alone. */
  staysThrough(load: InstructionOf<Load>, loop: Loop): boolean {
    if (this.isConstant(load)) return true;
    const writes = this.writesOf(loop);
    return writes !== "anything" && !writes.some((write) => this.#overlaps(load, write));
  }

  /** Whether the bytes of a load before a loop are still the same when that loop starts. */
  lastsUntil(load: InstructionOf<Load>, loop: Loop): boolean {
    // In a loop that has ended, the load stands for all its runs.
    let earlier = this.prepared.loops.loopOf(load.block);
    if (earlier?.containsLoop(loop)) earlier = undefined;
    while (earlier?.parent?.containsLoop(loop) === false) earlier = earlier.parent;
    if (earlier !== undefined && !this.staysThrough(load, earlier)) return false;
    return !this.#isWrittenBefore(loop, load, (write) => this.#overlaps(load, write));
  }

  /** Whether the function's caller decides the load's bytes when a loop starts, if separate pointers get separate buffers. */
  isAsOnCall(load: InstructionOf<Load>, loop: Loop): boolean {
    const objects = this.effects.objectsOf(load.operands[0]);
    const isOpen = ({ kind, value, constant }: MemoryObject): boolean =>
      kind === "global"
        ? !constant && value.kind === "global" && !["internal", "private"].includes(value.linkage)
        : kind !== "local" && kind !== "allocation";
    const isSame = (write: Access): boolean =>
      this.effects
        .objectsOf(write.pointer)
        .some((object) =>
          objects.some((ours) => ours === object || (ours.kind === "unknown" && object.kind === "unknown")),
        );
    return (
      objects.every(isOpen) &&
      !this.#isWrittenBefore(loop, undefined, (write) => this.#maySee(load, write) && isSame(write))
    );
  }

  #writesIn(block: Block): Writes {
    return entryOf(this.#writes, block, () => {
      const accesses: Access[] = [];
      let lastObstacle: Instruction | undefined;
      for (const [instruction, effect] of this.effectsIn(block)) {
        if (effect.obstacle !== undefined) lastObstacle = instruction;
        for (const access of effect.accesses) if (access.kind === "write") accesses.push(access);
      }
      return { accesses, lastObstacle };
    });
  }

  #maySee(load: InstructionOf<Load>, write: Access): boolean {
    return !tagsForbidRead(write, load) && this.#overlaps(load, write);
  }

  /** A write after the load may give the bytes another type, so tags don't help here. */
  #overlaps(load: InstructionOf<Load>, write: Access): boolean {
    return this.effects.alias(write.pointer, load.operands[0]).kind === "may";
  }

  /** Searches the paths to the loop's entry from the last run of `start`, or from the function's entry. */
  #isWrittenBefore(loop: Loop, start: Instruction | undefined, matters: (write: Access) => boolean): boolean {
    const blocks = new Set<Block>(loop.header.predecessors.filter((block) => !loop.contains(block)));
    for (const block of blocks) {
      const isFirst = block === start?.block;
      const after = isFirst ? start.id : -1;
      const { lastObstacle, accesses } = this.#writesIn(block);
      if (lastObstacle !== undefined && lastObstacle.id >= after) return true;
      for (const write of accesses) if (write.instruction.id >= after && matters(write)) return true;
      if (!isFirst) for (const predecessor of block.predecessors) blocks.add(predecessor);
    }
    return false;
  }
}
