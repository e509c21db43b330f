import type { Block } from "../model/values";
import { filled } from "../tables";
import type { DominatorTree } from "./dominators";
import type { Loop } from "./loops";

/** A strongly connected region with several entries. */
export interface IrreducibleCycle {
  /** In reverse post-order, those of the loops inside included. */
  readonly blocks: readonly Block[];
  readonly entries: readonly Block[];
  /** The innermost loop around all of it. */
  readonly parent: Loop | undefined;
}

/**
 * The cycles that remain once back edges are removed, by Kosaraju's algorithm, and the edges that close them:
 * those that go backwards in `order` to a block that doesn't dominate their source.
 */
export function findIrreducibleCycles(
  order: readonly Block[],
  blockCount: number,
  dominators: DominatorTree,
  loopOf: (block: Block) => Loop | undefined,
): { cycles: IrreducibleCycle[]; closingEdges: [from: Block, to: Block][] } {
  const rank = filled(blockCount, 0);
  for (let k = 0; k < order.length; k++) rank[order[k]!.id] = k;
  const closingEdges: [Block, Block][] = [];
  for (const from of order) {
    for (const to of from.successors) {
      if (rank[to.id]! <= rank[from.id]! && !dominators.dominates(to, from)) closingEdges.push([from, to]);
    }
  }
  const cycles: IrreducibleCycle[] = [];
  const assigned = new Set<Block>();
  for (const first of closingEdges.length > 0 ? order : []) {
    if (assigned.has(first)) continue;
    assigned.add(first);
    const members = new Set([first]);
    for (const block of members) {
      for (const from of block.predecessors) {
        if (assigned.has(from) || !dominators.contains(from) || dominators.dominates(block, from)) continue;
        assigned.add(from);
        members.add(from);
      }
    }
    if (members.size === 1) continue;
    for (const block of [...members]) {
      const loop = loopOf(block);
      if (loop?.header === block) for (const inner of loop.blocks) members.add(inner);
    }
    const blocks = [...members].sort((a, b) => rank[a.id]! - rank[b.id]!);
    let parent = loopOf(first);
    while (parent && !blocks.every(parent.contains, parent)) parent = parent.parent;
    const isOutside = (from: Block) => !members.has(from) && dominators.contains(from);
    cycles.push({ blocks, entries: blocks.filter((block) => block.predecessors.some(isOutside)), parent });
  }
  return { cycles, closingEdges };
}
