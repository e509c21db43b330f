import type { IterationPoint, NestLoop } from "@x/loop-report";

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Says what some points are. Those of a loop that holds others are parts of its body, not iterations. */
export function countPoints(points: readonly IterationPoint[], loops: readonly NestLoop[]): string {
  const iterations = points.filter(({ loop }) => !loops.some(({ parent }) => parent === loop)).length;
  if (iterations === 0) return "The statements outside the inner loop";
  return `${plural(iterations, "iteration")}${iterations < points.length ? " and the statements around the inner loop" : ""}`;
}
