import type { Body, Call, Instruction, InstructionOf, Load, Value } from "@x/ir";
import type { CallEffect } from "./library";

/**
 * What may be true of a table: its rows are separate storage, no value occurs twice, or none is less than the one before
 * when both are read as signed.
 */
export type TableFactKind = "rows" | "unique" | "increasing";

/** The signed integers from `min` to `max`, both included. */
export interface ValueRange {
  readonly min: bigint;
  readonly max: bigint;
}

/** What a callee does, as its definition somewhere in the program shows. */
export interface KnownCall {
  readonly effect: CallEffect;
  /** Whether it may store or return its argument of this index. */
  keeps(index: number): boolean;
  /** The result is null, or points into an object to which no other pointer leads. */
  readonly returnsNew: boolean;
}

/** What the rest of the program shows about one body. `@x/program` works it out. */
export interface BodyKnowledge {
  callOf(call: InstructionOf<Call>): KnownCall | undefined;
  /** Whether, in any one call of the function, the two never point into one object. Each is a `MemoryObject.value`. */
  areApart(a: Value, b: Value): boolean;
  /** Whether some caller is seen to make the two the same. */
  areSame(a: Value, b: Value): boolean;
  /** Whether a load stands for one that a callee may or may not make. */
  isSpeculative(instruction: Instruction): boolean;
  /**
   * For a pointer to memory that this call of the function allocates: the calls that can allocate it, and the locals and
   * phis through which it can be reached. Undefined if anything else can reach it.
   */
  ownersOf(pointer: Instruction): readonly Instruction[] | undefined;
  rangeOf(value: Value): ValueRange | undefined;
  tableFact(kind: TableFactKind, load: InstructionOf<Load>): "proved" | "contradicted" | undefined;
}

/** Gives the knowledge of the bodies that it has prepared. */
export interface KnowledgeSource {
  about(body: Body): BodyKnowledge | undefined;
}
