import { findLoops, type LoopForest } from "../flow/loops";
import type { Body, Instruction, Value } from "../model/values";
import { filled } from "../tables";
import { Draft, rebind } from "./draft";
import { sourceVariable, undescribedVariable } from "./locals";
import { type Declarations, sinkIntoScopes } from "./scopes";

const noLoops: LoopForest = { loops: [], roots: [], irreducible: [], loopOf: () => undefined };

/** Starts a draft from a body as written, without its unreachable blocks and its pointer-to-pointer casts. */
export function copyBody(written: Body): Draft {
  const fn = written.function;
  const draft = new Draft(fn, fn.mayHaveLoops() ? findLoops(written) : noLoops);
  const blocks = written.blocks.map((block) =>
    draft.addBlock(block.name, block.irLine, undefined, { source: block, home: block }),
  );
  for (const block of written.blocks)
    blocks[block.id]!.successors = block.successors.map(({ id }) => blocks[id]!);
  draft.refresh();

  const copies = filled<Value | undefined>(written.valueCount, undefined);
  const copyOf = (value: Value): Value => {
    if (value.kind === "instruction") return copies[value.id] ?? { kind: "undef", type: value.type };
    return value.kind === "expression" && isIdleCast(value) ? copyOf(value.operands[0]!) : value;
  };
  const copyOperands = ({ operands }: Instruction) => {
    for (let k = 0; k < operands.length; k++) operands[k] = copyOf(operands[k]!);
  };
  const phis: (Instruction & { op: "phi" })[] = [];
  const allocas: Instruction[] = [];
  for (const block of draft.body.blocks) {
    for (const instruction of draft.home(block).instructions) {
      if (isIdleCast(instruction)) {
        copies[instruction.id] = copyOf(instruction.operands[0]!);
        continue;
      }
      const copy = draft.copy(instruction, block, instruction, 0);
      if (copy.op === "phi") phis.push(copy);
      else copyOperands(copy);
      if (copy.op === "alloca") allocas.push(copy);
      copies[instruction.id] = copy;
      block.instructions.push(copy);
    }
  }
  for (const phi of phis) {
    copyOperands(phi);
    for (let k = 0; k < phi.incoming.length; k++) phi.incoming[k] = blocks[phi.incoming[k]!.id]!;
  }
  if (draft.body.blocks.length < blocks.length) draft.refresh();

  const declarations: Declarations = new Map();
  for (const block of draft.body.blocks) {
    block.bindings = draft.home(block).bindings;
    rebind(block, copyOf);
    for (const binding of block.bindings) {
      const { kind, value, variable, position } = binding;
      if (kind !== "address" || (value.kind !== "instruction" && value.kind !== "argument")) continue;
      draft.locals[value.id] ??= sourceVariable(variable, position);
      if (value.kind === "instruction")
        declarations.set(value, declarations.has(value) ? undefined : [block, binding]);
    }
  }
  for (const alloca of allocas)
    draft.locals[alloca.id] ??= undescribedVariable(alloca.name, declarations.size > 0);
  if (allocas.length > 0 && draft.writtenLoops.loops.length > 0) sinkIntoScopes(draft, allocas, declarations);
  return draft;
}

function isIdleCast(value: Value & { kind: "instruction" | "expression" }): boolean {
  return value.op === "bitcast" && value.type === value.operands[0].type;
}
