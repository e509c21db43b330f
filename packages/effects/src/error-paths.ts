import {
  type Block,
  type Call,
  calledFunction,
  type InstructionOf,
  type IrFunction,
  intrinsicName,
  isCall,
  terminator,
} from "@x/ir";
import { endsProcess, isMessage } from "./exits";
import type { FunctionEffects } from "./function-effects";

/** Helpers such as `die` are followed this deep. */
const MAX_CALL_DEPTH = 3;
/** The most blocks on one path. */
const MAX_LENGTH = 40;

/** What follows a loop is reached by its own test, or by a `break`, even if the process then fails. */
const AFTER_A_LOOP = /^(for|while)\.(end|cond\.cleanup)/;

function onlyPrints(call: InstructionOf<Call>, depth: number): boolean {
  if (isMessage(call) || /^(lifetime|dbg)\./.test(intrinsicName(call) ?? "")) return true;
  const blocks = definitionOf(call, depth)?.body()?.blocks;
  const calls = blocks?.flatMap(({ instructions }) => instructions.filter(isCall));
  return calls?.every((each) => onlyPrints(each, depth + 1)) ?? false;
}

function definitionOf(call: InstructionOf<Call>, depth: number): IrFunction | undefined {
  const callee = calledFunction(call);
  return depth < MAX_CALL_DEPTH && callee?.defined && !callee.interposable ? callee : undefined;
}

/** Finds the blocks from which every path ends the process with an error, as `assert` does, at most printing a message first. */
export class ErrorPaths {
  readonly #known = new Map<Block, boolean>();
  #length = 0;

  constructor(readonly effects: FunctionEffects) {}

  readonly has = (block: Block): boolean => this.#leadsToError(block, 0);

  #leadsToError(block: Block, depth: number): boolean {
    let result = this.#known.get(block);
    if (result === undefined) {
      // A cycle may never be left.
      this.#known.set(block, false);
      result = ++this.#length < MAX_LENGTH && this.#search(block, depth);
      this.#length--;
      this.#known.set(block, result);
    }
    return result;
  }

  #search(block: Block, depth: number): boolean {
    if (depth === 0 && AFTER_A_LOOP.test(block.name)) return false;
    for (const call of block.instructions.filter(isCall)) {
      if (endsProcess(call)) return true;
      const callee = definitionOf(call, depth);
      if (callee !== undefined && this.#leadsToError(callee.body()!.blocks[0]!, depth + 1)) return true;
      const isHarmless = depth === 0 && this.effects.obstacleOf(call) === undefined;
      if (!isHarmless && !onlyPrints(call, depth)) return false;
    }
    // Printing is taken not to throw.
    const successors = terminator(block).op === "invoke" ? block.successors.slice(0, 1) : block.successors;
    return successors.length > 0 && successors.every((next) => this.#leadsToError(next, depth));
  }
}
