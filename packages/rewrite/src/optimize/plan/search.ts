// Chooses an order for a nest among its distributions, its permutations and its ways to jam loops.

import { groupBy } from "@x/base";
import {
  accessesOf,
  type Counter,
  crossesRows,
  isWrite,
  type Jam,
  type Loop,
  loopsOf,
  mentions,
  namesOf,
  pathsOf,
  perfectNest,
  runsOf,
  type Scalar,
  statementsOf,
  strideOf,
  type Tree,
  variesWith,
} from "../nest";
import { accumulatesInMemory, costOf, hottestPath, isUnrolled, lanesPerVector } from "./cost";
import { kernelAt, MAX_LANES } from "./kernels";
import { recurrenceOf } from "./recurrences";
import { distribute, mapInner, nested, permute, privateScalarsOf } from "./restructure";
import type { Setting } from "./setting";

export interface Choice {
  readonly trees: readonly Loop[];
  readonly cost: number;
}

/** A longer rewrite must beat a plainer one by this factor. */
const MARGIN = 1.15;
/** For a block's scalars, which live on the stack. */
const BLOCK_BYTES = 40 * 1024;
const STRIP_BYTES = 2048;
/** Enough independent chains to hide the latency of an addition or a division. */
const CHAINS = 8;
const CACHE_WAYS = 8;
const SECOND_CACHE_CYCLES = 16;

export class Search {
  constructor(private readonly setting: Setting) {}

  /** The cheapest order of one loop. */
  best(loop: Loop, outer: readonly Loop[] = []): Choice {
    const splits = [false, true].map((partsRuns) => distribute(this.setting, loop, outer, partsRuns));
    const count = (loops: readonly Loop[]): number => loopsOf(...loops).length;
    const distinct = splits.filter((parts, index) => count(parts) > count(splits[index - 1] ?? [loop]));
    return cheapest([
      this.#whole(loop, outer),
      ...distinct.map((parts) => together(parts.map((part) => this.#whole(part, outer)))),
    ]);
  }

  /** The source's order, with threads on its outermost loops that can have them. */
  onlyThreaded(loop: Loop, outer: readonly Loop[] = []): Loop {
    const threaded = this.#threaded(loop, outer);
    return threaded.isThreaded
      ? this.#collapsed(threaded, outer)
      : mapInner(loop, (inner) => [this.onlyThreaded(inner, [...outer, loop])]);
  }

  /** Without distributing the loop itself. */
  #whole(loop: Loop, outer: readonly Loop[]): Choice {
    this.setting.polyhedra.budget.spend(20);
    const threaded = this.#threaded(loop, outer);
    const kept = [loop, ...(threaded.isThreaded ? [threaded] : [])].map((each) =>
      this.#withBestInside(each, outer),
    );
    const changed = [...this.#permutations(loop, outer), ...this.#jams(loop, outer)].flatMap((each) => [
      each,
      this.#threadedWithin(each, outer),
    ]);
    const priced = changed.map((each) => this.#priced(each, outer)).toSorted((a, b) => a.cost - b.cost);
    const [inside, around] = kept as [Choice, Choice?];
    // Threads further out start once. Collapsed loops have work for them even if the first is short.
    const isCollapsed = around !== undefined && perfectNest(around.trees[0]!)[1]?.isThreaded === true;
    const within = loopsOf(...inside.trees);
    const onlyMovesThreads = within.some(({ isThreaded }) => isThreaded) && !within.some(({ jam }) => jam);
    const needsNoMargin = isCollapsed || onlyMovesThreads;
    const best = around !== undefined && needsNoMargin && around.cost < inside.cost ? around : cheapest(kept);
    // Where the loops inside have changed anyway, one change to the whole is no longer.
    const isPlain = loopsOf(...best.trees).every(({ jam }) => jam === undefined);
    const [first] = priced;
    return first !== undefined && first.cost * (isPlain ? MARGIN : 1) < best.cost ? first : best;
  }

  #priced(loop: Loop, outer: readonly Loop[]): Choice {
    return { trees: [loop], cost: costOf(this.setting, [loop], outer) };
  }

  #withBestInside(loop: Loop, outer: readonly Loop[]): Choice {
    const changed = mapInner(loop, (inner) => this.best(inner, [...outer, loop]).trees);
    return this.#priced(changed.isThreaded ? this.#collapsed(changed, outer) : changed, outer);
  }

