import { FunctionStructure } from "@x/domain/ir";
import { type Effect, ErrorPaths, FunctionEffects, ReachingWrites, type Summaries } from "@x/effects";
import {
  type Block,
  type GlobalVariable,
  type Instruction,
  intrinsicName,
  isCall,
  type Loop,
  type Prepared,
  reversePostOrder,
  type Value,
} from "@x/ir";
import { ScalarEvolution } from "@x/scev/ir";

/** Operations on a pointer that give a pointer to the same object. */
const DERIVING: ReadonlySet<string> = new Set(["getelementptr", "phi", "select", "bitcast"]);

/** The slots through which clang passes a value to a call or back. They have no lifetime markers, and serve one expression. */
const TEMPORARY = /^(([\w.]+\.)?coerce|indirect-arg-temp|byval-temp|agg\.tmp)\d*(\.i)*\d*$/;

/** What is worked out once for a function, and shared by the analyses of its loops. */
export class FunctionFacts {
  readonly effects: FunctionEffects;
  readonly writes: ReachingWrites;
  /** Takes no load for invariant, and so is true of the function under any assumptions. */
  readonly evolution: ScalarEvolution;
  readonly structure: FunctionStructure;
  readonly errorPaths: ErrorPaths;
  /** For questions to which it makes no difference which iteration ends the process with an error. */
  readonly structureWithoutErrors: FunctionStructure;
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
    this.errorPaths = new ErrorPaths(this.effects);
    this.structureWithoutErrors = new FunctionStructure(prepared, this.errorPaths.has);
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

  /** Whether the pointer leads to a local, or to allocated memory, that is a new object in each iteration. */
  isFreshIn(pointer: Value, loop: Loop): boolean {
    if (pointer.kind !== "instruction") return false;
    if (pointer.op !== "alloca")
      return this.effects.isAllocatedIn(pointer, loop, (local) => this.isFreshIn(local, loop));
    const isTemporary =
      (TEMPORARY.test(pointer.name) || this.#holdsResult(pointer)) &&
      this.prepared.localOf(pointer)?.variable === undefined;
    if (isTemporary && this.prepared.users(pointer).every(({ block }) => loop.contains(block))) return true;
    const lifetime = this.prepared.lifetimeLoop(pointer);
    return loop.contains(pointer.block) || (lifetime !== undefined && loop.containsLoop(lifetime));
  }

  /** Whether it is the slot for a struct that a call returns, as in `f().x`. A user's own `tmp` is assigned by a copy. */
  #holdsResult(slot: Instruction): boolean {
    const isReturnedInto = (pointer: Instruction): boolean =>
      this.prepared
        .users(pointer)
        .some(
          (user) =>
            isCall(user) && user.operands[1] === pointer && user.argumentAttributes[0]?.sret !== undefined,
        );
    return /^tmp\d*(\.i)*\d*$/.test(slot.name) && isReturnedInto(slot);
  }

  /** Whether the pointer is the start of an object of which nothing outside the loop can read what the loop has left. */
  isDeadAfter(pointer: Value, loop: Loop): boolean {
    if (pointer.kind === "global") return this.#isReadOnlyIn(pointer, loop);
    const [object, other] = this.effects.objectsOf(pointer);
    const isOwn = other === undefined && (object!.kind === "local" || object!.kind === "allocation");
    if (
      pointer.kind !== "instruction" ||
      !isOwn ||
      object!.value !== pointer ||
      this.effects.escapes(object!)
    )
      return false;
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

  /** Whether no other function can reach a `static` variable, and this one uses it only to load and store in the loop. */
  #isReadOnlyIn(global: GlobalVariable, loop: Loop): boolean {
    const { body } = this.prepared;
    if (global.linkage !== "internal" && global.linkage !== "private") return false;
    for (const user of body.function.module.mayMention(global)) if (user !== body.function) return false;
    const derived = new Set<Value>();
    const isAddress = (value: Value): boolean =>
      value === global ||
      derived.has(value) ||
      (value.kind === "expression" && value.operands.some(isAddress)) ||
      (value.kind === "aggregate" && value.elements.some(isAddress));
    const instructions = this.blocksOf(undefined).flatMap((block) => block.instructions);
    for (const user of instructions)
      if ((user.op === "getelementptr" || user.op === "bitcast") && isAddress(user.operands[0]))
        derived.add(user);
    return instructions.every((user) => {
      if (derived.has(user) || !user.operands.some(isAddress)) return true;
      if (user.op === "store") return !isAddress(user.operands[1]);
      return (
        loop.contains(user.block) &&
        (user.op === "load" || /^mem(set|cpy|move)$/.test(intrinsicName(user) ?? ""))
      );
    });
  }
}

/** Whether an instruction with this effect may change memory. */
export function mayWrite({ obstacle, accesses }: Effect): boolean {
  return obstacle !== undefined || accesses.some(({ kind }) => kind === "write");
}
