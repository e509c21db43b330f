import {
  type Argument,
  type Block,
  type Body,
  type Constant,
  type GlobalVariable,
  type Instruction,
  type InstructionOf,
  isCall,
  type Load,
  type Loop,
  type Store,
  usersOf,
  type Value,
} from "@x/ir";
import { type Alias, aliasObjects } from "./alias";
import { callEffect, calleeName, keepsArgument } from "./calls";
import { type Access, type Effect, FREE, type Obstacle, unknownEffect } from "./effect";
import { escapes } from "./escape";
import { isFixed } from "./fixed";
import type { BodyKnowledge, TableFactKind, ValueRange } from "./knowledge";
import { type MemoryObject, Objects } from "./objects";
import type { Summaries } from "./summaries";
import { keepsItsType, tagsForbidRead } from "./tags";
import { storageFieldOf } from "./vectors";

/**
 * The memory behaviour of one function. Answers hold for any two moments of one call, so for any two iterations.
 * They are sound on any body, and precise once its locals are promoted.
 */
export class FunctionEffects {
  readonly #body: Body;
  readonly #summaries: Summaries;
  readonly #knowledge: BodyKnowledge | undefined;
  readonly #objects: Objects;
  readonly #effects = new Map<Instruction, Effect>();
  readonly #escapes = new Map<MemoryObject, boolean>();
  #users: ((value: Argument | Instruction) => readonly Instruction[]) | undefined;
  #errnoBlocks: ReadonlySet<Block> | undefined;

