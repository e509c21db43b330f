import { once } from "@x/base";
import { type Block, type Instruction, type Prepared, reversePostOrder, terminator } from "@x/ir";
import type { Moment } from "./flow";

/** Before a function's first instruction. */
export const START: Moment = [0, 0, -2, 0];

/** When and how often the instructions of one body run. */
export class Control {
  readonly #returns: readonly Block[];

  constructor(readonly prepared: Prepared) {
    this.#returns = prepared.body.blocks.filter((block) => terminator(block).op === "ret");
  }

  /** Whether a block runs at most once in a call. */
  isOnce(block: Block): boolean {
    return this.isStructured && this.prepared.loops.loopOf(block) === undefined;
  }

  /** Every cycle is a loop, and no call returns twice. */
  get isStructured(): boolean {
    return this.#isStructured();
  }

  readonly #isStructured = once(
    () =>
      this.prepared.loops.irreducible.length === 0 &&
      !this.prepared.body.blocks.some(({ instructions }) =>
        instructions.some((each) => each.op === "call" && each.attributes.flags.has("returns_twice")),
      ),
  );

  /** Whether a block runs before every return. */
  isCertain(block: Block): boolean {
    return this.#returns.every((last) => this.prepared.dominators.dominates(block, last));
  }

  momentOf({ block, id }: Instruction): Moment {
    const [enter, leave] = this.#intervals().get(block) ?? [0, 0];
    return [enter, leave, id, this.#ranks()[block.id]!];
  }

  /** The start of a block that only `from` leads to. */
  momentAfter(from: Block, to: Block): Moment | undefined {
    if (to.predecessors.some((each) => each !== from)) return undefined;
    const [enter, leave, , rank] = this.momentOf(to.instructions[0]!);
    return [enter, leave, -1, rank];
  }

  readonly #ranks = once(() => {
    const { body, loops } = this.prepared;
    const ranks: number[] = body.blocks.map(() => 0);
    reversePostOrder(body).forEach((block, rank) => {
      let loop = loops.loopOf(block);
      while (loop?.parent) loop = loop.parent;
      ranks[block.id] = loop && loop.header !== block ? ranks[loop.header.id]! : rank;
    });
    return ranks;
  });

  /** Each block's subtree of the dominator tree, as an interval of a preorder. */
  readonly #intervals = once(() => {
    const { body, dominators } = this.prepared;
    const intervals = new Map<Block, [number, number]>();
    const stack = [body.blocks[0]!];
    while (stack.length > 0) {
      const block = stack.at(-1)!;
      if (intervals.has(block)) intervals.get(stack.pop()!)![1] = intervals.size;
      else {
        intervals.set(block, [intervals.size, 0]);
        for (const child of dominators.children(block)) stack.push(child);
      }
    }
    return intervals;
  });
}

/** Whether every way to the second moment passes the first. */
export function precedes([enter, leave, index]: Moment, later: Moment): boolean {
  return later[0] === enter ? index < later[2] : enter < later[0] && later[0] < leave;
}
