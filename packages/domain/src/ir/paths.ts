import type { Block, Loop } from "@x/ir";
import { firstExit } from "../first-exit";
import { all, any, equal, FALSE, type Formula, sizeOf, TRUE } from "../formula";
import type { Symbols } from "./symbols";

/** A join whose condition has more atoms, or lies behind more joins, is treated as a branch on data. */
const MAX_ATOMS = 40;
const MAX_JOINS = 60;
const MAX_COUNTED_EXITS = 4;
/** Blocks searched for a way around a join. */
const MAX_REGION = 1500;

/** Whether reaching the block is undefined behaviour at once. */
export function isDeadEnd(block: Block): boolean {
  return block.instructions[0]?.op === "unreachable";
}

/**
 * When control passes from one block to another, within one iteration of a loop: the `level`. Loops inside it
 * count as single nodes, named by their headers, and are taken to end.
 */
export class Paths {
  readonly #steps = new Map<Block, Formula>();
  readonly #exits = new Map<Loop, readonly Formula[]>();
  readonly #irreducible: ReadonlySet<Block>;
  #depth = 0;

  constructor(
    readonly symbols: Symbols,
    /** When a block's terminator goes to a successor. */
    readonly branch: (from: Block, to: Block) => Formula,
    /** A formula about a loop's last iteration, if the loop can be counted and it depends on no data. */
    readonly inLastIteration: (loop: Loop, formula: Formula) => Formula | undefined,
  ) {
    this.#irreducible = new Set(symbols.prepared.loops.irreducible.flatMap(({ blocks }) => blocks));
  }

  /** From the start of the level's iteration, or of the function, to the node that holds `to`. */
  reach(to: Block, level: Loop | undefined): Formula {
    return this.#between(level?.header ?? this.symbols.prepared.body.blocks[0]!, to, level);
  }

  /** From the start of the level's iteration, along an edge. */
  reachEdge(from: Block, to: Block, level: Loop | undefined): Formula {
    return all(this.reach(from, level), this.#edge(from, to, level));
  }

  /** Given that control reaches the join `to`, that it comes from `from`. Precondition: `to` heads no loop. */
  arrival(from: Block, to: Block): Formula {
    const level = this.symbols.prepared.loops.loopOf(to);
    return all(this.#between(this.#dominator(to, level), from, level), this.#edge(from, to, level));
  }

  /** The loop directly inside `level` that holds the block. */
  #childHolding(block: Block, level: Loop | undefined): Loop | undefined {
    let loop = this.symbols.prepared.loops.loopOf(block);
    if (loop === level) return undefined;
    while (loop !== undefined && loop.parent !== level) loop = loop.parent;
    return loop;
  }

  #node(block: Block, level: Loop | undefined): Block {
    return this.#childHolding(block, level)?.header ?? block;
  }

  #dominator(node: Block, level: Loop | undefined): Block {
    return this.#node(this.symbols.prepared.dominators.parent(node)!, level);
  }

  #between(dominator: Block, to: Block, level: Loop | undefined): Formula {
    const steps: Formula[] = [];
    for (let node = this.#node(to, level); node !== dominator; node = this.#dominator(node, level)) {
      const step = this.#step(node, level);
      if (step !== TRUE) steps.push(step);
    }
    return all(...steps.reverse());
  }

  /** From the node's immediate dominator to the node. */
  #step(node: Block, level: Loop | undefined): Formula {
    let step = this.#steps.get(node);
    if (step === undefined) {
      this.#depth++;
      step = this.#join(node, level);
      this.#depth--;
      step ??= equal(this.symbols.symbol({ kind: "branch", block: node }, { min: 0n, max: 1n }, level), 1n);
      this.#steps.set(node, step);
    }
    return step;
  }

  #join(node: Block, level: Loop | undefined): Formula | undefined {
    if (this.#irreducible.has(node)) return undefined;
    const { dominators } = this.symbols.prepared;
    const dominator = this.#dominator(node, level);
    const sources = node.predecessors.filter(
      (from) => dominators.contains(from) && !dominators.dominates(node, from),
    );
    if (sources.length > 1 && this.#alwaysReaches(dominator, node, level)) return TRUE;
    if (this.#depth > MAX_JOINS || sources.length > MAX_ATOMS) return undefined;
    const ways = any(
      ...sources.map((from) => all(this.#between(dominator, from, level), this.#edge(from, node, level))),
    );
    return sizeOf(ways) > MAX_ATOMS && sources.length > 1 ? undefined : ways;
  }

  #alwaysReaches(from: Block, to: Block, level: Loop | undefined): boolean {
    const { dominators } = this.symbols.prepared;
    const region = new Set([from]);
    for (const block of region) {
      if (region.size > MAX_REGION || (block.successors.length === 0 && !isDeadEnd(block))) return false;
      for (const next of block.successors) {
        if (next === to || isDeadEnd(next)) continue;
        if (next === level?.header || level?.contains(next) === false || !dominators.dominates(from, next))
          return false;
        region.add(next);
      }
    }
    return true;
  }

  #edge(from: Block, to: Block, level: Loop | undefined): Formula {
    const inner = this.#childHolding(from, level);
    if (inner === undefined) return this.branch(from, to);
    const exits = inner.exits.filter((exit) => !isDeadEnd(exit.to));
    if (exits.length <= 1) return TRUE;
    const taken = this.#exits.get(inner) ?? this.#exitConditions(inner, exits);
    this.#exits.set(inner, taken);
    return taken[exits.findIndex((exit) => exit.from === from && exit.to === to)] ?? FALSE;
  }

  /** When a loop ends by each of its exits: from its count if it has one, else by running it, else as data. */
  #exitConditions(loop: Loop, exits: Loop["exits"]): readonly Formula[] {
    const { symbols } = this;
    const ways =
      exits.length > MAX_COUNTED_EXITS
        ? undefined
        : exits.map(({ from, to }) => this.reachEdge(from, to, loop));
    const counted = ways?.map((way) => this.inLastIteration(loop, way));
    if (counted?.every((way) => way !== undefined)) return counted;
    const taken =
      (ways && firstExit(symbols.terms, symbols.scopeOf(loop), ways)) ??
      symbols.symbol(
        { kind: "branch", block: loop.header },
        { min: 0n, max: BigInt(exits.length - 1) },
        loop.parent,
      );
    return exits.map((_, index) => equal(taken, BigInt(index)));
  }
}
