import { min } from "@x/base";
import { findExitTest, type IrAccess } from "@x/dependence/ir";
import type { Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import type { NamedNest, SteppedLoop } from "./nest";
import type { Counters, Extent, Sample, Truth } from "./sample";
import { type BlockRun, MAX_BYTES, MemoryTrail, ScalarTrail, type Use } from "./trails";
import type { Arrow, Caveat, IterationPoint, Occurrence, Touch } from "./types";

/** How many iterations of each loop are run, by the depth of the nest. */
const WINDOWS = [24n, 16n, 8n, 5n, 4n, 3n];
/** A loop that only data ends, or that no parameter can bring within the window, is run for so many. */
const SHORT_WINDOW = 6n;
/** The most iterations that are started in all. */
const MAX_ITERATIONS = 5_000;

/** A point, with the bytes and the occurrence of each of its touches. */
export interface WalkedPoint extends IterationPoint {
  readonly touches: Touch[];
  readonly extents: (Extent | undefined)[];
  readonly occurrences: Occurrence[];
  readonly loops: readonly SteppedLoop[];
}

/** Where the walk is. */
interface Frame {
  readonly counters: Counters;
  readonly loops: readonly Loop[];
  readonly isUncertain: boolean;
}

/** The place of a point, which is made when something first happens in it. */
interface Slot {
  index: number | undefined;
  readonly make: (block: Block) => number;
}

/** The outermost loop in which two points' iterations differ. */
export function carrierOf(a: WalkedPoint, b: WalkedPoint): string | null {
  for (const [depth, loop] of a.loops.entries()) {
    if (loop !== b.loops[depth]) break;
    if (a.iterations[depth] !== b.iterations[depth]) return loop.id;
  }
  return null;
}

/** Runs a nest's model, block by block, in the program's order. */
export class Walk {
  readonly points: WalkedPoint[] = [];
  readonly arrows = new Map<string, Arrow>();
  readonly caveats = new Set<Caveat>();
  readonly #nest: NamedNest;
  readonly #memory = new MemoryTrail();
  readonly #scalars: ScalarTrail;
  readonly #accesses = new Map<Block, { access: IrAccess; index: number; array: string }[]>();
  readonly #window: bigint;
  #started = 0;

  /** @param wanted Iteration vectors to reach even if they lie past the window. */
  constructor(
    readonly sample: Sample,
    readonly wanted: readonly (readonly bigint[])[],
  ) {
    const { nest } = sample;
    const { region, root, describer } = nest;
    this.#nest = nest;
    this.#scalars = new ScalarTrail(nest);
    this.#window = WINDOWS[Math.max(...[...nest.loops.values()].map(({ depth }) => depth)) - 1] ?? 2n;
    for (const [index, access] of [...region.accesses.entries()].sort(([, a], [, b]) => a.order - b.order)) {
      const { block } = access.instruction;
      const { array } = nest.describe(access);
      this.#accesses.set(block, [...(this.#accesses.get(block) ?? []), { access, index, array }]);
    }
    if (describer.model.obstacles.length > 0) this.caveats.add("call");
    const counters = new Map<string, bigint>();
    if (sample.truth(region.domains.entryOf(root).condition, sample.at(counters)) !== false)
      this.#loop(root, { counters, loops: [], isUncertain: false }, undefined);
  }

  /** @param host For a loop that the user didn't write, the point that it is part of. */
  #loop(loop: Loop, outer: Frame, host: Slot | undefined): void {
    const { sample } = this;
    const { domains } = this.#nest.region;
    const { counter } = domains.symbols.scopeOf(loop);
    const loops = host === undefined ? [...outer.loops, loop] : outer.loops;
    const frameAt = (k: bigint, isUncertain: boolean): Frame => ({
      counters: new Map([...outer.counters, [counter, k]]),
      loops,
      isUncertain: isUncertain || outer.isUncertain,
    });
    const short = min(SHORT_WINDOW, this.#window);
    const isAlwaysLong =
      !this.#nest.hasParameter(domains.continues(loop)) &&
      this.#entersBody(loop, sample.at(frameAt(this.#window, false).counters));
    let k = 0n;
    for (let isOpen = false; ; k++) {
      const frame = frameAt(k, isOpen);
      const values = sample.at(frame.counters);
      const isPastWindow = k >= (isOpen || isAlwaysLong ? short : this.#window);
      if ((isPastWindow && this.#entersBody(loop, values)) || this.#started++ >= MAX_ITERATIONS) break;
      this.#iteration(loop, frame, values, host, k > 0n);
      const continues = sample.truth(domains.continues(loop), values);
      if (continues === false) return;
      if (continues === "maybe") this.caveats.add("data-exit");
      isOpen ||= continues === "maybe";
    }
    this.caveats.add("clipped");
    // What follows the loop takes its scalars from the last iteration that is drawn.
    this.#scalars.enter(loop.header);
    const further = this.wanted.map((vector) => vector[loops.length - 1] ?? 0n).filter((at) => at >= k);
    for (const at of host === undefined ? [...new Set(further)].sort((a, b) => Number(a - b)) : []) {
      const { condition, prefixes, ignored } = domains.iterations(loop);
      const values = sample.at(frameAt(at, false).counters);
      const truth = sample.truth(condition, values);
      if (truth === false || this.#started++ >= 2 * MAX_ITERATIONS) continue;
      this.#scalars.forget();
      const isUncertain = truth === "maybe" || prefixes.length + ignored.length > 0;
      this.#iteration(loop, frameAt(at, isUncertain), values, host, false);
    }
  }

  #entersBody(loop: Loop, values: Valuation): Truth {
    const { facts, domains } = this.#nest.region;
    const body = findExitTest(facts, loop)?.body;
    return body === undefined || this.sample.truth(domains.values.paths.reach(body, loop), values);
  }

  #iteration(
    loop: Loop,
    frame: Frame,
    values: Valuation,
    host: Slot | undefined,
    hasPrevious: boolean,
  ): void {
    const { facts, domains } = this.#nest.region;
    const isWritten = (inner: Loop): boolean => this.#nest.loops.has(inner);
    const enters = this.#entersBody(loop, values);
    const newSlot = (): Slot => ({
      index: undefined,
      make: (block) =>
        this.#addPoint(
          { ...frame, isUncertain: frame.isUncertain || enters === "maybe" },
          values,
          this.#nest.stretches.get(block)!,
        ),
    });
    let slot = host ?? newSlot();
    if (host === undefined && !enters) {
      // The test that ends the loop belongs to the iteration before it.
      const last = hasPrevious ? this.points.length - 1 : -1;
      slot = { index: last, make: () => last };
    } else if (!loop.children.some(isWritten)) slot.index ??= slot.make(loop.header);

    const mayExit = this.sample.truth(domains.continues(loop), values) === "maybe";
    for (const block of loop.blocks) {
      const owner = facts.prepared.loops.loopOf(block)!;
      if (owner !== loop && (owner.parent !== loop || owner.header !== block)) continue;
      const truth = this.sample.truth(domains.values.paths.reach(block, loop), values);
      const inner = { ...frame, isUncertain: frame.isUncertain || truth === "maybe" };
      if (truth !== false) {
        if (owner === loop) this.#block(block, inner, values, slot);
        else this.#loop(owner, inner, isWritten(owner) ? undefined : slot);
      }
      if (truth === "maybe" && !mayExit) this.caveats.add("data-branch");
      if (owner !== loop && isWritten(owner)) slot = newSlot();
    }
  }

  #block(block: Block, { loops, isUncertain }: Frame, values: Valuation, slot: Slot): void {
    const here = (): number => {
      slot.index ??= slot.make(block);
      return slot.index;
    };
    const loop = this.#nest.loops.get(loops.at(-1)!)!.id;
    const iterations = this.#iterations(loops, values);
    const useIn: BlockRun = (instruction) => ({
      point: here(),
      occurrence: { instruction: this.#nest.region.facts.orderOf(instruction), loop, iterations },
      isUncertain,
    });
    for (const { name, reader, writer } of this.#scalars.enter(block))
      this.#addArrow(writer, useIn(reader), "scalar", name);
    for (const { access, index, array } of this.#accesses.get(block) ?? []) {
      const truth = this.sample.truth(access.domain.condition, values);
      const point = truth === false ? undefined : this.points[here()];
      if (point === undefined) continue;
      const use = { ...useIn(access.instruction), isUncertain: isUncertain || truth === "maybe" };
      const extent = this.sample.extent(access, values);
      point.touches.push({
        access: index,
        ...this.sample.element(access, values),
        isUncertain: use.isUncertain,
      });
      point.extents.push(extent);
      point.occurrences.push(use.occurrence);
      if (extent === undefined) this.caveats.add("data-address");
      else {
        if (extent.end - extent.start > MAX_BYTES) this.caveats.add("clipped");
        for (const [source, kind] of this.#memory.record(access.kind, extent, use))
          this.#addArrow(source, use, kind, array);
      }
    }
    this.#scalars.leave(block, slot.index === undefined ? undefined : useIn);
  }

  #iterations(loops: readonly Loop[], values: Valuation): bigint[] {
    const { symbols } = this.#nest.region.domains;
    return loops.map((loop) => values.value(symbols.scopeOf(loop).counter));
  }

  #addPoint({ loops, isUncertain }: Frame, values: Valuation, stretch: number): number {
    const stepped = loops.map((loop) => this.#nest.loops.get(loop)!);
    const iterations = this.#iterations(loops, values);
    const known = stepped.map(({ form }) => form && this.sample.value(form, values));
    const labels = stepped.map(({ variable }, depth) =>
      known[depth] === undefined ? `#${iterations[depth]}` : `${variable} = ${known[depth]}`,
    );
    const point: WalkedPoint = {
      loop: stepped.at(-1)!.id,
      loops: stepped,
      stretch,
      iterations,
      coordinates: known.map((value, depth) => value ?? iterations[depth]!),
      label: labels.join(", "),
      touches: [],
      extents: [],
      occurrences: [],
      isUncertain,
    };
    return this.points.push(point) - 1;
  }

  #addArrow(source: Use | undefined, sink: Use, kind: Arrow["kind"], variable: string): void {
    const [from, to] = [this.points[source?.point ?? -1], this.points[sink.point]];
    if (source === undefined || from === undefined || to === undefined || from === to) return;
    const key = `${source.point} ${sink.point} ${kind} ${variable}`;
    const isUncertain = source.isUncertain || sink.isUncertain;
    const twin = this.arrows.get(key);
    this.arrows.set(key, {
      from: source.point,
      to: sink.point,
      kind,
      variable,
      carrier: carrierOf(from, to),
      pairs: [...(twin?.pairs ?? []), { source: source.occurrence, sink: sink.occurrence, isUncertain }],
      isUncertain: isUncertain && twin?.isUncertain !== false,
    });
  }
}
