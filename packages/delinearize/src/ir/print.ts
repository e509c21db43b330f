import { asWritten, formatInstruction, type Instruction, type IrFunction, type Loop } from "@x/ir";
import { type Expr, pointerBase, print } from "@x/scev";
import { ScalarEvolution } from "@x/scev/ir";
import { delinearizeAccesses, type MemoryInstruction } from "./accesses";

/**
 * The text of LLVM 22's `print<delinearization>` for a function as it is written: each access in a loop, on its own.
 * @param textOf An instruction's line, by default an approximation of it.
 */
export function printDelinearization(
  fn: IrFunction,
  textOf: (instruction: Instruction) => string = formatInstruction,
): string {
  const code = asWritten(fn);
  const evolution = new ScalarEvolution(code);
  const hopeful = new ScalarEvolution(code, { isInvariantLoad: () => true });
  const entries: string[] = [];
  for (const block of code.body.blocks) {
    const loop = code.loops.loopOf(block);
    for (const access of loop === undefined ? [] : block.instructions) {
      if (access.op !== "load" && access.op !== "store") continue;
      const pointer = evolution.expressionOf(access.operands[0], block)!;
      const offset = print(evolution.context.sub(pointer, pointerBase(pointer)));
      // A size that is loaded in the loop gives a shape too, but never a valid one: the memory may change.
      const shape = describe(evolution, access, loop!, true) ?? describe(hopeful, access, loop!, false);
      entries.push(
        `Inst:  ${textOf(access).trim()}\nAccessFunction: ${offset}\n${shape ?? "failed to delinearize"}\n`,
      );
    }
  }
  return `Printing analysis 'Delinearization' for function '${fn.name}':\n${entries.join("\n")}`;
}

function describe(
  evolution: ScalarEvolution,
  access: MemoryInstruction,
  loop: Loop,
  isSure: boolean,
): string | undefined {
  // A stride that changes in an outer loop is still a size for the loops inside that.
  let shape = delinearizeAccesses(evolution, [access]);
  if (shape.kind === "flat" || !shape.affine) {
    const inner = delinearizeAccesses(evolution, [access], loop);
    if (inner.kind === "shape" && (shape.kind === "flat" || inner.affine)) shape = inner;
  }
  if (shape.kind === "flat") return undefined;

  const { base } = evolution.addressOf(access.operands[0], access.block);
  const facts = evolution.factsAt(access.block);
  const brackets = (list: readonly Expr[]): string =>
    list.map((expr) => `[${print(facts.narrow(expr, base.width))}]`).join("");
  return [
    `Base offset: ${print(base)}`,
    `ArrayDecl[UnknownSize]${brackets(shape.sizes)} with elements of ${shape.elementSize} bytes.`,
    `ArrayRef${brackets(shape.subscripts[0]!)}`,
    `Delinearization validation: ${isSure && shape.exact && shape.inBounds.kind === "proved" ? "Succeeded" : "Failed"}`,
  ].join("\n");
}
