import type { Block, Loop } from "@x/ir";
import { firstExit } from "../first-exit";
import { all, any, equal, FALSE, type Formula, sizeOf, TRUE } from "../formula";
import type { Join, Joins } from "./joins";
import type { Symbols } from "./symbols";

/** A join whose condition has more atoms, or lies behind more joins, is treated as a branch on data. */
const MAX_ATOMS = 40;
const MAX_JOINS = 60;
const MAX_COUNTED_EXITS = 4;

/**
 * When control passes from one block to another, within one iteration of a loop: the `level`. Loops inside it
 * count as single nodes, named by their headers, and are taken to end.
 */
export class Paths {
  readonly #steps = new Map<Block, Formula>();
  readonly #exits = new Map<Loop, readonly Formula[]>();
  readonly #joins: Joins;
  #depth = 0;

  constructor(
    readonly symbols: Symbols,
    /** When a block's terminator goes to a successor. */
    readonly branch: (from: Block, to: Block) => Formula,
    /** A formula about a loop's last iteration, if the loop can be counted and it depends on no data. */
    readonly inLastIteration: (loop: Loop, formula: Formula) => Formula | undefined,
  ) {
    this.#joins = symbols.structure.joins;
  }

  /** From the start of the level's iteration, or of the function, to the node that holds `to`. */
  reach(to: Block, level: Loop | undefined): Formula {
    return this.#between(level?.header ?? this.symbols.prepared.body.blocks[0]!, to, level);
  }

  /** From the start of the level's iteration, along an edge, given that the process doesn't end on the way. */
  reachEdge(from: Block, to: Block, level: Loop | undefined): Formula {
    const start = level?.header ?? this.symbols.prepared.body.blocks[0]!;
    const isSure = this.#joins.childHolding(from, level) === undefined && this.#joins.onlySurvives(from, to);
    return all(this.#between(start, from, level, true), isSure ? TRUE : this.#edge(from, to, level));
  }

  /** Given that control reaches the join `to`, that it comes from `from`. Precondition: `to` heads no loop. */
  arrival(from: Block, to: Block): Formula {
    const level = this.symbols.prepared.loops.loopOf(to);
    return all(this.#between(this.#joins.dominatorOf(to, level), from, level), this.#edge(from, to, level));
  }

  #between(dominator: Block, to: Block, level: Loop | undefined, survives = false): Formula {
    const { dominators } = this.symbols.prepared;
    const joins = this.#joins;
    const steps: Formula[] = [];
    let join = joins.nearest(joins.nodeOf(to, level), level);
    for (
      ;
      join !== null && !dominators.dominates(join.node, dominator);
      join = joins.nearest(join.dominator, level)
    ) {
      const [source, other] = join.sources ?? [];
      const isGuard =
        source !== undefined && other === undefined && joins.childHolding(source, level) === undefined;
      if (!(survives && isGuard && joins.onlySurvives(source, join.node)))
        steps.push(this.#step(join, level));
    }
    return steps.length === 1 ? steps[0]! : all(...steps.reverse());
  }

  /** From the node's immediate dominator to the node. */
  #step(join: Join, level: Loop | undefined): Formula {
    const { node } = join;
    let step = this.#steps.get(node);
    if (step === undefined) {
      this.#depth++;
      step = this.#ways(join, level);
      this.#depth--;
      step ??= equal(this.symbols.symbol({ kind: "branch", block: node }, { min: 0n, max: 1n }, level), 1n);
      this.#steps.set(node, step);
    }
    return step;
  }

  #ways({ node, dominator, sources }: Join, level: Loop | undefined): Formula | undefined {
    if (sources === undefined || this.#depth > MAX_JOINS || sources.length > MAX_ATOMS) return undefined;
    if (sources.length === 1) return this.#edge(sources[0]!, node, level);
    const ways = any(
      ...sources.map((from) => all(this.#between(dominator, from, level), this.#edge(from, node, level))),
    );
    return sizeOf(ways) > MAX_ATOMS ? undefined : ways;
  }

  #edge(from: Block, to: Block, level: Loop | undefined): Formula {
    const inner = this.#joins.childHolding(from, level);
    if (inner === undefined) return this.branch(from, to);
    const exits = this.#joins.exitsOf(inner);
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
