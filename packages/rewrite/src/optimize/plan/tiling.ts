// The polyhedral route, for nests whose loops all carry dependences: find a permutable band, tile it, and run a
// wavefront of tiles on threads.

import {
  annotate,
  type Band,
  band,
  bandsOf,
  computeSchedule,
  distributeInnermost,
  permute,
  type ScheduleTree,
  skew,
  tile,
  wavefront,
} from "@x/schedule";
import { accessesOf, type Counter, isWrite, type Loop, mentions, type Statement, variesWith } from "../nest";
import { decided } from "../polyhedra";
import { type Arrangement, bestArrangement, isSweep, tileSizes } from "./arrangement";
import type { Scheduled, Units } from "./order";
import type { Setting } from "./setting";
import type { Threshold } from "./thresholds";
import { trafficOf } from "./traffic";
import { modelOf, unitsOf } from "./units";

export interface Tiling {
  readonly order: Scheduled;
  readonly cost: number;
}

/** A wavefront starts and ends with few tiles. */
const WAVEFRONT_SPEEDUP = 1.7;
/** Threads meet after each wavefront, so what one thread does in it must take this many cycles. */
const LEAST_TILE_CYCLES = 20_000;
/** What the whole nest must take in the new order. */
const LEAST_CYCLES = 400_000;

/** Undefined if the nest has no permutable band over all its hottest loops, or its constant sizes are too small. */
export function tilingOf(setting: Setting, loop: Loop): Tiling | undefined {
  const units = unitsOf(loop);
  if (units === undefined) return undefined;
  const { budget } = setting.polyhedra;
  const model = modelOf(setting, units);
  const found = computeSchedule(model, {}, budget);
  if (found.kind !== "band" || !found.permutable || found.members.length < 2) return undefined;
  const hot = hottestUnits(setting, units);
  const unit = hot[0]!;
  const { counters } = unit[0]!;
  const reuses = counters.some((counter) =>
    accessesOf(...unit).some((access) => isWrite(access) && !variesWith(access, counter)),
  );
  // Such as a triangular solve for one vector, which reads each element of its matrix once.
  if (counters.length === 2 && reuses && !isSweep(setting, unit)) return undefined;
  const instances = counters.reduce((product, counter) => product * setting.tripsOf(counter), 1);
  if (hot.some(([first]) => first!.counters.length > found.members.length)) return undefined;
  const arrangement = bestArrangement(setting, model, found, hot);
  if (arrangement === undefined) return undefined;
  const sizes = tileSizes(setting, arrangement, unit);

  const tiles = tilesOf(arrangement, sizes);
  const free = tiles.members.findIndex(({ coincident }) => coincident);
  const isWavefront = setting.usesThreads && free < 0;
  const others = [...tiles.members.keys()].filter((place) => place !== free);
  const outer = isWavefront ? wavefront(tiles) : free < 0 ? tiles : permute(tiles, [free, ...others]);
  const tree = decided(annotate(model, decided(distributeInnermost(model, outer, budget)), budget));
  const first = bandsOf(tree).flatMap(({ members }) => members)[isWavefront ? 1 : 0]!;
  const threaded = new Set(setting.usesThreads && first.parallel ? [first] : []);

  const thresholds = thresholdsOf(
    setting,
    arrangement,
    sizes,
    unit,
    isWavefront,
    threaded.size > 0 ? tiledPlaces(sizes)[free] : undefined,
  );
  const isTooSmall = ({ factors, least }: Threshold): boolean =>
    factors.length === 1
      ? !setting.polyhedra.admits([factors[0]!.minus(BigInt(Math.ceil(least)))])
      : factors.reduce((product, { constant }) => product * Number(constant ?? Infinity), 1) < least;
  if (thresholds.some(isTooSmall)) return undefined;
  const levels = counters.map((counter) => ({ counter, trips: setting.tripsOf(counter) }));
  const cycles = Math.max(
    arrangement.cycles,
    reuses ? 0 : trafficOf(setting, accessesOf(...hot.flat()), levels),
  );
  const isSkewed = found.members.some(({ values }) =>
    Object.values(values).some(({ affine }) => affine.variables().length > 1),
  );
  const summary = [
    `${isSkewed ? "skewed and " : ""}tiled by ${sizes.filter(Boolean).join(" x ")}`,
    ...(arrangement.rows > 0 ? [`${arrangement.rows} rows run side by side`] : []),
    ...(threaded.size === 0
      ? []
      : [isWavefront ? "threads share each wavefront of tiles" : "threads share the tiles"]),
  ].join("; ");
  return {
    order: { kind: "scheduled", model, units, tree, threaded, summary, thresholds },
    cost: (instances * cycles) / (threaded.size > 0 ? WAVEFRONT_SPEEDUP : 1),
  };
}