  #threaded(loop: Loop, outer: readonly Loop[]): Loop {
    const { usesThreads, dependences } = this.setting;
    const may =
      usesThreads &&
      !outer.some(({ isThreaded, jam }) => isThreaded || jam) &&
      dependences.isParallel(loop, outer);
    return may ? { ...loop, isThreaded: true } : loop;
  }

  /** Threads on the outermost loop of a perfect nest that can have them. */
  #threadedWithin(loop: Loop, outer: readonly Loop[]): Loop {
    const threaded = this.#threaded(loop, outer);
    const [, inner] = perfectNest(loop);
    if (threaded.isThreaded) return this.#collapsed(threaded, outer);
    return inner === undefined ? loop : { ...loop, body: [this.#threadedWithin(inner, [...outer, loop])] };
  }

  /** The next loops share the threads too, as far as the last one over blocks, or else if the first may be short. */
  #collapsed(loop: Loop, outer: readonly Loop[]): Loop {
    const chain = perfectNest(loop);
    const wanted = Math.max(
      chain.findLastIndex(({ jam }) => jam) + 1,
      chain.length > 3 || (chain.length > 2 && this.setting.isShort(loop.counter)) ? 2 : 1,
    );
    const joins = (each: Loop, depth: number): boolean => {
      const before = chain.slice(0, depth);
      const isBox = before.every(
        ({ counter, jam }) => (jam && each.jam) || !each.bounds.some((form) => mentions(form, counter)),
      );
      const isBelowLanes = each.jam === undefined && before.some(({ jam }) => jam);
      return (
        depth < wanted &&
        isBox &&
        !isBelowLanes &&
        this.setting.dependences.isParallel(each, [...outer, ...before])
      );
    };
    const count = [...chain.map(joins), false].indexOf(false);
    return nested(
      chain.map((each, depth) => (depth < count ? { ...each, isThreaded: true } : each)),
      chain.at(-1)!.body,
    );
  }

  /** Each loop of an innermost perfect nest as the innermost. */
  #permutations(loop: Loop, outer: readonly Loop[]): Loop[] {
    const chain = perfectNest(loop);
    if (loopsOf(loop).length > chain.length) return [];
    // What a walk across rows costs depends too much on the sizes to trade it for anything else.
    const walks = ({ counter }: Loop): number =>
      this.setting.isShort(counter) ? 0 : arraysCrossing(loop, counter);
    const most = walks(chain.findLast(({ counter }) => !this.setting.isShort(counter)) ?? chain.at(-1)!);
    // Nor is one recurrence traded for another: the processor overlaps those of the source's short loops.
    const recurs = (last: Loop): boolean =>
      recurrenceOf(this.setting, statementsOf(loop), last.counter, [
        ...outer,
        ...chain.filter((each) => each !== last),
      ]) > 0;
    return chain
      .slice(0, -1)
      .filter((last) => walks(last) < most || (walks(last) === most && !recurs(last)))
      .flatMap(
        (last) => permute(this.setting, loop, [...chain.filter((each) => each !== last), last], outer) ?? [],
      );
  }

  /** Each parallel loop of the perfect nest as the vector lanes, with the sequential ones inside it. */
  #jams(loop: Loop, outer: readonly Loop[]): Loop[] {
    const { setting } = this;
    const chain = perfectNest(loop);
    const parallel = chain.filter(
      ({ counter }) => setting.dependences.carriedBy(counter, [loop], outer).length === 0,
    );
    const sequential = chain.filter((each) => !parallel.includes(each));
    const isElementwise = parallel.length === loopsOf(loop).length;
    const arranged = (lanes: readonly Loop[], sunk: readonly Loop[]): Loop[] => {
      const order = [
        ...parallel.filter((each) => !lanes.includes(each) && !sunk.includes(each)),
        ...lanes,
        ...sunk,
      ];
      return [permute(setting, loop, order, outer) ?? []].flat();
    };
    // Of equally cheap choices the first is taken, and inner loops tend to suit the memory best.
    const candidates = parallel.filter(({ counter }) => !setting.countsBlocks(counter)).toReversed();
    return candidates.flatMap((vector) => {
      const others = candidates.filter((each) => each !== vector);
      const alone = isElementwise
        ? others.flatMap((sunk) => arranged([vector], [sunk]))
        : arranged([vector], sequential);
      const inner = loopsOf(
        ...sequential.slice(0, 1),
        ...(sequential.length > 0 ? [] : chain.at(-1)!.body),
      ).filter((each) => !parallel.includes(each) && !setting.countsBlocks(each.counter));
      return [
        ...alone.flatMap((each) => this.#strips(each, vector, outer)),
        ...(isElementwise ? [] : others).flatMap((row) =>
          arranged([row, vector], sequential).flatMap((each) => this.#tiles(each, vector, row, outer)),
        ),
        ...(isElementwise ? [] : alone).flatMap((each) =>
          inner.flatMap((row) => this.#tiles(each, vector, row, outer)),
        ),
      ];
    });
  }

  /** Vector lanes alone: a few interleaved chains, a register tile, or a strip that streams through memory. */
  #strips(loop: Loop, vector: Loop, outer: readonly Loop[]): Loop[] {
    const { setting } = this;
    const run = statementsOf(hottestLoop(setting, loop));
    const lanes = lanesPerVector(setting, run);
    const accesses = accessesOf(...run);
    const strided = accesses.filter(
      (access) =>
        access.array.kind === "memory" &&
        strideOf(access, vector.counter) === "other" &&
        variesWith(access, hottestLoop(setting, loop).counter),
    );
    const isStrided = strided.length > 0;
    // Rows whose length is a power of two all fall into one set of the cache, which holds a few lines.
    const streams = groupBy(
      strided,
      ({ array, subscripts }) =>
        `${array.name} ${subscripts.slice(0, -1).map((form) => form.minus(form.constantTerm))}`,
    ).length;
    // A division takes longer than a hit in the second cache.
    const waits = run.some(({ work }) => work.latency > SECOND_CACHE_CYCLES);
    const chains = Math.max(waits ? CHAINS / 2 : 1, powerOfTwo(CACHE_WAYS / Math.max(1, streams)));
    // The source of a transposition crosses rows anyway, and whole lines matter more.
    const transposes =
      isStrided &&
      accesses.some(
        (access) =>
          strideOf(access, hottestLoop(setting, loop).counter) === "other" &&
          strideOf(access, vector.counter) === "unit",
      );
    const accumulators = Math.max(
      1,
      new Set(
        accesses
          .filter((access) => isWrite(access) && !variesWith(access, run[0]!.counters.at(-1)!))
          .map(({ array }) => array),
      ).size,
    );
    const slides = setting.isShort(hottestLoop(setting, loop).counter);
    const tile = Math.min(
      MAX_LANES,
      isStrided
        ? Math.min(chains, powerOfTwo(CHAINS / accumulators))
        : lanes * powerOfTwo((slides ? CHAINS / 2 : CHAINS) / accumulators),
    );
    const strip = (STRIP_BYTES * lanes) / setting.machine.vectorBytes;

    // The compiler vectorises such a loop as it stands, or the processor overlaps its iterations.
    const isPlain = loopsOf(loop)
      .find(({ counter }) => counter === vector.counter)!
      .body.every((tree) => isUnrolled(setting, tree));
    if (isPlain) return [loop];
    // Strips that turn more walks across rows than they straighten only move the misses.
    const crossing = (counter: Counter): number => arraysCrossing(hottestLoop(setting, loop), counter);
    if (
      transposes &&
      crossing(hottestLoop(setting, loop).counter) > crossing(vector.counter) &&
      run[0]!.counters.at(-1) === vector.counter
    )
      return [];
    const keepsCopy =
      !isStrided && accumulatesInMemory(run, hottestLoop(setting, loop).counter, vector.counter);
    const jams: Jam[] = [
      { role: "vector", block: transposes ? 2 * chains : isStrided ? chains : strip },
      { role: "vector", block: slides ? tile * Math.ceil(strip / tile) : tile, tile },
      ...(keepsCopy ? [{ role: "vector", block: strip, tile: strip } as const] : []),
    ];
    return jams
      .filter(({ block }) => block > 1)
      .map((jam) => withJam(loop, vector, jam))
      .filter((each) => this.#isValid(each, outer));
  }

  /** Rows and vector lanes, with as many accumulators as the registers hold. */
  #tiles(loop: Loop, vector: Loop, row: Loop, outer: readonly Loop[]): Loop[] {
    const { setting } = this;
    const { vectorRegisters, vectorBytes } = setting.machine;
    const hottest = hottestLoop(setting, loop);
    const run = statementsOf(hottest);
    const accumulators = new Set(
      accessesOf(...run)
        .filter((access) => isWrite(access) && !variesWith(access, hottest.counter))
        .map(({ array }) => array),
    ).size;
    const vectors = vectorRegisters / 8;
    // Each operation beyond a multiply-add needs a register of its own.
    const spare =
      vectors +
      2 +
      Math.min(4, 2 * Math.max(0, run.reduce((total, { work }) => total + work.operations, 0) - 2));
    const rows = Math.min(6, Math.floor((vectorRegisters - spare) / vectors / Math.max(1, accumulators)));
    if (rows < 2) return [];
    const tile = Math.min(MAX_LANES, vectors * lanesPerVector(setting, run));
    // An odd number of tiles spreads the rows of a buffer over the cache's sets.
    const tiles = vectors * vectorBytes > 128 ? 1 : vectors * vectorBytes > 64 ? 3 : 5;
    const all = statementsOf(loop);
    const outlivesLoop = (scalar: Scalar): boolean => {
      const uses = all.map(({ accesses }) => accesses.some(({ array }) => array === scalar));
      return all
        .slice(uses.indexOf(true), uses.lastIndexOf(true) + 1)
        .some(({ counters }) => counters.length > scalar.home.length);
    };
    const laneBytes = privateScalarsOf(loop)
      .filter((scalar) => !scalar.home.includes(hottest.counter) && outlivesLoop(scalar))
      .reduce((total, { type }) => total + type.bytes, 0);
    const height =
      BLOCK_BYTES / (tiles * tile) / Math.max(laneBytes, (accumulators * vectors * vectorBytes) / tile, 1);
    const jammed = withJam(withJam(loop, vector, { role: "vector", block: tiles * tile, tile }), row, {
      role: "row",
      block: rows * Math.max(1, Math.floor(height / rows)),
      tile: rows,
    });
    return this.#isValid(jammed, outer) ? [jammed] : [];
  }

  /** Lanes must share the loops inside them, a tile must have a kernel, and sequential rows must bear distribution. */
  #isValid(root: Loop, outer: readonly Loop[]): boolean {
    const { setting } = this;
    const paths = [...pathsOf([root], outer).values()];
    return loopsOf(root).every((loop) => {
      if (loop.jam === undefined) return true;
      const own = paths.filter((path) => path.includes(loop));
      const inside = loopsOf(...loop.body);
      const names = namesOf([loop]);
      const sharesLoops =
        inside.length > 0 &&
        inside.every(
          ({ bounds, jam }) => jam || !bounds.some((form) => form.mentions((name) => names.has(name))),
        );
      // A test such as `i <= k` is a bound in disguise, at which a compiler cuts the source's loop short.
      const isCutShort =
        loop.jam.role === "vector" &&
        statementsOf(loop)
          .flatMap(({ guards }) => guards.flatMap(({ forms = [] }) => forms))
          .some(
            (form) =>
              mentions(form, loop.counter) &&
              inside.some(({ counter, jam }) => !jam && !setting.isShort(counter) && mentions(form, counter)),
          );
      const hasKernel = own.some((path) =>
        path.some(
          (each, depth) => depth > path.indexOf(loop) && kernelAt(setting, each, path.slice(0, depth)),
        ),
      );
      const around = own[0]!.slice(0, own[0]!.indexOf(loop));
      const isLegal =
        setting.dependences.isParallel(loop, around) ||
        (!loop.counter.isDescending && setting.dependences.allow(sunk(loop, loop.body), around));
      return sharesLoops && !isCutShort && isLegal && (loop.jam.tile === undefined || hasKernel);
    });
  }
}

