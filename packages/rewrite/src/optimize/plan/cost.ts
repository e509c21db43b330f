// The cost model: cycles for a tree of loops at typical sizes. It only has to rank orders of one nest.

import {
  type Access,
  accessesOf,
  type Counter,
  crossesRows,
  distinctElements,
  type Guard,
  isConditionalWrite,
  isSameElement,
  isTestableIn,
  isWrite,
  type Loop,
  leavesGaps,
  mentions,
  pathsOf,
  runsOf,
  type Statement,
  statementsOf,
  strideOf,
  type Tree,
  variesWith,
} from "../nest";
import { interiorOf, type Kernel, kernelAt, lanesOf, MAX_LANES, uniformGuards } from "./kernels";
import { recurrenceOf } from "./recurrences";
import type { Setting } from "./setting";
import { sum } from "./sum";
import { type Level, trafficOf } from "./traffic";

const THREADS = 2;
const FORK_CYCLES = 4000;
/** To set up a vector loop, and to finish its last few iterations one at a time. */
const VECTOR_LOOP_CYCLES = 16;
const UNROLLED_STATEMENTS = 32;
/** To pick the elements of a vector out of several. */
const SHUFFLES = 3;
/** On the processors of AMD before Zen 4. Others take less. */
const MASKED_STORE_CYCLES = 8;
/** Under a test that differs among its lanes, a row's own operand is loaded for each lane apart. */
const MASKED_ROW_FACTOR = 16;
/** A long walk across rows misses in the first cache and in the address translation. */
const WALK_CYCLES = 1.25;
export const RELOAD_CYCLES: number = 8;
const CONTENDED_CYCLES = 600;

/**
 * The cycles of one run of some trees.
 * @param asWritten Whether they are the source's text, in which no loop is split at its edges.
 */
export function costOf(
  setting: Setting,
  trees: readonly Tree[],
  outer: readonly Loop[],
  asWritten = false,
): number {
  if (trees.some((tree) => tree.kind === "statement" && losesSkip(tree, outer))) return Infinity;
  let cycles = 0;
  for (const part of runsOf(trees)) {
    if (Array.isArray(part)) cycles += costOfRun(setting, part, outer, asWritten);
    else {
      const kernel = kernelAt(setting, part, outer);
      if (kernel?.run.some((statement) => losesSkip(statement, [...outer, ...kernel.loops]))) return Infinity;
      const serial =
        setting.tripsOf(part.counter) *
        (kernel
          ? costOfKernel(setting, kernel, outer)
          : costOf(setting, part.body, [...outer, part], asWritten));
      const forks = part.isThreaded === true && outer.at(-1)?.isThreaded !== true;
      cycles += forks ? serial / THREADS + FORK_CYCLES : serial;
    }
  }
  return cycles;
}

/** The guards by which the source skips whole loops around a statement, for all that is known nearly always. */
export function skipsOf({ guards, counters }: Statement): Guard[] {
  return guards.filter((guard) => guard.isSelective && guard.counters.length < counters.length);
}

/** Whether a statement's new loops would run where the source skips them. */
function losesSkip(statement: Statement, path: readonly Loop[]): boolean {
  return skipsOf(statement).some((guard) => !isTestableIn(guard, path.slice(0, guard.counters.length)));
}

/** The loops around the statement that runs most often. */
export function hottestPath(setting: Setting, trees: readonly Tree[]): readonly Loop[] {
  const instances = (path: readonly Loop[]): number =>
    path.reduce((product, { counter }) => product * setting.tripsOf(counter), 1);
  return [...pathsOf(trees).values()].reduce((best, path) =>
    instances(path) > instances(best) ? path : best,
  );
}

/** The cycles of one iteration of the innermost of some loops, if they are short and their data is in the cache. */
export function cachedCycles(setting: Setting, path: readonly Loop[]): number {
  const run = statementsOf(path.at(-1)!);
  const { loop, latency } = innermostOf(setting, run, path);
  const cycles = coreCycles(setting, run, { counter: loop.counter, trips: 64 }, latency);
  // The processor overlaps the chains of neighbouring short loops.
  return Math.min(cycles, Math.max(1, operationsOf(run) / 3));
}

/** Whether a compiler vectorises the innermost of some loops as it stands. */
export function isVectorised(setting: Setting, path: readonly Loop[]): boolean {
  const run = statementsOf(path.at(-1)!);
  const { loop, latency } = innermostOf(setting, run, path);
  const isRegular = (access: Access): boolean =>
    access.array.kind === "scalar" || !isScattered(access, loop.counter);
  return (
    latency === 0 &&
    !setting.isShort(loop.counter) &&
    accessesOf(...run).every(isRegular) &&
    !run.some(({ work }) => work.hasCall)
  );
}

/** Whether a tree has so few statements in all that compilers unroll it in full. */
export function isUnrolled(setting: Setting, root: Tree): boolean {
  const sizeOf = (tree: Tree): number =>
    tree.kind === "statement"
      ? 1
      : Number(setting.extentOf(tree.counter).constant ?? Infinity) * sum(tree.body.map(sizeOf));
  return sizeOf(root) <= UNROLLED_STATEMENTS;
}