function tiledPlaces(sizes: readonly number[]): number[] {
  return [...sizes.keys()].filter((place) => sizes[place]! > 0);
}

function hottestUnits(setting: Setting, units: Units): (readonly Statement[])[] {
  const depthOf = ([first]: readonly Statement[]): number =>
    first!.counters.filter((counter) => !setting.isShort(counter)).length;
  const depth = Math.max(...[...units.values()].map(depthOf));
  return [...units.values()].filter((unit) => depthOf(unit) === depth);
}

/** The loops over tiles, around those over a tile's points. */
function tilesOf({ band: points, rows: count }: Arrangement, sizes: readonly number[]): Band {
  if (count === 0) return tile(points, sizes.map(BigInt));
  // Along a diagonal, the rows are independent.
  const last = points.members.length - 1;
  const skewed = skew(points, last, last - 1);
  const [rows, diagonal] = skewed.members.slice(-2);
  const strips = tile(
    skewed,
    sizes.map((_, place) => (place === last - 1 ? BigInt(count) : 0n)),
  );
  const members = [
    ...skewed.members.slice(0, -2),
    { ...strips.members[0]!, name: "strip" },
    diagonal!,
    rows!,
  ];
  const child: ScheduleTree = band(members, skewed.child, true);
  return { ...tile(skewed, sizes.map(BigInt)), child };
}

/**
 * A wavefront needs two tiles along one of its members and six along the other, and work in each. Where interleaved rows gain without
 * threads, it is enough that the wavefronts cost little.
 * @param shared Without a wavefront, the member whose tiles the threads share. It needs two.
 */
function thresholdsOf(
  setting: Setting,
  { band: { members }, cycles, rows, gainsAlone }: Arrangement,
  sizes: readonly number[],
  unit: readonly Statement[],
  isWavefront: boolean,
  shared: number | undefined,
): Threshold[] {
  const [{ name, counters }] = unit as [Statement];
  const own: (Counter | undefined)[] = [];
  for (const { values } of members)
    own.push(counters.find((counter) => !own.includes(counter) && mentions(values[name]!.affine, counter)));
  const across = isWavefront ? own.slice(0, 2) : [];
  const leastOf = (counter: Counter): number => {
    const size = sizes[own.indexOf(counter)] ?? 0;
    if (shared !== undefined && counter === own[shared]) return 2 * size;
    if (rows > 0 && (gainsAlone || isSweep(setting, unit)))
      return counter === own.at(-1) ? 128 : counter === counters[0] && isSweep(setting, unit) ? 1 : size;
    return across.includes(counter)
      ? (counter === (sizes[0]! < sizes[1]! && !isSweep(setting, unit) ? across[1] : across[0]) ? 2 : 6) *
          size
      : counter === own.at(-1)
        ? 32
        : 1;
  };
  const extentsOf = (some: readonly Counter[]): Threshold["factors"] =>
    some.map((counter) => setting.extentOf(counter));
  const triangles = 2 ** counters.filter((counter) => setting.isTriangular(counter)).length;
  const within = counters.filter((counter) => !across.includes(counter));
  const perTile =
    (LEAST_TILE_CYCLES * triangles) /
    across.reduce(
      (all, counter, place) => all * Math.min(sizes[place]!, counter ? leastOf(counter) : 1),
      cycles,
    );
  return [
    ...counters.map((counter) => ({ factors: extentsOf([counter]), least: leastOf(counter) })),
    ...(isWavefront && within.length > 0 ? [{ factors: extentsOf(within), least: perTile }] : []),
    { factors: extentsOf(counters), least: (LEAST_CYCLES * triangles) / cycles },
  ];
}
