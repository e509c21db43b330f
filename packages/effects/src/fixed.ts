import type { Body, GlobalVariable, Instruction, Module, Value } from "@x/ir";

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
