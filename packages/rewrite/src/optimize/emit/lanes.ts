// The blocks of jammed loops, and the loops over their lanes.

import { Polynomial } from "@x/base";
import { type Access, type Loop, mentions, namesOf, type Scalar } from "../nest";
import { lanesOf, mixedBounds } from "../plan/kernels";
import type { Surroundings } from "./runs";
import { type Code, SIMD, type Writer } from "./writer";

/** Where generated code stands. */
export interface Position {
  readonly loops: readonly Loop[];
  readonly declared: Surroundings["declared"];

  /** How many guards of each statement here are already tested. */
  readonly tested: number;
  /** The scalars that are arrays, and the jammed loops whose lanes index them. */
  readonly expanded: ReadonlyMap<Scalar, readonly Loop[]>;
}

/** The variables of a loop over blocks: the counter runs from `start` to just before `end`. */
export interface Span {
  readonly start: Polynomial;
  readonly end: Polynomial;
}

export function spanOf(writer: Writer, { counter: { label } }: Loop): Span {
  return {
    start: Polynomial.variable(writer.name(`${label}0`)),
    end: Polynomial.variable(writer.name(`${label}_end`)),
  };
}

/** start ≤ counter < end. */
export function within({ counter }: Loop, { start, end }: Span): Polynomial[] {
  const value = Polynomial.variable(counter.name);
  return [value.minus(start), end.minus(value).minus(1n)];
}

/** The rows, if there are any, and then the vector lanes. */
export function laneLoops(loops: readonly Loop[]): Loop[] {
  const { row, vector } = lanesOf(loops);
  return [...(row ? [row] : []), ...(vector ? [vector] : [])];
}

/** The subscripts of the current lane in an array with an element for each lane of some loops. */
export function laneSubscripts(writer: Writer, lanes: readonly Loop[]): string {
  return lanes.map((loop) => `[${loop.counter.name} - ${spanOf(writer, loop).start}]`).join("");
}

export function dimensionsOf(lanes: readonly Loop[], size: "block" | "tile"): number[] {
  return lanes.map(({ jam }) => jam![size]!);
}

export function expandedScalar(
  writer: Writer,
  { expanded }: Position,
  { array }: Access,
): string | undefined {
  const lanes = array.kind === "scalar" ? expanded.get(array) : undefined;
  return lanes && array.name + laneSubscripts(writer, lanes);
}

/**
 * Runs code for exactly the lanes that the source has.
 * @param from The vector lanes to run, if not their whole block.
 */
export function overLanes(
  writer: Writer,
  loops: readonly Loop[],
  body: Code,
  isVector: boolean,
  from?: Span,
): Code {
  const { row, vector } = lanesOf(loops) as { row: Loop | undefined; vector: Loop };

  const header = (loop: Loop, bounds: readonly Polynomial[]): string =>
    writer.over({ name: loop.counter.name, isDescending: false }, bounds);
  const rows = row && header(row, within(row, spanOf(writer, row)));
  const lanes = header(vector, [
    ...within(vector, from ?? spanOf(writer, vector)),
    ...mixedBounds(vector, row),
  ]);
  const inner = [writer.under([...(isVector ? [SIMD] : []), lanes], body)];
  return rows ? [writer.under(rows, inner)] : inner;
}

/** The bounds of a loop over blocks, which cover its lanes whatever the other jammed loop's lane is. */
export function blockBounds(writer: Writer, loop: Loop, outer: readonly Loop[]): Polynomial[] {
  const others = laneLoops(outer);
  if (!others.some(({ counter }) => loop.bounds.some((form) => mentions(form, counter))))
    return [...loop.bounds];
  const known = writer.setting.inside(
    outer.filter(
      ({ jam, bounds }) =>
        jam === undefined && !bounds.some((form) => others.some(({ counter }) => mentions(form, counter))),
    ),
  );
  return known.boundsOn(
    loop.counter.name,
    [...others.flatMap(({ bounds }) => bounds), ...loop.bounds],
    namesOf(others),
  );
}

/** For each constraint between rows and vector lanes, that some corner of a rectangle of lanes satisfies it. */
export function meetsTriangle(loops: readonly Loop[], rectangle: (loop: Loop) => Span): Polynomial[] {
  const { row, vector } = lanesOf(loops);
  if (vector === undefined) return [];
  return mixedBounds(vector, row).map((form) =>
    form.substitute((name) => {
      const loop = [row!, vector].find(({ counter }) => counter.name === name);
      return (
        loop &&
        (form.linearIn(name)!.slope.constantTerm > 0n ? rectangle(loop).end.minus(1n) : rectangle(loop).start)
      );
    }),
  );
}
