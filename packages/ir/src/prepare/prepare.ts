import type { Call } from "../model/operations";
import type { Body, InstructionOf, IrFunction, Value } from "../model/values";
import { calledFunction } from "../queries";
import { amend, type BodyEditor } from "./amendments";
import { copyBody } from "./copy";
import type { Draft } from "./draft";
import { describeWritten, finishDraft } from "./finish";
import { inlineCalls } from "./inline";
import { normaliseLoops } from "./loop-form";
import type { Prepared } from "./prepared";
import { promoteScalars, simplify } from "./simplify";
import { isInlineByNature, Templates } from "./templates";
import { threadCleanups } from "./thread-cleanups";

/** Options of {@link prepareForAnalysis}. */
export interface PrepareOptions {
  /**
   * Inline small callees into a function that has loops. True by default. `"loop-free"` leaves every call that leads
   * to a loop, and inlines into a function without loops too.
   */
  readonly inline?: boolean | "loop-free";
  /** Has the last word on the body, before its loops are found. */
  edit?(editor: BodyEditor): void;
}

function writtenBody(fn: IrFunction): Body {
  const body = fn.body();
  if (!body) throw new Error(`@${fn.name} has no body`);
  return body;
}

/**
 * A copy of a defined function in the form that analyses want: clang's cleanup switches threaded, small callees
 * inlined, small structs split, locals promoted, and each loop with one preheader and one latch.
 * No loop is rotated, merged or unrolled, and the body as written is left untouched.
 */
export function prepareForAnalysis(fn: IrFunction, { inline = true, edit }: PrepareOptions = {}): Prepared {
  const draft = copyBody(writtenBody(fn));
  threadCleanups(draft);
  promoteScalars(draft);
  const hasLoops = draft.writtenLoops.loops.length > 0;
  let hasInlinedLoops = false;
  if (inline === "loop-free" || (inline && hasLoops)) {
    const templates = new Templates();
    inlineCalls(draft, (call) => {
      const template = !hasLoops || mattersToLoops(draft, call) ? templates.forCall(call) : undefined;
      if (template?.hasLoops && inline === "loop-free") return undefined;
      hasInlinedLoops ||= template?.hasLoops === true;
      return template;
    });
  }
  simplify(draft, false);
  if (edit) amend(draft, hasInlinedLoops, edit);
  return finishDraft(draft, normaliseLoops(draft));
}

/** Calls in loops matter. So do those that make C++'s iterators and views, or that keep a local in memory. */
function mattersToLoops(draft: Draft, call: InstructionOf<Call>): boolean {
  const callee = calledFunction(call);
  if (!callee?.defined) return false;
  const isLocal = (value: Value) => value.kind === "instruction" && value.op === "alloca";
  return (
    draft.writtenLoops.loopOf(draft.home(call.block)) !== undefined ||
    isInlineByNature(callee) ||
    call.operands.some(isLocal)
  );
}

/** A copy of a defined function with its scalar locals promoted, and one preheader and one latch for each loop. */
export function promoteLocals(fn: IrFunction): Prepared {
  const draft = copyBody(writtenBody(fn));
  promoteScalars(draft);
  return finishDraft(draft, normaliseLoops(draft));
}

/** The body of a defined function exactly as it was written, with its dominators, loops and names. */
export function asWritten(fn: IrFunction): Prepared {
  return describeWritten(writtenBody(fn));
}
