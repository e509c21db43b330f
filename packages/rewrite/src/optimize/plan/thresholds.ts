// The sizes from which a new order pays. The cost model ranks orders at typical sizes; these rules keep short and
// skinny runs on the original path. They count the original's cycles with its data in the cache.

import type { Polynomial } from "@x/base";
import {
  accessesOf,
  type Counter,
  crossesRows,
  isWrite,
  type Loop,
  pathsOf,
  statementsOf,
  strideOf,
} from "../nest";
import { cachedCycles, hottestPath, isVectorised } from "./cost";
import { lanesOf, splitLoopsOf } from "./kernels";
import type { Setting } from "./setting";

/** The product of the factors must reach `least`. */
export interface Threshold {
  readonly factors: readonly Polynomial[];
  readonly least: number;
}

/**
 * What a parallel region, and the set-up of one block of register tiles, must replace. A region that only streams
 * through its data must also pay for moving that between the cores' caches.
 */
const LEAST_CYCLES = { region: 40_000, stream: 120_000, block: 20_000 };
/** Enough iterations to fill vectors, or to outweigh the loops around them. */
const LEAST_TRIPS = 16;
const LEAST_COLUMNS = 64;
/** The lines of a shorter walk across rows stay in the caches until the next one needs them. */
const LEAST_WALK = 1000;

export class Thresholds {
  /** Of one instance of the hottest statement in the source's order. */
  readonly #cycles: number;
  readonly #isVector: boolean;
  readonly #depth: number;
  /** The trips of the source's innermost loop. */
  readonly #walk: Polynomial;

  constructor(
    source: Setting,
    private readonly setting: Setting,
  ) {
    const path = hottestPath(source, [source.nest.root]);
    this.#cycles = cachedCycles(source, path);
    this.#isVector = this.#cycles < 1 || isVectorised(source, path);
    this.#depth = path.length;
    this.#walk = source.extentOf(path.at(-1)!.counter);
  }

  /** That a loop has this many iterations, unless it is short by nature. */
  atLeast(counter: Counter, least: number): Threshold[] {
    return this.setting.isShort(counter) ? [] : [{ factors: [this.setting.extentOf(counter)], least }];
  }

  /** That some loops together take this many cycles in the source's order. */
  work(counters: readonly Counter[], cycles: number): Threshold {
    const { setting } = this;
    const triangles = counters.filter((counter) => setting.isTriangular(counter)).length;
    return {
      factors: counters
        .filter((counter) => !setting.countsBlocks(counter))
        .map((counter) => setting.extentOf(counter)),
      least: (cycles / this.#cycles) * 2 ** triangles,
    };
  }

  /** Whether strips gain nothing but whole cache lines, as in a transposition. */
  #onlyBlocks(path: readonly Loop[], { counter, jam }: Loop): boolean {
    const inner = path.at(-1)!;
    return (
      jam!.tile === undefined &&
      accessesOf(inner).some((access) => crossesRows(access, counter)) &&
      accessesOf(inner).some((access) => crossesRows(access, inner.counter)) &&
      this.setting.dependences.isParallel(inner, path.slice(0, -1))
    );
  }

  /** A part that is less deep than the hottest statement sets none, since it takes a small share of the time. */
  of(part: Loop): Threshold[] {
    const path = hottestPath(this.setting, [part]);
    if (statementsOf(part).every(({ counters }) => counters.length < this.#depth)) return [];
    const from = (first: Loop): Counter[] => path.slice(path.indexOf(first)).map(({ counter }) => counter);
    const [threaded, collapsed] = path.filter(({ isThreaded }) => isThreaded);
    // Threads that take a few columns each would write the same cache lines, and without strips again for each column.
    const sharesLines =
      lanesOf(path).row === undefined &&
      accessesOf(part).some(
        (access) =>
          isWrite(access) &&
          threaded &&
          strideOf(access, threaded.counter) === "unit" &&
          access.subscripts.slice(0, -1).some(({ degree }) => degree > 0),
      );
    const onlyStreams = this.#cycles < 1 && lanesOf(path).vector === undefined;
    const forks = threaded
      ? [
          this.work(from(threaded), onlyStreams ? LEAST_CYCLES.stream : LEAST_CYCLES.region),
          ...(collapsed
            ? []
            : this.atLeast(threaded.counter, sharesLines ? LEAST_COLUMNS * (threaded.jam ? 1 : 8) : 2)),
        ]
      : [];
    const { vector, row } = lanesOf(path);
    if (vector === undefined) {
      // The loop that a compiler will vectorise.
      const innermost = (loops: readonly Counter[]): Counter | undefined =>
        loops.findLast((counter) => !this.setting.isShort(counter));
      const isMoved = [...pathsOf([part])].some(
        ([{ counters }, loops]) => innermost(loops.map(({ counter }) => counter)) !== innermost(counters),
      );
      const hot = innermost(from(path[0]!));
      const needsTrips = hot !== undefined && (isMoved || splitLoopsOf(this.setting, part).length > 0);
      return [...forks, ...(needsTrips ? this.atLeast(hot, LEAST_TRIPS) : [])];
    }
    const { block, tile } = vector.jam!;
    const blocked = from(path.find(({ jam }) => jam)!);
    const inner = path.slice(path.findLastIndex(({ jam }) => jam) + 1).map(({ counter }) => counter);
    // Against a source that is vectorised already, packing and padding leave less to gain.
    const isVector = this.#isVector;
    const depth = (least: number): Threshold[] =>
      inner.every((counter) => this.setting.isShort(counter))
        ? []
        : [{ factors: inner.map((counter) => this.setting.extentOf(counter)), least }];
    if (row === undefined) {
      const slides = inner.every((counter) => this.setting.isShort(counter));
      // The lanes past the last full tile have no private copies, and strips of a vector loop only cut its streams short.
      const scatters = accessesOf(path.at(-1)!).some(
        (access) => isWrite(access) && crossesRows(access, vector.counter),
      );
      const least = isVector
        ? (tile === undefined ? 8 : 2) * block
        : scatters && tile
          ? Math.max(2 * tile, LEAST_TRIPS)
          : Math.min(block, LEAST_TRIPS);
      const lanes = slides ? (tile ?? LEAST_TRIPS) : least;
      return [
        ...forks,
        this.work(from(path[0]!), LEAST_CYCLES.block / 2),
        ...this.atLeast(vector.counter, this.setting.isTriangular(vector.counter) ? 4 * lanes : lanes),
        ...(this.#onlyBlocks(path, vector) ? [{ factors: [this.#walk], least: LEAST_WALK }] : []),
        ...depth(LEAST_TRIPS),
      ];
    }
    return [
      ...forks,
      this.work(blocked, LEAST_CYCLES.block),
      ...this.atLeast(row.counter, isVector ? 2 * LEAST_TRIPS : 4),
      ...this.atLeast(vector.counter, isVector ? tile! : Math.max(4, tile! / 4)),
      ...(isVector ? depth(LEAST_TRIPS) : []),
    ];
  }
}