/** The loop that a compiler will try to vectorise. */
function innermostOf(
  setting: Setting,
  run: readonly Statement[],
  outer: readonly Loop[],
): { loop: Loop; latency: number } {
  const depth = Math.max(
    0,
    outer.findLastIndex((loop) => !isUnrolled(setting, loop)),
  );
  const loop = outer[depth]!;
  return {
    loop,
    latency: loop.body.every((tree) => isUnrolled(setting, tree))
      ? recurrenceOf(setting, run, loop.counter, outer.slice(0, depth))
      : 1,
  };
}

function levelsOf(setting: Setting, loops: readonly Loop[]): Level[] {
  const { vector, row } = lanesOf(loops);
  const lanes = ({ counter, jam }: Loop): number => Math.min(jam?.block ?? 1, setting.tripsOf(counter));
  return [
    ...loops.map((loop) => ({ counter: loop.counter, trips: setting.tripsOf(loop.counter) / lanes(loop) })),
    ...[row, vector].flatMap((loop) => (loop ? [{ counter: loop.counter, trips: lanes(loop) }] : [])),
  ];
}

/** How many values of a run's widest type fit in a vector. */
export function lanesPerVector({ machine }: Setting, run: readonly Statement[]): number {
  return Math.max(
    1,
    machine.vectorBytes /
      Math.max(
        1,
        ...run.map(({ work }) => work.floatBytes),
        ...accessesOf(...run).map(({ array }) => array.type.bytes),
      ),
  );
}

export function operationsOf(run: readonly Statement[]): number {
  return sum(run.map(({ work }) => work.operations));
}

/** What the masked stores of one vector take. Only an element in a register needs none. */
function maskedCycles(
  run: readonly Statement[],
  counter: Counter,
  isInMemory: (access: Access) => boolean,
): number {
  const isMasked = (statement: Statement) => (access: Access) =>
    isConditionalWrite(access) &&
    isInMemory(access) &&
    variesWith(access, counter) &&
    statement.guards.every((guard) => guard.counters.includes(counter));
  return (
    MASKED_STORE_CYCLES *
    distinctElements(run.flatMap((statement) => statement.accesses.filter(isMasked(statement)))).length
  );
}

/** Whether a compiler must move the elements of neighbouring iterations one by one. */
function isScattered(access: Access, counter: Counter): boolean {
  return (
    strideOf(access, counter) === "other" || (access.regularIf ?? []).some((form) => mentions(form, counter))
  );
}

/** The cycles of one iteration of an innermost loop whose data is in the cache. */
export function coreCycles(
  setting: Setting,
  run: readonly Statement[],
  { counter, trips }: Level,
  latency: number,
  isInterior = false,
): number {
  const moving = distinctElements(
    accessesOf(...run).filter((access) => access.array.kind === "memory" && variesWith(access, counter)),
  );
  const strided = moving.filter((access) =>
    isInterior ? strideOf(access, counter) === "other" : isScattered(access, counter),
  ).length;
  const moves =
    moving.length +
    moving.filter((element) =>
      accessesOf(...run).some((access) => isWrite(access) && isSameElement(access, element)),
    ).length;
  const shuffles = SHUFFLES * moving.filter((access) => strideOf(access, counter) === "small").length;
  const lanes = lanesPerVector(setting, run);
  const isVector =
    latency === 0 &&
    strided === 0 &&
    trips >= lanes &&
    !run.some(({ work }) => work.hasCall) &&
    !accessesOf(...run).some((access) => leavesGaps(access, run, counter));
  if (isVector)
    return (
      ((Math.max(operationsOf(run), moves) + shuffles + 1) / 2 +
        maskedCycles(run, counter, ({ array }) => array.kind === "memory")) /
        lanes +
      VECTOR_LOOP_CYCLES / trips / (setting.isShort(counter) ? 4 : 1)
    );
  const walks = trips > 16 ? moving.filter((access) => crossesRows(access, counter)).length : 0;

  return (
    Math.max(latency, (operationsOf(run) + moves + 1) / 3 + strided * 0.25 + walks * WALK_CYCLES) + 3 / trips
  );
}

/** Whether an element that all lanes share is read only under a test of data. A compiler then branches for each lane. */
function loadsLaneByLane(run: readonly Statement[], lanes: Counter): boolean {
  const all = accessesOf(...run);
  const isOnLanes = run.some(
    ({ guards }) => guards.length === 0 || uniformGuards(run, lanes) < guards.length,
  );
  return (
    isOnLanes &&
    all.some(
      (access) =>
        access.array.kind === "memory" &&
        !variesWith(access, lanes) &&
        access.nonzero.length === 0 &&
        all.every((other) => !other.isCertain || !isSameElement(other, access)),
    )
  );
}

