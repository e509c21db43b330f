import { type DominatorTree, valueDominates } from "../flow/dominators";
import type { Loop, LoopForest } from "../flow/loops";
import type { Block, Instruction, Value } from "../model/values";
import { intrinsicName, lifetimeMarker, stripCasts } from "../queries";

/**
 * The innermost loop that holds every start of an object's life, and at whose header it is never alive.
 * Lifetime markers bound that life; without them, the alloca and the `llvm.stackrestore` that frees it.
 */
export function findLifetimeLoop(
  alloca: Instruction,
  users: (value: Instruction) => readonly Instruction[],
  loops: LoopForest,
  dominators: DominatorTree,
): Loop | undefined {
  const direct = users(alloca);
  const markers = [...direct, ...direct.flatMap((user) => (stripCasts(user) === alloca ? users(user) : []))];
  const starts = markers.filter((user) => lifetimeMarker(user)?.kind === "start");
  if (starts.length > 0) {
    const ends = new Set(markers.filter((user) => lifetimeMarker(user)?.kind === "end"));
    return enclosingLoop(starts, (instruction) => ends.has(instruction), loops);
  }
  const isEarlierStack = (value: Value) =>
    value.kind === "instruction" &&
    intrinsicName(value) === "stacksave" &&
    valueDominates(dominators, value, alloca);
  return enclosingLoop(
    [alloca],
    (each) => intrinsicName(each) === "stackrestore" && each.operands.some(isEarlierStack),
    loops,
  );
}

function enclosingLoop(
  starts: readonly Instruction[],
  ends: (instruction: Instruction) => boolean,
  loops: LoopForest,
): Loop | undefined {
  let loop = loops.loopOf(starts[0]!.block);
  if (!loop) return undefined;
  const aliveOnEntry = new Set<Block>();
  for (const { block, id } of starts) {
    if (block.instructions.some((later) => later.id > id && ends(later))) continue;
    for (const next of block.successors) aliveOnEntry.add(next);
  }
  for (const block of aliveOnEntry) {
    if (!block.instructions.some(ends)) for (const next of block.successors) aliveOnEntry.add(next);
  }
  const fits = (candidate: Loop) =>
    !aliveOnEntry.has(candidate.header) && starts.every(({ block }) => candidate.contains(block));
  while (loop && !fits(loop)) loop = loop.parent;
  return loop;
}
