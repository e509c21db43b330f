import { Polynomial } from "@x/base";
import { all, any, atLeast, equal, FALSE, type Formula, less, not, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import { clauseOf } from "../directives/directive";
import { type Construct, enclosing, isWithin } from "../lower/constructs";
import type { Point, Team } from "../model/team";
import { ALWAYS, atSameIteration, type Bounds, both, commonLoops, type Instance } from "./instances";

/** That one list of counters comes before another. */
export function precedes(first: readonly Polynomial[], later: readonly Polynomial[]): Formula {
  return any(
    ...first.map((k, level) =>
      all(...first.slice(0, level).map((each, at) => equal(each, later[at]!)), less(k, later[level]!)),
    ),
  );
}

/** When the `ordered` constructs of a loop don't order two instances of the same run of it. */
export function unordered(
  a: Instance,
  b: Instance,
  iteration: Construct,
  isSameRun: Formula,
  forLanes: boolean,
): Bounds {
  if (!forLanes && clauseOf(iteration.directive, "ordered") === undefined) return ALWAYS;
  const parts = [blocks(a, b, iteration, forLanes), blocks(b, a, iteration, forLanes)];
  const { may, must } = both(
    ...parts,
    ...(forLanes ? [] : [doacross(a, b, iteration), doacross(b, a, iteration)]),
  );
  return { may: any(may, not(isSameRun)), must: must === TRUE ? must : all(must, isSameRun) };
}

/** Whether the `ordered` constructs of a loop that doesn't hold both instances may come after one and before the other. */
export function mayBeOrderedFromOutside(a: Instance, b: Instance, team: Construct): boolean {
  const model = a.team;
  const [from, to] = [a.site.order, b.site.order].sort((x, y) => x - y) as [number, number];
  const repeated = commonLoops(a, b).filter(({ depth }) => depth > model.loopAround(team)!.depth);
  return model.orderedLoops.some((each) => {
    if (!each.teams!.includes(team)) return false;
    if ([a, b].every(({ site }) => isWithin(site.construct, each))) return false;
    const [enter, leave] = [model.enterOf(each), model.leaveOf(each)];
    return (from < leave.order && enter.order < to) || repeated.some((loop) => enter.loops.includes(loop));
  });
}

/** What comes before the end of one iteration's block is complete before a later iteration's block starts. */
function blocks(first: Instance, later: Instance, iteration: Construct, forLanes: boolean): Bounds {
  const { team } = first;
  const applies = ({ directive }: Construct) =>
    forLanes ? clauseOf(directive, "simd") : (clauseOf(directive, "threads") ?? !clauseOf(directive, "simd"));
  const own = team.orderedBlocks.filter(
    (each) => enclosing(each, "iteration") === iteration && applies(each),
  );
  const loops = team.sharedLoops(iteration);
  const isOtherWay = not(
    precedes(
      loops.map((loop) => first.counter(loop)),
      loops.map((loop) => later.counter(loop)),
    ),
  );
  const ends = own.filter((each) => first.site.order < team.leaveOf(each).order);
  const starts = own.filter((each) => team.enterOf(each).order < later.site.order);
  // A thread that has an iteration between the two would pass the order on, so a witness has neighbours.
  const [k, next] = [first.counter(loops.at(-1)!), later.counter(loops.at(-1)!)];
  const isNext = all(atSameIteration(first, later, loops.slice(0, -1)), equal(k.plus(1n), next));
  if (own.length === 0) return ALWAYS;
  if (ends.length === 0 || starts.length === 0) return { may: TRUE, must: any(isOtherWay, isNext) };
  const isSureToEnd = (each: Construct) =>
    isWithin(first.site.construct, each) ||
    team.dominates(team.enterOf(each).instruction, team.leaveOf(iteration).instruction);
  const hasStarted = (each: Construct) =>
    team.dominates(team.enterOf(each).instruction, later.site.instruction);
  const isSure = ends.some(isSureToEnd) && starts.some(hasStarted) && !isDeferred(first.site, iteration);
  return { may: isSure ? isOtherWay : TRUE, must: isOtherWay };
}

function isDeferred({ construct }: Point, iteration: Construct): boolean {
  const task = enclosing(construct, "task");
  return task !== undefined && isWithin(task, iteration);
}

/** How many iterations back a sink is, in each loop. Undefined unless those are constants. */
function distanceOf(team: Team, { instruction }: Point, loops: readonly Loop[]): bigint[] | undefined {
  const terms = instruction.operands.slice(1).map((each) => team.integer(each, instruction.block));
  if (terms.length === 0) return loops.length === 1 ? [1n] : undefined;
  const distances = loops.map((loop, level) => {
    const [term, counter] = terms.slice(2 * level);
    const step = counter?.linearIn(team.scopeOf(loop).counter)?.slope.constant;
    const back = term && counter?.minus(term).constant;
    return step && back !== undefined && back % step === 0n ? back / step : undefined;
  });
  return distances.every((each) => each !== undefined) ? distances : undefined;
}

/** An iteration waits at each sink for the source of an earlier one, and so for all that this one has waited for. */
function doacross(first: Instance, later: Instance, iteration: Construct): Bounds {
  const { team } = first;
  const pointsOf = (end: string) =>
    team.markers.flatMap(({ mark, call, construct }) =>
      mark.kind === "doacross" && mark.end === end && enclosing(construct, "iteration") === iteration
        ? team.pointOf(call)
        : [],
    );
  const [sources, sinks] = [pointsOf("source"), pointsOf("sink")];
  const [source] = sources;
  if (source === undefined || sinks.length === 0) return ALWAYS;
  const depth =
    Number(clauseOf(iteration.directive, "ordered")?.modifiers[0] ?? 0) || iteration.directive.collapse;
  const outer = team.enterOf(iteration.parent!).loops.length;
  const loops = source.loops.slice(outer, outer + depth);
  const unknown = { may: TRUE, must: FALSE };
  const isInNest = ({ loops: own }: Point) => own[outer + depth - 1] === loops.at(-1);
  if (sources.length > 1 || loops.length < depth || ![first.site, later.site, ...sinks].every(isInNest))
    return unknown;
  const distances = sinks.map((sink) => distanceOf(team, sink, loops));
  if (distances.includes(undefined)) return unknown;
  const vectors = distances as bigint[][];
  const latch = loops.at(-1)!.latches[0]!;
  const { dominators } = team.facts.prepared;
  const isShared = loops.length === team.sharedLoops(iteration).length;
  const end = isShared ? team.leaveOf(iteration).instruction.block : latch;
  const isRegular = [source, ...sinks].every(
    ({ instruction, loops: own }) =>
      own.length === outer + depth && dominators.dominates(instruction.block, end),
  );
  const gap = loops.map((loop) => later.counter(loop).minus(first.counter(loop)));
  const isInOrder =
    first.site.order < source.order &&
    sinks.every(({ order }) => order < source.order && order < later.site.order);
  if (!isRegular || isDeferred(first.site, iteration)) return unknown;
  if (!isInOrder) {
    // Without the usual order of sinks, work and source, each thread's own order of iterations decides too.
    const isNext = any(...vectors.map((vector) => all(...vector.map((d, level) => equal(gap[level]!, d)))));
    const isUnitOnly = vectors.length === 1 && loops.length === 1 && vectors[0]![0] === 1n;
    return { may: TRUE, must: isUnitOnly ? any(isNext, atLeast(0n, gap[0]!)) : FALSE };
  }
  const { terms } = team.region;
  const isMultiple = (vector: readonly bigint[]): Formula => {
    const lead = vector.findIndex((d) => d !== 0n);
    if (lead < 0 || vector[lead]! < 0n) return FALSE;
    const times = terms.floor(gap[lead]!, vector[lead]!);
    return all(atLeast(times, 1n), ...vector.map((d, level) => equal(gap[level]!, times.times(d))));
  };
  const isUnit = (vector: readonly bigint[], level: number) =>
    vector.every((d, at) => d === (at === level ? 1n : 0n));
  // A thread runs the loops that are not collapsed in order, which is a wait for the iteration before.
  const hasUnit = loops.map(
    (_, level) => vectors.some((vector) => isUnit(vector, level)) || (!isShared && level === depth - 1),
  );
  const isRectangular = loops.slice(1).every((loop) => {
    const count = team.region.domains.values.backedges(loop, "exact");
    return count !== undefined && !terms.variesIn(count, team.scopeOf(loops[0]!));
  });
  const inOrthant = (from: readonly bigint[]) =>
    all(
      ...gap.map((each, level) => (hasUnit[level] ? atLeast(each, from[level]!) : equal(each, from[level]!))),
    );
  const chains = isRectangular
    ? [...vectors.map(isMultiple), ...vectors.filter((v) => v.every((d) => d >= 0n)).map(inOrthant)]
    : [];
  const ordered = any(
    ...chains,
    ...vectors.map((vector) => all(...vector.map((d, level) => equal(gap[level]!, d)))),
  );
  // No chain of waits leads backwards in a loop in which no sink does.
  const isOutside = any(
    ...gap.map((each, level) =>
      vectors.every((vector) => vector[level]! >= 0n) && (level === 0 || !isShared)
        ? all(less(each, 0n), atLeast(1n, gap[0]!))
        : FALSE,
    ),
    not(
      precedes(
        gap.map(() => Polynomial.of(0n)),
        gap,
      ),
    ),
    less(
      gap[0]!,
      vectors
        .map(([d]) => d!)
        .filter((d) => d > 0n)
        .sort((x, y) => Number(x - y))[0] ?? gap[0]!.plus(1n),
    ),
  );
  return {
    may: not(ordered),
    must: all(isOutside, any(not(atSameIteration(first, later, loops.slice(0, 1))), not(ordered))),
  };
}
