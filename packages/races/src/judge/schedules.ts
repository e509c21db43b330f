// Which thread runs which iteration: OpenMP 5.2, section 11.5.3.

import { Polynomial } from "@x/base";
import { all, any, atLeast, equal, FALSE, type Formula, less, not, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import { clauseOf } from "../directives/directive";
import { type Construct, chainOf } from "../lower/constructs";
import type { Team } from "../model/team";
import { atSameIteration, differ, type Instance } from "./instances";

/** The iterations and sections around an instance that a team shares out. */
export function sharesOf({ site }: Pick<Instance, "site">, team: Construct): Construct[] {
  return chainOf(site.construct).filter(({ kind, teams }) => kind !== "loop" && teams?.includes(team));
}

/** Undefined where the implementation chooses. A `simd` modifier lets it round the chunks. */
export function scheduleOf({ kind, directive }: Construct, team: Construct): string | undefined {
  const modifiers = clauseOf(directive, "schedule")?.modifiers ?? [];
  return kind !== "iteration" || team.level === "teams" || modifiers.includes("simd")
    ? undefined
    : modifiers[0];
}

/** The loops between a team and a construct that it shares out, which tell one run of the construct from another. */
function runLoops(model: Team, share: Construct, team: Construct): Loop[] {
  const { loops } = model.enterOf(share.kind === "iteration" ? share.parent! : share);
  const own = share.teams!.map((each) => model.loopAround(each));
  return loops.slice(loops.indexOf(model.loopAround(team)!)).filter((loop) => !own.includes(loop));
}

export function inSameRun(a: Instance, b: Instance, share: Construct, team: Construct): Formula {
  return atSameIteration(a, b, runLoops(a.team, share, team));
}

/** The iteration's number, and how many there are, in a loop that is not collapsed. */
function placeIn(
  instance: Instance,
  share: Construct,
): { number: Polynomial; count?: Polynomial; chunk?: Polynomial } | undefined {
  const { team } = instance;
  const [loop, inner] = share.kind === "iteration" ? team.sharedLoops(share) : [];
  if (loop === undefined || inner !== undefined) return undefined;
  const count = team.region.domains.values.backedges(loop, "exact");
  return {
    number: instance.counter(loop),
    count: count && instance.of(count),
    chunk: instance.value(share.parent!, "chunk"),
  };
}

function chunkOf({ team }: Instance, number: Polynomial, chunk: Polynomial): Polynomial {
  const { terms } = team.region;
  return (chunk.constant ?? 0n) > 0n
    ? terms.floor(number, chunk.constantTerm)
    : terms.quotient(number, chunk);
}

/** Whether two loops go through the same numbers, each in one loop or in the same collapsed ones. */
function haveSameSpace(a: Instance, ours: Construct, b: Instance, theirs: Construct): Formula {
  const { team } = a;
  const { values } = team.region.domains;
  const [these, those] = [team.sharedLoops(ours), team.sharedLoops(theirs)];
  if (these.length !== those.length) return FALSE;
  const isOneRun =
    ours === theirs
      ? atSameIteration(
          a,
          b,
          team.enterOf(ours.parent!).loops.slice(team.loopsTo(team.loopAround(ours.teams!.at(-1)!)).length),
        )
      : FALSE;
  const counts = these.map((loop, level) => {
    // Bounds that are the same polynomial need no count, which is the larger of their difference and zero.
    const [x, y] = [values.backedges(loop, "exact"), values.backedges(those[level]!, "exact")];
    if (x !== undefined && y !== undefined) return equal(a.of(x), b.of(y));
    const test = (each: Loop) => team.region.domains.continues(each);
    const [p, q] = [test(loop), test(those[level]!)];
    if (p.kind !== "nonnegative" || q.kind !== "nonnegative") return FALSE;
    const [f, g] = [
      p.form.linearIn(team.scopeOf(loop).counter),
      q.form.linearIn(team.scopeOf(those[level]!).counter),
    ];
    return f && g && f.slope.degree === 0 && f.slope.equals(g.slope)
      ? equal(a.of(f.rest), b.of(g.rest))
      : FALSE;
  });
  return any(isOneRun, all(...counts));
}

/**
 * What follows from two instances being on different threads of a team.
 * @param isDefaultStatic Takes a loop without a schedule to have `schedule(static)`.
 */
export function onDifferentThreads(
  a: Instance,
  b: Instance,
  team: Construct,
  isDefaultStatic = false,
): Formula {
  const model = a.team;
  const threads = model.loopAround(team)!;
  const kindOf = (share: Construct) =>
    scheduleOf(share, team) ??
    (isDefaultStatic &&
    share.kind === "iteration" &&
    team.level !== "teams" &&
    !clauseOf(share.directive, "schedule")
      ? "static"
      : undefined);
  const parts: Formula[] = [];
  for (const ours of sharesOf(a, team)) {
    for (const theirs of sharesOf(b, team)) {
      const [x, y] = [placeIn(a, ours), placeIn(b, theirs)];
      const kind = kindOf(ours);
      const inSameChunk =
        x?.chunk &&
        y?.chunk &&
        all(equal(x.chunk, y.chunk), equal(chunkOf(a, x.number, x.chunk), chunkOf(b, y.number, x.chunk)));
      if (ours === theirs) {
        const loops = ours.kind === "iteration" ? model.sharedLoops(ours) : [];
        const isOnePiece = any(
          atSameIteration(a, b, loops),
          kind === "static" || kind === "dynamic" ? (inSameChunk ?? FALSE) : FALSE,
        );
        parts.push(not(all(inSameRun(a, b, ours, team), isOnePiece)));
      }
      if (
        kind !== "static" ||
        kindOf(theirs) !== "static" ||
        ours.spawns !== undefined ||
        theirs.spawns !== undefined
      )
        continue;
      if (inSameChunk) parts.push(not(inSameChunk));
      else if ([ours, theirs].every((share) => model.valueOf(share.parent!, "chunk") === undefined)) {
        const [these, those] = [model.sharedLoops(ours), model.sharedLoops(theirs)];
        const isSame = all(
          ...these.map((loop, level) => equal(a.counter(loop), b.counter(those[level] ?? loop))),
        );
        parts.push(not(all(haveSameSpace(a, ours, b, theirs), isSame)));
      }
    }
  }
  // Chunks go round in the order of the threads' numbers.
  for (const instance of [a, b]) {
    for (const share of sharesOf(instance, team).filter((each) => scheduleOf(each, team) === "static")) {
      const { number, chunk } = placeIn(instance, share) ?? {};
      if (number === undefined || chunk?.degree !== 0) continue;
      const [turn, size, bound] = [
        chunkOf(instance, number, chunk),
        instance.value(team, "size")!,
        model.valueOf(team, "bound")?.constant,
      ];
      parts.push(any(atLeast(turn, size), equal(turn, instance.counter(threads))));
      for (let count = 2n; bound !== undefined && bound <= MAX_LISTED_SIZE && count <= bound; count++)
        parts.push(
          any(
            differ(size, Polynomial.of(count)),
            equal(model.region.terms.modulo(turn, count), instance.counter(threads)),
          ),
        );
    }
  }
  return all(...parts);
}

/** Teams up to this size get a case for each size. */
const MAX_LISTED_SIZE = 4n;

/** An assignment of iterations to threads that an implementation may make. */
export interface Assignment {
  readonly holds: Formula;
  /** When an instance is in the first iteration that its thread runs of a loop. */
  isFirst(instance: Instance, share: Construct): Formula;
}

/**
 * The assignment in a team of a given size, or else in one with a thread for each chunk. A static schedule without a chunk
 * size is divided as GCC and LLVM divide it, and so is a loop without a schedule.
 */
export function assignment(
  instances: readonly Instance[],
  team: Construct,
  size: bigint | undefined,
): Assignment {
  const firsts = new Map<Instance, Map<Construct, Formula>>(instances.map((each) => [each, new Map()]));
  const parts: Formula[] = [];
  for (const instance of instances) {
    const { terms } = instance.team.region;
    const thread = instance.counter(instance.team.loopAround(team)!);
    const actual = instance.value(team, "size")!;
    if (size !== undefined) parts.push(equal(actual, size));
    for (const share of sharesOf(instance, team).filter(({ kind }) => kind === "iteration")) {
      const kind = scheduleOf(share, team) ?? (clauseOf(share.directive, "schedule") ? "dynamic" : "static");
      const place = placeIn(instance, share);
      let [holds, isFirst] = [FALSE, FALSE];
      if (kind === "guided") [holds, isFirst] = [size === undefined ? TRUE : FALSE, TRUE];
      else if (kind !== "static")
        [holds, isFirst] = [
          TRUE,
          place?.chunk
            ? equal(place.number, chunkOf(instance, place.number, place.chunk).times(place.chunk))
            : TRUE,
        ];
      else if (place?.chunk !== undefined) {
        const turn = chunkOf(instance, place.number, place.chunk);
        holds = equal(size === undefined ? turn : terms.modulo(turn, size), thread);
        isFirst = equal(place.number, thread.times(place.chunk));
      } else if (place?.count !== undefined && size === undefined)
        [holds, isFirst] = [all(equal(place.number, thread), atLeast(actual, place.count)), TRUE];
      else if (place?.count !== undefined && size! <= MAX_DIVIDED_SIZE) {
        const { number, count } = place;
        const start = (t: bigint) =>
          terms
            .floor(count, size!)
            .times(t)
            .plus(terms.extreme("min", terms.modulo(count, size!), t));
        const numbers = Array.from({ length: Number(size) }, (_, t) => BigInt(t));
        holds = any(
          ...numbers.map((t) =>
            all(equal(thread, t), atLeast(number, start(t)), less(number, start(t + 1n))),
          ),
        );
        isFirst = any(...numbers.map((t) => equal(number, start(t))));
      }
      if (place === undefined && instance.team.valueOf(share.parent!, "chunk") !== undefined) holds = FALSE;
      parts.push(holds);
      firsts.get(instance)!.set(share, isFirst);
    }
  }
  return { holds: all(...parts), isFirst: (instance, share) => firsts.get(instance)?.get(share) ?? FALSE };
}

const MAX_DIVIDED_SIZE = 64n;

/**
 * Any assignment, where that says no more than that two iterations of one run are on different threads: the schedule is
 * the implementation's to choose, or there may be a thread for each iteration. Otherwise undefined.
 */
export function freeAssignment(a: Instance, b: Instance, team: Construct): Assignment | undefined {
  const loopsOf = (instance: Instance) => sharesOf(instance, team).filter(({ kind }) => kind === "iteration");
  const [ours, theirs] = [loopsOf(a)[0], loopsOf(b)[0]];
  const [loop] = ours === undefined ? [] : a.team.sharedLoops(ours);
  const chunk = ours && a.team.valueOf(ours.parent!, "chunk")?.constant;
  const count = loop && a.team.region.domains.values.backedges(loop, "exact");
  // However chunks are handed out on demand, the first and the last iteration of a long loop are in different ones.
  if (
    ours !== undefined &&
    ours === theirs &&
    count !== undefined &&
    chunk !== undefined &&
    /^(dynamic|guided)$/.test(scheduleOf(ours, team) ?? "")
  ) {
    const ends = all(
      equal(a.counter(loop!), 0n),
      equal(b.counter(loop!), count.minus(1n)),
      atLeast(count, 2n * chunk),
    );
    return { holds: all(ends, inSameRun(a, b, ours, team)), isFirst: () => FALSE };
  }
  const isFree = (share: Construct | undefined) =>
    share === undefined ||
    (a.team.valueOf(share.parent!, "chunk") === undefined &&
      (!/^(static|guided)$/.test(scheduleOf(share, team) ?? "") ||
        a.team.valueOf(team, "bound")?.degree !== 0));
  const isStatic = (share: Construct | undefined) =>
    share !== undefined && scheduleOf(share, team) === "static";
  if (!isFree(ours) || !isFree(theirs) || (ours !== theirs && isStatic(ours) && isStatic(theirs)))
    return undefined;
  const isTwoDefaults = ours !== undefined && theirs !== undefined && team.level !== "teams";
  if (isTwoDefaults && ours !== theirs) return undefined;
  return { holds: isTwoDefaults ? inSameRun(a, b, ours, team) : TRUE, isFirst: () => TRUE };
}
