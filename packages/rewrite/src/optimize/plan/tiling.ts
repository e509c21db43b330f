// The polyhedral route, for nests whose loops all carry dependences: find permutable bands, tile them, and run a
// wavefront of tiles on threads.

import { Polynomial } from "@x/base";
import {
  annotate,
  type Band,
  bandsOf,
  computeSchedule,
  distributeInnermost,
  type Model,
  permute,
  skew,
  tile,
  wavefront,
} from "@x/schedule";
import { accessesOf, type Counter, isWrite, type Loop, mentions, type Statement, variesWith } from "../nest";
import { decided } from "../polyhedra";
import { coreCycles, type Level, operationsOf, trafficOf } from "./cost";
import type { Scheduled, Units } from "./order";
import type { Setting } from "./setting";
import { modelOf, unitsOf } from "./units";

export interface Tiling {
  readonly order: Scheduled;
  readonly cost: number;
}

/** Rows of a recurrence that run side by side. */
const INTERLEAVED_ROWS = 8;
/** A wavefront starts and ends with few tiles. */
const WAVEFRONT_SPEEDUP = 1.7;

/** A band's members in the order that they will have within a tile. */
interface Arrangement {
  readonly band: Band;
  readonly cycles: number;
  readonly isInterleaved: boolean;
}

export function tilingOf(setting: Setting, loop: Loop): Tiling | undefined {
  const units = unitsOf(loop);
  if (units === undefined) return undefined;
  const { budget } = setting.polyhedra;
  const model = modelOf(setting, units);
  const found = computeSchedule(model, {}, budget);
  if (found.kind !== "band" || !found.permutable || found.members.length < 2) return undefined;
  const hot = hottestUnits(setting, units);
  if (hot.some(([first]) => first!.counters.length > found.members.length)) return undefined;

  const arrangements = found.members.map((_, last) => arrange(setting, model, found, last, hot));
  const best = arrangements.reduceRight((a, b) => (b.cycles < a.cycles ? b : a));
  const sizes = tileSizes(setting, best, hot[0]!);
  const order = found.members.map(({ values }) =>
    best.band.members.findIndex((member) => member.values === values),
  );
  const tiles = {
    ...tile(
      found,
      order.map((place) => BigInt(sizes[place]!)),
    ),
    child: best.isInterleaved ? interleaved(best.band) : best.band,
  };
  const free = tiles.members.findIndex(({ coincident }) => coincident);
  const isWavefront = setting.usesThreads && free < 0;
  const outer = isWavefront
    ? wavefront(tiles, Math.min(tiles.members.length, 3))
    : free <= 0
      ? tiles
      : permute(tiles, [free, ...[...tiles.members.keys()].filter((place) => place !== free)]);
  const tree = decided(annotate(model, decided(distributeInnermost(model, outer, budget)), budget));
  const first = bandsOf(tree).flatMap(({ members }) => members)[isWavefront ? 1 : 0]!;
  const threaded = new Set(setting.usesThreads && first.parallel ? [first] : []);

  const instances = hot[0]![0]!.counters.reduce((product, counter) => product * setting.tripsOf(counter), 1);
  const reuses = hot[0]![0]!.counters.some((counter) =>
    accessesOf(...hot[0]!).some((access) => isWrite(access) && !variesWith(access, counter)),
  );
  const traffic = trafficOf(
    setting,
    accessesOf(...hot.flat()),
    hot[0]![0]!.counters.map((counter) => ({ counter, trips: setting.tripsOf(counter) })),
  );
  const cycles = Math.max(best.cycles, reuses ? 0 : traffic);
  const cost = (instances * cycles) / (threaded.size > 0 ? WAVEFRONT_SPEEDUP : 1);
  const isSkewed = found.members.some(({ values }) =>
    Object.values(values).some(({ affine }) => affine.variables().length > 1),
  );
  const summary = [
    `${isSkewed ? "skewed and " : ""}tiled by ${order.map((place) => sizes[place]).join(" x ")}`,
    ...(best.isInterleaved ? ["the rows of a tile run side by side"] : []),
    ...(threaded.size === 0
      ? []
      : [isWavefront ? "threads share each wavefront of tiles" : "threads share the tiles"]),
  ].join("; ");
  return { order: { kind: "scheduled", model, units, tree, threaded, summary }, cost };
}

