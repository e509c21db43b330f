import type { JSX } from "preact";
import type { Link } from "./layout";

/** A place in the picture, in its own units. */
export type Spot = readonly [x: number, y: number];

function toward([x, y]: Spot, [toX, toY]: Spot, distance: number): Spot {
  const length = Math.hypot(toX - x, toY - y);
  return [x + ((toX - x) * distance) / length, y + ((toY - y) * distance) / length];
}

interface ArrowProps extends Pick<Link, "kind" | "isUncertain" | "isReversed"> {
  readonly from: Spot;
  readonly to: Spot;
  /** How far its middle swings to the left. */
  readonly bend: number;
  /** The gap at each end. */
  readonly clearance: number;
  readonly role: "witness" | "strong" | "faint";
}

/** A dependence. Its kind shows in its dashes, and its reversal in a cross. */
export function ArrowMark({
  from,
  to,
  bend,
  clearance,
  kind,
  role,
  isUncertain,
  isReversed,
}: ArrowProps): JSX.Element {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy);
  // An arrow between two points that one dot hides is a loop at its corner.
  const swing = 2.6 * clearance;
  const [first, second]: [Spot, Spot] =
    length === 0
      ? [
          [from[0] + 0.1 * swing, from[1] - swing - bend / 2],
          [from[0] + swing + bend / 2, from[1] - 0.1 * swing],
        ]
      : [
          [from[0] + dx / 3 + (dy * bend) / length, from[1] + dy / 3 - (dx * bend) / length],
          [to[0] - dx / 3 + (dy * bend) / length, to[1] - dy / 3 - (dx * bend) / length],
        ];
  const size = role === "witness" ? 10 : 7;
  const [start, tip, neck] = [
    toward(from, first, clearance),
    toward(to, second, clearance),
    toward(to, second, clearance + size),
  ];
  const [wingX, wingY] = [(tip[1] - neck[1]) * 0.45, (neck[0] - tip[0]) * 0.45];
  const [midX, midY] = [0, 1].map(
    (at) => (start[at]! + 3 * first[at]! + 3 * second[at]! + neck[at]!) / 8,
  ) as [number, number];
  const line = bend === 0 && length > 0 ? `M${start}L${neck}` : `M${start}C${first} ${second} ${neck}`;
  return (
    <g class={`arrow ${kind} ${role}${isReversed ? " reversed" : ""}${isUncertain ? " uncertain" : ""}`}>
      {role === "witness" && <path class="halo" d={`${line}L${tip}`} />}
      <path class="line" d={line} />
      <path
        class="head"
        d={`M${tip}L${neck[0] + wingX},${neck[1] + wingY}L${neck[0] - wingX},${neck[1] - wingY}Z`}
      />
      {isReversed && (
        <g class="cross" transform={`translate(${midX} ${midY})`}>
          <circle r={6.5} />
          <path d="M-3-3 3 3M-3 3 3-3" />
        </g>
      )}
    </g>
  );
}
