// The order of a band's members within a tile, and the tile's sizes.

import { Polynomial } from "@x/base";
import { annotate, type Band, bandsOf, distributeInnermost, type Model, permute } from "@x/schedule";
import { TYPICAL_CACHE_BYTES } from "../machine";
import {
  type Access,
  accessesOf,
  type Counter,
  crossesRows,
  isWrite,
  mentions,
  pathsOf,
  type Statement,
  variesWith,
} from "../nest";
import { decided } from "../polyhedra";
import { coreCycles, operationsOf, RELOAD_CYCLES } from "./cost";
import { recurrenceOf } from "./recurrences";
import type { Setting } from "./setting";

/** A band with the member last that makes the best innermost loop. */
export interface Arrangement {
  readonly band: Band;
  /** Of one iteration of all the hottest statements, with their data in the cache. */
  readonly cycles: number;
  /**
   * If the last member carries a recurrence: how many rows along the one before it run side by side, so that each hides
   * the latency of the others. Otherwise 0.
   */
  readonly rows: number;
  /** That gains even without threads. */
  readonly gainsAlone: boolean;
}

/** The trips that an innermost loop has at least, where tiles are used. */
const INNER_TRIPS = 256;
/** For the bounds and the subscripts of each of the rows that run side by side. */
const ROW_CYCLES = 3;

/** The one counter of a statement that changes when only the band's last member does. */
function steppedCounter({ members }: Band, { name, counters }: Statement): Counter | undefined {
  const forms = members.map(({ values }) => values[name]?.affine ?? Polynomial.of(0n));
  return counters.find(
    (counter) =>
      mentions(forms.at(-1)!, counter) && !forms.slice(0, -1).some((form) => mentions(form, counter)),
  );
}

/** Rows whose length is near a multiple of this fall into the same few sets of the first cache, and evict each other. */
const CONFLICT_BYTES = 512;

/** The most rows of some units that gain from running side by side, at any length. */
function rowsFor(hot: readonly (readonly Statement[])[]): number {
  const tables = accessesOf(...hot.flat()).filter(
    ({ array, subscripts }) => array.kind === "memory" && subscripts.length > 1,
  );
  const mayConflict = ({ array }: Access): boolean => {
    const bytes = array.kind === "memory" ? Number(array.rowLength) * array.type.bytes : Number.NaN;
    return !((bytes + 64) % CONFLICT_BYTES > 128);
  };
  if (!tables.some(mayConflict)) return 8;
  return new Set(tables.filter(isWrite).map(({ array }) => array)).size > 1 ? 0 : 4;
}

/** Undefined if the innermost loop would write along a diagonal or across rows, which loses more than tiles gain. */
function withLast(
  setting: Setting,
  model: Model,
  node: Band,
  last: number,
  hot: readonly (readonly Statement[])[],
): Arrangement | undefined {
  const { budget } = setting.polyhedra;
  const band = permute(node, [...[...node.members.keys()].filter((place) => place !== last), last]);
  const flagged = decided(annotate(model, decided(distributeInnermost(model, band, budget)), budget));
  const members = bandsOf(flagged).flatMap((each) => each.members);
  const paths = pathsOf([setting.nest.root]);
  // Cycles: of the plain loop, of interleaved rows, and of the recurrence in the source's order.
  let [plain, across, waits] = [0, 0, 0];
  for (const unit of hot) {
    const innermost = members.findLast(({ values }) => unit[0]!.name in values)!;
    const counter = steppedCounter(band, unit[0]!);
    if (
      counter === undefined ||
      accessesOf(...unit).some((access) => isWrite(access) && crossesRows(access, counter))
    )
      return undefined;
    const path = paths.get(unit[0]!)!;
    const recurrence = (along: Counter): number =>
      recurrenceOf(
        setting,
        unit,
        along,
        path.filter((loop) => loop.counter !== along),
      );
    // Skewed subscripts keep a compiler from passing the last result on in a register.
    const isSkewed = band.members.at(-1)!.values[unit[0]!.name]!.affine.variables().length > 1;
    const latency = innermost.parallel
      ? 0
      : Math.max(1, recurrence(counter)) + (isSkewed ? RELOAD_CYCLES / 2 : 0);
    plain += coreCycles(setting, unit, { counter, trips: INNER_TRIPS }, latency);
    across += (operationsOf(unit) + accessesOf(...unit).length) / 3 + ROW_CYCLES;
    waits += recurrence(unit[0]!.counters.at(-1)!);
  }
  const gainsAlone = 1.5 * across < waits;
  const rows = gainsAlone || (setting.usesThreads && 1.3 * across < plain) ? rowsFor(hot) : 0;
  // Of two ways to interleave, the better plain loop has the better strides.
  return { band, cycles: rows > 0 ? across + plain / 100 : plain, rows, gainsAlone };
}

/** @param hot The units that run most often. */
export function bestArrangement(
  setting: Setting,
  model: Model,
  node: Band,
  hot: readonly (readonly Statement[])[],
): Arrangement | undefined {
  const choices = node.members.flatMap((_, last) => withLast(setting, model, node, last, hot) ?? []);
  return choices.toReversed().toSorted((a, b) => a.cycles - b.cycles)[0];
}

/** Whether a unit's outermost loop is over time, and its others over the elements that it writes. */
export function isSweep(setting: Setting, unit: readonly Statement[]): boolean {
  const [time, ...space] = unit[0]!.counters;
  if (space.some((counter) => setting.isTriangular(counter))) return false;
  const writes = accessesOf(...unit).filter((access) => isWrite(access) && access.array.kind === "memory");
  return writes.every(
    (access) => !variesWith(access, time!) && space.every((counter) => variesWith(access, counter)),
  );
}

/** A size for each member, or 0 to leave it whole. The tiles' volume follows the cache's size. */
export function tileSizes(setting: Setting, arrangement: Arrangement, unit: readonly Statement[]): number[] {
  const sizes = typicalTileSizes(setting, arrangement, unit);
  const scale = (setting.machine.cacheBytes / TYPICAL_CACHE_BYTES) ** (1 / sizes.filter(Boolean).length);
  return sizes.map((size) => size && Math.max(2, Math.round(size * scale)));
}

/**
 * A sweep takes few steps at a time, since its wavefront has only as many
 * tiles as there are groups of steps, and keeps its rows whole for the prefetcher. */
function typicalTileSizes(
  setting: Setting,
  { band, rows }: Arrangement,
  unit: readonly Statement[],
): number[] {
  const isInterleaved = rows > 0;
  const count = band.members.length;
  const bytes = Math.max(...accessesOf(...unit).map(({ array }) => array.type.bytes));
  const sweeps = isSweep(setting, unit);
  if (count === 2 && sweeps) return isInterleaved ? [rows, 2048] : [16, 8192 / bytes];
  if (count === 2) return [64, isInterleaved ? 256 : 2048 / bytes];
  if (!sweeps || band.members.at(-1)!.coincident)
    return [...Array<number>(count - 1).fill(32), isInterleaved ? 128 : 2048 / bytes];
  const height = isInterleaved ? 8 : count === 3 ? 16 : 32;
  return [count === 3 ? 4 : 2, ...Array<number>(count - 3).fill(8), height, 0];
}