function hottestUnits(setting: Setting, units: Units): (readonly Statement[])[] {
  const depthOf = ([first]: readonly Statement[]): number =>
    first!.counters.filter((counter) => !setting.isShort(counter)).length;
  const depth = Math.max(...[...units.values()].map(depthOf));
  return [...units.values()].filter((unit) => depthOf(unit) === depth);
}

/** The band with one member last, and what an iteration of its hottest statements then costs. */
function arrange(
  setting: Setting,
  model: Model,
  node: Band,
  last: number,
  hot: readonly (readonly Statement[])[],
): Arrangement {
  const { budget } = setting.polyhedra;
  const band = permute(node, [...[...node.members.keys()].filter((place) => place !== last), last]);
  const flagged = decided(annotate(model, decided(distributeInnermost(model, band, budget)), budget));
  const costs = hot.map((unit) => {
    const { name } = unit[0]!;
    const innermost = bandsOf(flagged)
      .flatMap(({ members }) => members)
      .findLast(({ values }) => name in values)!;
    const counter = steppedCounter(band, unit[0]!);
    const latency = innermost.parallel ? 0 : unit.reduce((total, { work }) => total + work.latency, 1);
    const walk = (level: Level, waits: number): number => coreCycles(setting, unit, level, waits);
    const across = (operationsOf(unit) + accessesOf(...unit).length) / 3 + 1;
    return {
      plain: counter ? walk({ counter, trips: 128 }, latency) : Math.max(latency, 2 * across),
      across,
    };
  });
  const [plain, across] = (["plain", "across"] as const).map((kind) =>
    costs.reduce((total, each) => total + each[kind], 0),
  ) as [number, number];
  const isInterleaved = 1.5 * across < plain;
  return { band, cycles: isInterleaved ? across + plain / 100 : plain, isInterleaved };
}

/** The one counter of a statement that changes when only the band's last member does. */
function steppedCounter({ members }: Band, { name, counters }: Statement): Counter | undefined {
  const forms = members.map(({ values }) => values[name]?.affine ?? Polynomial.of(0n));
  return counters.find(
    (counter) =>
      mentions(forms.at(-1)!, counter) && !forms.slice(0, -1).some((form) => mentions(form, counter)),
  );
}

/** The last two members become a wavefront and the rows along it, which are independent. */
function interleaved(band: Band): Band {
  const count = band.members.length;
  return permute(skew(band, count - 1, count - 2), [...Array(count - 2).keys(), count - 1, count - 2]);
}

/** In the order within a tile: long in the vector direction, and otherwise so that a tile's data stays in the cache. */
function tileSizes(
  setting: Setting,
  { band, isInterleaved }: Arrangement,
  unit: readonly Statement[],
): number[] {
  const count = band.members.length;
  const bytes = Math.max(...accessesOf(...unit).map(({ array }) => array.type.bytes));
  const rank = Math.max(
    ...accessesOf(...unit)
      .filter(isWrite)
      .map((access) => unit[0]!.counters.filter((counter) => variesWith(access, counter)).length),
  );
  const last = (rank === 1 ? 8192 : count > 3 ? 2048 : 1024) / bytes;
  const sizes = [
    ...Array<number>(count - 1).fill(count === 2 ? 64 : count === 3 ? 32 : 8),
    isInterleaved && count > 2 ? 128 : Math.max(last, setting.machine.vectorBytes * 4),
  ];
  return isInterleaved ? sizes.with(-2, count === 2 ? 2 * INTERLEAVED_ROWS : INTERLEAVED_ROWS) : sizes;
}
