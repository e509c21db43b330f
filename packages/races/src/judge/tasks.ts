// Two instances in tasks of one thread's code can overlap if the earlier is in a deferred task, and nothing waits for it
// before the later one starts: no `taskwait`, no end of a `taskgroup`, no barrier and no dependence.

import { entryOf } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { all, atLeast, equal, FALSE, not, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import { clauseOf } from "../directives/directive";
import { type Construct, chainOf, isTask, isWithin } from "../lower/constructs";
import type { Point, Team } from "../model/team";
import { isOfTeam } from "./exclusion";
import { Fences } from "./fences";
import { ALWAYS, areApart, type Bounds, both, type Instance } from "./instances";

/** An item of a `depend` clause. */
interface Item {
  readonly type: string;
  readonly address: IrAccess | undefined;
}

/** Tasks of the same one of these types don't wait for each other. */
const UNORDERED = ["in", "mutexinoutset", "inoutset"];

function conflict(a: Item, b: Item): boolean {
  return a.type !== b.type || !UNORDERED.includes(a.type);
}

/** The tasks of one team, and what waits for them. */
export class TaskGraph {
  readonly #items = new Map<Construct, Item[]>();
  readonly #tasks: readonly Construct[];
  readonly #fences = new Map<Construct, Map<Construct, Fences>>();

  constructor(
    readonly model: Team,
    readonly team: Construct,
    readonly barriers: readonly Point[],
  ) {
    this.#tasks = model.constructs.filter((each) => isTask(each) && isOfTeam(each, team));
    for (const { mark, call } of model.markers) {
      if (mark.kind === "depend")
        entryOf(this.#items, mark.task, () => []).push({ type: mark.type, address: model.addressAt(call) });
    }
  }

  get isEmpty(): boolean {
    return this.#tasks.length === 0;
  }

  /** The team's tasks around a construct, outermost first. */
  around(construct: Construct | undefined): Construct[] {
    return this.#tasks.filter((task) => isWithin(construct, task));
  }

  /** Whether it may still run when the thread that created its outermost task has come to the end of the team's code. */
  mayOutlast(point: Point): boolean {
    const [task] = this.around(point.construct);
    return task !== undefined && !this.#fencesFor(point, task).surelyFollows(point, Infinity);
  }

  /**
   * When the first of two instances is not complete as the later starts. They differ first in the loop `level`.
   * Undefined if it is not in a task of its own.
   */
  overlap(first: Instance, later: Instance, level: Loop | undefined): Bounds | undefined {
    const { model } = this;
    const [ours, theirs] = [this.around(first.site.construct), this.around(later.site.construct)];
    const isCommon = (task: Construct, depth: number) =>
      task === theirs[depth] && (level === undefined || !model.enterOf(task).loops.includes(level));
    const depth = ours.findIndex((task, at) => !isCommon(task, at));
    if (depth < 0) return undefined;
    const [task, sibling] = [ours[depth]!, theirs[depth]];
    const isPart = this.#isPartOf(first.site, task);
    const condition = first.value(task, "condition");
    const isDeferred = condition === undefined ? TRUE : not(equal(condition, 0n));
    const isNeverFinal = ours
      .slice(0, depth)
      .every(({ directive }) => clauseOf(directive, "final") === undefined);
    return both(
      this.#fencesFor(first.site, task).missing(first, later, level),
      {
        may: isPart === "surely" ? isDeferred : TRUE,
        must: !isNeverFinal ? FALSE : isPart === "never" ? TRUE : isDeferred,
      },
      task === sibling && task.kind === "iteration" ? this.#inDifferentChunks(first, later, task) : ALWAYS,
      sibling === undefined || isPart === "never"
        ? ALWAYS
        : this.#independent(first, task, later, sibling, level, isPart === "surely"),
    );
  }

  /** `grainsize` and `num_tasks` leave open which iterations share a task, but the first and the last don't. */
  #inDifferentChunks(first: Instance, later: Instance, iteration: Construct): Bounds {
    const limit = clauseOf(iteration.directive, "grainsize") ?? clauseOf(iteration.directive, "num_tasks");
    if (limit === undefined) return ALWAYS;
    const [loop] = this.model.sharedLoops(iteration);
    const amount = /^\d+$/.test(limit.modifiers.at(-1)!) ? BigInt(limit.modifiers.at(-1)!) : undefined;
    const count = this.model.region.domains.values.backedges(loop!, "exact");
    const gap = later.counter(loop!).minus(first.counter(loop!));
    if (amount === undefined || count === undefined) return { may: TRUE, must: FALSE };
    const spansAll = amount > 1n ? equal(gap, first.of(count).minus(1n)) : FALSE;
    return { may: TRUE, must: limit.name === "grainsize" ? atLeast(gap, 2n * amount - 1n) : spansAll };
  }

  /** Whether a point is complete when a task around it is. */
  #isPartOf(point: Point, task: Construct): "surely" | "possibly" | "never" {
    const tasks = this.around(point.construct);
    const child = tasks[tasks.indexOf(task) + 1];
    if (child === undefined) return "surely";
    const fences = this.#fencesFor(point, child);
    if (fences.surelyFollows(point, this.model.leaveOf(task).order)) return "surely";
    const mayBeIncluded = this.around(task).some(({ directive }) => clauseOf(directive, "final"));
    return mayBeIncluded ||
      fences.possible.some(({ construct }) => isWithin(construct, task)) ||
      this.#mayRunAtOnce(child)
      ? "possibly"
      : "never";
  }

  #mayRunAtOnce(task: Construct): boolean {
    return (
      (this.model.valueOf(task, "condition")?.constant ??
        (this.model.tree.valueOf(task, "condition") ? 0n : 1n)) === 0n
    );
  }

  #runsAtOnce(task: Construct): boolean {
    return this.model.valueOf(task, "condition")?.isZero === true;
  }

  /** Where the creator of a task has waited for a point inside it. */
  #fencesFor(point: Point, task: Construct): Fences {
    const { model } = this;
    return entryOf(
      entryOf(this.#fences, task, () => new Map()),
      point.construct,
      () => {
        const parent = this.around(task).at(-2);
        const isParents = (construct: Construct | undefined) =>
          isOfTeam(construct, this.team) && this.around(construct).at(-1) === parent;
        const groups = chainOf(task).filter((each) => each.kind === "taskgroup" && isParents(each));
        const always = [...this.barriers, ...groups.map((group) => model.leaveOf(group))];
        const isPart = this.#isPartOf(model.enterOf(point.construct), task);
        const waits = model.markers.flatMap(({ mark, call, construct }) =>
          mark.kind === "taskwait" && isParents(construct) ? model.pointOf(call) : [],
        );
        const siblings = this.#tasks.filter((each) => each !== task && isParents(each.parent));
        const sure = [
          ...waits,
          ...[task, ...siblings.filter((each) => this.#surelyWaits(task, each))]
            .filter((each) => this.#runsAtOnce(each))
            .map((each) => this.#waitPoint(task, each)),
        ];
        const possible = siblings
          .filter((each) => this.#mayRunAtOnce(each) && this.#mayWait(task, each))
          .map((each) => model.enterOf(each));
        return new Fences(
          model,
          model.loopAround(this.team)!,
          [...always, ...(isPart === "surely" ? sure : [])],
          [...always, ...(isPart === "never" ? [] : [...sure, ...possible])],
        );
      },
    );
  }

  #waitPoint(task: Construct, waiter: Construct): Point {
    return waiter === task ? this.model.leaveOf(task) : this.model.enterOf(waiter);
  }

  #itemsOf(task: Construct): readonly Item[] {
    return this.#items.get(task) ?? [];
  }

  #siblingsOf(task: Construct): Construct[] {
    const parent = this.around(task).at(-2);
    return this.#tasks.filter((each) => this.around(each).at(-2) === parent);
  }

  /** Whether every later instance of `waiter` waits for `task`, through items that are the same in each iteration. */
  #surelyWaits(task: Construct, waiter: Construct): boolean {
    const { model } = this;
    const threads = model.loopAround(this.team)!;
    const isFixed = ({ base, offset, origin }: IrAccess) =>
      model
        .enterOf(task)
        .loops.every(
          (loop) =>
            loop.depth <= threads.depth ||
            (!model.region.terms.variesIn(base.plus(offset), model.scopeOf(loop)) &&
              !model.loopsTo(model.birthOf(origin)).includes(loop)),
        );
    const isSame = ({ address: a }: Item, { address: b }: Item) =>
      a !== undefined && b !== undefined && a.base.equals(b.base) && a.offset.equals(b.offset) && isFixed(a);
    if (this.#itemsOf(task).some((a) => this.#itemsOf(waiter).some((b) => conflict(a, b) && isSame(a, b))))
      return true;
    const [from, to] = [model.enterOf(task), model.enterOf(waiter)];
    // Outside loops, a task that always comes between the two passes the wait on.
    return (
      from.loops.at(-1) === threads &&
      this.#siblingsOf(task).some((middle) => {
        const { order, instruction, loops } = model.enterOf(middle);
        const isBetween =
          from.order < order &&
          order < to.order &&
          loops.at(-1) === threads &&
          model.dominates(instruction, to.instruction);
        const isDirect = this.#itemsOf(middle).some((a) =>
          this.#itemsOf(waiter).some((b) => conflict(a, b) && isSame(a, b)),
        );
        return isBetween && isDirect && this.#surelyWaits(task, middle);
      })
    );
  }

  #mayWaitDirectly(task: Construct, waiter: Construct): boolean {
    const { effects } = this.model.facts;
    const mayBeSame = ({ address: a }: Item, { address: b }: Item) => {
      if (a?.origin === undefined || b?.origin === undefined) return true;
      const areElsewhere =
        a.base.equals(b.base) && a.offset.degree === 0 && b.offset.degree === 0 && !a.offset.equals(b.offset);
      return !areElsewhere && (a.origin === b.origin || effects.alias(a.origin, b.origin).kind === "may");
    };
    return this.#itemsOf(task).some((a) =>
      this.#itemsOf(waiter).some((b) => conflict(a, b) && mayBeSame(a, b)),
    );
  }

  /** The siblings that may wait for a task, directly or through others. */
  #possibleWaiters(task: Construct, isCandidate: (each: Construct) => boolean): Set<Construct> {
    const { order, loops } = this.model.enterOf(task);
    const threads = this.model.loopAround(this.team)!;
    const mayFollow = (point: Point) =>
      point.order > order || point.loops.some((loop) => loop.depth > threads.depth && loops.includes(loop));
    const candidates = this.#siblingsOf(task).filter(
      (each) => mayFollow(this.model.enterOf(each)) && isCandidate(each),
    );
    const waiters = new Set(candidates.filter((each) => this.#mayWaitDirectly(task, each)));
    for (const waiter of waiters)
      for (const next of candidates) if (this.#mayWaitDirectly(waiter, next)) waiters.add(next);
    return waiters;
  }

  #mayWait(task: Construct, waiter: Construct): boolean {
    return this.#possibleWaiters(task, () => true).has(waiter);
  }

  /** When the dependences of two siblings neither order them nor make them exclude each other. */
  #independent(
    first: Instance,
    task: Construct,
    later: Instance,
    sibling: Construct,
    level: Loop | undefined,
    isPart: boolean,
  ): Bounds {
    const { model } = this;
    const parts: Bounds[] = [];
    for (const ours of this.#itemsOf(task)) {
      for (const theirs of this.#itemsOf(sibling)) {
        const excludes = ours.type === "mutexinoutset" && theirs.type === "mutexinoutset";
        if (!conflict(ours, theirs) && !excludes) continue;
        const apart = areApart(first, ours.address, later, theirs.address);
        const isSure = isPart && (!excludes || this.#isPartOf(later.site, sibling) === "surely");
        parts.push(isSure ? apart : { may: TRUE, must: apart.must });
      }
    }
    const [from, to] = [model.enterOf(task), model.enterOf(sibling)];
    const [start, end] = level === undefined ? [from.order, to.order] : model.spanOf(level);
    const isInOwnLoop = ({ loops }: Point, other: Point) =>
      loops.some((loop) => (level === undefined ? !other.loops.includes(loop) : loop.depth > level.depth));
    const mayBeBetween = (each: Construct) => {
      const { order } = model.enterOf(each);
      const isSpanned = (order > from.order && order < end) || (order > start && order < to.order);
      const sharesLoop = (point: Point, other: Point) =>
        isInOwnLoop(point, other) &&
        model
          .enterOf(each)
          .loops.some(
            (loop) => point.loops.includes(loop) && isInOwnLoop({ ...point, loops: [loop] }, other),
          );
      return isSpanned || sharesLoop(from, to) || sharesLoop(to, from);
    };
    const isChained = (isCandidate: (each: Construct) => boolean) =>
      [...this.#possibleWaiters(task, isCandidate)].some((each) => this.#mayWaitDirectly(each, sibling));
    const isNext =
      level !== undefined && isChained(() => true)
        ? equal(first.counter(level).plus(1n), later.counter(level))
        : TRUE;
    const may = isPart && from.order < to.order && this.#surelyWaits(task, sibling) ? FALSE : TRUE;
    return both(...parts, { may, must: isChained(mayBeBetween) ? FALSE : all(isNext) });
  }
}
