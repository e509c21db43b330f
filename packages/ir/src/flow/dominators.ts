import type { Block, Body, Instruction, Value } from "../model/values";
import { reversePostOrder } from "./order";

/** Dominance or post-dominance among the blocks of one body. */
export interface DominatorTree {
  /** False for a block that the entry doesn't reach. */
  contains(block: Block): boolean;
  /** The immediate dominator. Undefined at a root. */
  parent(block: Block): Block | undefined;
  children(block: Block): readonly Block[];
  /** Reflexive, and in constant time. False if either block is unreachable. */
  dominates(a: Block, b: Block): boolean;
}

type Edges = (block: Block) => readonly Block[];

/**
 * Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems"). Vertices are numbered
 * in depth-first preorder from 1; vertex 0 is a virtual root above `roots`.
 */
function buildTree(
  blockCount: number,
  roots: readonly Block[],
  forward: Edges,
  backward: Edges,
): DominatorTree {
  const numberOf = new Int32Array(blockCount);
  const vertices: (Block | undefined)[] = [undefined];
  const idom = [0];
  const stack = [...roots];
  const stackParents = roots.map(() => 0);
  for (let block = stack.pop(); block; block = stack.pop()) {
    const parent = stackParents.pop()!;
    if (numberOf[block.id] !== 0) continue;
    const number = vertices.push(block) - 1;
    numberOf[block.id] = number;
    idom.push(parent);
    for (const next of forward(block)) {
      if (numberOf[next.id] !== 0) continue;
      stack.push(next);
      stackParents.push(number);
    }
  }

  const count = vertices.length;
  const ancestor = idom.slice();
  const semi = idom.map((_, v) => v);
  /** The least semidominator on the compressed path from a vertex up to its `ancestor`. */
  const best = semi.slice();
  const isRoot = new Set(roots);
  const path: number[] = [];
  for (let w = count - 1; w > 0; w--) {
    let least = isRoot.has(vertices[w]!) ? 0 : idom[w]!;
    for (const predecessor of backward(vertices[w]!)) {
      const v = numberOf[predecessor.id]!;
      if (v === 0) continue;
      for (let u = v; u > w && ancestor[u]! > w; u = ancestor[u]!) path.push(u);
      for (let u = path.pop(); u !== undefined; u = path.pop()) {
        best[u] = Math.min(best[u]!, best[ancestor[u]!]!);
        ancestor[u] = ancestor[ancestor[u]!]!;
      }
      least = Math.min(least, best[v]!);
    }
    semi[w] = best[w] = least;
  }
  for (let w = 1; w < count; w++) {
    while (idom[w]! > semi[w]!) idom[w] = idom[idom[w]!]!;
  }

  // A subtree is the interval [start, start + size) of a preorder of the dominator tree.
  const size = idom.map(() => 1);
  for (let w = count - 1; w > 0; w--) size[idom[w]!]! += size[w]!;
  const start = idom.map(() => 0);
  const nextFree = idom.map(() => 1);
  for (let w = 1; w < count; w++) {
    start[w] = nextFree[idom[w]!]!;
    nextFree[idom[w]!]! += size[w]!;
    nextFree[w] = start[w]! + 1;
  }

  let children: Block[][] | undefined;
  return {
    contains: (block) => numberOf[block.id] !== 0,
    parent: (block) => vertices[idom[numberOf[block.id]!]!],
    children(block) {
      if (!children) {
        children = vertices.map(() => []);
        for (let w = count - 1; w > 0; w--) if (idom[w] !== 0) children[idom[w]!]!.push(vertices[w]!);
      }
      return children[numberOf[block.id]!]!;
    },
    dominates(a, b) {
      const v = numberOf[a.id]!;
      const w = numberOf[b.id]!;
      return v !== 0 && w !== 0 && start[v]! <= start[w]! && start[w]! < start[v]! + size[v]!;
    },
  };
}

const successorsOf: Edges = (block) => block.successors;
const predecessorsOf: Edges = (block) => block.predecessors;

/** a dominates b iff every path from the entry to b passes a. */
export function dominatorTree(body: Body): DominatorTree {
  return buildTree(body.blocks.length, [body.blocks[0]!], successorsOf, predecessorsOf);
}

/**
 * a post-dominates b iff every path from b to an exit passes a. Exits are the blocks without successors, and
 * one block of each cycle that reaches none. Calls that never return are not seen.
 */
export function postDominatorTree(body: Body): DominatorTree {
  const order = reversePostOrder(body).reverse();
  const reachable = new Set(order);
  const reachablePredecessors: Edges = (block) => block.predecessors.filter((each) => reachable.has(each));
  const roots: Block[] = [];
  const covered = new Set<Block>();
  for (const root of [...order.filter((block) => block.successors.length === 0), ...order]) {
    if (covered.has(root)) continue;
    roots.push(root);
    const stack = [root];
    for (let block = stack.pop(); block; block = stack.pop()) {
      if (covered.has(block)) continue;
      covered.add(block);
      for (const predecessor of block.predecessors) stack.push(predecessor);
    }
  }
  return buildTree(body.blocks.length, roots, reachablePredecessors, successorsOf);
}

/** Whether `definition` has been computed whenever `user` starts. */
export function valueDominates(tree: DominatorTree, definition: Value, user: Instruction): boolean {
  if (definition.kind !== "instruction") return true;
  return definition.block === user.block
    ? definition.id < user.id
    : tree.dominates(definition.block, user.block);
}
