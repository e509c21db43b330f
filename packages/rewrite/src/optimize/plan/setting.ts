import { abs, Polynomial } from "@x/base";
import { decline } from "../../refusal";
import { Dependences } from "../dependences";
import type { Machine } from "../machine";
import {
  accessesOf,
  boundsOf,
  type Counter,
  isWrite,
  type Loop,
  loopsOf,
  mentions,
  type Nest,
  namesOf,
  pathsOf,
  statementsOf,
  variesWith,
} from "../nest";
import { coefficientOf, Polyhedra, type Range } from "../polyhedra";

/** The trip count that is assumed of a loop, by the number of long loops in its nest. */
const TYPICAL_TRIPS = [1, 1_000_000, 2000, 500, 100];
const WINDOW_TRIPS = 5;
/** A loop with a constant count up to this is short. */
const SHORT_TRIPS = 16;

/** What every step of planning knows about one nest. */
export class Setting {
  readonly polyhedra: Polyhedra;
  readonly dependences: Dependences;
  readonly #trips = new Map<Counter, number>();
  readonly #triangular = new Set<Counter>();
  readonly #ranges = new Map<Counter, Range>();

  constructor(
    readonly nest: Nest,
    readonly machine: Machine,
    readonly usesThreads: boolean,
    polyhedra: Polyhedra,
  ) {
    this.polyhedra = polyhedra.given(nest.context);
    this.dependences = new Dependences(nest.root, this.polyhedra);
    const paths = [...pathsOf([nest.root]).values()];
    for (const loops of paths) {
      for (const [depth, { counter }] of loops.entries()) {
        if (this.#ranges.has(counter)) continue;
        const range = this.polyhedra.rangeOf(
          Polynomial.variable(counter.name),
          boundsOf(loops.slice(0, depth + 1)),
          namesOf(loops),
        );
        this.#ranges.set(counter, range ?? this.#looseRange(loops[depth]!));
      }
    }
    const loops = loopsOf(nest.root);
    for (const loop of loops) {
      const trips = constantTrips(loop) ?? (this.#isWindow(loop) ? WINDOW_TRIPS : undefined);
      if (trips !== undefined) this.#trips.set(loop.counter, trips);
    }
    const depth = Math.max(
      ...paths.map(
        (path) => path.filter(({ counter }) => (this.#trips.get(counter) ?? Infinity) > SHORT_TRIPS).length,
      ),
    );
    const counters = namesOf(loops);
    for (const { counter, bounds } of loops.filter((loop) => !this.#trips.has(loop.counter))) {
      const isTriangular = bounds.some((form) =>
        form.mentions((name) => name !== counter.name && counters.has(name)),
      );
      if (isTriangular) this.#triangular.add(counter);
      const most = Number(
        this.extentOf(counter).constant ?? TYPICAL_TRIPS[Math.min(depth, TYPICAL_TRIPS.length - 1)],
      );
      this.#trips.set(counter, isTriangular ? most / 2 : most);
    }
  }

  withRoot(root: Loop): Setting {
    return new Setting(
      { ...this.nest, root },
      this.machine,
      this.usesThreads,
      new Polyhedra(this.polyhedra.budget),
    );
  }

  /** How often a loop is taken to go round. */
  tripsOf(counter: Counter): number {
    return this.#trips.get(counter)!;
  }

  /** Whether a loop's trip count follows the loops around it. */
  isTriangular(counter: Counter): boolean {
    return this.#triangular.has(counter);
  }

  /** Whether the source's loop steps over blocks, through which a loop inside it runs. */
  countsBlocks(counter: Counter): boolean {
    const { root } = this.nest;
    return (
      abs(counter.written.step) > 1n &&
      accessesOf(root).every((access) => access.array.kind === "scalar" || !variesWith(access, counter)) &&
      loopsOf(root).some(
        (loop) => loop.counter !== counter && loop.bounds.some((form) => mentions(form, counter)),
      )
    );
  }

  isShort(counter: Counter): boolean {
    return this.tripsOf(counter) <= SHORT_TRIPS;
  }

  /** Bounds of all the values that a counter takes, over the parameters. */
  rangeOf(counter: Counter): Range {
    return this.#ranges.get(counter)!;
  }

  extentOf(counter: Counter): Polynomial {
    const { low, high } = this.rangeOf(counter);
    return high.minus(low).plus(1n);
  }

  /** What holds inside some loops. */
  inside(loops: readonly Loop[]): Polyhedra {
    return this.polyhedra.given(boundsOf(loops));
  }

  /** The counter of a loop with a longer step lies between 0 and the distance that its variable covers. */
  #looseRange({ counter, bounds }: Loop): Range {
    const upper = bounds.find((form) => coefficientOf(form, counter.name) < 0n)!.linearIn(counter.name)!.rest;
    const counters = namesOf(loopsOf(this.nest.root));
    return upper.mentions((name) => counters.has(name))
      ? decline("a loop's range is not known")
      : { low: Polynomial.of(0n), high: upper };
  }

  /** A loop that slides over its neighbours, as `k` does in `x[i + k]`, is taken to be short. */
  #isWindow(loop: Loop): boolean {
    const { counters } = statementsOf(loop)[0]!;
    const outer = counters.slice(0, counters.indexOf(loop.counter));
    const accesses = accessesOf(loop);
    const slides = (form: Polynomial): boolean =>
      mentions(form, loop.counter) && outer.some((counter) => mentions(form, counter));
    const isReduction = accesses
      .filter(isWrite)
      .every(
        ({ array, subscripts }) =>
          array.kind === "scalar" || !subscripts.some((form) => mentions(form, loop.counter)),
      );
    return (
      isReduction &&
      accesses.some(({ array, subscripts }) => array.kind === "memory" && subscripts.some(slides))
    );
  }
}

/** The most iterations that a loop has, if two of its bounds are a constant apart. */
function constantTrips({ counter, bounds }: Loop): number | undefined {
  const withSign = (sign: bigint): Polynomial[] =>
    bounds.filter((form) => coefficientOf(form, counter.name) === sign);
  const counts = withSign(1n).flatMap((lower) =>
    withSign(-1n).flatMap((upper) => lower.plus(upper).constant ?? []),
  );
  return counts.length === 0 ? undefined : Math.min(...counts.map(Number)) + 1;
}
