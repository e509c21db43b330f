import { InputError } from "@x/base";
import type { LoopMetadata, SourcePosition } from "../model/debug";
import type { Block, Body } from "../model/values";
import { terminator } from "../queries";
import { filled } from "../tables";
import { type DominatorTree, dominatorTree } from "./dominators";
import { findIrreducibleCycles, type IrreducibleCycle } from "./irreducible";
import { reversePostOrder } from "./order";

/** A natural loop: the blocks that reach a back edge to `header` without passing it. */
export interface Loop {
  /** Its index in the forest's `loops`. */
  readonly id: number;
  readonly header: Block;
  readonly parent: Loop | undefined;
  readonly children: readonly Loop[];
  /** 1 for an outermost loop. */
  readonly depth: number;
  /** In reverse post-order, those of inner loops included. */
  readonly blocks: readonly Block[];
  /** The sources of its back edges. */
  readonly latches: readonly Block[];
  /** The only block outside that enters the loop, if it goes nowhere else. */
  readonly preheader: Block | undefined;
  /** The edges that leave the loop, each once. */
  readonly exits: readonly { readonly from: Block; readonly to: Block }[];
  /** The sources of those edges, each once. */
  readonly exiting: readonly Block[];
  readonly metadata: LoopMetadata | undefined;
  /** The `for`, `while` or `do`; for a loop made of `goto`s, its first instruction. */
  readonly position: SourcePosition | undefined;
  /** By its own metadata or its function's attribute, it ends or has a side effect. */
  readonly mustProgress: boolean;
  /** It belongs to a callee that `prepareForAnalysis` inlined. */
  readonly inlined: boolean;
  /** The compiler made it up, as for an initialiser or an assignment of arrays. */
  readonly madeUp: boolean;
  /** An irreducible cycle lies inside, at any depth. */
  readonly hasIrreducible: boolean;
  /** In constant time. */
  contains(block: Block): boolean;
  /** Reflexive, and in constant time. */
  containsLoop(loop: Loop): boolean;
}

/** The loops of one body. */
export interface LoopForest {
  /** Parents before children, siblings in the order of their headers in the body. */
  readonly loops: readonly Loop[];
  readonly roots: readonly Loop[];
  /** The cycles that can be entered at more than one block, and so are not loops. */
  readonly irreducible: readonly IrreducibleCycle[];
  /** The innermost loop around a block. */
  loopOf(block: Block): Loop | undefined;
}

class NaturalLoop implements Loop {
  id = -1;
  /** The greatest id among this loop and those inside it. */
  lastId = -1;
  parent: NaturalLoop | undefined = undefined;
  children: NaturalLoop[] = [];
  depth = 1;
  blocks: Block[] = [];
  preheader: Block | undefined = undefined;
  exits: { from: Block; to: Block }[] = [];
  exiting: Block[] = [];
  metadata: LoopMetadata | undefined = undefined;
  position: SourcePosition | undefined = undefined;
  mustProgress = false;
  inlined = false;
  madeUp = false;
  hasIrreducible = false;

  constructor(
    readonly header: Block,
    readonly latches: Block[],
    private readonly innermost: readonly (NaturalLoop | undefined)[],
  ) {}

  contains(block: Block): boolean {
    const loop = this.innermost[block.id];
    return loop !== undefined && this.id <= loop.id && loop.id <= this.lastId;
  }

  containsLoop(loop: Loop): boolean {
    return this.id <= loop.id && loop.id <= this.lastId;
  }
}

/** Each loop lists its blocks, so the cost of a nest grows with the square of its depth. */
const MAX_LOOP_DEPTH = 256;

/** Finds the loops of a body. Unreachable blocks belong to none. A nest deeper than 256 throws an `InputError`. */
export function findLoops(body: Body, dominators: DominatorTree = dominatorTree(body)): LoopForest {
  const order = reversePostOrder(body);
  const innermost = filled<NaturalLoop | undefined>(body.blocks.length, undefined);
  const roots = discoverLoops(order, dominators, innermost);
  const loops = numberLoops(roots);
  const tooDeep = loops.find(({ depth }) => depth > MAX_LOOP_DEPTH);
  if (tooDeep) {
    const message = `loops are nested deeper than the limit of ${MAX_LOOP_DEPTH}`;
    throw new InputError({ file: body.function.module.file, line: tooDeep.header.irLine, message });
  }
  for (const block of order) {
    for (let loop = innermost[block.id]; loop; loop = loop.parent) loop.blocks.push(block);
    if (innermost[block.id]) recordExits(block, innermost[block.id]);
  }
  for (const loop of loops) describeLoop(loop, body, dominators);

  const loopOf = (block: Block) => innermost[block.id];
  const { cycles, closingEdges } = findIrreducibleCycles(order, body.blocks.length, dominators, loopOf);
  for (const [from, to] of closingEdges) {
    for (let loop = loopOf(from); loop; loop = loop.parent) loop.hasIrreducible ||= loop.contains(to);
  }
  return { loops, roots, irreducible: cycles, loopOf };
}

