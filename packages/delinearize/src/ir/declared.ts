import type { Value } from "@x/ir";

/**
 * The sizes that the types of a pointer's `getelementptr`s declare, for all dimensions but the outermost. A
 * struct counts as a row of elements. The types bind nobody: `inbounds` bounds only the whole allocation.
 */
export function declaredSizes(pointer: Value, elementSize: bigint): bigint[] {
  const strides = new Set([elementSize]);
  for (let value = pointer; value.kind === "instruction" || value.kind === "expression"; ) {
    if (value.op !== "getelementptr" && value.op !== "bitcast") break;
    for (const [position, step] of (value.op === "getelementptr" ? value.steps : []).entries()) {
      const index = value.operands[position + 1]!;
      const staysPut = position === 0 && index.kind === "int" && index.value === 0n;
      if (step.kind === "index" && step.stride > elementSize && !staysPut) strides.add(step.stride);
    }
    value = value.operands[0]!;
  }
  const sizes: bigint[] = [];
  let row = elementSize;
  for (const stride of [...strides].sort((a, b) => Number(a - b)).slice(1)) {
    if (stride % row !== 0n) continue;
    sizes.unshift(stride / row);
    row = stride;
  }
  return sizes;
}
