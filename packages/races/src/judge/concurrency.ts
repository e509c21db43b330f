// May two accesses happen at the same time? They can on two threads of a team, in two tasks, or in two SIMD lanes. Each
// way is a formula over the counters of both instances.

import { entryOf, type Polynomial } from "@x/base";
import { all, any, atLeast, between, equal, FALSE, type Formula, less, not, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import { clauseOf } from "../directives/directive";
import { type Construct, chainOf, isTask } from "../lower/constructs";
import type { Team } from "../model/team";
import { isOfTeam, unprotected } from "./exclusion";
import { Fences } from "./fences";
import {
  atSameIteration,
  type Bounds,
  both,
  commonLoops,
  differ,
  exactly,
  type Instance,
  type Overlap,
} from "./instances";
import { mayBeOrderedFromOutside, precedes, unordered } from "./ordered";
import { inSameRun, onDifferentThreads, sharesOf } from "./schedules";
import { TaskGraph } from "./tasks";

/** The ways in which the instances of one outermost team can overlap in time. */
export class Concurrency {
  readonly #teams = new Map<Construct, { barriers: Fences; tasks: TaskGraph }>();

  constructor(readonly model: Team) {}

  /** @param ignoresOrder Leaves out what depends on which of two accesses in one block comes first. */
  overlaps(a: Instance, b: Instance, ignoresOrder: boolean): Overlap[] {
    const theirs = chainOf(b.site.construct);
    const common = chainOf(a.site.construct).filter((each) => theirs.includes(each));
    const found = common.flatMap((construct) => {
      if (construct.kind === "team")
        return [...this.#threads(a, b, construct), ...this.#tasks(a, b, construct)];
      const hasLanes =
        construct.kind === "iteration" &&
        construct.directive.leaves.some((leaf) => leaf === "simd" || leaf === "loop");
      return hasLanes ? this.#lanes(a, b, construct, ignoresOrder) : [];
    });
    const facts = found.length > 0 ? both(this.sizes(a), this.sizes(b)) : undefined;
    return found
      .map((overlap) => ({ ...overlap, ...both(overlap, facts!) }))
      .filter(({ may }) => may !== FALSE);
  }

  of(team: Construct): { barriers: Fences; tasks: TaskGraph } {
    return entryOf(this.#teams, team, () => {
      const { model } = this;
      const barriers = model.markers.flatMap(({ mark, call, construct }) =>
        mark.kind === "barrier" && isOfTeam(construct, team) ? model.pointOf(call) : [],
      );
      return {
        barriers: new Fences(model, model.loopAround(team)!, barriers),
        tasks: new TaskGraph(model, team, barriers),
      };
    });
  }

  /** A team has at most the threads that were asked for, and one if its `if` clause is false. */
  sizes(instance: Instance): Bounds {
    const parts: Bounds[] = [];
    for (const construct of chainOf(instance.site.construct)) {
      if (isTask(construct)) {
        const team = chainOf(construct).find(({ kind }) => kind === "team")!;
        parts.push(
          exactly(
            between(0n, instance.value(construct, "executor")!, instance.value(team, "size")!.minus(1n)),
          ),
        );
      }
      if (construct.kind !== "team") continue;
      const [size, bound, condition] = ["size", "bound", "condition"].map((name) =>
        instance.value(construct, name),
      );
      const isAlone =
        construct.level === "serial" ? TRUE : condition === undefined ? FALSE : equal(condition, 0n);
      const limit = (formula: Formula) => any(all(isAlone, equal(size!, 1n)), all(not(isAlone), formula));
      parts.push({
        may: limit(bound ? atLeast(bound, size!) : TRUE),
        must: limit(bound ? equal(bound, size!) : TRUE),
      });
    }
    return both(...parts);
  }

  /** The number of the thread of a team that runs an instance. */
  threadOf(instance: Instance, team: Construct): Polynomial {
    const task = this.of(team).tasks.around(instance.site.construct).at(-1);
    return task === undefined
      ? instance.counter(this.model.loopAround(team)!)
      : instance.value(task, "executor")!;
  }

  #threads(a: Instance, b: Instance, team: Construct): Overlap[] {
    const { model } = this;
    const loop = model.loopAround(team)!;
    // Of a function with orphaned directives, it is only known that all threads run its worksharing constructs.
    const [ours, theirs] = [sharesOf(a, team), sharesOf(b, team)];
    if (team.level === "serial" || (team.level === "assumed" && ours.length + theirs.length === 0)) return [];
    if ([a, b].every(({ site }) => site.birth !== undefined && loop.containsLoop(site.birth))) return [];
    if (this.#areClausesOf(a, b, team)) return [];
    const shared = model.loopsTo(loop.parent);
    const apart = both(
      exactly(
        all(
          differ(a.counter(loop), b.counter(loop)),
          differ(this.threadOf(a, team), this.threadOf(b, team)),
          onDifferentThreads(a, b, team),
        ),
      ),
      unprotected(a, b, team),
      { may: TRUE, must: mayBeOrderedFromOutside(a, b, team) ? FALSE : TRUE },
      ...ours
        .filter((share) => share.kind === "iteration" && theirs.includes(share))
        .map((share) => unordered(a, b, share, inSameRun(a, b, share, team), false)),
      {
        may: TRUE,
        must: team.level === "assumed" && Math.min(ours.length, theirs.length) === 0 ? FALSE : TRUE,
      },
    );
    if (apart.may === FALSE) return [];
    const { barriers } = this.of(team);
    const phased = commonLoops(a, b).filter((each) => each.depth > loop.depth && barriers.isIn(each));
    return this.#orders(a, b, phased).map(({ first, later, level, outer }) => ({
      kind: "threads",
      construct: team,
      shared,
      inStep: outer,
      ...both(
        apart,
        barriers.missing(first, later, level),
        exactly(atSameIteration(a, b, [...shared, ...outer])),
      ),
    }));
  }

  /** The implementation orders what the clauses of one directive do to an original, and combines reductions one at a time. */
  #areClausesOf(a: Instance, b: Instance, team: Construct): boolean {
    const { program, prepared } = this.model.source;
    const [ours, theirs] = [a, b].map(({ site }) =>
      program.clauseAccesses.get(prepared.original(site.instruction)!),
    );
    return ours !== undefined && ours === theirs && isOfTeam(ours.directive, team);
  }

  /** The ways to order two instances: by their places in one iteration, or by the first loop in which they differ. */
  #orders(
    a: Instance,
    b: Instance,
    loops: readonly Loop[],
  ): { first: Instance; later: Instance; level?: Loop; outer: readonly Loop[] }[] {
    const directions = a.site === b.site ? [[a, b] as const] : [[a, b] as const, [b, a] as const];
    const [first, later] = a.site.order <= b.site.order ? [a, b] : [b, a];
    return [
      { first, later, outer: loops },
      ...loops
        .flatMap((level, depth) =>
          directions.map(([first, later]) => ({ first, later, level, outer: loops.slice(0, depth) })),
        )
        .reverse(),
    ];
  }

  #tasks(a: Instance, b: Instance, team: Construct): Overlap[] {
    const { model } = this;
    const { tasks } = this.of(team);
    const own = [a, b].flatMap(({ site }) => tasks.around(site.construct));
    // A `target nowait` needs no second thread of the host.
    const isOffloaded = own.some(({ directive }) => directive.leaves[0] === "target");
    if (own.length === 0 || (team.level === "serial" && !isOffloaded)) return [];
    const loop = model.loopAround(team)!;
    const apart = both(
      unprotected(a, b, team),
      exactly(isOffloaded ? TRUE : differ(this.threadOf(a, team), this.threadOf(b, team))),
    );
    const inner = commonLoops(a, b).filter(
      (each) => each.depth > loop.depth && !this.#isInNestedTeam(a, each, team),
    );
    return this.#orders(a, b, inner).flatMap(({ first, later, level, outer }) => {
      const overlap = this.#isPerIteration(a, b, level) ? undefined : tasks.overlap(first, later, level);
      const shared = [...model.loopsTo(loop), ...outer];
      if (overlap === undefined) return [];
      return {
        kind: "tasks" as const,
        construct: team,
        shared,
        inStep: [],
        ...both(apart, overlap, exactly(atSameIteration(a, b, shared))),
      };
    });
  }

  #isInNestedTeam({ site }: Instance, loop: Loop, team: Construct): boolean {
    const chain = chainOf(site.construct);
    return chain
      .slice(0, chain.indexOf(team))
      .some((each) => each.kind === "team" && this.model.loopAround(each)!.containsLoop(loop));
  }

  /** Whether both go to a copy that a loop's clause makes for each of its lanes or tasks, and the loop is that one. */
  #isPerIteration({ site: a }: Instance, { site: b }: Instance, loop: Loop | undefined): boolean {
    const owner =
      a.copy !== undefined && a.copy === b.copy
        ? this.model.source.program.owners.get(a.copy.slot)
        : undefined;
    if (owner?.kind !== "loop" || loop === undefined) return false;
    const iteration = chainOf(a.construct).find(
      ({ parent, kind }) => parent === owner && kind === "iteration",
    );
    return iteration !== undefined && this.model.sharedLoops(iteration).includes(loop);
  }

  /** A SIMD loop keeps the dependences that point forwards in its text, unless its order is `concurrent`. */
  #lanes(a: Instance, b: Instance, iteration: Construct, ignoresOrder: boolean): Overlap[] {
    const { model } = this;
    const { directive } = iteration;
    const loops = model.sharedLoops(iteration);
    if (loops.length === 0 || this.#isPerIteration(a, b, loops[0])) return [];
    const shared = model.enterOf(iteration.parent!).loops;
    const keepsForward =
      !ignoresOrder && !directive.leaves.includes("loop") && clauseOf(directive, "order") === undefined;
    const isStraight = commonLoops(a, b).length === shared.length + loops.length;
    const [safelen, condition] = ["safelen", "condition"].map((name) => a.value(iteration.parent!, name));
    const directions =
      a.site === b.site && !ignoresOrder ? [[a, b] as const] : [[a, b] as const, [b, a] as const];
    return directions.flatMap(([first, later]) => {
      // A store that meets itself is one instruction, whose lanes are written in order on some machines only.
      if (keepsForward && isStraight && first.site.order < later.site.order) return [];
      const gap = later.counter(loops.at(-1)!).minus(first.counter(loops.at(-1)!));
      const inRow = atSameIteration(a, b, loops.slice(0, -1));
      const isNear = safelen === undefined ? TRUE : less(gap, safelen);
      const isLater = precedes(
        loops.map((loop) => first.counter(loop)),
        loops.map((loop) => later.counter(loop)),
      );
      const bounds = both(
        exactly(
          all(
            atSameIteration(a, b, shared),
            isLater,
            condition === undefined ? TRUE : not(equal(condition, 0n)),
          ),
        ),
        { may: any(isNear, not(inRow)), must: safelen === undefined ? TRUE : all(isNear, inRow) },
        unordered(a, b, iteration, TRUE, true),
      );
      return { kind: "lanes" as const, construct: iteration, shared, inStep: [], ...bounds };
    });
  }
}
