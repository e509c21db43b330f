import type { Body, Constant, GlobalVariable, Instruction, Module, Type, Value } from "@x/ir";

/** Whether a body uses the address of a global for anything but to load from it. */
function mayWrite({ blocks }: Body, global: GlobalVariable): boolean {
  const isAddress = (value: Value): boolean =>
    value === global ||
    (value.kind === "expression" && value.operands.some(isAddress)) ||
    (value.kind === "aggregate" && value.elements.some(isAddress)) ||
    (value.kind === "instruction" && isStep(value) && isAddress(value.operands[0]!));
  const isStep = ({ op }: Instruction): boolean => op === "getelementptr" || op === "bitcast";
  return blocks.some(({ instructions }) =>
    instructions.some((user) => user.op !== "load" && !isStep(user) && user.operands.some(isAddress)),
  );
}

/** Whether a global keeps its initial value: it is constant, or is `static` and its module only reads it. */
export function isFixed(module: Module, global: GlobalVariable): boolean {
  if (!global.defined || global.interposable) return false;
  if (global.constant) return true;
  if (global.linkage !== "internal" && global.linkage !== "private") return false;
  for (const user of module.mayMention(global))
    if (user.kind !== "function" || (user.defined && mayWrite(user.body()!, global))) return false;
  return true;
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
