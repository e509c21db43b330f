import { isDeadEnd } from "@x/domain/ir";
import { type Block, type Loop, type Prepared, postDominatorTree, terminator, type Value } from "@x/ir";

/**
 * For each block of a region, what decides whether it runs within one iteration: the conditions of the branches
 * between which and their post-dominators it lies, and the loops that it follows only by some of their exits.
 */
export function findGuards({ body, loops }: Prepared, root: Loop): Map<Block, (Value | Loop)[]> {
  const after = postDominatorTree(body);
  const guards = new Map<Block, (Value | Loop)[]>();
  const mark = (branch: Block, starts: readonly Block[], guard: Value | Loop): void => {
    const reached = new Set(starts);
    for (const next of reached) {
      const loop = loops.loopOf(next);
      const goesRound = loop?.header === next && loop.contains(branch);
      if (next === after.parent(branch) || goesRound || !root.contains(next)) continue;
      guards.set(next, [...(guards.get(next) ?? []), guard]);
      for (const further of next.successors) reached.add(further);
    }
  };
  for (const block of root.blocks) {
    const loop = loops.loopOf(block)!;
    const ways = [...new Set(block.successors)].filter((next) => !isDeadEnd(next));
    const [condition] = terminator(block).operands;
    if (condition === undefined || ways.length < 2) continue;
    // A loop stands for its own exits. A sequence of loops, which has no latch, is no such guard.
    const staying = loop.latches.length === 0 ? ways : ways.filter((next) => loop.contains(next));
    if (staying.length > 1) mark(block, staying, condition);
    mark(
      block,
      ways.filter((next) => !staying.includes(next)),
      loop,
    );
  }
  return guards;
}
