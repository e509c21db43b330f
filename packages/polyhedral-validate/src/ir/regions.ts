import { type Block, type DominatorTree, type Loop, type Prepared, postDominatorTree } from "@x/ir";

/** Blocks that control enters only at `entry`, and leaves only for `exit`, which is not one of them. */
export interface SeseRegion {
  readonly entry: Block;
  readonly exit: Block;
  readonly blocks: ReadonlySet<Block>;
  /** Those that lie wholly in it, each before those inside it. */
  readonly loops: readonly Loop[];
}

/** Finds a function's single-entry, single-exit regions. */
export class Regions {
  readonly postDominators: DominatorTree;

  constructor(readonly prepared: Prepared) {
    this.postDominators = postDominatorTree(prepared.body);
  }

  /** The regions with this entry, smallest first. One that starts at a loop's header holds the whole loop. */
  *from(entry: Block): Generator<SeseRegion> {
    const { dominators, loops } = this.prepared;
    const blocks = new Set<Block>();
    let start = entry;
    for (
      let exit = this.postDominators.parent(entry);
      exit !== undefined;
      exit = this.postDominators.parent(exit)
    ) {
      if (blocks.has(exit)) continue;
      const added = new Set([start]);
      for (const block of added) {
        if (!dominators.dominates(entry, block)) return;
        blocks.add(block);
        for (const next of block.successors) if (next !== exit && !blocks.has(next)) added.add(next);
      }
      start = exit;
      const isInside = (from: Block): boolean => blocks.has(from) || !dominators.contains(from);
      const isClosed = [...blocks].every((block) =>
        block.predecessors.every(
          (from) => isInside(from) || (block === entry && !dominators.dominates(entry, from)),
        ),
      );
      if (isClosed)
        yield {
          entry,
          exit,
          blocks: new Set(blocks),
          loops: loops.loops.filter(({ header }) => blocks.has(header)),
        };
    }
  }
}
