import type { DiagramLevel, DiagramPoint, LatticeDiagram, LoopLattice } from "@x/sparsify";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The advance of a character of the diagram's monospaced type. */
const CHARACTER = 7.3;
const [BOX_HEIGHT, ROW_HEIGHT, GAP] = [46, 78, 10];

const STRATEGIES: Readonly<Record<LoopLattice["strategy"], string>> = {
  dense: "counts through every coordinate",
  iterate: "walks the entries of one operand",
  merge: "merges its operands, with a case for each point",
  guarded: "merges its operands in one loop, with a guard on each",
};

function spell({ operand, sparse }: DiagramLevel): string {
  return sparse ? operand : `[${operand}]`;
}

function widthOf({ levels, expression }: DiagramPoint): number {
  return Math.max(levels.map(spell).join(" ∧ ").length, expression.length + 2, 6) * CHARACTER + 20;
}

/** A Hasse diagram. Each point lies one row below the lowest of those above it. */
function Diagram({
  title,
  diagram,
}: {
  readonly title: string;
  readonly diagram: LatticeDiagram;
}): JSX.Element {
  const { points, edges } = diagram;
  const scroller = useRef<HTMLDivElement>(null);
  // A diagram that is too wide starts with its top point in view.
  useLayoutEffect(() => {
    const box = scroller.current!;
    box.scrollLeft = (box.scrollWidth - box.clientWidth) / 2;
  }, [diagram]);
  const depthOf = (at: number): number =>
    Math.max(-1, ...edges.filter(([, to]) => to === at).map(([from]) => depths[from] ?? 0)) + 1;
  const depths: number[] = [];
  for (const at of points.keys()) depths.push(depthOf(at));
  const rowWidths: number[] = [];
  const offsets = points.map((point, at) => {
    const offset = rowWidths[depths[at]!] ?? 0;
    rowWidths[depths[at]!] = offset + widthOf(point) + GAP;
    return offset;
  });
  const width = Math.max(...rowWidths);
  const height = (rowWidths.length - 1) * ROW_HEIGHT + BOX_HEIGHT + 2;
  const centre = (at: number): number =>
    (width - rowWidths[depths[at]!]! + GAP + widthOf(points[at]!)) / 2 + offsets[at]!;
  const top = (at: number): number => depths[at]! * ROW_HEIGHT + 1;
  return (
    <figure class="lattice">
      <figcaption>
        {title}: {points.length} {points.length === 1 ? "point" : "points"}
      </figcaption>
      <div ref={scroller}>
        <svg viewBox={`0 0 ${width} ${height}`} style={{ width, minWidth: width * 0.72 }}>
          <title>{title}</title>
          {edges.map(([from, to]) => (
            <line
              key={`${from} ${to}`}
              x1={centre(from)}
              y1={top(from) + BOX_HEIGHT}
              x2={centre(to)}
              y2={top(to)}
            />
          ))}
          {points.map((point, at) => (
            <g key={point.levels.map(spell).join()} transform={`translate(${centre(at)} ${top(at)})`}>
              <rect x={-widthOf(point) / 2} width={widthOf(point)} height={BOX_HEIGHT} rx={8} />
              <text y={14}>
                {point.levels.length === 0 && "always"}
                {point.levels.map((level, position) => [
                  position > 0 && " ∧ ",
                  <tspan key={level.operand} class={level.tested ? "tested" : "untested"}>
                    {spell(level)}
                  </tspan>,
                ])}
              </text>
              <text y={32}>→ {point.expression}</text>
            </g>
          ))}
        </svg>
      </div>
    </figure>
  );
}

/** Each loop's lattice, before and after optimisation. */
export function Lattices({ lattices }: { readonly lattices: readonly LoopLattice[] }): JSX.Element {
  if (lattices.length === 0) return <p class="empty">This statement needs no loop.</p>;
  const isStaged = lattices.some(({ statement }) => statement !== lattices[0]!.statement);
  return (
    <>
      <p class="note">
        A point is a case of the loop: the operands that have the coordinate, then what is computed. Square
        brackets mark an operand that has every coordinate, and bold type those that the code tests.
      </p>
      {lattices.map(({ statement, index, strategy, built, optimized }) => (
        <section key={`${statement} ${index}`} class="loop">
          <p>
            <strong>
              The loop over <code>{index}</code>
            </strong>{" "}
            {STRATEGIES[strategy]}.
          </p>
          {isStaged && <code class="note">{statement}</code>}
          {built.points.length === 0 ? (
            <p class="note">It has too many operands to draw.</p>
          ) : (
            <div class="diagrams">
              <Diagram title="As built" diagram={built} />
              <Diagram title="Optimised" diagram={optimized} />
            </div>
          )}
        </section>
      ))}
    </>
  );
}
