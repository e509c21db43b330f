import { type Constant, calledFunction, constantAt, type Instruction, type Type, type Value } from "@x/ir";
import type { FunctionEffects } from "../function-effects";

/** A call that gives a range of memory known contents. */
export interface Fill {
  readonly start: Value;
  /** In bytes. Undefined if it is the whole object. */
  readonly length: Value | undefined;
  /** The integer that then lies at a byte offset, which may not be known, from the start. */
  integerAt(offset: bigint | undefined, type: Type): bigint | undefined;
  /** The constants of a type that then lie somewhere in the range. */
  constants(type: Type): Constant[];
}

/** The integer of this type that lies at a byte offset in a constant, if one does. */
export function integerIn(constant: Constant, offset: bigint, type: Type): bigint | undefined {
  const part = constantAt(constant, offset, type);
  return part?.kind === "zero" ? 0n : part?.kind === "int" ? part.value : undefined;
}

/** The constants of a scalar type that lie in a constant. */
export function constantsIn(constant: Constant, type: Type): Constant[] {
  if (constant.kind === "aggregate")
    return constant.elements.flatMap((element) => constantsIn(element, type));
  if (constant.kind === "zero") return repeating(0n, type);
  return constant.type.text === type.text ? [constant] : [];
}

/** The constant of which each byte is this one, if it is easily told. */
export function repeating(byte: bigint, type: Type): Constant[] {
  if (type.kind === "int")
    return [{ kind: "int", type, value: (byte * (256n ** type.storeSize - 1n)) / 255n }];
  if (byte !== 0n) return [];
  return [type.kind === "pointer" ? { kind: "null", type } : { kind: "float", type, value: 0 }];
}

/** What a pointer's object holds, if it is a global that nothing writes. */
export function fixedContentsAt(effects: FunctionEffects, pointer: Value): Constant | undefined {
  const objects = effects.objectsOf(pointer);
  const { value } = objects[0]!;
  return value.kind === "global" && objects.length === 1 ? effects.fixedContents(value) : undefined;
}

/** The name of the library function or intrinsic that an instruction calls, without `llvm.` and types. */
function libraryName(instruction: Instruction): string | undefined {
  const callee = instruction.op === "call" ? calledFunction(instruction) : undefined;
  return callee === undefined || callee.defined ? undefined : callee.name.replace(/^llvm\.|\..*/g, "");
}

/** Whether an instruction gives new memory that holds zeros. */
export function isCalloc(instruction: Instruction): boolean {
  return libraryName(instruction) === "calloc";
}

/** Where a call copies memory from. */
export function copiedBy(call: Instruction): Value | undefined {
  return /^mem(cpy|move)$/.test(libraryName(call) ?? "") ? call.operands[2] : undefined;
}

function fillWith(byte: bigint, start: Value, length: Value | undefined): Fill {
  const constants = (type: Type): Constant[] => repeating(byte, type);
  return { start, length, constants, integerAt: (_, type) => integerIn(constants(type)[0]!, 0n, type) };
}

/** `calloc`, `memset` with a constant, or a copy of a constant. Clang initialises local arrays with the last two. */
export function fillOf(effects: FunctionEffects, call: Instruction): Fill | undefined {
  const name = libraryName(call);
  const [, start, source, length] = call.operands;
  if (name === "calloc") return fillWith(0n, call, undefined);
  if (start === undefined || source === undefined || length === undefined) return undefined;
  if (name === "memset" && source.kind === "int")
    return fillWith(BigInt.asUintN(8, source.value), start, length);
  const contents = name === "memcpy" && source.kind === "global" ? effects.fixedContents(source) : undefined;
  if (contents === undefined) return undefined;
  return {
    start,
    length,
    integerAt: (offset, type) => (offset === undefined ? undefined : integerIn(contents, offset, type)),
    constants: (type) => constantsIn(contents, type),
  };
}
