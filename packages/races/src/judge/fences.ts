// Whether a barrier, or a wait for a task, falls between two instances. Every thread of a team passes the same barriers
// in the same order. So one does if the earlier instance can't get past the later one's place without meeting a fence,
// or if the later one can't have come from before the earlier one's place.

import { entryOf } from "@x/base";
import { all, equal, FALSE, type Formula, inIteration, less, mapForms, TRUE } from "@x/domain";
import { type Block, type Instruction, type Loop, terminator } from "@x/ir";
import type { Point, Team } from "../model/team";
import type { Bounds, Instance } from "./instances";

/** How far control gets in each direction without passing one of some instructions. */
class Horizons {
  readonly #fences = new Map<Block, Instruction[]>();
  /** From the start of each block forwards, and from its end backwards. */
  readonly #forwards = new Map<Block, number>();
  readonly #backwards = new Map<Block, number>();
  readonly #sureLoops = new Map<Block, Loop | undefined>();

  constructor(
    readonly team: Team,
    readonly loop: Loop,
    fences: readonly Point[],
  ) {
    for (const { instruction } of fences)
      this.#fences.set(
        instruction.block,
        [...(this.#fences.get(instruction.block) ?? []), instruction].sort((a, b) => a.id - b.id),
      );
    const blocks = team.facts.blocksOf(loop);
    this.#solve(blocks.toReversed(), this.#forwards, (block) => this.#ahead(block, -1));
    this.#solve(blocks, this.#backwards, (block) => this.#behind(block, Infinity));
  }

  /** The highest rank that control can reach from just after an instruction. */
  ahead({ block, id }: Instruction): number {
    return this.#ahead(block, id);
  }

  /** The lowest rank from which control can have come to it. */
  behind({ block, id }: Instruction): number {
    return this.#behind(block, id);
  }

  #solve(blocks: readonly Block[], table: Map<Block, number>, compute: (block: Block) => number): void {
    for (let isChanged = true; isChanged; ) {
      isChanged = false;
      for (const block of blocks) {
        const value = compute(block);
        isChanged ||= value !== table.get(block);
        table.set(block, value);
      }
    }
  }

  /** The loop that a block heads, if its first test is sure to pass. */
  #sureLoop(header: Block): Loop | undefined {
    return entryOf(this.#sureLoops, header, () => {
      const { terms, domains, facts } = this.team.region;
      const loop = facts.prepared.loops.loopOf(header);
      if (
        loop?.header !== header ||
        loop.exiting.length !== 1 ||
        loop.exiting[0] !== header ||
        this.#fences.has(header)
      )
        return undefined;
      return mapForms(domains.continues(loop), inIteration(terms, this.team.scopeOf(loop), 0n)) === TRUE
        ? loop
        : undefined;
    });
  }

  /** Control that enters such a loop goes on into its body, and control that leaves it comes from there. */
  #entered(from: Block, to: Block): Block {
    const loop = this.#sureLoop(to);
    return loop === undefined || loop.contains(from)
      ? to
      : to.successors.find((next) => loop.contains(next))!;
  }

  #left(from: Block, to: Block): Block {
    const loop = this.#sureLoop(from);
    return loop === undefined || loop.contains(to) ? from : loop.latches[0]!;
  }

  #ahead(block: Block, after: number): number {
    const { facts } = this.team;
    const fence = this.#fences.get(block)?.find(({ id }) => id > after);
    if (fence !== undefined) return facts.orderOf(fence);
    const onward = block.successors.map((next) =>
      next === this.loop.header ? Infinity : (this.#forwards.get(this.#entered(block, next)) ?? 0),
    );
    return Math.max(facts.orderOf(terminator(block)), ...onward);
  }

  #behind(block: Block, before: number): number {
    const { facts } = this.team;
    const fence = this.#fences.get(block)?.findLast(({ id }) => id < before);
    if (fence !== undefined) return facts.orderOf(fence);
    if (block === this.loop.header) return -Infinity;
    const earlier = block.predecessors.map(
      (from) => this.#backwards.get(this.#left(from, block)) ?? Infinity,
    );
    return Math.min(facts.orderOf(block.instructions[0]!), ...earlier);
  }
}

/** The points in one thread's code at which something is sure to be complete, and those at which it may be. */
export class Fences {
  readonly #horizons: Horizons | undefined;

  /** @param loop The team's. `possible` includes `sure`. */
  constructor(
    readonly team: Team,
    loop: Loop,
    readonly sure: readonly Point[],
    readonly possible: readonly Point[] = sure,
  ) {
    this.#horizons = sure.length === 0 ? undefined : new Horizons(team, loop, sure);
  }

  isIn(loop: Loop): boolean {
    return this.possible.some(({ loops }) => loops.includes(loop));
  }

  /** Whether every way from a point to a later rank passes a sure fence. */
  surelyFollows({ instruction }: Point, rank: number): boolean {
    return this.#horizons !== undefined && this.#horizons.ahead(instruction) < rank;
  }

  /**
   * When no fence falls between two instances. They are at one iteration of the loops around `level`, and `first` is at an
   * earlier one of that. Without a level they are at one iteration of all common loops that hold a fence.
   */
  missing(first: Instance, later: Instance, level: Loop | undefined): Bounds {
    const [a, b] = [first.site, later.site];
    const [start, end] = level === undefined ? [a.order, b.order] : this.team.spanOf(level);
    if (this.surelyFollows(a, end) || (this.#horizons?.behind(b.instruction) ?? -Infinity) > start)
      return { may: FALSE, must: FALSE };
    const ownLoops = ({ loops }: Point, other: Point) =>
      loops.filter(
        (loop) =>
          this.isIn(loop) && (level === undefined ? !other.loops.includes(loop) : loop.depth > level.depth),
      );
    const atStart = (loops: readonly Loop[]) => all(...loops.map((loop) => equal(later.counter(loop), 0n)));
    const step = (isNext: boolean): Formula => {
      if (level === undefined) return TRUE;
      const [k, next] = [first.counter(level), later.counter(level)];
      return isNext ? equal(k.plus(1n), next) : less(k, next);
    };
    const isBetween = ({ order }: Point) =>
      (order > a.order && order <= end) || (order >= start && order < b.order);
    const isClear = !this.possible.some(isBetween) && ownLoops(a, b).length === 0;
    return {
      may: all(
        step(level !== undefined && this.#fillsEveryIteration(level)),
        atStart(ownLoops(b, a).filter((loop) => this.#fillsEveryIteration(loop))),
      ),
      must: isClear ? all(step(level !== undefined && this.isIn(level)), atStart(ownLoops(b, a))) : FALSE,
    };
  }

  #fillsEveryIteration(loop: Loop): boolean {
    const [start] = this.team.spanOf(loop);
    return (
      this.#horizons !== undefined &&
      loop.latches.every((latch) => this.#horizons!.behind(terminator(latch)) > start)
    );
  }
}
