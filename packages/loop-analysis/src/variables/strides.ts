import type { Polynomial } from "@x/base";
import { type IrRegion, type Subscript, stepsTo } from "@x/dependence/ir";
import type { DebugType, Instruction, Value } from "@x/ir";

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

/** How many accesses are tried as guides. */
const MAX_GUIDES = 3;

/**
 * The subscripts of some addresses in a Fortran object, from which those of another follow. The likeliest come first.
 * @param load Reads the bytes in question, if any is known to.
 */
export function guidesFor(
  { accesses, domains }: IrRegion,
  base: Polynomial,
  offset: Polynomial,
  load: Instruction | undefined,
): Subscript[][] {
  const own = accesses.filter((access) => access.effect !== undefined && access.base.equals(base));
  const same = own.find((access) => access.offset.equals(offset));
  const addresses = [...(same ? [same] : []), ...own.slice(0, MAX_GUIDES)].map(
    ({ effect, instruction }) => [effect!.pointer, instruction.block] as const,
  );
  if (load !== undefined) addresses.unshift([load.operands[0]!, load.block]);
  const guides = addresses.map(([pointer, block]) => {
    const subscripts: Subscript[] = [];
    for (const step of stepsTo(domains, pointer, block).steps) {
      if (typeof step !== "object" || step.dimension.kind === "rest") continue;
      // A section is indexed again, from its own start.
      const at = subscripts.findIndex(({ stride }) => stride.equals(step.stride));
      if (at < 0) subscripts.push(step);
      else subscripts[at] = { ...subscripts[at]!, index: subscripts[at]!.index.plus(step.index) };
    }
    return subscripts;
  });
  // Where the declared strides are constants, they tell more than another element's subscripts.
  const exact = Number(load !== undefined) + Number(same !== undefined);
  return [...guides.slice(0, exact), [], ...guides.slice(exact)];
}