function costOfRun(
  setting: Setting,
  run: readonly Statement[],
  outer: readonly Loop[],
  asWritten: boolean,
): number {
  setting.polyhedra.budget.spend(accessesOf(...run).length + outer.length);
  const levels = levelsOf(setting, outer);
  const traffic = trafficOf(setting, accessesOf(...run), levels);
  if (lanesOf(outer).vector === undefined) {
    const { loop, latency } = innermostOf(setting, run, outer);
    const depth = outer.indexOf(loop);
    const isInterior = !asWritten && interiorOf(setting, loop, outer.slice(0, depth)) !== undefined;
    return Math.max(coreCycles(setting, run, levels[depth]!, latency, isInterior), traffic);
  }
  // The lanes' scalars live in memory, and the lanes take turns along a recurrence, which also goes through memory.
  const lanes = levels.at(-1)!;
  const spills = distinctElements(accessesOf(...run).filter(({ array }) => array.kind === "scalar")).length;
  const latency = outer.at(-1)!.jam
    ? 0
    : recurrenceOf(setting, run, outer.at(-1)!.counter, outer.slice(0, -1));
  // Neighbouring strips share a cache line, which two threads would keep taking from each other.
  const contends =
    outer.some(({ isThreaded }) => isThreaded) &&
    lanesOf(outer).row === undefined &&
    accumulatesInMemory(run, outer.at(-1)!.counter, lanes.counter);
  const chain = contends
    ? CONTENDED_CYCLES / lanes.trips
    : latency === 0
      ? 0
      : (latency + RELOAD_CYCLES) / lanes.trips;
  const isLasting = ({ array }: Access): boolean =>
    array.kind === "scalar" && array.home.length < outer.length;
  const masked = maskedCycles(run, lanes.counter, isLasting);
  // Scattered stores fill the store buffer, which scattered loads don't.
  const scatters = accessesOf(...run).filter(
    (access) =>
      isWrite(access) && access.array.kind === "memory" && strideOf(access, lanes.counter) === "other",
  ).length;
  return (
    Math.max(
      coreCycles(setting, run, lanes, 0) + (spills + masked) / lanesPerVector(setting, run),
      chain,
      traffic,
    ) +
    scatters / 4
  );
}

/** Whether neighbouring lanes update neighbouring elements, the same ones in each iteration of a loop. */
export function accumulatesInMemory(run: readonly Statement[], loop: Counter, lanes: Counter): boolean {
  return accessesOf(...run).some(
    (access) => isWrite(access) && strideOf(access, lanes) === "unit" && !variesWith(access, loop),
  );
}

/** For one lane and one iteration of the kernel's outermost loop. */
function costOfKernel(
  setting: Setting,
  { loops, run, vector, row, packed, accumulators, stream }: Kernel,
  outer: readonly Loop[],
): number {
  const lanes = lanesPerVector(setting, run);
  const levels = levelsOf(setting, [...outer, ...loops]);
  const accesses = accessesOf(...run).filter(
    (access) => !accumulators.some((each) => isSameElement(each.access, access)),
  );
  const streams = row
    ? []
    : distinctElements(
        accesses.filter((access) => access.array.kind === "memory" && variesWith(access, vector.counter)),
      );
  const isScalar =
    run.some(({ work }) => work.hasCall) ||
    loadsLaneByLane(run, vector.counter) ||
    streams.some(
      (access) =>
        isScattered(access, vector.counter) && !stream.operands.some((each) => each.access === access),
    );
  const isMasked =
    stream.guards === undefined &&
    accesses.some(({ domain }) =>
      domain.slice(run[0]!.domain.length).some((form) => mentions(form, vector.counter)),
    );
  const isInRegisters = vector.jam!.tile! <= MAX_LANES;
  // A product and a sum are one instruction.
  const instructions =
    Math.max(
      operationsOf(run) - 1,
      1.5 * streams.length +
        SHUFFLES * streams.filter((access) => strideOf(access, vector.counter) === "small").length +
        (isInRegisters
          ? 0
          : 2 *
            (accumulators.length +
              maskedCycles(run, vector.counter, (access) => !accesses.includes(access)))),
      1,
    ) * (isMasked ? (row ? MASKED_ROW_FACTOR : 4) : 1);
  const padding = ({ counter, jam }: Loop): number =>
    (Math.ceil(setting.tripsOf(counter) / jam!.tile!) * jam!.tile!) / setting.tripsOf(counter);
  const packing = row
    ? sum(packed.map(({ access }) => (strideOf(access, vector.counter) === "unit" ? 1 : 2))) /
      levels.at(-2)!.trips
    : 0;
  const core =
    (instructions / 2 / (isScalar ? 1 : lanes)) *
      (isInRegisters ? padding(vector) : 1) *
      (row ? padding(row) : 1) +
    packing;
  const inner = loops.slice(1).reduce((product, { counter }) => product * setting.tripsOf(counter), 1);
  const copies = (accumulators.length * (row ? 6 : 2)) / lanes / setting.tripsOf(loops[0]!.counter);
  return inner * Math.max(core, trafficOf(setting, accesses, levels)) + copies;
}
