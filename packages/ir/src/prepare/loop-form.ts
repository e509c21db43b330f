import { backEdgeMetadata, findLoops, type Loop, type LoopForest } from "../flow/loops";
import type { LoopMetadata } from "../model/debug";
import type { Block, Value } from "../model/values";
import { phisOf, terminator } from "../queries";
import { type Draft, Mark } from "./draft";

/** The back edges of one source loop. */
interface BackEdges {
  readonly latches: Block[];
  readonly metadata: LoopMetadata | undefined;
}

/**
 * Gives each loop one preheader, and one latch of its own. Source loops that share a header become a nest.
 * This is the last pass: it leaves the blocks in the order of the source, and returns their loops.
 */
export function normaliseLoops(draft: Draft): LoopForest {
  draft.sortBlocks();
  const forest = findLoops(draft.body, draft.dominators);
  const { length } = draft.body.blocks;
  // Decided for all loops first, since the forest doesn't know the blocks that are added.
  const plans = forest.loops.map((loop) => ({
    loop,
    entries: loop.header.predecessors.filter((block) => !loop.contains(block)),
    groups: groupBackEdges(draft, loop),
    hasOwnLatch: loop.latches.length === 1 && forest.loopOf(loop.latches[0]!) === loop,
  }));
  for (const { loop, entries, groups, hasOwnLatch } of plans) {
    const { header } = loop;
    const gather = (from: Block[], suffix: string, like: Block, metadata?: LoopMetadata) =>
      gatherEdges(draft, from, header, draft.addBlockLike(like, `${header.name}.${suffix}`), metadata);
    let preheader = loop.preheader ?? gather(entries, "preheader", header);
    groups.forEach(({ latches, metadata }, index) => {
      const latch = hasOwnLatch ? latches[0]! : gather(latches, "latch", latches.at(-1)!, metadata);
      if (index === groups.length - 1) return;
      const outer = draft.addBlockLike(
        header,
        `${header.name}.outer`,
        draft.blockOrigins.get(header)!.source,
      );
      preheader = gatherEdges(draft, [preheader, latch], header, outer, undefined);
    });
  }
  if (draft.body.blocks.length === length) return forest;
  draft.refresh();
  draft.sortBlocks();
  return findLoops(draft.body, draft.dominators);
}

/** Groups back edges by their metadata, outermost loop first. Those without any go with the outermost. */
function groupBackEdges(draft: Draft, loop: Loop): BackEdges[] {
  const byMetadata = new Map<LoopMetadata | undefined, Block[]>();
  for (const latch of loop.latches.toSorted((a, b) => draft.home(a).id - draft.home(b).id)) {
    const metadata = backEdgeMetadata(loop, latch);
    if (!byMetadata.get(metadata)?.push(latch)) byMetadata.set(metadata, [latch]);
  }
  const bare = byMetadata.get(undefined) ?? [];
  byMetadata.delete(undefined);
  // An outer loop starts earlier in the source, and its last latch comes later in the function.
  const [outermost, ...inner] = [...byMetadata]
    .map(([metadata, latches]) => ({ metadata, latches }))
    .sort((a, b) => {
      const [p, q] = [a.metadata?.start, b.metadata?.start];
      const bySource = p && q ? p.line - q.line || p.column - q.column : 0;
      return bySource || draft.home(b.latches.at(-1)!).id - draft.home(a.latches.at(-1)!).id;
    });
  if (!outermost) return [{ latches: bare, metadata: undefined }];
  if (bare.length === 0) return [outermost, ...inner];
  const metadata = { start: outermost.metadata?.start, end: outermost.metadata?.end, mustProgress: false };
  return [{ latches: [...outermost.latches, ...bare], metadata }, ...inner];
}

/** Sends the edges from `sources` to `target` through the empty block `through`. */
function gatherEdges(
  draft: Draft,
  sources: Block[],
  target: Block,
  through: Block,
  metadata: LoopMetadata | undefined,
): Block {
  const moved = new Set(sources);
  for (const phi of phisOf(target)) {
    const local = draft.is(phi, Mark.merge) ? draft.locals[phi.id] : undefined;
    const edges = phi.incoming.map((from, k): [Block, Value] => [from, phi.operands[k]!]);
    const gathered = edges.filter(([from]) => moved.has(from));
    let value = gathered[0]![1];
    if (gathered.some(([, other]) => other !== value)) {
      const merge = draft.phi(through, phi.type, `${phi.name}.${through.name.split(".").at(-1)}`, local);
      for (const [from, operand] of gathered) {
        merge.incoming.push(from);
        merge.operands.push(operand);
      }
      through.instructions.push(merge);
      value = merge;
    }
    phi.incoming.length = phi.operands.length = 0;
    for (const [from, operand] of [
      ...edges.filter(([block]) => !moved.has(block)),
      [through, value] as const,
    ]) {
      phi.incoming.push(from);
      phi.operands.push(operand);
    }
  }
  for (const source of sources)
    source.successors = source.successors.map((block) => (block === target ? through : block));
  draft.jump(through, target, terminator(sources.at(-1)!), metadata);
  return through;
}
