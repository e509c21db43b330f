import type { IrRegion } from "@x/dependence/ir";
import { type Constant, calledFunction, type Instruction, type Type, type Value } from "@x/ir";

/** A call that gives a range of memory known contents. */
export interface Fill {
  readonly start: Value;
  /** In bytes. Undefined if it is the whole object. */
  readonly length: Value | undefined;
  /** The integer that then lies at a byte offset, which may not be known, from the start. */
  integerAt(offset: bigint | undefined, type: Type): bigint | undefined;
}

/** The integer of this type that lies at a byte offset in a constant, if one does. */
export function integerIn(constant: Constant, offset: bigint, type: Type): bigint | undefined {
  const whole = constant.type;
  if (offset < 0n || offset + type.storeSize > whole.size) return undefined;
  if (constant.kind === "zero") return 0n;
  if (constant.kind === "int") return offset === 0n && whole.text === type.text ? constant.value : undefined;
  if (constant.kind !== "aggregate") return undefined;
  if (whole.kind === "array") {
    const { size } = whole.element;
    return integerIn(constant.elements[Number(offset / size)]!, offset % size, type);
  }
  if (whole.kind !== "struct") return undefined;
  const field = whole.offsets.findLastIndex((start) => start <= offset);
  return integerIn(constant.elements[field]!, offset - whole.offsets[field]!, type);
}

/** Whether a stored integer is this constant, or is computed from an input and so is taken to be free. */
export function canBe(stored: Value, wanted: bigint): boolean {
  if (stored.kind === "int") return BigInt.asUintN(stored.type.bits, stored.value - wanted) === 0n;
  const sources = new Set<Value>([stored]);
  for (const value of sources) {
    if (value.kind === "argument") return true;
    if (value.kind !== "instruction") continue;
    if (value.op === "load" || value.op === "call") return true;
    for (const operand of value.operands) sources.add(operand);
  }
  return false;
}

/** The name of the library function or intrinsic that an instruction calls, without `llvm.` and types. */
function libraryName(instruction: Instruction): string | undefined {
  const callee = instruction.op === "call" ? calledFunction(instruction) : undefined;
  return callee === undefined || callee.defined ? undefined : callee.name.replace(/^llvm\.|\..*/g, "");
}

export function isCalloc(value: Value): value is Instruction {
  return value.kind === "instruction" && libraryName(value) === "calloc";
}

/** `calloc`, `memset` with a constant, or a copy of a constant. Clang initialises local arrays with the last two. */
export function fillOf({ facts }: IrRegion, call: Instruction): Fill | undefined {
  const name = libraryName(call);
  const [, start, source, length] = call.operands;
  if (name === "calloc") return { start: call, length: undefined, integerAt: () => 0n };
  if (start === undefined || source === undefined || length === undefined) return undefined;
  if (name === "memset" && source.kind === "int") {
    const byte = BigInt.asUintN(8, source.value);
    return { start, length, integerAt: (_, type) => (byte * (256n ** type.storeSize - 1n)) / 255n };
  }
  const contents =
    name === "memcpy" && source.kind === "global" ? facts.effects.fixedContents(source) : undefined;
  if (contents === undefined) return undefined;
  return {
    start,
    length,
    integerAt: (offset, type) => (offset === undefined ? undefined : integerIn(contents, offset, type)),
  };
}
