import type { Block, Body, Instruction, Value } from "../model/values";
import { filled } from "../tables";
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
 * in depth-first preorder from 1; vertex 0 is a virtual root above the real ones.
 */
class Tree implements DominatorTree {
  /** By block id; 0 for a block that isn't reached. */
  private readonly numbers: number[];
  private readonly vertices: (Block | undefined)[] = [undefined];
  /** A vertex's parent: first in the depth-first tree, and in the end in the dominator tree. */
  private readonly parents: number[];
  /** A subtree is the interval [start, start + size) of a preorder of the dominator tree. */
  private readonly starts: number[];
  private readonly sizes: number[];
  private childLists: Block[][] | undefined = undefined;

  constructor(blockCount: number, roots: readonly Block[], forward: Edges, backward: Edges) {
    this.numbers = filled(blockCount, 0);
    this.parents = filled(blockCount + 1, 0);
    this.starts = filled(blockCount + 1, 0);
    this.sizes = filled(blockCount + 1, 0);
    for (const root of roots) this.search(root, forward);
    this.findParents(backward);
    this.numberSubtrees();
  }

  private search(root: Block, forward: Edges): void {
    const { numbers, vertices, parents } = this;
    const stack = [root];
    const stackParents = [0];
    for (let block = stack.pop(); block; block = stack.pop()) {
      const parent = stackParents.pop()!;
      if (numbers[block.id] !== 0) continue;
      const vertex = vertices.push(block) - 1;
      numbers[block.id] = vertex;
      parents[vertex] = parent;
      const edges = forward(block);
      for (let k = 0; k < edges.length; k++) {
        stack.push(edges[k]!);
        stackParents.push(vertex);
      }
    }
  }

  private findParents(backward: Edges): void {
    const { numbers, vertices, parents } = this;
    const ancestors = parents.slice();
    // Neither array is needed yet for its own purpose.
    const semidominators = this.starts;
    /** The least semidominator on the compressed path from a vertex up to its ancestor. */
    const least = this.sizes;
    const path: number[] = [];
    for (let w = vertices.length - 1; w > 0; w--) {
      let semidominator = parents[w]!;
      const edges = backward(vertices[w]!);
      for (let k = 0; k < edges.length; k++) {
        const v = numbers[edges[k]!.id]!;
        if (v === 0) continue;
        for (let u = v; u > w && ancestors[u]! > w; u = ancestors[u]!) path.push(u);
        while (path.length > 0) {
          const u = path.pop()!;
          least[u] = Math.min(least[u]!, least[ancestors[u]!]!);
          ancestors[u] = ancestors[ancestors[u]!]!;
        }
        semidominator = Math.min(semidominator, v > w ? least[v]! : v);
      }
      semidominators[w] = least[w] = semidominator;
    }
    for (let w = 1; w < vertices.length; w++) {
      while (parents[w]! > semidominators[w]!) parents[w] = parents[parents[w]!]!;
    }
  }

  private numberSubtrees(): void {
    const { vertices, parents, starts, sizes } = this;
    sizes.fill(1);
    for (let w = vertices.length - 1; w > 0; w--) {
      // For now, the distance from the parent's start.
      starts[w] = sizes[parents[w]!]!;
      sizes[parents[w]!]! += sizes[w]!;
    }
    for (let w = 1; w < vertices.length; w++) starts[w]! += starts[parents[w]!]!;
  }

  contains(block: Block): boolean {
    return this.numbers[block.id] !== 0;
  }

  parent(block: Block): Block | undefined {
    return this.vertices[this.parents[this.numbers[block.id]!]!];
  }

  children(block: Block): readonly Block[] {
    const { vertices, parents } = this;
    if (!this.childLists) {
      this.childLists = vertices.map(() => []);
      for (let w = vertices.length - 1; w > 0; w--)
        if (parents[w] !== 0) this.childLists[parents[w]!]!.push(vertices[w]!);
    }
    return this.childLists[this.numbers[block.id]!]!;
  }

  dominates(a: Block, b: Block): boolean {
    const { numbers, starts, sizes } = this;
    const v = numbers[a.id]!;
    const w = numbers[b.id]!;
    return v !== 0 && w !== 0 && starts[v]! <= starts[w]! && starts[w]! < starts[v]! + sizes[v]!;
  }
}

const successorsOf: Edges = (block) => block.successors;
const predecessorsOf: Edges = (block) => block.predecessors;

/** a dominates b iff every path from the entry to b passes a. */
export function dominatorTree(body: Body): DominatorTree {
  return new Tree(body.blocks.length, [body.blocks[0]!], successorsOf, predecessorsOf);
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
  return new Tree(body.blocks.length, roots, reachablePredecessors, successorsOf);
}

/** Whether `definition` has been computed whenever `user` starts. */
export function valueDominates(tree: DominatorTree, definition: Value, user: Instruction): boolean {
  if (definition.kind !== "instruction") return true;
  return definition.block === user.block
    ? definition.id < user.id
    : tree.dominates(definition.block, user.block);
}
