import { entryOf } from "@x/base";
import type { Block, Loop, Prepared } from "@x/ir";

/** Blocks searched for a way around a join. */
const MAX_REGION = 1500;

/** Whether reaching the block is undefined behaviour at once. */
export function isDeadEnd(block: Block): boolean {
  return block.instructions[0]?.op === "unreachable";
}

/** A node that control may miss after it has passed the node's immediate dominator. */
export interface Join {
  readonly node: Block;
  readonly dominator: Block;
  /** The blocks that lead to it, back edges apart. Undefined inside an irreducible cycle. */
  readonly sources: readonly Block[] | undefined;
}

/**
 * The control flow of a function, as one iteration of a loop sees it: the `level`. Loops inside the level count as
 * single nodes, named by their headers. Nothing here depends on values, so all of a function's domains can share it.
 */
export class Joins {
  readonly #nearest = new Map<Block, Join | null>();
  readonly #hasOtherEnd = new Map<Loop, boolean>();
  readonly #irreducible: ReadonlySet<Block>;

  constructor(
    readonly prepared: Prepared,
    readonly isErrorPath: (block: Block) => boolean = () => false,
  ) {
    this.#irreducible = new Set(prepared.loops.irreducible.flatMap(({ blocks }) => blocks));
  }

  isIrreducible(block: Block): boolean {
    return this.#irreducible.has(block);
  }

  /** The loop directly inside `level` that holds the block. */
  childHolding(block: Block, level: Loop | undefined): Loop | undefined {
    let loop = this.prepared.loops.loopOf(block);
    if (loop === level) return undefined;
    while (loop !== undefined && loop.parent !== level) loop = loop.parent;
    return loop;
  }

  nodeOf(block: Block, level: Loop | undefined): Block {
    return this.childHolding(block, level)?.header ?? block;
  }

  dominatorOf(node: Block, level: Loop | undefined): Block {
    return this.nodeOf(this.prepared.dominators.parent(node)!, level);
  }

  /** The join that is the node, or else the nearest among its dominators in the level. */
  nearest(node: Block, level: Loop | undefined): Join | null {
    const start = level?.header ?? this.prepared.body.blocks[0]!;
    const passed: Block[] = [];
    let join: Join | null | undefined;
    for (let above = node; join === undefined; above = this.dominatorOf(above, level)) {
      if (above === start) break;
      join = this.#nearest.get(above) ?? (this.#nearest.has(above) ? null : this.#joinAt(above, level));
      passed.push(above);
    }
    for (let k = 0; k < passed.length; k++) this.#nearest.set(passed[k]!, join ?? null);
    return join ?? null;
  }

  /** The exits by which a loop can end in a defined run that goes on after it. */
  exitsOf(loop: Loop): Loop["exits"] {
    return loop.exits.filter(({ from, to }) => !this.#leadsNowhere(from, to));
  }

  /** Whether a loop may end the process. */
  mayFail(loop: Loop): boolean {
    return loop.exits.some(({ from, to }) => this.#fails(from, to));
  }

  /** Whether the only other ways out of a block in a loop end the process. */
  onlySurvives(from: Block, to: Block): boolean {
    const others = from.successors.filter((next) => next !== to);
    return others.length > 0 && others.every((next) => this.#fails(from, next));
  }

  #fails(from: Block, to: Block): boolean {
    const loop = this.prepared.loops.loopOf(from);
    if (loop === undefined || loop.contains(to) || !this.isErrorPath(to)) return false;
    // A loop that has no other end, as one that is followed by `abort()`, keeps its exits.
    return entryOf(this.#hasOtherEnd, loop, () =>
      loop.exits.some((exit) => !isDeadEnd(exit.to) && !this.isErrorPath(exit.to)),
    );
  }

  #leadsNowhere(from: Block, to: Block): boolean {
    return isDeadEnd(to) || this.#fails(from, to);
  }

  #joinAt(node: Block, level: Loop | undefined): Join | undefined {
    const { dominators } = this.prepared;
    const dominator = this.dominatorOf(node, level);
    if (this.#irreducible.has(node)) return { node, dominator, sources: undefined };
    const sources = node.predecessors.filter(
      (from) => dominators.contains(from) && !dominators.dominates(node, from),
    );
    const isSure =
      sources.length > 1 ? this.#alwaysReaches(dominator, node, level) : this.#isOnlyWay(sources[0]!, level);
    return isSure ? undefined : { node, dominator, sources };
  }

  #isOnlyWay(from: Block, level: Loop | undefined): boolean {
    const inner = this.childHolding(from, level);
    return inner === undefined ? from.successors.length === 1 : this.exitsOf(inner).length <= 1;
  }

  #alwaysReaches(from: Block, to: Block, level: Loop | undefined): boolean {
    const { dominators } = this.prepared;
    const region = new Set([from]);
    for (const block of region) {
      const { successors } = block;
      if (region.size > MAX_REGION || (successors.length === 0 && !isDeadEnd(block))) return false;
      for (let k = 0; k < successors.length; k++) {
        const next = successors[k]!;
        if (next === to || this.#leadsNowhere(block, next)) continue;
        if (next === level?.header || level?.contains(next) === false || !dominators.dominates(from, next))
          return false;
        region.add(next);
      }
    }
    return true;
  }
}
