import { once } from "@x/base";
import { libraryEffect, pointerSources, storageFieldOf } from "@x/effects/internal";
import {
  calledFunction,
  type Instruction,
  type InstructionOf,
  intrinsicName,
  isCall,
  type Load,
  type Prepared,
} from "@x/ir";
import { argumentKey, globalKey } from "../keys";
import type { BodyContext } from "./context";
import { START } from "./control";
import { type Extents, withoutWrapping } from "./extents";
import type { IntegerSum, Moment, Node, Reference } from "./flow";
import { addDerivation, type FlowBuilder } from "./flow-builder";
import { extentsOver, toIntegerSum } from "./integer-sums";
import { Integers } from "./integers";
import { placeOf, rootOf, soleSource } from "./references";
import { holdsPointers, nameOf } from "./symbols";
import type { Questions, RowReach, TableQuestion } from "./types";

/**
 * Lists what the analysis of a body will ask.
 * @param context Of the body that is analysed. Unlike the flow's, it has callees with loops inlined, if there are any.
 * @param listed Its instructions, in the order that gives them their keys.
 */
export function questionsOf(
  context: BodyContext,
  listed: readonly Instruction[],
  flow: FlowBuilder,
): Questions {
  const { prepared } = context;
  const { references } = flow;
  const isFlows = prepared === flow.prepared;
  const counterpartOf = isFlows ? (instruction: Instruction) => instruction : addToFlow(prepared, flow);
  const callIndexOf = (call: Instruction): number | undefined => {
    const counterpart = counterpartOf(call);
    return counterpart && flow.callIndexOf(counterpart);
  };
  // What has happened when the function starts has happened at any of its instructions.
  const momentOf = (instruction: Instruction): Moment =>
    isFlows ? flow.control.momentOf(instruction) : START;
  const integers = isFlows
    ? flow.integers
    : new Integers(flow.integerList, references, {
        isOnce: () => false,
        momentOf,
        callIndexOf,
      });
  const extents = once(() => extentsOver(integers, context));
  const found = {
    pointers: [] as [string, Node][],
    integers: [] as [string, number][],
    tables: [] as TableQuestion[],
    calls: [] as [string, string | null, number | null][],
    holders: [] as [string, Node][],
  };
  const askRange = (key: string, index: number | undefined) =>
    index !== undefined && found.integers.push([key, index]);
  for (const argument of prepared.body.function.arguments) {
    if (argument.type.kind === "pointer")
      found.pointers.push([argumentKey(argument.id), references.nodeOf(argument)]);
    askRange(argumentKey(argument.id), integers.of(argument));
  }
  for (const symbol of references.symbols) {
    if (symbol.kind === "global" && !symbol.constant)
      found.pointers.push([globalKey(symbol.name), references.nodeOf(symbol)]);
  }
  const keys = new Map(listed.map((instruction, index) => [instruction, String(index)]));
  for (const instruction of prepared.body.blocks.flatMap((block) => block.instructions)) {
    const key = keys.get(instruction) ?? "";
    const { op, type } = instruction;
    if (
      holdsPointers(type) &&
      (op === "phi" || op === "alloca" || (isCall(instruction) && libraryEffect(instruction)))
    )
      found.holders.push([key, references.nodeOf(instruction)]);
    if (type.kind === "pointer" && pointerSources(instruction) === undefined)
      found.pointers.push([key, references.nodeOf(instruction)]);
    if (isCall(instruction) && intrinsicName(instruction) === undefined) {
      const callee = calledFunction(instruction);
      found.calls.push([key, callee ? nameOf(callee) : null, callIndexOf(instruction) ?? null]);
    }
    if (instruction.op !== "load" || instruction.volatile || instruction.atomic) continue;
    if (instruction.bytes > 1) askRange(key, integers.of(instruction));
    const at = references.of(instruction.operands[0]);
    const isElement = at !== undefined && readsElement(instruction, at);
    if (isElement && (type.kind === "pointer" || (type.kind === "int" && type.bits > 8))) {
      const moment = momentOf(instruction);
      const reach =
        type.kind === "pointer" && at[2] <= instruction.bytes
          ? reachOf(instruction, context, extents)
          : undefined;
      found.tables.push({ key, place: placeOf(at, type, instruction.tag), moment, reach });
    }
  }
  return { size: listed.length, ...found, holders: isFlows ? found.holders : undefined };
}

