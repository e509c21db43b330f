import { Polynomial } from "@x/base";
import { type Formula, type Scope, TRUE } from "@x/domain";
import { loopsAround, type Program, type Statement } from "../program";
import { progress } from "./apply";
import { type Band, bandsIn, type Dimension, type Tree } from "./tree";

/** When the instances of one statement run. Times are compared lexicographically. */
export interface Slot {
  readonly time: readonly Dimension[];
  /** They follow the `order` of each access. */
  readonly lanes: readonly Dimension[];
  /** Defines the variables that only `time` has. */
  readonly definition: Formula;
}

/** A new order for all the instances of a program. */
export interface Timetable {
  /** When the statement's instances run. */
  slotOf(statement: Statement): Slot;
  /** Whether the statements still share each iteration of the loop, so that a temporary needs no array. */
  keepsTogether(statements: readonly Statement[], loop: Scope): boolean;
  /** The program's loops that have become one. */
  readonly fusions: readonly (readonly Scope[])[];
}

/** A coordinate that is run through in order. */
export function sequential(value: Polynomial | number): Dimension {
  return { value: typeof value === "number" ? Polynomial.of(BigInt(value)) : value, isParallel: false };
}

/** A time alternates between a place among siblings and the progress of a loop. */
export function timetableOf(program: Program, trees: readonly Tree[]): Timetable {
  const slots = new Map<Statement, Slot & { readonly bands: readonly Band[] }>();
  const visit = (level: readonly Tree[], bands: readonly Band[], places: readonly number[]): void => {
    for (const [place, tree] of level.entries()) {
      if (tree.kind === "loop") visit(tree.children, [...bands, tree], [...places, place]);
      else {
        const { statement, lanes } = tree;
        const outer = bands.flatMap((band, depth) => [
          sequential(places[depth]!),
          { value: progress(band, statement), isParallel: band.isParallel },
        ]);
        slots.set(statement, { time: [...outer, sequential(place)], lanes, definition: TRUE, bands });
      }
    }
  };
  visit(trees, [], []);
  return {
    slotOf: (statement) => slots.get(statement)!,
    keepsTogether(statements, loop) {
      const paths = statements.map((statement) => slots.get(statement)!.bands);
      const shared = paths[0]!.filter((band) => paths.every((path) => path.includes(band)));
      return loopsAround(program, loop).every(({ scope }) =>
        shared.some(({ origins }) => origins.includes(scope)),
      );
    },
    fusions: bandsIn(trees).flatMap(({ origins }) =>
      new Set(origins).size > 1 ? [[...new Set(origins)]] : [],
    ),
  };
}

/** The time of one instance. */
export type Moment = readonly { readonly value: bigint; readonly isParallel: boolean }[];

/** `unordered`: they are the same instance, or may run at the same time. */
export function compareMoments(a: Moment, b: Moment): "before" | "after" | "unordered" {
  const level = a.findIndex(({ value }, index) => value !== b[index]?.value);
  if (level < 0 || a[level]!.isParallel) return "unordered";
  return a[level]!.value < b[level]!.value ? "before" : "after";
}
