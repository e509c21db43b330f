import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { DebugType, Value } from "@x/ir";

/**
 * The byte strides of a variable-length array's dimensions, outermost first; empty if they are not found.
 * Debug types don't hold them, but clang indexes such a dimension by `index * length`, with the length second.
 */
export function variableStrides(
  { accesses, domains }: IrRegion,
  base: Polynomial,
  type: DebugType | undefined,
): Polynomial[] {
  let element = type?.kind === "pointer" ? type.pointee : type?.kind === "array" ? type.element : undefined;
  let count = 0;
  for (; element?.kind === "array" && !element.bytes; element = element.element) count++;
  for (const { effect, instruction } of count === 0
    ? []
    : accesses.filter((access) => access.base.equals(base))) {
    const strides: Polynomial[] = [];
    let pointer: Value = effect!.pointer;
    for (; pointer.kind === "instruction" && pointer.op === "getelementptr"; pointer = pointer.operands[0]) {
      const [step] = pointer.steps;
      const index = pointer.operands[1];
      const isScaled =
        index?.kind === "instruction" && index.op === "mul" && index.position === pointer.position;
      if (isScaled && step?.kind === "index") {
        strides.unshift(
          domains.values.integer(index.operands[1]!, "signed", instruction.block).times(step.stride),
        );
      }
    }
    if (strides.length === count) return strides;
  }
  return [];
}