  /** @param summaries Share one among the functions of a module. */
  constructor(body: Body, summaries: Summaries) {
    this.#body = body;
    this.#summaries = summaries;
    this.#knowledge = summaries.program?.about(body);
    this.#objects = new Objects(body.function, {
      returnsNew: (call) =>
        this.#knowledge?.callOf(call)?.returnsNew ?? summaries.allocators.returnsNew(call),
    });
  }

  /** What any instruction does besides computing a value. */
  effectOf(instruction: Instruction): Effect {
    let effect = this.#effects.get(instruction);
    if (!effect) {
      effect = this.#findEffect(instruction);
      if (effect !== FREE) this.#effects.set(instruction, effect);
    }
    return effect;
  }

  /** Why an instruction must keep its place among all others: its effects are unknown, or it may not return. */
  obstacleOf(instruction: Instruction): Obstacle | undefined {
    const { obstacle, returns, returnsOrExits } = this.effectOf(instruction);
    if (obstacle !== undefined || returns || returnsOrExits) return obstacle;
    const name = isCall(instruction) ? calleeName(instruction) : undefined;
    return { kind: "call", message: `${name ?? "this call"} was not shown to return` };
  }

  /** The objects that a pointer may be based on: at least one, each the same record every time. */
  objectsOf(pointer: Value): readonly MemoryObject[] {
    return this.#objects.of(pointer);
  }

  /** Whether a pointer that is loaded, or that another function holds, may be based on this object. */
  escapes(object: MemoryObject): boolean {
    const { kind, value } = object;
    if (kind === "unknown" || (value.kind !== "argument" && value.kind !== "instruction")) return true;
    let result = this.#escapes.get(object);
    if (result === undefined) {
      this.#users ??= usersOf(this.#body);
      const users = this.#users;
      result = escapes(
        value,
        users,
        (call, index) =>
          this.#knowledge?.callOf(call)?.keeps(index) ??
          keepsArgument(call, index, users(call).length > 0, this.#summaries),
      );
      this.#escapes.set(object, result);
    }
    return result;
  }

  /** Whether accesses through two pointers can conflict, whatever their offsets. */
  alias(p: Value, q: Value): Alias {
    return aliasObjects(
      this.objectsOf(p),
      this.objectsOf(q),
      (object) => this.escapes(object),
      this.#knowledge,
    );
  }

  /** Whether some caller is seen to make two pointers lead to the same array, so that no fact may say otherwise. */
  mustAlias(p: Value, q: Value): boolean {
    const [these, those] = [this.objectsOf(p), this.objectsOf(q)];
    return these.some((a) => those.some((b) => this.#knowledge?.areSame(a.value, b.value)));
  }

  /**
   * Whether all that a pointer can lead to is allocated in an iteration of the loop, and is out of reach of the others.
   * @param isFreshLocal Whether an `alloca` is a new object in each iteration.
   */
  isAllocatedIn(pointer: Value, loop: Loop, isFreshLocal: (alloca: Instruction) => boolean): boolean {
    const isInside = (each: Instruction): boolean =>
      each.op === "alloca"
        ? isFreshLocal(each)
        : loop.contains(each.block) && !(each.op === "phi" && each.block === loop.header);
    if (pointer.kind !== "instruction" || pointer.op === "alloca" || !isInside(pointer)) return false;
    if (isCall(pointer) && this.objectsOf(pointer)[0]!.kind === "allocation") return true;
    return this.#knowledge?.ownersOf(pointer)?.every(isInside) === true;
  }

  /** The signed values that callers, initialisers and stores can give an integer argument or load. */
  rangeOf(value: Value): ValueRange | undefined {
    return this.#knowledge?.rangeOf(value);
  }

  /**
   * What the program shows of the table that a load reads an element of. `rows` is proved one level at a time: in one
   * state of memory, two different places that such loads read hold pointers into different objects.
   */
  tableFact(kind: TableFactKind, load: InstructionOf<Load>): "proved" | "contradicted" | undefined {
    return kind === "rows" && (storageFieldOf(load)?.offset === 0n || load.pointee?.kind === "owned")
      ? "proved"
      : this.#knowledge?.tableFact(kind, load);
  }

  /** Whether a call that {@link Effect.readsAnything} can see a write through this pointer, beyond its listed accesses. */
  aliasAnyRead(pointer: Value): Alias {
    const value: Value = { kind: "unknown", type: pointer.type };
    const anything: MemoryObject = { kind: "unknown", value, bytes: undefined, constant: false };
    return aliasObjects(this.objectsOf(pointer), [anything], (object) => this.escapes(object));
  }

  /** Whether type tags exclude any overlap, because one access is to a declared object, whose type cannot change. */
  tagsForbidOverlap(a: Access, b: Access): boolean {
    const isDeclared = ({ pointer, tag }: Access) =>
      this.objectsOf(pointer).every((object) => keepsItsType(object, tag!));
    return tagsForbidRead(a, b) && (isDeclared(a) || isDeclared(b));
  }

  /** What a global holds, if nothing can change it: it is constant, or a `static` that is only read. */
  fixedContents(global: GlobalVariable): Constant | undefined {
    const { fixed } = this.#summaries;
    if (!fixed.has(global)) fixed.set(global, isFixed(this.#body.function.module, global));
    return fixed.get(global) ? global.initializer() : undefined;
  }

  #findEffect(instruction: Instruction): Effect {
    switch (instruction.op) {
      case "load":
      case "store":
        return memoryEffect(instruction, this.#knowledge?.isSpeculative(instruction) === true);
      case "call":
      case "invoke": {
        const effect =
          this.#knowledge?.callOf(instruction)?.effect ?? callEffect(instruction, this.#summaries);
        return effect.setsErrno && this.#isErrnoUsed(instruction)
          ? unknownEffect("call", `${calleeName(instruction)} may set errno, which this function uses`)
          : effect;
      }
      case "opaque":
        if (instruction.pure) return FREE;
        return /^(atomicrmw|cmpxchg|fence)$/.test(instruction.opcode)
          ? unknownEffect("volatile", `${instruction.opcode} is atomic`)
          : unknownEffect("instruction", `the effects of ${instruction.opcode} are not modelled`);
      default:
        return FREE;
    }
  }

  #isErrnoUsed({ block }: Instruction): boolean {
    this.#errnoBlocks ??= this.#summaries.errno.sensitiveBlocks(this.#body);
    return this.#errnoBlocks.has(block);
  }
}

function memoryEffect(
  instruction: InstructionOf<Load> | InstructionOf<Store>,
  isSpeculative: boolean,
): Effect {
  const { op, operands, bytes, tag, volatile, atomic } = instruction;
  const sized = (op === "load" ? instruction.type : operands[1]!.type).sized;
  const access: Access = {
    instruction,
    kind: op === "load" ? "read" : "write",
    pointer: operands[0],
    offset: 0n,
    size: sized ? { kind: "constant", bytes: BigInt(bytes) } : { kind: "unbounded" },
    certain: sized && !isSpeculative,
    tag,
    volatile,
    atomic,
  };
  const obstacle =
    volatile || atomic
      ? ({ kind: "volatile", message: `this ${access.kind} is ${volatile ? "volatile" : "atomic"}` } as const)
      : undefined;
  return { accesses: [access], readsAnything: false, returns: true, obstacle };
}
