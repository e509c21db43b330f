import type { Call, Operation } from "../model/operations";
import type { Type } from "../model/types";
import type { Instruction, InstructionOf, Value } from "../model/values";
import { type Draft, Mark, type Rewrites } from "./draft";

/** A body that is inlined and promoted but not yet numbered, and the changes that can still be made to it. */
export interface BodyEditor {
  /** Its instructions before any change. Two preparations of one function list theirs in the same order. */
  readonly instructions: readonly Instruction[];
  /** Whether a callee with loops was inlined. */
  readonly hasInlinedLoops: boolean;
  /** Whether an instruction runs in one of the function's own loops. */
  isInLoop(instruction: Instruction): boolean;
  /** Adds an instruction just before one of {@link BodyEditor.instructions}, after those added there so far. */
  insertBefore(anchor: Instruction, operation: Operation, type: Type, flags?: number): Instruction;
  /** Makes the users of an instruction use another value. The instruction stays. */
  replaceUses(instruction: Instruction, value: Value): void;
  /** Turns an `invoke` that cannot unwind into a call and a jump, and returns the call. */
  dropUnwindEdge(invoke: InstructionOf<Call>): InstructionOf<Call>;
}

/** Lets `edit` change a draft, and applies its changes. */
export function amend(draft: Draft, hasInlinedLoops: boolean, edit: (editor: BodyEditor) => void): void {
  const rewrites: Rewrites = new Map();
  const replacing = (anchor: Instruction): Instruction[] => {
    if (!rewrites.has(anchor)) rewrites.set(anchor, [anchor]);
    return rewrites.get(anchor)!;
  };
  const calls: InstructionOf<Call>[] = [];
  edit({
    instructions: draft.body.blocks.flatMap((block) =>
      block.instructions.filter((instruction) => !draft.is(instruction, Mark.ghost)),
    ),
    hasInlinedLoops,
    isInLoop: ({ block }) => draft.writtenLoops.loopOf(draft.home(block)) !== undefined,
    insertBefore(anchor, operation, type, flags) {
      const added = draft.derive(anchor, operation, type, "section", flags);
      replacing(anchor).splice(-1, 0, added);
      return added;
    },
    replaceUses: (instruction, value) => draft.replace(instruction, value),
    dropUnwindEdge(invoke) {
      const { operands, attributes, argumentAttributes, resultAttributes } = invoke;
      const operation = { op: "call", operands, attributes, argumentAttributes, resultAttributes } as const;
      const call = draft.derive(invoke, operation, invoke.type) as InstructionOf<Call>;
      replacing(invoke).splice(-1, 1, call);
      draft.replace(invoke, call);
      calls.push(call);
      return call;
    },
  });
  draft.rewrite(rewrites);
  for (const call of calls) draft.jump(call.block, call.block.successors[0]!, call);
  if (calls.length > 0) draft.refresh();
}
