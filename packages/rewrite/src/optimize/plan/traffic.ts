// The cost model's view of memory: how many bytes an iteration moves, given what the loops around it reuse.

import { groupBy } from "@x/base";
import { type Access, type Counter, isWrite, mentions, strideOf } from "../nest";
import type { Setting } from "./setting";
import { sum } from "./sum";

const LINE_BYTES = 64;
/** What stays in the caches of one core. */
const CACHE_BYTES = 256 * 1024;
const MEMORY_BYTES_PER_CYCLE = 8;
const PREFETCHED_STREAMS = 16;
/** What could have been read while a new stream gets going. */
const RESTART_BYTES = 256;

/** A loop of the generated code. A jammed loop gives two. */
export interface Level {
  readonly counter: Counter;
  readonly trips: number;
}

/** The cycles that one iteration waits for memory, if nothing else holds it up. */
export function trafficOf(setting: Setting, accesses: readonly Access[], levels: readonly Level[]): number {
  // Accesses that differ by a constant share their cache lines.
  const streams = groupBy(
    accesses.filter(({ array }) => array.kind === "memory"),
    ({ array, subscripts }) => `${array.name} ${subscripts.map((form) => form.minus(form.constantTerm))}`,
  );
  return (
    sum(streams.map((group) => bytesMoved(setting, group[0]!, levels) * (group.some(isWrite) ? 2 : 1))) /
    MEMORY_BYTES_PER_CYCLE
  );
}

/** Walks outwards while what the access has touched still fits in the cache, and counts how often each line is used. */
function bytesMoved(setting: Setting, access: Access, levels: readonly Level[]): number {
  const { bytes } = access.array.type;
  let [lines, uses, perLine, stretch] = [1, 1, 1, 0];
  for (const { counter, trips } of levels.toReversed()) {
    if (lines * LINE_BYTES > CACHE_BYTES) break;
    const stride = strideOf(access, counter);
    const slides =
      setting.isShort(counter) &&
      access.subscripts.some(
        (form) =>
          mentions(form, counter) &&
          levels.some((other) => other.counter !== counter && mentions(form, other.counter)),
      );
    const shared =
      stride === "none" || slides
        ? trips
        : stride === "other"
          ? 1
          : Math.min(trips, Math.max(1, LINE_BYTES / bytes / perLine / (stride === "small" ? 3 : 1)));
    if (stride !== "other" && stride !== "none" && !slides) perLine *= shared;
    // The prefetcher follows a walk only as far as its first jump.
    if (stride === "other" && !slides && trips > PREFETCHED_STREAMS) stretch ||= lines * LINE_BYTES;
    uses *= shared;
    lines *= trips / shared;
  }
  // The fields of a struct, or the few columns of a row, fill a line together.
  const isPacked =
    (access.array.kind === "memory" && !access.array.isContiguous) ||
    (access.subscripts.length > 1 &&
      access.subscripts.at(-1)!.degree === 0 &&
      !levels.some(({ counter }) => strideOf(access, counter) === "small"));
  return (
    (isPacked
      ? 2 * bytes
      : LINE_BYTES + (stretch > LINE_BYTES ? (LINE_BYTES * RESTART_BYTES) / stretch : 0)) / uses
  );
}