/** Whether a load reads an element of an array, as opposed to a variable or a member. */
function readsElement(load: InstructionOf<Load>, [, , stride]: Reference): boolean {
  const [address] = load.operands;
  const root = rootOf(address);
  if (stride !== 0 || pointerSources(root) !== undefined || storageFieldOf(load) !== undefined) return true;
  if (root.kind === "global") return root.valueType.kind === "array";
  return "op" in address && address.op === "getelementptr" && address.steps.at(-1)?.kind === "index";
}

/**
 * Adds the pointers of another body of the same function to its flow, as readers only. Returns the way from that body's
 * own calls and locals to the flow's.
 */
function addToFlow(
  prepared: Prepared,
  flow: FlowBuilder,
): (instruction: Instruction) => Instruction | undefined {
  const { references } = flow;
  const written = prepared.body.function.body()!;
  const ownOriginal = (from: Prepared, instruction: Instruction): Instruction | undefined => {
    const original =
      instruction.op === "alloca" || isCall(instruction) ? from.original(instruction) : undefined;
    if (original?.op !== instruction.op || written.blocks[original.block.id] !== original.block)
      return undefined;
    const isWhole =
      instruction.op === "alloca"
        ? instruction.allocated === (original as typeof instruction).allocated
        : instruction.type === original.type;
    return isWhole ? original : undefined;
  };
  const counterparts = new Map<Instruction | undefined, Instruction | undefined>([[undefined, undefined]]);
  for (const instruction of flow.prepared.body.blocks.flatMap((block) => block.instructions)) {
    const original = ownOriginal(flow.prepared, instruction);
    counterparts.set(original, counterparts.has(original) ? undefined : instruction);
  }
  const counterpartOf = (instruction: Instruction) => counterparts.get(ownOriginal(prepared, instruction));
  for (const instruction of prepared.body.blocks.flatMap((block) => block.instructions)) {
    for (const operand of instruction.operands)
      if (operand.kind !== "instruction" && operand.kind !== "function") references.of(operand);
    if (!holdsPointers(instruction.type) || soleSource(instruction) !== undefined) continue;
    const node = references.nodeOf(instruction);
    const counterpart = counterpartOf(instruction);
    if (counterpart) references.copy(node, counterpart);
    else if (/^(load|phi|select|extractvalue|insertvalue)$/.test(instruction.op))
      addDerivation(instruction, references);
    else references.add({ op: "anything", node });
  }
  return counterpartOf;
}

/** Where all accesses through a pointer lie, if it serves for nothing else. */
function reachOf(
  pointer: Instruction,
  { prepared }: BodyContext,
  extents: () => Extents,
): RowReach | undefined {
  const accesses: (Instruction & { op: "load" | "store" })[] = [];
  const derived = new Set([pointer]);
  for (const value of derived) {
    for (const user of prepared.users(value)) {
      if (user.op === "getelementptr") derived.add(user);
      else if (user.op === "load" || (user.op === "store" && user.operands[1] !== value)) accesses.push(user);
      else return undefined;
    }
  }
  const ends: IntegerSum[] = [];
  let least = Infinity;
  for (const { operands, block, bytes } of accesses) {
    const { base, exact, ...address } = extents().evolution.addressOf(operands[0], block);
    const offset = withoutWrapping(address.offset);
    const start =
      exact && base === extents().evolution.expressionOf(pointer, block)
        ? extents().bound(offset, "low", block)?.constant
        : undefined;
    const end =
      start !== undefined && toIntegerSum(extents().bound(offset, "high", block)?.plus(BigInt(bytes)));
    if (!end) return undefined;
    ends.push(end);
    least = Math.min(least, Number(start));
  }
  return Number.isSafeInteger(least) ? { start: least, ends } : undefined;
}
