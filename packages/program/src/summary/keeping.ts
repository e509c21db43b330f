// Which pointers a function holds on to.
import type { FunctionEffects } from "@x/effects";
import { escapes, libraryEffect, libraryName } from "@x/effects/internal";
import { type Argument, type Instruction, isCall, terminator } from "@x/ir";
import { registersDestructor, sortedBy } from "./callbacks";
import type { FlowBuilder } from "./flow-builder";
import type { Behaviour, Keeping } from "./types";

/** Whether a copy of a pointer may outlive its uses in the function. */
export function keepingOf(root: Argument | Instruction, flow: FlowBuilder, countsReturns = true): Keeping {
  const { users } = flow.prepared;
  const through: [number, number][] = [];
  const isKept = escapes(
    root,
    (value) => (countsReturns ? users(value) : users(value).filter(({ op }) => op !== "ret")),
    (call, index) => {
      const { nocapture, byval } = call.argumentAttributes[index] ?? {};
      if (nocapture || byval !== undefined) return false;
      // `qsort` passes its array to both parameters of the comparison.
      if (sortedBy(call)) {
        if (index === 0) through.push([flow.callIndexOf(call)!, 0], [flow.callIndexOf(call)!, 1]);
        return false;
      }
      if (registersDestructor(call)) return true;
      const givesPointer = call.type.kind === "pointer" && users(call).length > 0;
      if (libraryName(call)?.includes("strto") || (givesPointer && flow.isLibraryCall(call))) return true;
      const site = flow.callIndexOf(call);
      if (site !== undefined) through.push([site, index]);
      return false;
    },
  );
  return isKept || through;
}

/** Set if all that the function returns is null or comes from calls, and leaves it in no other way. */
export function returnsNew(flow: FlowBuilder, effects: FunctionEffects): Behaviour["returnsNew"] {
  const { body } = flow.prepared;
  if (body.function.signature.result.kind !== "pointer") return undefined;
  const results = body.blocks.map(terminator).flatMap(({ op, operands }) => (op === "ret" ? operands : []));
  const sources = new Set(
    results.flatMap((result) => (result.kind === "null" ? [] : effects.objectsOf(result))),
  );
  const calls: number[] = [];
  const keeps: (readonly [number, number])[] = [];
  for (const { value } of sources) {
    const keeping = isCall(value) && keepingOf(value, flow, false);
    if (!isCall(value) || typeof keeping === "boolean") return undefined;
    keeps.push(...keeping);
    if (libraryEffect(value)?.allocates) continue;
    const call = flow.callIndexOf(value);
    if (call === undefined) return undefined;
    calls.push(call);
  }
  return sources.size === 0 ? undefined : { calls, keeps };
}
