import {
  calledFunction,
  type Instruction,
  type IrFunction,
  intrinsicName,
  isCall,
  promoteLocals,
  type Type,
  type Value,
} from "@x/ir";
import { FunctionEffects } from "../standalone";
import { isCalloc, repeating } from "./contents";
import { haveOneRoot, mayBeOneMember, memberOf, moves, type Reading } from "./readings";

/** A store of a function to a global, or through a parameter. */
export interface HelperStore {
  readonly object: Value;
  readonly member: bigint | undefined;
  /** Undefined for a `memset`. */
  readonly value: Value | undefined;
  /** It goes to one element after another. */
  readonly isFill: boolean;
}

const found = new WeakMap<IrFunction, readonly HelperStore[]>();

/** The stores of a called function itself, whatever its other effects are, that may be to a reading's bytes. */
export function storesOfHelper(
  effects: FunctionEffects,
  call: Instruction,
  { load, pointer: own }: Reading,
): HelperStore[] {
  const callee = isCall(call) ? calledFunction(call) : undefined;
  if (!callee?.defined) return [];
  if (effects.objectsOf(own)[0]!.value === call) return zerosOfAllocator(callee, load.type);
  if (!found.has(callee)) found.set(callee, storesOf(callee));
  return found.get(callee)!.filter(({ object, member, value }) => {
    const pointer = object.kind === "argument" ? call.operands[object.id + 1] : object;
    return (
      pointer !== undefined &&
      (value ?? load).type.text === load.type.text &&
      haveOneRoot(effects, pointer, own) &&
      mayBeOneMember(member === undefined ? member : member + (memberOf(pointer) ?? 0n), memberOf(own))
    );
  });
}

/** Whether a call is to a function with loops that is given a pointer's object, or could name it. */
export function mayFill(effects: FunctionEffects, call: Instruction, pointer: Value): boolean {
  if (!moves(pointer)) return false;
  const callee = isCall(call) ? calledFunction(call) : undefined;
  if (!callee?.defined || !callee.mayHaveLoops()) return false;
  return (
    effects.objectsOf(pointer)[0]!.kind === "global" ||
    call.operands.some((operand) => operand.type.kind === "pointer" && haveOneRoot(effects, operand, pointer))
  );
}

/** A function that returns memory, and calls `calloc` or `memset`, is taken to have cleared it. */
function zerosOfAllocator(fn: IrFunction, type: Type): HelperStore[] {
  const isClearing = (each: Instruction): boolean =>
    isCalloc(each) || (each.op === "call" && intrinsicName(each) === "memset");
  const clears = fn.body()!.blocks.some(({ instructions }) => instructions.some(isClearing));
  return clears
    ? repeating(0n, type).map((value) => ({ object: fn, member: undefined, value, isFill: true }))
    : [];
}

function storesOf(fn: IrFunction): HelperStore[] {
  const { body, loops } = promoteLocals(fn);
  const effects = new FunctionEffects(body);
  const stores: HelperStore[] = [];
  for (const block of body.blocks) {
    for (const store of block.instructions) {
      const isSet = store.op === "call" && intrinsicName(store) === "memset";
      if (store.op !== "store" && !isSet) continue;
      const [pointer, value] = isSet
        ? [store.operands[1]!, undefined]
        : [store.operands[0], store.operands[1]];
      const isFill = isSet || (loops.loopOf(block) !== undefined && moves(pointer));
      for (const { value: object } of effects.objectsOf(pointer))
        if (object.kind === "argument" || object.kind === "global")
          stores.push({ object, member: memberOf(pointer), value, isFill });
    }
  }
  return stores;
}
