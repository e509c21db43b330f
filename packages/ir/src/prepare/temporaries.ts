import { declareFunction, plainCall } from "../builder";
import { intConstant } from "../create";
import type { FunctionAttributes } from "../model/attributes";
import type { Instruction, Value } from "../model/values";
import { type Draft, Mark } from "./draft";
import { Variable } from "./locals";

const copyAttributes: FunctionAttributes = {
  memory: { argument: "readwrite", inaccessible: "none", errno: "none", other: "none" },
  flags: new Set(["nounwind", "willreturn"]),
};

/** An alloca whose life starts where `model` runs. The caller adds it there. */
export function makeTemporary(draft: Draft, model: Instruction, bytes: bigint, name: string): Instruction {
  const { layout } = draft.body.function.module;
  const count = intConstant(layout.int(32), 1);
  const allocated = layout.array(layout.int(8), bytes);
  const alloca = draft.derive(
    model,
    { op: "alloca", operands: [count], allocated, align: 64 },
    layout.pointer(),
    name,
  );
  draft.marks[alloca.id] = Mark.inlined | Mark.scoped;
  draft.locals[alloca.id] = new Variable(name, undefined, model.position, true, true);
  return alloca;
}

/** A `memcpy` that does part of the work of `model`. The caller adds it to a block. */
export function makeCopy(
  draft: Draft,
  model: Instruction,
  to: Value,
  from: Value,
  bytes: bigint,
): Instruction {
  const { module } = draft.body.function;
  const { layout } = module;
  const args = [to, from, intConstant(layout.int(64), bytes), intConstant(layout.int(1), 0)];
  const signature = layout.function(
    layout.void,
    args.map(({ type }) => type),
  );
  const memcpy = declareFunction(module, "llvm.memcpy.p0.p0.i64", signature, copyAttributes);
  return draft.derive(model, plainCall(memcpy, args), layout.void);
}
