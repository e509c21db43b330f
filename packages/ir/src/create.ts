import type { AddressStep } from "./model/operations";
import type { IntType, Type } from "./model/types";
import type { Block, Body, IntConstant, IrFunction, Value } from "./model/values";

/** The constant of `type` that is congruent to `value`. */
export function intConstant(type: IntType, value: bigint | number): IntConstant {
  return { kind: "int", type, value: BigInt.asIntN(type.bits, BigInt(value)) };
}

/** An empty block that belongs to no body yet. */
export function createBlock(name: string, irLine: number, inlinedFrom?: IrFunction): Block {
  return {
    id: -1,
    name,
    instructions: [],
    successors: [],
    predecessors: [],
    bindings: [],
    irLine,
    inlinedFrom,
  };
}

/** Numbers blocks by their place in the list, and derives their predecessors from their successors. */
export function linkBlocks(blocks: readonly Block[]): void {
  const none: Block[] = [];
  for (let id = 0; id < blocks.length; id++) {
    blocks[id]!.id = id;
    blocks[id]!.predecessors = none;
  }
  for (const block of blocks) {
    for (const successor of block.successors) {
      // Most blocks have one predecessor, and a pushed array would reserve room for seventeen.
      const { predecessors } = successor;
      if (predecessors === none) successor.predecessors = [block];
      else if (predecessors[predecessors.length - 1] !== block) predecessors.push(block);
    }
  }
}

/** Gives a body's instructions dense ids, in order. */
export function numberInstructions(body: Body): void {
  let next = body.function.arguments.length;
  for (const block of body.blocks) for (const instruction of block.instructions) instruction.id = next++;
  body.valueCount = next;
}

/** Completes a body that was put together by hand: sets its ids and its predecessors. */
export function numberBody(body: Body): void {
  linkBlocks(body.blocks);
  numberInstructions(body);
}

/** The steps of a `getelementptr` over `source`, or undefined if the indices don't fit the type. */
export function addressSteps(source: Type, indices: readonly Value[]): AddressStep[] | undefined {
  const steps: AddressStep[] = [];
  let type = source;
  for (const index of indices) {
    if (index.type.kind !== "int") return undefined;
    if (steps.length === 0) {
      steps.push({ kind: "index", stride: type.size, length: undefined, element: type });
    } else if (type.kind === "array" || type.kind === "vector") {
      steps.push({ kind: "index", stride: type.element.size, length: type.length, element: type.element });
      type = type.element;
    } else if (type.kind === "struct" && index.kind === "int") {
      const field = Number(index.value);
      const offset = type.offsets[field];
      if (offset === undefined) return undefined;
      steps.push({ kind: "field", offset, struct: type, field });
      type = type.fields[field]!;
    } else {
      return undefined;
    }
  }
  return steps.slice();
}