/** Walks back from the latches of each header, inner headers first, stepping over the loops already found. */
function discoverLoops(
  order: Block[],
  dominators: DominatorTree,
  innermost: (NaturalLoop | undefined)[],
): NaturalLoop[] {
  const found: NaturalLoop[] = [];
  for (let k = order.length - 1; k >= 0; k--) {
    const header = order[k]!;
    if (header.predecessors.length < 2) continue;
    const latches = header.predecessors.filter((block) => dominators.dominates(header, block));
    if (latches.length === 0) continue;
    const loop = new NaturalLoop(header, latches, innermost);
    found.push(loop);
    innermost[header.id] = loop;
    const stack = [...latches];
    for (let block = stack.pop(); block; block = stack.pop()) {
      let inner = innermost[block.id];
      while (inner?.parent) inner = inner.parent;
      if (inner === loop || !dominators.contains(block)) continue;
      if (inner) {
        inner.parent = loop;
        loop.children.push(inner);
      } else {
        innermost[block.id] = loop;
      }
      for (const predecessor of (inner?.header ?? block).predecessors) stack.push(predecessor);
    }
  }
  return found.filter((loop) => !loop.parent);
}

function numberLoops(roots: NaturalLoop[]): NaturalLoop[] {
  const byHeader = (a: NaturalLoop, b: NaturalLoop) => a.header.id - b.header.id;
  const loops: NaturalLoop[] = [];
  const stack = roots.sort(byHeader).toReversed();
  for (let loop = stack.pop(); loop; loop = stack.pop()) {
    loop.id = loops.push(loop) - 1;
    loop.depth = (loop.parent?.depth ?? 0) + 1;
    for (const child of loop.children.sort(byHeader).toReversed()) stack.push(child);
  }
  for (const loop of loops.toReversed()) loop.lastId = loop.children.at(-1)?.lastId ?? loop.id;
  return loops;
}

function recordExits(from: Block, innermost: NaturalLoop | undefined): void {
  const { successors } = from;
  const areDistinct = successors.length <= 2 && successors[0] !== successors[1];
  for (const to of areDistinct ? successors : new Set(successors)) {
    for (let loop = innermost; loop && !loop.contains(to); loop = loop.parent) {
      loop.exits.push({ from, to });
      if (loop.exiting.at(-1) !== from) loop.exiting.push(from);
    }
  }
}

/** The metadata of the back edge from `latch`. A branch that closes two loops describes the inner one. */
export function backEdgeMetadata(loop: Loop, latch: Block): LoopMetadata | undefined {
  const branch = terminator(latch);
  if (branch.op !== "br" && branch.op !== "switch") return undefined;
  const closesInner = (inner: Loop): boolean =>
    inner.contains(latch) && (latch.successors.includes(inner.header) || inner.children.some(closesInner));
  return loop.children.some(closesInner) ? undefined : branch.loop;
}

function describeLoop(loop: NaturalLoop, body: Body, dominators: DominatorTree): void {
  const { header } = loop;
  const entries = header.predecessors.filter((block) => !loop.contains(block) && dominators.contains(block));
  if (entries.length === 1 && entries[0]!.successors.length === 1) loop.preheader = entries[0];
  const metadata = loop.latches.map((latch) => backEdgeMetadata(loop, latch));
  loop.metadata = metadata.find((each) => each !== undefined);
  loop.position =
    loop.metadata?.start ??
    header.instructions.find((each) => each.op !== "phi" && each.position?.line)?.position;
  loop.inlined = header.inlinedFrom !== undefined;
  loop.madeUp = body.function.module.language.rules.isMadeUp(loop);
  loop.mustProgress =
    (header.inlinedFrom ?? body.function).attributes.flags.has("mustprogress") ||
    metadata.every((each) => each?.mustProgress);
}
