// The order to write for a nest, and the sizes from which it pays.

import type { Polynomial } from "@x/base";
import { type Counter, type Loop, loopsOf, pathsOf, statementsOf } from "../nest";
import { Refusal, refuse, unlessRefused } from "../refusal";
import { coalesce } from "./coalesce";
import { costOf } from "./cost";
import { lanesOf } from "./kernels";
import type { Scheduled } from "./order";
import { splitAtPivots } from "./pivots";
import { distribute } from "./restructure";
import { hottestPath, Search } from "./search";
import type { Setting } from "./setting";
import { tilingOf } from "./tiling";

/** One of the nests that run one after another in place of the original. */
export type Part = Loop | Scheduled;

/** The product of the factors must reach `least`. */
export interface Threshold {
  readonly factors: readonly Polynomial[];
  readonly least: number;
}

export interface Plan {
  /** Of the form of the nest that the parts are an order of. */
  readonly setting: Setting;
  /** How that form differs from the source's, in words. */
  readonly preparation: readonly string[];
  readonly parts: readonly Part[];
  /** Smaller runs take the original path. */
  readonly thresholds: readonly Threshold[];
  /** How many times faster the cost model expects it to be. */
  readonly gain: number;
}

/** Less is within the cost model's error. */
const LEAST_GAIN = 1.3;
const TILING_MARGIN = 1.15;
/** What a parallel region, a block of register tiles and a tiled nest must replace, in cycles of the original. */
const LEAST_CYCLES = { region: 40_000, block: 12_000, tiled: 2_000_000 };

/** Throws a `Refusal` if no order is clearly faster than the source's. */
export function planNest(source: Setting): Plan {
  const { root } = source.nest;
  const before = costOf(source, [root], []);
  const variants = source.dependences.isParallel(root, []) ? [] : variantsOf(source);
  const { setting, parts, cost, preparation } = [{ setting: source, preparation: [] }, ...variants]
    .map((variant) => ({ ...variant, ...bestOrder(variant.setting) }))
    .reduce((best, next) => (next.cost * TILING_MARGIN < best.cost ? next : best));
  const gain = before / cost;
  if (gain < LEAST_GAIN) refuse("no other order is clearly faster");
  const hottest = hottestPath(source, [root]);
  const cycles = before / hottest.reduce((product, { counter }) => product * source.tripsOf(counter), 1);
  const thresholds = parts.flatMap((part) => thresholdsOf(setting, part, hottest, Math.min(cycles, 8), gain));
  return { setting, preparation, parts, gain, thresholds };
}

/** Equivalent forms of a nest that have fewer dependences in the way. */
function variantsOf(source: Setting): Pick<Plan, "setting" | "preparation">[] {
  const { root } = source.nest;
  const [split, more] = splitAtPivots(source, root, []) as [Loop, Loop?];
  const forms = [
    { form: coalesce(source, root, []), words: "running values kept in the array" },
    {
      form: more === undefined ? split : root,
      words: "loops split around the element that all their iterations read",
    },
  ];
  return forms
    .filter(({ form }) => form !== root)
    .map(({ form, words }) => ({ setting: source.withRoot(form), preparation: [words] }));
}

function bestOrder(setting: Setting): { readonly parts: readonly Part[]; readonly cost: number } {
  const { root } = setting.nest;
  const search = new Search(setting);
  const best = search.best(root);
  const pieces = distribute(setting, root, [], false);
  const options = (pieces.length === 1 ? [root] : pieces).map((piece) => {
    const plain = piece === root ? best : search.best(piece);
    const tiling = isWorthTiling(setting, piece) ? unlessRefused(() => tilingOf(setting, piece)) : undefined;
    const wins =
      tiling !== undefined && !(tiling instanceof Refusal) && tiling.cost * TILING_MARGIN < plain.cost;
    return wins ? { parts: [tiling.order], cost: tiling.cost } : { parts: plain.trees, cost: plain.cost };
  });
  const tiled = {
    parts: options.flatMap(({ parts }): readonly Part[] => parts),
    cost: options.reduce((total, { cost }) => total + cost, 0),
  };
  return tiled.cost * TILING_MARGIN < best.cost ? tiled : { parts: best.trees, cost: best.cost };
}

/** A parallel outermost loop is better served by jamming. */
function isWorthTiling(setting: Setting, loop: Loop): boolean {
  return loopsOf(loop).length > 1 && !setting.dependences.isParallel(loop, []);
}

/**
 * Only the parts that are as deep as the hottest statement set any, since the others take a small share of its time.
 * @param cycles Of one instance of that statement in the source's order.
 */
function thresholdsOf(
  setting: Setting,
  part: Part,
  source: readonly Loop[],
  cycles: number,
  gain: number,
): Threshold[] {
  const atLeast = (counter: Counter, least: number): Threshold[] =>
    setting.isShort(counter) || setting.extentOf(counter).degree === 0
      ? []
      : [{ factors: [setting.extentOf(counter)], least: Math.ceil(least) }];
  const work = (counters: readonly Counter[], least: number): Threshold => {
    const triangular = loopsOf(setting.nest.root).filter(
      ({ counter }) => counters.includes(counter) && setting.isTriangular(counter),
    );
    return {
      factors: counters.map((counter) => setting.extentOf(counter)),
      least: (least / cycles) * 2 ** triangular.length,
    };
  };
  if (part.kind === "scheduled") {
    const { counters } = [...part.units.values()]
      .flat()
      .reduce((a, b) => (b.counters.length > a.counters.length ? b : a));
    return [
      ...counters.flatMap((counter, depth) => atLeast(counter, depth === 0 && counters.length > 2 ? 4 : 32)),
      work(counters, LEAST_CYCLES.tiled),
    ];
  }
  const path = hottestPath(setting, [part]);
  if (
    path.length < source.length &&
    statementsOf(part).every(({ counters }) => counters.length < source.length)
  )
    return [];
  const from = (first: Loop | undefined): Counter[] =>
    first ? path.slice(path.indexOf(first)).map(({ counter }) => counter) : [];
  const { vector, row } = lanesOf(path);
  const threaded = path.find(({ isThreaded }) => isThreaded);
  const isMoved = [...pathsOf([part])].some(
    ([{ counters }, loops]) => loops.at(-1)!.counter !== counters.at(-1),
  );
  const { tile = 0, block = 0 } = vector?.jam ?? {};
  return [
    ...(threaded
      ? [
          work(from(threaded), LEAST_CYCLES.region),
          ...(threaded.jam
            ? []
            : atLeast(threaded.counter, path[path.indexOf(threaded) + 1]?.isThreaded ? 1 : 2)),
        ]
      : []),
    ...(row
      ? [
          work(from(path.find(({ jam }) => jam)), LEAST_CYCLES.block),
          ...atLeast(row.counter, Math.max(4, 64 / gain)),
        ]
      : []),
    ...(vector
      ? atLeast(vector.counter, row ? Math.max(4, Math.min(1, 4 / gain) * tile) : Math.min(block, 16))
      : isMoved
        ? atLeast(path.at(-1)!.counter, 16)
        : []),
    ...(vector ? [work(from(path[0]), LEAST_CYCLES.block)] : []),
  ];
}
