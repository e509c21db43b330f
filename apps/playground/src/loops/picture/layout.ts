import type { Arrow, IterationPoint, NestLoop } from "@x/loop-report";
import type { Scene } from "../../workers/analysis";

/** A row or a column. */
export interface Tick {
  readonly label: string;
  /** The loop that it is an iteration of. Undefined for statements that no loop of its depth holds. */
  readonly loop: NestLoop | undefined;
  /** In steps. Ticks of different loops have a gap between them. */
  readonly position: number;
}

/** All the points that fall in one row and column. */
export interface Dot {
  readonly x: number;
  readonly y: number;
  readonly points: number[];
}

/** All the arrows of one kind between two dots. */
export interface Link {
  readonly from: Dot;
  readonly to: Dot;
  readonly kind: Arrow["kind"];
  /** Whether the selected loop carries one of them. */
  readonly isCarried: boolean;
  readonly isReversed: boolean;
  readonly isUncertain: boolean;
}

/** A run, projected onto two depths of its nest. */
export interface Layout {
  readonly rows: readonly Tick[];
  readonly columns: readonly Tick[];
  readonly dots: readonly Dot[];
  /** For each point. */
  readonly dotOf: readonly Dot[];
  readonly links: readonly Link[];
  readonly witness: Link | undefined;
  /** Whether there are too many links to follow, so that only those of one dot should stand out. */
  readonly isCrowded: boolean;
}

/** The loops around a loop and that loop, outermost first. */
function chainTo(loops: readonly NestLoop[], id: string | null): NestLoop[] {
  const loop = loops.find((each) => each.id === id);
  return loop === undefined ? [] : [...chainTo(loops, loop.parent), loop];
}

/** The deepest chain of loops that passes through the selected one. */
export function spineOf({ loops, selected }: Scene): NestLoop[] {
  const chains = loops
    .map(({ id }) => chainTo(loops, id))
    .filter((chain) => chain.some(({ id }) => id === selected));
  return chains.reduce((a, b) => (b.length > a.length ? b : a));
}

/** The same run, with the loops that the transformations make in place of the written ones. */
export function inNewLoops(scene: Scene): Scene {
  const { loops, space, reordering } = scene;
  const coordinates = reordering?.coordinates;
  if (!coordinates) return scene;
  const nameOf = (depth: number): string =>
    depth === coordinates[0]!.length ? "inner" : depth === 1 ? "outer" : `loop ${depth}`;
  return {
    ...scene,
    loops: loops.map((loop) => ({ ...loop, variable: nameOf(loop.depth), isCounted: false })),
    space: {
      ...space,
      points: space.points.map((point, at) => ({ ...point, coordinates: coordinates[at]! })),
    },
  };
}

/** Sibling loops stand side by side, in source order, and so do the statements between them. */
function axis({ loops, space }: Scene, depth: number | undefined): { ticks: Tick[]; positions: number[] } {
  const chains = new Map(loops.map(({ id }) => [id, chainTo(loops, id)]));
  const groups = new Map<NestLoop | number, { start: number; values: Set<bigint> }>();
  const place = (point: IterationPoint): [NestLoop | number, bigint] =>
    depth === undefined
      ? [0, 0n]
      : [chains.get(point.loop)![depth] ?? point.stretch, point.coordinates[depth] ?? 0n];
  for (const point of space.points) {
    const [key, value] = place(point);
    const { start, values } = groups.get(key) ?? { start: point.stretch, values: new Set() };
    groups.set(key, { start: Math.min(start, point.stretch), values: values.add(value) });
  }
  const ticks: Tick[] = [];
  const positions = new Map<NestLoop | number, Map<bigint, number>>();
  let position = 0;
  for (const [key, { values }] of [...groups].sort(([, a], [, b]) => a.start - b.start)) {
    const loop = typeof key === "number" ? undefined : key;
    positions.set(key, new Map());
    for (const value of [...values].sort((a, b) => Number(a - b))) {
      ticks.push({ label: loop === undefined ? "" : `${value}`, loop, position });
      positions.get(key)!.set(value, position++);
    }
    position += 0.5;
  }
  return { ticks, positions: space.points.map(place).map(([key, value]) => positions.get(key)!.get(value)!) };
}

/** @param down Undefined for a single row. */
export function layOut(scene: Scene, down: number | undefined, across: number): Layout {
  const { space, reordering, selected } = scene;
  const [rows, columns] = [axis(scene, down), axis(scene, across)];
  const dots = new Map<string, Dot>();
  const dotOf = space.points.map((_, at) => {
    const [x, y] = [columns.positions[at]!, rows.positions[at]!];
    const dot = dots.get(`${x} ${y}`) ?? { x, y, points: [] };
    dots.set(`${x} ${y}`, dot);
    dot.points.push(at);
    return dot;
  });
  const linkOf = ({ from, to, kind, carrier, isUncertain }: Arrow, isReversed: boolean): Link => ({
    from: dotOf[from]!,
    to: dotOf[to]!,
    kind,
    isCarried: carrier === selected,
    isReversed,
    isUncertain,
  });
  const reversed = new Set(reordering?.reversed);
  const links = new Map<string, Link>();
  for (const [at, arrow] of space.arrows.entries()) {
    const link = linkOf(arrow, reversed.has(at));
    const key = `${link.from.points[0]} ${link.to.points[0]} ${link.kind}`;
    const other = links.get(key) ?? link;
    links.set(key, {
      ...link,
      isCarried: link.isCarried || other.isCarried,
      isReversed: link.isReversed || other.isReversed,
      isUncertain: link.isUncertain && other.isUncertain,
    });
  }
  return {
    rows: rows.ticks,
    columns: columns.ticks,
    dots: [...dots.values()],
    dotOf,
    links: [...links.values()],
    isCrowded: links.size > 4 * dots.size && links.size > 60,
    witness:
      space.witness === null ? undefined : linkOf(space.witness, reordering?.isWitnessReversed === true),
  };
}
