// How often each block runs in one call of its function: estimated after Wu and Larus, "Static Branch Frequency and
// Program Profile Analysis" (1994), or bounded by line counts.
import {
  type Block,
  type Body,
  type DominatorTree,
  type Loop,
  type LoopForest,
  reversePostOrder,
  terminator,
} from "@x/ir";
import type { LineCounts } from "./lcov";

/** A body with its dominators and loops. */
export interface Flow {
  readonly body: Body;
  readonly dominators: DominatorTree;
  readonly forest: LoopForest;
}

/** By block id. */
export type Frequencies = readonly number[];

/** Each branch goes either way equally often, except towards an abort or an exception, and each loop makes its trips. */
export function estimateFrequencies({ body, forest }: Flow, tripsOf: (loop: Loop) => number): Frequencies {
  const order = reversePostOrder(body);
  const isCold = coldBlocks(order);
  const likely = <T>(ways: readonly T[], target: (way: T) => Block) => {
    const warm = ways.filter((way) => !isCold.has(target(way)));
    return warm.length > 0 ? warm : ways;
  };
  const frequencies = body.blocks.map(() => 0);
  frequencies[0] = 1;
  const done = new Set<Block>();
  const spread = (flow: number, targets: readonly Block[]) => {
    for (const target of targets) if (!done.has(target)) frequencies[target.id]! += flow / targets.length;
  };
  for (const block of order) {
    done.add(block);
    const loop = forest.loopOf(block);
    if (loop?.header === block) {
      // What enters a loop leaves it. An edge out of two loops at once belongs to the outer one.
      const exits = loop.exits.filter(({ to }) => loop.parent?.contains(to) ?? true);
      spread(
        frequencies[block.id]!,
        likely(exits, ({ to }) => to).map(({ to }) => to),
      );
      frequencies[block.id]! *= tripsOf(loop);
    }
    const successors = terminator(block).op === "invoke" ? block.successors.slice(0, 1) : block.successors;
    const staying = [...new Set(successors)].filter((to) => loop?.contains(to) ?? true);
    spread(
      frequencies[block.id]!,
      likely(staying, (to) => to),
    );
  }
  return frequencies;
}

/** The blocks from which every path ends in `unreachable` without passing a loop. */
function coldBlocks(order: readonly Block[]): Set<Block> {
  const cold = new Set<Block>();
  for (const block of order.toReversed()) {
    if (terminator(block).op !== "ret" && block.successors.every((to) => cold.has(to))) cold.add(block);
  }
  return cold;
}

/**
 * How often each block ran in all, or `undefined` if the counts don't cover the function. A line's count is at least
 * that of each block on it, so a block ran at most as often as its rarest line, and as its dominators in the same loop.
 */
export function measureFrequencies(
  flow: Flow,
  countsOf: (file: string) => LineCounts | undefined,
): Frequencies | undefined {
  const { body, dominators, forest } = flow;
  const subprogram = body.function.subprogram();
  const totals = body.blocks.map(() => 0);
  for (const block of reversePostOrder(body)) {
    let count = block.instructions.reduce(
      (least, { position }) =>
        Math.min(least, (position && countsOf(position.file.name)?.get(position.line)) ?? Infinity),
      Infinity,
    );
    const loop = forest.loopOf(block);
    if (block.id === 0) {
      count = (subprogram && countsOf(subprogram.file.name)?.get(subprogram.line)) ?? count;
      if (count === Infinity) return undefined;
    } else if (loop?.header === block) {
      const entries = entriesOf(loop, totals);
      if (count === Infinity || entries === 0) count = entries;
    } else {
      let above = dominators.parent(block)!;
      while (forest.loopOf(above) !== loop) above = dominators.parent(above)!;
      count = Math.min(
        count,
        loop !== undefined && above === loop.header ? iterationsOf(loop, totals) : totals[above.id]!,
      );
    }
    totals[block.id] = count;
  }
  return totals;
}

/** How often a loop is started. */
export function entriesOf({ header, latches }: Loop, frequencies: Frequencies): number {
  return header.predecessors.reduce(
    (sum, from) => sum + (latches.includes(from) ? 0 : frequencies[from.id]!),
    0,
  );
}

/** How often a measured loop's body is entered. A test at the top runs once more in each run of the loop. */
export function iterationsOf(loop: Loop, totals: Frequencies): number {
  const tests = totals[loop.header.id]!;
  // Where two loops start on one line, its count is the inner loop's, and nothing tells how often that was started.
  const sharesLine = loop.parent?.position?.line === loop.position?.line;
  return loop.exiting.includes(loop.header) && !sharesLine
    ? Math.max(tests - entriesOf(loop, totals), 0)
    : tests;
}
