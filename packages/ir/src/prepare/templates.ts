import type { Call } from "../model/operations";
import type { Body, Instruction, InstructionOf, IrFunction } from "../model/values";
import { calledFunction, terminator } from "../queries";
import { copyBody } from "./copy";
import { Mark } from "./draft";
import { inlineCalls, type Template } from "./inline";
import { promoteScalars, simplify } from "./simplify";
import { singleExit } from "./single-exit";
import { threadCleanups } from "./thread-cleanups";

/** The limits on a callee: its instructions as written and once simplified, and the depth of its own calls. */
const MAX_WRITTEN_SIZE = 400;
const MAX_SIZE = 120;
const MAX_HEIGHT = 24;

/** Intrinsics that look at the frame of the function that calls them. */
const frameIntrinsic =
  /^llvm\.(frameaddress|returnaddress|addressofreturnaddress|local(escape|recover)|sponentry|coro|eh\.sjlj)/;

/** A template depends only on its function, so all callers share it. */
const cache = new WeakMap<IrFunction, Template | undefined>();

/** Whether a function is what C++ calls inline, so that its source assumes that calls to it cost nothing. */
export function isInlineByNature(fn: IrFunction): boolean {
  return (
    fn.linkage.endsWith("_odr") ||
    fn.attributes.flags.has("inlinehint") ||
    fn.attributes.flags.has("alwaysinline")
  );
}

/**
 * Decides which callees can be inlined: the small ones that, with their own callees inlined, call no other
 * defined function that returns. Recursive functions are never among them.
 */
export class Templates {
  private readonly active = new Set<IrFunction>();
  /** The chain of calls is too long for its first function, which says nothing about the others. */
  private tooDeep = false;

  forCall(call: InstructionOf<Call>): Template | undefined {
    const fn = calledFunction(call);
    if (!fn?.defined || this.active.has(fn) || this.tooDeep) return undefined;
    if (cache.has(fn)) return cache.get(fn);
    this.tooDeep = this.active.size > MAX_HEIGHT;
    this.active.add(fn);
    const template = this.tooDeep ? undefined : this.build(fn);
    this.active.delete(fn);
    if (!this.tooDeep) {
      cache.set(fn, template);
      return template;
    }
    if (this.active.size === 0) {
      cache.set(fn, undefined);
      this.tooDeep = false;
    }
    return undefined;
  }

  private build(fn: IrFunction): Template | undefined {
    if (fn.interposable || fn.signature.variadic || fn.attributes.flags.has("returns_twice"))
      return undefined;
    if (!this.isPromising(fn)) return undefined;
    const written = fn.body()!;
    if (written.valueCount > MAX_WRITTEN_SIZE || !hasFixedFrame(written)) return undefined;
    const draft = copyBody(written);
    threadCleanups(draft);
    promoteScalars(draft);
    let height = 0;
    let hasLoops = draft.writtenLoops.loops.length > 0;
    inlineCalls(draft, (call) => {
      const template = this.forCall(call);
      height = Math.max(height, template ? template.height + 1 : 0);
      hasLoops ||= template?.hasLoops === true;
      return template;
    });
    simplify(draft, true);
    for (const block of draft.body.blocks) {
      block.instructions = block.instructions.filter((instruction) => !draft.is(instruction, Mark.ghost));
    }
    const exit = singleExit(draft);
    const instructions = draft.body.blocks.flatMap((block) => block.instructions);
    if (!exit || height > MAX_HEIGHT || instructions.length > MAX_SIZE || !instructions.every(canBeInlined))
      return undefined;
    const mayUnwind = instructions.some((each) =>
      each.op === "call"
        ? !each.attributes.flags.has("nounwind")
        : each.op === "opaque" && each.opcode === "call",
    );
    return { draft, exit, size: instructions.length, mayUnwind, hasLoops, height };
  }

  /** Spares the work on a body that is sure to be refused. In C++, calls that can't be inlined often prove dead. */
  private isPromising(fn: IrFunction): boolean {
    if (isInlineByNature(fn)) return true;
    for (const call of fn.calls()) if (!mayStay(call) && !this.forCall(call)) return false;
    return true;
  }
}

function hasFixedFrame({ blocks }: Body): boolean {
  return blocks.every(({ id, instructions }) =>
    instructions.every(({ op, operands }) => op !== "alloca" || (id === 0 && operands[0].kind === "int")),
  );
}

/** Whether a call may remain in an inlined body. */
function mayStay(call: InstructionOf<Call>): boolean {
  const callee = calledFunction(call);
  const { flags } = call.attributes;
  if (!callee || flags.has("returns_twice") || frameIntrinsic.test(callee.name)) return false;
  return !callee.defined || flags.has("noreturn");
}

function canBeInlined(instruction: Instruction): boolean {
  if (instruction.op === "call") return mayStay(instruction);
  if (instruction.op === "opaque")
    return instruction !== terminator(instruction.block) && instruction.opcode !== "alloca";
  return instruction.op !== "invoke";
}
