// Threads can order themselves without OpenMP's help: by waiting for a flag, by passing a lock, or in a function that
// is not seen. That is never taken as a proof, but where it may happen, no race is claimed.

import { isFree } from "@x/effects";
import { type Instruction, intrinsicName, isCall, type Loop, terminator, type Value } from "@x/ir";
import { enclosing, isTask, isWithin } from "../lower/constructs";
import type { Point, Site, Team } from "../model/team";

/** The places in a team's code at which it may synchronise by means of its own. */
export class HandMadeOrder {
  /** The loops that may spin until another thread writes. */
  readonly waits: readonly Loop[];
  /** Calls that may take a lock, release one, or hold a barrier. */
  readonly #calls: Point[] = [];

  constructor(readonly model: Team) {
    const { facts, tree, constructs, region } = model;
    const hasTasks = constructs.some(isTask);
    for (const block of facts.blocksOf(model.loop)) {
      for (const [instruction, effect] of facts.effectsIn(block)) {
        const mark = tree.markOf(instruction);
        if (!isCall(instruction) || intrinsicName(instruction) !== undefined || isFree(effect)) continue;
        const point = model.pointOf(instruction);
        // A callee whose accesses are known takes no lock, but its barriers and waits for tasks leave no trace.
        const mayWait =
          hasTasks ||
          (enclosing(point.construct, "iteration") ?? enclosing(point.construct, "section")) === undefined;
        if (mark === undefined ? effect.obstacle !== undefined || mayWait : mark.kind === "recursion")
          this.#calls.push(point);
      }
    }
    const barriers = model.markers.filter(({ mark }) => mark.kind === "barrier");
    const shared = new Set(
      constructs.flatMap((each) => (each.kind === "iteration" ? model.sharedLoops(each) : [])),
    );
    this.waits = facts.prepared.loops.loops.filter(
      (loop) =>
        model.loop.containsLoop(loop) &&
        loop !== model.loop &&
        !shared.has(loop) &&
        !barriers.some(({ call }) => loop.contains(call.block)) &&
        region.domains.iterations(loop).ignored.length > 0 &&
        this.#exitDependsOnOthers(loop),
    );
  }

  /** Whether something after one access and something before the other may pair up. */
  mayOrder(a: Site, b: Site): boolean {
    return this.#mayPrecede(a, b) || this.#mayPrecede(b, a);
  }

  /** The loops, not shared out, in whose later iterations an access may have synchronised. */
  loopsAround({ loops }: Site): Loop[] {
    const { model } = this;
    const own = model.constructs.flatMap((each) =>
      each.kind === "iteration"
        ? model.sharedLoops(each)
        : each.kind === "team"
          ? model.loopAround(each)!
          : [],
    );
    const synchronises = (loop: Loop) =>
      this.waits.some((wait) => loop.containsLoop(wait)) ||
      this.#calls.some((call) => call.loops.includes(loop));
    return loops.filter((loop) => !own.includes(loop) && synchronises(loop));
  }

  #mayPrecede(first: Site, later: Site): boolean {
    const { model } = this;
    const isOnItsWay = (point: Point, site: Site) =>
      isWithin(site.construct, enclosing(point.construct, "section")) &&
      isWithin(site.construct, enclosing(point.construct, "task"));
    const isBefore = (point: Point) => point.order < later.order && isOnItsWay(point, later);
    const hasWaited = this.waits.some(
      (loop) =>
        !later.loops.includes(loop) &&
        this.#leadsTo(loop, later) &&
        isWithin(later.construct, enclosing(model.pointOf(terminator(loop.header)).construct, "section")),
    );
    const acquires =
      model.locks.signals &&
      model.markers.some(({ mark, call }) => mark.kind === "lock" && isBefore(model.pointOf(call)));
    const releases = this.#calls.some((call) => call.order > first.order && isOnItsWay(call, first));
    return hasWaited || acquires || (releases && this.#calls.some(isBefore));
  }

  /** Whether control goes from a loop to a site without going round another. */
  #leadsTo({ header }: Loop, { instruction }: Site): boolean {
    const { dominators } = this.model.facts.prepared;
    const reached = new Set([header]);
    for (const block of reached)
      for (const next of block.successors) if (!dominators.dominates(next, block)) reached.add(next);
    return reached.has(instruction.block);
  }

  /** Whether a branch in the loop looks at memory that other threads may write, or at a lock. */
  #exitDependsOnOthers(loop: Loop): boolean {
    const { model } = this;
    const { assumptions } = model.region;
    if (
      model.markers.some(
        ({ mark, call }) => mark.kind === "lock" && mark.action === "try" && loop.contains(call.block),
      )
    )
      return true;
    const values = new Set<Value>(loop.blocks.flatMap((block): Value[] => terminator(block).operands));
    const isShared = (load: Instruction) =>
      (model.birthOf(load.operands[0])?.depth ?? 0) <
        (model.loopAround(enclosing(model.pointOf(load).construct, "team")!)?.depth ?? 0) ||
      model.constructs.some(isTask);
    for (const value of values) {
      if (value.kind !== "instruction" || !loop.contains(value.block)) continue;
      if (value.op === "load" && !assumptions.isStable(value) && isShared(value)) return true;
      if (model.facts.effects.effectOf(value).obstacle !== undefined) return true;
      for (const operand of value.operands) values.add(operand);
    }
    return false;
  }
}
