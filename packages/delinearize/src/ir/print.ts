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
  const entries: string[] = [];
  for (const block of code.body.blocks) {
    const loop = code.loops.loopOf(block);
    for (const access of loop === undefined ? [] : block.instructions) {
      if (access.op !== "load" && access.op !== "store") continue;
      entries.push([`Inst:  ${textOf(access).trim()}`, ...describe(evolution, access, loop!), ""].join("\n"));
    }
  }
  return `Printing analysis 'Delinearization' for function '${fn.name}':${entries.map((entry) => `\n${entry}`).join("")}${entries.length === 0 ? "\n" : ""}`;
}

function describe(evolution: ScalarEvolution, access: MemoryInstruction, loop: Loop): string[] {
  const pointer = evolution.expressionOf(access.operands[0], access.block)!;
  const base = pointerBase(pointer);
  const first = `AccessFunction: ${print(evolution.context.sub(pointer, base))}`;
  // A stride that changes in an outer loop is still a size for the loops inside that.
  let shape = delinearizeAccesses(evolution, [access]);
  if (shape.kind === "flat" || !shape.affine) {
    const inner = delinearizeAccesses(evolution, [access], loop);
    if (inner.kind === "shape" && (shape.kind === "flat" || inner.affine)) shape = inner;
  }
  if (shape.kind === "flat") return [first, "failed to delinearize"];

  const facts = evolution.factsAt(access.block);
  const brackets = (list: readonly Expr[]): string =>
    list.map((expr) => `[${print(facts.narrow(expr, base.width))}]`).join("");
  return [
    first,
    `Base offset: ${print(base)}`,
    `ArrayDecl[UnknownSize]${brackets(shape.sizes)} with elements of ${shape.elementSize} bytes.`,
    `ArrayRef${brackets(shape.subscripts[0]!)}`,
    `Delinearization validation: ${shape.exact && shape.inBounds.kind === "proved" ? "Succeeded" : "Failed"}`,
  ];
}
