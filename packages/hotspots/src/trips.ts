import type { Loop } from "@x/ir";

/** A constant, `counted` for a count that depends on the input, or `open` for none. */
export type Trips = number | "counted" | "open";

/** A loop that ends on a test of its data, such as a search, is usually short. */
const SEARCH_TRIPS = 8;
/** But one that is outermost and compares floating-point numbers usually steps through time, or until a solver converges. */
const SOLVER_TRIPS = 100;

/**
 * Guesses the iterations in one run of a loop. A program's nests tend to go over the same data, flat or by rows, so a
 * nest of k counted loops makes 10^(k + 1) iterations in all, not 100^k.
 */
export function guessTrips(loop: Loop, tripsOf: (loop: Loop) => Trips): number {
  const trips = tripsOf(loop);
  if (typeof trips === "number") return trips;
  if (trips === "open") {
    const comparesFloats = () =>
      loop.blocks.some(({ instructions }) => instructions.some(({ op }) => op === "fcmp"));
    return loop.parent === undefined && comparesFloats() ? SOLVER_TRIPS : SEARCH_TRIPS;
  }
  const counted = (each: Loop) => Number(tripsOf(each) === "counted");
  const around = (each: Loop | undefined): number =>
    each === undefined ? 0 : counted(each) + around(each.parent);
  const within = (each: Loop): number => counted(each) + Math.max(0, ...each.children.map(within));
  const levels = around(loop.parent) + within(loop);
  return 10 ** ((levels + 1) / levels);
}