/** A body with a copy of a loop around each run of its statements. */
function sunk(loop: Loop, body: readonly Tree[]): Tree[] {
  return runsOf(body).map((part) =>
    Array.isArray(part) ? { ...loop, body: part } : { ...part, body: sunk(loop, part.body) },
  );
}

/** How many arrays a loop walks across the rows of, as a counter steps. */
function arraysCrossing(loop: Loop, counter: Counter): number {
  return new Set(
    accessesOf(loop)
      .filter((access) => crossesRows(access, counter))
      .map(({ array }) => array),
  ).size;
}

/** The largest that is at most a number, or 1. */
function powerOfTwo(most: number): number {
  return 2 ** Math.floor(Math.log2(Math.max(1, most)));
}

function withJam(root: Loop, target: Loop, jam: Jam): Loop {
  if (root.counter === target.counter) return { ...root, jam };
  return {
    ...root,
    body: root.body.map((tree) => (tree.kind === "loop" ? withJam(tree, target, jam) : tree)),
  };
}

function hottestLoop(setting: Setting, loop: Loop): Loop {
  return hottestPath(setting, [loop]).at(-1)!;
}

function together(choices: readonly Choice[]): Choice {
  return {
    trees: choices.flatMap(({ trees }) => trees),
    cost: choices.reduce((total, { cost }) => total + cost, 0),
  };
}

/** Earlier choices are plainer. */
function cheapest(choices: readonly Choice[]): Choice {
  return choices.reduce((best, next) => (next.cost * MARGIN < best.cost ? next : best));
}
