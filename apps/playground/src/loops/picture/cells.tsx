import { max, min, mod } from "@x/base";
import type { Touch } from "@x/loop-report";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Scene } from "../../workers/analysis";
import { unbroken } from "../wording";
import { countPoints } from "./counts";
import type { Dot } from "./layout";

const CELL = 19;
const MAX_SIDE = 16;
/** A longer vector is folded into rows. */
const FOLD = 10n;
const MAX_LISTED = 10;

/** The part of an array that the run touches, as rows and columns. */
interface Grid {
  readonly array: string;
  readonly rows: readonly bigint[];
  readonly columns: readonly bigint[];
  readonly isVector: boolean;
  readonly used: ReadonlySet<string>;
  keyOf(subscripts: readonly bigint[]): string;
}

function span(values: readonly bigint[], step = 1n): bigint[] {
  const low = values.reduce((a, b) => min(a, b));
  const high = values.reduce((a, b) => max(a, b));
  const start = low > 0n && low < 4n ? 0n : low;
  const length = Math.min(Number((high - start) / step) + 1, MAX_SIDE + 1);
  return Array.from({ length }, (_, at) => start + BigInt(at) * step);
}

function gridsOf({ space, accesses }: Scene): Grid[] {
  const touches = space.points.flatMap((point) => point.touches);
  return [...new Set(accesses.map(({ array }) => array))].flatMap((array) => {
    const all = touches
      .filter(({ access }) => accesses[access]!.array === array)
      .map(({ subscripts }) => subscripts);
    const rank = all[0]?.length;
    if ((rank !== 1 && rank !== 2) || all.some((subscripts) => subscripts?.length !== rank)) return [];
    const cellOf = ([first, second]: readonly bigint[]): [bigint, bigint] => {
      const column = mod(first!, FOLD);
      return second === undefined ? [first! - column, column] : [first!, second];
    };
    const cells = all.map((subscripts) => cellOf(subscripts!));
    const rows = span(
      cells.map(([row]) => row),
      rank === 1 ? FOLD : 1n,
    );
    const columns = span(cells.map(([, column]) => column));
    const keyOf = (subscripts: readonly bigint[]): string => cellOf(subscripts).join();
    const grid = { array, rows, columns, isVector: rank === 1, used: new Set(cells.map(String)), keyOf };
    return rows.length > MAX_SIDE || columns.length > MAX_SIDE ? [] : [grid];
  });
}

function GridPicture({
  grid,
  marks,
}: {
  readonly grid: Grid;
  readonly marks: ReadonlyMap<string, string>;
}): JSX.Element {
  const { array, rows, columns, isVector, used } = grid;
  const hasRowLabels = !isVector || rows.some((row) => row !== 0n);
  const left = hasRowLabels ? 24 : 0;
  const [width, height] = [left + columns.length * CELL, (rows.length + 1) * CELL];
  return (
    <figure>
      <figcaption>{array}</figcaption>
      <svg viewBox={`0 0 ${width} ${height}`} width={width} aria-hidden="true">
        {columns.map((column, x) => (
          <text key={column} class="tick" x={left + (x + 0.5) * CELL} y={CELL / 2}>
            {`${isVector && hasRowLabels ? "+" : ""}${column}`}
          </text>
        ))}
        {rows.map((row, y) => (
          <g key={row} transform={`translate(${left} ${(y + 1) * CELL})`}>
            {hasRowLabels && <text class="tick" x={-12} y={CELL / 2}>{`${row}`}</text>}
            {columns.map((column, x) => {
              const mark = marks.get(`${row},${column}`);
              return (
                <g key={column} class={`cell ${mark ?? (used.has(`${row},${column}`) ? "used" : "")}`}>
                  <rect x={x * CELL + 1} y={1} width={CELL - 2} height={CELL - 2} rx={3} />
                  <text x={(x + 0.5) * CELL} y={CELL / 2}>
                    {mark}
                  </text>
                </g>
              );
            })}
          </g>
        ))}
      </svg>
    </figure>
  );
}

function listOf(touches: readonly Touch[]): string {
  const names = [
    ...new Set(touches.map(({ element, isUncertain }) => (isUncertain ? `perhaps ${element}` : element))),
  ];
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  const rest = names.length - MAX_LISTED;
  return names.length === 0
    ? "no array"
    : names.slice(0, MAX_LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** What the iterations of a dot read and write, in words and on the arrays. */
export function Cells({ scene, dot }: { readonly scene: Scene; readonly dot: Dot }): JSX.Element {
  const grids = useMemo(() => gridsOf(scene), [scene]);
  const points = dot.points.map((at) => scene.space.points[at]!);
  const mayNotRun = points.every(({ isUncertain }) => isUncertain);
  const touches = points
    .flatMap((point) => point.touches)
    .map((touch) => (mayNotRun ? { ...touch, isUncertain: false } : touch));
  const [reads, writes] = (["read", "write"] as const).map((kind) =>
    touches.filter(({ access }) => scene.accesses[access]!.kind === kind),
  ) as [Touch[], Touch[]];
  const marksOn = ({ array, keyOf }: Grid): Map<string, string> => {
    const keys = (some: Touch[]): Set<string> =>
      new Set(
        some
          .filter(({ access }) => scene.accesses[access]!.array === array)
          .map(({ subscripts }) => keyOf(subscripts!)),
      );
    const [read, written] = [keys(reads), keys(writes)];
    return new Map(
      [...read, ...written].map((key) => [key, (read.has(key) ? "R" : "") + (written.has(key) ? "W" : "")]),
    );
  };
  const shared = points[0]!.label
    .split(", ")
    .filter((part) => points.every(({ label }) => label.split(", ").includes(part)));
  return (
    <div class="cells">
      <div aria-live="polite">
        <h3>
          {countPoints(points, scene.loops).replace(/^1 iteration$/, "The iteration")} at{" "}
          <code>{unbroken(shared.join(", "))}</code>
          {mayNotRun && ", if it runs"}
        </h3>
        <dl>
          <dt>
            <span class="key R">R</span> reads
          </dt>
          <dd>
            <code>{listOf(reads)}</code>
          </dd>
          <dt>
            <span class="key W">W</span> writes
          </dt>
          <dd>
            <code>{listOf(writes)}</code>
          </dd>
        </dl>
      </div>
      <div class="grids">
        {grids.map((grid) => (
          <GridPicture key={grid.array} grid={grid} marks={marksOn(grid)} />
        ))}
      </div>
    </div>
  );
}
