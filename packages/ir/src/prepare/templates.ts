import type { Call } from "../model/operations";
import type { Block, Body, Instruction, InstructionOf, IrFunction } from "../model/values";
import { calledFunction, terminator } from "../queries";
import { copyBody } from "./copy";
import { type Draft, Mark } from "./draft";
import { mergeChains } from "./fold";
import { inlineCalls, type Template } from "./inline";
import { promoteScalars, simplify } from "./simplify";
import { threadCleanups } from "./thread-cleanups";

/** The limits on a callee: its instructions as written and once simplified, and the depth of its own calls. */
const maxWrittenSize = 400;
const maxSize = 120;
const maxHeight = 24;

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
    this.tooDeep = this.active.size > maxHeight;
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
    const written = fn.body()!;
    if (written.valueCount > maxWrittenSize || !this.isPromising(written)) return undefined;
    const draft = copyBody(written);
    threadCleanups(draft);
    promoteScalars(draft);
    let height = 0;
    inlineCalls(draft, (call) => {
      const template = this.forCall(call);
      height = Math.max(height, template ? template.height + 1 : 0);
      return template;
    });
    simplify(draft, true);
    for (const block of draft.body.blocks) {
      block.instructions = block.instructions.filter((instruction) => !draft.is(instruction, Mark.ghost));
    }
    const exit = singleExit(draft);
    const instructions = draft.body.blocks.flatMap((block) => block.instructions);
    if (!exit || height > maxHeight || instructions.length > maxSize || !instructions.every(canBeInlined))
      return undefined;
    const mayUnwind = instructions.some((each) =>
      each.op === "call"
        ? !each.attributes.flags.has("nounwind")
        : each.op === "opaque" && each.opcode === "call",
    );
    return { draft, exit, size: instructions.length, mayUnwind, height };
  }

  /** Spares the work on a body that is sure to be refused. In C++, calls that can't be inlined often prove dead. */
  private isPromising(written: Body): boolean {
    const forgiving = isInlineByNature(written.function);
    return written.blocks.every((block) =>
      block.instructions.every((instruction) => {
        if (instruction.op === "alloca") return block.id === 0 && instruction.operands[0].kind === "int";
        if (forgiving || (instruction.op !== "call" && instruction.op !== "invoke")) return true;
        return mayStay(instruction) || this.forCall(instruction) !== undefined;
      }),
    );
  }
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

/** Makes all returns one, merges straight-line blocks, and gives the block that returns, if any does. */
function singleExit(draft: Draft): Block | undefined {
  const returning = () => draft.body.blocks.filter((block) => terminator(block).op === "ret");
  const exits = returning();
  if (exits.length > 1) {
    const model = terminator(exits[0]!);
    const exit = draft.addBlockLike(model.block, "return");
    const ret = draft.copy(model, exit, undefined, 0);
    if (model.operands[0]) {
      const result = draft.phi(exit, model.operands[0].type, "result");
      for (const block of exits) {
        result.incoming.push(block);
        result.operands.push(terminator(block).operands[0]!);
      }
      exit.instructions.push(result);
      ret.operands[0] = result;
    }
    exit.instructions.push(ret);
    for (const block of exits) draft.decide(block, exit, undefined);
    draft.refresh();
  }
  mergeChains(draft);
  return returning()[0];
}
