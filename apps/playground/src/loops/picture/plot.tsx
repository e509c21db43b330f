import { gcd } from "@x/base";
import type { NestLoop } from "@x/loop-report";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Scene } from "../../workers/analysis";
import { nameLoop } from "../wording";
import { ArrowMark, type Spot } from "./arrow";
import { countPoints } from "./counts";
import type { Dot, Layout, Link, Tick } from "./layout";

const STEP = 62;
const MARGIN = { left: 84, top: 74, right: 40, bottom: 30 };
/** Arrows of different kinds between the same two dots take different ways. */
const KIND_BENDS = { flow: 0, scalar: 0, control: 0, anti: -1, output: 1 } as const;
const MOVES: Readonly<Record<string, Spot>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface PlotProps {
  readonly scene: Scene;
  readonly layout: Layout;
  readonly focus: Dot;
  onPoint(dot: Dot): void;
}

/** The first tick of each loop. */
function starts(ticks: readonly Tick[]): Tick[] {
  return ticks.filter(({ loop }, at) => loop !== undefined && loop !== ticks[at - 1]?.loop);
}

function nameAxis(loop: NestLoop): string {
  return loop.isCounted ? `#${nameLoop(loop)}` : nameLoop(loop);
}

/** An arrow that would run over other dots curves around them. */
function bendOf({ from, to, kind }: Link, links: readonly Link[]): number {
  const [dx, dy] = [Math.round(to.x - from.x), Math.round(to.y - from.y)];
  const passes = Number(gcd(BigInt(dx), BigInt(dy))) > 1;
  const isShared = links.some((other) => other.from === from && other.to === to && other.kind !== kind);
  const aside = isShared ? KIND_BENDS[kind] * 10 : 0;
  return passes ? Math.min(14 + 5 * Math.hypot(dx, dy), 44) + aside : aside;
}

/** The iterations as dots, and the dependences as arrows. The arrow keys move from dot to dot. */
export function Plot({ scene, layout, focus, onPoint }: PlotProps): JSX.Element {
  const { rows, columns, dots, dotOf, links, witness, isCrowded } = layout;
  const { space, reordering } = scene;
  const isOneRow = rows.every(({ loop }) => loop === undefined);
  const left = isOneRow ? 44 : MARGIN.left;
  const top = MARGIN.top + (isOneRow ? 22 : 0);
  const spot = ({ x, y }: Pick<Dot, "x" | "y">): Spot => [left + x * STEP, top + y * STEP];
  const [right, bottom] = spot({ x: columns.at(-1)!.position, y: rows.at(-1)!.position });
  const [width, height] = [right + MARGIN.right, bottom + MARGIN.bottom];
  const radius = reordering === null ? 6.5 : 11;
  const sequence = [...new Set(reordering?.order.map((point) => dotOf[point]!))];

  const arrows = useMemo(() => {
    const outgoing = new Map(dots.map((dot) => [dot, [] as Link[]]));
    for (const link of links) outgoing.get(link.from)!.push(link);
    const draw = (link: Link, role: "witness" | "strong" | "faint"): JSX.Element => (
      <ArrowMark
        {...link}
        from={spot(link.from)}
        to={spot(link.to)}
        bend={bendOf(link, outgoing.get(link.from)!)}
        clearance={radius + 3}
        role={role}
      />
    );
    const isStrong = (link: Link): boolean =>
      isCrowded
        ? link.isReversed || link.from === focus || link.to === focus
        : link.isCarried || reordering !== null;
    const others = links.filter(
      ({ from, to, kind }) => from !== witness?.from || to !== witness.to || kind !== witness.kind,
    );
    return (
      <g class={isCrowded ? "crowded" : undefined}>
        {others.filter((link) => !isStrong(link)).map((link) => draw(link, "faint"))}
        {others.filter(isStrong).map((link) => draw(link, "strong"))}
        {witness && draw(witness, "witness")}
      </g>
    );
  }, [layout, isCrowded && focus]);

  function move(event: KeyboardEvent): void {
    const [dx, dy] = MOVES[event.key] ?? [];
    if (dx === undefined || dy === undefined) return;
    event.preventDefault();
    const ahead = ({ x, y }: Dot): number => (x - focus.x) * dx + (y - focus.y) * dy;
    const cost = (dot: Dot): number =>
      ahead(dot) + 10 * Math.abs((dot.x - focus.x) * dy + (dot.y - focus.y) * dx);
    const [next] = dots.filter((dot) => ahead(dot) > 0).sort((a, b) => cost(a) - cost(b));
    if (next !== undefined) onPoint(next);
  }

  return (
    <div
      class="plot"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keyboard
      tabIndex={0}
      aria-label="Iteration space. The arrow keys choose an iteration."
      onKeyDown={move}
    >
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: width * (isOneRow ? 1.35 : 1.1), minWidth: width * 0.45 }}
      >
        <title>{`${countPoints(space.points, scene.loops)}, with ${space.arrows.length} dependences between them`}</title>
        {columns.map(({ label, position }) => (
          <text key={position} class="tick" x={spot({ x: position, y: 0 })[0]} y={38}>
            {label}
          </text>
        ))}
        {rows.map(({ label, position }) => (
          <text key={position} class="tick" x={left - 40} y={spot({ x: 0, y: position })[1]}>
            {label}
          </text>
        ))}
        {starts(columns).map(({ loop, position }) => (
          <text key={position} class="axis" x={spot({ x: position, y: 0 })[0] - 5} y={14}>
            {nameAxis(loop!)} →
          </text>
        ))}
        {starts(rows).map(({ loop, position }) => (
          <text key={position} class="axis" x={2} y={spot({ x: 0, y: position })[1] - 26}>
            {nameAxis(loop!)} ↓
          </text>
        ))}
        <polyline class="order" points={sequence.map(spot).join(" ")} />
        {arrows}
        {dots.map((dot) => {
          const [x, y] = spot(dot);
          const isUncertain = dot.points.every((at) => space.points[at]!.isUncertain);
          const isEnd = dot === witness?.from || dot === witness?.to;
          const classes = ["dot", isUncertain && "uncertain", isEnd && "end", reordering && "numbered"];
          return (
            <g
              key={dot.points[0]}
              class={classes.filter(Boolean).join(" ")}
              data-iteration={space.points[dot.points[0]!]!.label}
              onPointerEnter={() => onPoint(dot)}
            >
              <circle class="reach" cx={x} cy={y} r={STEP / 2.5} />
              {dot === focus && (
                <rect
                  class="focus"
                  x={x - radius - 5}
                  y={y - radius - 5}
                  width={2 * radius + 10}
                  height={2 * radius + 10}
                  rx={6}
                />
              )}
              <circle class="point" cx={x} cy={y} r={radius} />
              {reordering && (
                <text x={x} y={y}>
                  {sequence.indexOf(dot) + 1 || ""}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
