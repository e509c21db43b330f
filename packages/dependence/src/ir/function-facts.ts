import { FunctionStructure } from "@x/domain/ir";
import { type Effect, FunctionEffects, ReachingWrites, type Summaries } from "@x/effects";
import { type Block, type Instruction, type Loop, type Prepared, reversePostOrder, type Value } from "@x/ir";
import { ScalarEvolution } from "@x/scev/ir";

/** Operations on a pointer that give a pointer to the same object. */
const DERIVING: ReadonlySet<string> = new Set(["getelementptr", "phi", "select", "bitcast"]);

/** The slots through which clang converts a value for a call. They have no lifetime markers, and serve one expression. */
const COERCION = /^([\w.]+\.)?coerce(\.i)*\d*$/;

/** What is worked out once for a function, and shared by the analyses of its loops. */
export class FunctionFacts {
  readonly effects: FunctionEffects;
  readonly writes: ReachingWrites;
  /** Takes no load for invariant, and so is true of the function under any assumptions. */
  readonly evolution: ScalarEvolution;
  readonly structure: FunctionStructure;
  #ranks: Int32Array | undefined;
  readonly #blocks = new Map<Loop | undefined, readonly Block[]>();

  constructor(
    readonly prepared: Prepared,
    summaries?: Summaries,
  ) {
    this.effects = new FunctionEffects(prepared.body, summaries);
    this.writes = new ReachingWrites(prepared, this.effects);
    this.evolution = new ScalarEvolution(prepared);
    this.structure = new FunctionStructure(prepared);
  }

  /** The blocks of a loop, or of the function, in an order that control follows. Each inner loop's are consecutive. */
  blocksOf(loop: Loop | undefined): readonly Block[] {
    let blocks = this.#blocks.get(loop);
    if (blocks === undefined) {
      const { loops, body } = this.prepared;
      const ordered: Block[] = [];
      for (const block of loop?.blocks ?? reversePostOrder(body)) {
        const innermost = loops.loopOf(block);
        if (innermost === loop) ordered.push(block);
        else if (innermost?.header === block && innermost.parent === loop)
          for (const inner of this.blocksOf(innermost)) ordered.push(inner);
      }
      blocks = ordered;
      this.#blocks.set(loop, blocks);
    }
    return blocks;
  }

  /** An instruction's place in {@link FunctionFacts.blocksOf} the function. */
  orderOf({ block, id }: Instruction): number {
    if (this.#ranks === undefined) {
      this.#ranks = new Int32Array(this.prepared.body.blocks.length);
      const blocks = this.blocksOf(undefined);
      for (let rank = 0; rank < blocks.length; rank++) this.#ranks[blocks[rank]!.id] = rank;
    }
    return this.#ranks[block.id]! * this.prepared.body.valueCount + id;
  }

  /** The instructions of a block that do more than compute a value. */
  effectsIn(block: Block): readonly (readonly [Instruction, Effect])[] {
    return this.writes.effectsIn(block);
  }

  /** Whether the pointer is the address of a local that is a new object in each iteration. */
  isFreshIn(pointer: Value, loop: Loop): boolean {
    if (pointer.kind !== "instruction" || pointer.op !== "alloca") return false;
    const isTemporary = COERCION.test(pointer.name) && this.prepared.localOf(pointer)?.variable === undefined;
    if (isTemporary && this.prepared.users(pointer).every(({ block }) => loop.contains(block))) return true;
    const lifetime = this.prepared.lifetimeLoop(pointer);
    return loop.contains(pointer.block) || (lifetime !== undefined && loop.containsLoop(lifetime));
  }

  /** Whether the pointer is the address of a local that nothing outside the loop can read once the loop has run. */
  isDeadAfter(pointer: Value, loop: Loop): boolean {
    if (pointer.kind !== "instruction" || pointer.op !== "alloca") return false;
    if (this.effects.objectsOf(pointer).some((object) => this.effects.escapes(object))) return false;
    let outermost = loop;
    while (outermost.parent !== undefined) outermost = outermost.parent;
    const start =
      this.prepared.loops.irreducible.length > 0 ? -1 : this.orderOf(outermost.header.instructions[0]!);
    const derived = new Set<Instruction>([pointer]);
    for (const value of derived) {
      for (const user of this.prepared.users(value)) {
        if (DERIVING.has(user.op)) derived.add(user);
        else if (!loop.contains(user.block) && this.orderOf(user) >= start) {
          const { accesses, readsAnything } = this.effects.effectOf(user);
          if (readsAnything || accesses.some(({ kind }) => kind === "read")) return false;
        }
      }
    }
    return true;
  }
}

/** Whether an instruction with this effect may change memory. */
export function mayWrite({ obstacle, accesses }: Effect): boolean {
  return obstacle !== undefined || accesses.some(({ kind }) => kind === "write");
}
