// A plan's order in miniature, for a picture of a few iterations.

import type { StatementOrder } from "@x/loop-report";
import { type Loop, runsOf, type Statement, type Tree } from "./nest";
import { lanesOf } from "./plan/kernels";
import type { Part } from "./plan/plan";
import { after, position, progress, type Time, type Times, timesOfSchedule } from "./verify";

/** Stands for the size of every block and tile. A plan is legal for any. */
const WIDTH = 3n;

/** A jammed loop steps over blocks, and its lanes run just around each run of statements. */
function timesOfTrees(trees: readonly Tree[], outer: readonly Loop[]): Times {
  const { row, vector } = lanesOf(outer);
  const lanes = [row, vector].flatMap((loop) => (loop === undefined ? [] : progress(loop)));
  return runsOf(trees).flatMap((part, place): Times => {
    if (Array.isArray(part))
      return part.map((statement, index) => [statement, [position(place), ...lanes, position(index)]]);
    const own = progress(part);
    const steps = part.jam === undefined ? own : { terms: [{ ...own.terms[0]!, divisor: WIDTH }] };
    return after([position(place), steps], timesOfTrees(part.body, [...outer, part]));
  });
}

/** Undefined if the time depends on a parameter. */
function orderOf({ counters, span }: Statement, time: readonly Time[]): StatementOrder | undefined {
  const names = counters.map(({ name }) => name);
  const isOther = (name: string): boolean => !names.includes(name);
  if (time.some(({ terms }) => terms.some(({ value }) => value.mentions(isOther)))) return undefined;
  return {
    ...span,
    isCounted: counters.map(({ written: { step } }) => step !== 1n && step !== -1n),
    time: time.map(({ terms }) =>
      terms.map(({ value, divisor = 1n }) => ({
        factors: names.map((name) => Number(value.linearIn(name)!.slope.constant)),
        constant: Number(value.constantTerm),
        divisor: Number(divisor > WIDTH ? WIDTH : divisor),
      })),
    ),
  };
}

/** Each statement's new times, as one thread would run them. Undefined if they need the parameters' values. */
export function sketchOf(parts: readonly Part[]): StatementOrder[] | undefined {
  const orders = parts
    .flatMap((part, place) =>
      after([position(place)], part.kind === "loop" ? timesOfTrees([part], []) : timesOfSchedule(part)),
    )
    .map(([statement, time]) => orderOf(statement, time));
  return orders.every((order) => order !== undefined) ? orders : undefined;
}
