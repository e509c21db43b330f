import type { Instruction, Value } from "@x/ir";
import type { Frame } from "./frame";

/** What an access in an inlined function is based on, as far as `restrict` cares. */
export interface Basis {
  /** The call. */
  readonly frame: Frame;
  /** A parameter that is never assigned, or a variable. */
  readonly source: Value;
  readonly isRestricted: boolean;
}

/** Inlining loses the attributes of parameters, so this notes them with the loads and stores of a frame. */
export function findBases(frame: Frame): Map<Instruction, Basis> {
  const bases = new Map<Instruction, Basis>();
  if (!frame.fn.arguments.some(({ attributes }) => attributes.noalias)) return bases;
  const { sources } = frame.program;
  const instructions = frame.blocks.flatMap((block) => block.instructions);
  const parameters = new Map<Value, boolean>();
  for (const store of instructions) {
    const argument = store.op === "store" ? sources.get(store)?.operands[1] : undefined;
    if (argument?.kind === "argument")
      parameters.set(store.operands[0]!, argument.attributes.noalias === true);
  }
  for (const each of instructions) {
    const isFirstStore = each.op === "store" && sources.get(each)?.operands[1]?.kind === "argument";
    const isMarker = each.op === "call" || each.op === "bitcast";
    if (each.op !== "load" && !isFirstStore && !isMarker)
      for (const operand of each.operands) parameters.delete(operand);
  }
  for (const access of instructions.filter(({ op }) => op === "load" || op === "store")) {
    let pointer = access.operands[0]!;
    while ("op" in pointer && (pointer.op === "getelementptr" || pointer.op === "bitcast"))
      pointer = pointer.operands[0];
    const slot = pointer.kind === "instruction" && pointer.op === "load" ? pointer.operands[0] : undefined;
    if (slot !== undefined && parameters.has(slot))
      bases.set(access, { frame, source: slot, isRestricted: parameters.get(slot)! });
    else if (pointer.kind === "global") bases.set(access, { frame, source: pointer, isRestricted: false });
  }
  return bases;
}

/** Whether `restrict` promises that two accesses, one of them a write, touch different objects. */
export function arePromisedApart(a: Basis | undefined, b: Basis | undefined): boolean {
  return (
    a !== undefined && a.frame === b?.frame && a.source !== b.source && (a.isRestricted || b.isRestricted)
  );
}
