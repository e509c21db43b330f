// Every block of a construct must lead to its end, as those of a loop over threads must. Two kinds of path don't: those
// that end the process, and loops that never end.

import { isDeadEnd } from "@x/domain/ir";
import {
  type Block,
  calledFunction,
  copyInstruction,
  createInstruction,
  findLoops,
  type Instruction,
  type IrFunction,
  isCall,
  terminator,
  type Value,
} from "@x/ir";
import { enclosing } from "./constructs";
import { type Extent, isMarker } from "./extents";
import { calleeName, type Frame } from "./frame";
import { Cursor, renameIncoming } from "./program";

/** Library routines that end the process, and read nothing that the program writes. */
const ENDS_PROCESS =
  /^(_?[eE]xit|quick_exit|abort|__assert(_fail|_rtn)?|__stack_chk_fail|llvm\.(ubsan)?trap|__clang_call_terminate|_ZSt9terminatev|_ZN?St.*__throw_\w+|_FortranA(StopStatement\w*|ReportFatalUserError|Exit|Abort))$/;

/** What closing paths needs to know of the translation unit. */
export interface EndingRules {
  isSystem(fn: IrFunction): boolean;
  neverReturns(fn: IrFunction): boolean;
}

/**
 * `if (c) { work; exit(1); }` becomes `if (c) work; if (c) unreachable;`, so that the work is checked, and what follows
 * still knows that `c` is false. A loop that never ends may end after any iteration.
 */
export function closePaths(frame: Frame, extents: readonly Extent[], rules: EndingRules): void {
  const isInTeam = enclosing(frame.context, "team") !== undefined;
  const innermost = new Map<Block, Extent>();
  for (const extent of extents) for (const block of extent.blocks) innermost.set(block, extent);
  const inside = frame
    .ordered()
    .filter((block) => (isInTeam || innermost.has(block)) && !block.instructions.some(isMarker));
  const doomed = new Set<Block>();
  for (const block of inside.toReversed()) {
    cutAfterLastCall(frame, block, rules);
    const isDoomed = (next: Block) => doomed.has(next) && innermost.get(next) === innermost.get(block);
    if (block.successors.length > 0 ? block.successors.every(isDoomed) : terminator(block).op !== "ret")
      doomed.add(block);
  }
  // A function that never returns is called only from the work of another, which goes on after the call.
  if (doomed.has(frame.blocks[0]!)) {
    for (const block of doomed)
      if (block.successors.length === 0) endOf(frame, block).add({ op: "ret", operands: [] });
    return;
  }
  // A library reports its own errors safely.
  for (const block of rules.isSystem(frame.fn) ? [] : inside.filter((each) => !doomed.has(each))) {
    const extent = innermost.get(block);
    const fatal = block.successors.filter((next) => doomed.has(next) && innermost.get(next) === extent);
    const added = detour(frame, block, fatal);
    for (let each = extent; each !== undefined; each = each.parent) each.blocks.push(...added);
    for (const each of extent === undefined ? [] : added) innermost.set(each, extent!);
  }
  for (const block of doomed) {
    block.instructions = [];
    block.successors = [];
    block.bindings = [];
    new Cursor(frame.program, block, undefined).add({ op: "unreachable", operands: [] });
  }
  if (extents.length > 0) endLoops(frame, innermost);
}

/** A function of the program's own may never return without saying so. */
function cutAfterLastCall(frame: Frame, block: Block, rules: EndingRules): void {
  const at = block.instructions.findIndex((each) => {
    const callee = isCall(each) ? calledFunction(each) : undefined;
    return callee !== undefined && rules.neverReturns(callee);
  });
  if (at < 0) return;
  block.instructions.length = at + 1;
  block.successors = [];
  new Cursor(frame.program, block, undefined).add({ op: "unreachable", operands: [] });
}

function endsProcess(instruction: Instruction): boolean {
  return ENDS_PROCESS.test(calleeName(instruction) ?? "");
}

/** Takes away what ends the process at the end of a block, and gives a cursor there. */
function endOf(frame: Frame, block: Block): Cursor {
  const { position } = block.instructions.pop()!;
  block.instructions = block.instructions.filter((each) => !endsProcess(each));
  return new Cursor(frame.program, block, position);
}

/** Before a block's branch, runs a copy of the paths that start at its `fatal` successors. Returns the new blocks. */
function detour(frame: Frame, from: Block, fatal: readonly Block[]): Block[] {
  const paths = new Set(fatal);
  for (const block of paths) for (const next of block.successors) paths.add(next);
  const isWork = (each: Instruction) => /^(load|store|call|opaque)$/.test(each.op) && !endsProcess(each);
  if (![...paths].some(({ instructions }) => instructions.some(isWork))) return [];
  const rest = frame.block(from.name, frame.context);
  const copies = copyBlocks(frame, paths);
  for (const copy of copies.values()) if (copy.successors.length === 0) endOf(frame, copy).jump(rest);
  const branch = from.instructions.pop()!;
  const { name, type, flags, position, irLine } = branch;
  // Only the second branch is a loop's back edge.
  from.instructions.push(
    branch.op === "br"
      ? createInstruction(
          { op: "br", operands: [...branch.operands], loop: undefined },
          name,
          type,
          flags,
          from,
          position,
          irLine,
        )
      : copyInstruction(branch, from, position, irLine),
  );
  branch.block = rest;
  rest.instructions = [branch];
  rest.successors = from.successors;
  for (const next of rest.successors) renameIncoming(next, from, rest);
  from.successors = rest.successors.map((next) => copies.get(next) ?? rest);
  return [rest, ...copies.values()];
}

/** Precondition: their successors are among them. */
function copyBlocks(frame: Frame, blocks: ReadonlySet<Block>): Map<Block, Block> {
  const { sources } = frame.program;
  const copies = new Map([...blocks].map((block) => [block, frame.block(block.name, frame.context)]));
  const values = new Map<Value, Instruction>();
  for (const [block, copy] of copies) {
    copy.successors = block.successors.map((next) => copies.get(next)!);
    copy.instructions = block.instructions.map((each) =>
      copyInstruction(each, copy, each.position, each.irLine),
    );
    block.instructions.forEach((each, at) => {
      values.set(each, copy.instructions[at]!);
      if (sources.has(each)) sources.set(copy.instructions[at]!, sources.get(each)!);
    });
  }
  for (const copy of values.values()) {
    const { operands } = copy;
    for (let at = 0; at < operands.length; at++) operands[at] = values.get(operands[at]!) ?? operands[at]!;
    if (copy.op === "phi")
      copy.incoming.splice(0, Infinity, ...copy.incoming.map((each) => copies.get(each) ?? each));
  }
  return copies;
}

function endLoops(frame: Frame, innermost: ReadonlyMap<Block, Extent>): void {
  for (const { exits, latches, header } of findLoops(frame.body()).loops) {
    const latch = latches.find(({ successors }) => successors.length === 1);
    const next = innermost.get(header)?.next;
    if (latch === undefined || next === undefined || exits.some(({ to }) => !isDeadEnd(to))) continue;
    const jump = latch.instructions.pop()!;
    const cursor = new Cursor(frame.program, latch, jump.position);
    const goesOn = cursor.call({ kind: "opaque" }, [], { type: frame.program.layout.int(1) });
    cursor.branch(goesOn, header, next, jump.op === "br" ? jump.loop : undefined);
  }
}
