import type { Dependence } from "../report";
import type { Extent } from "./sample";
import type { Arrow, Occurrence } from "./types";
import { carrierOf, type Walk, type WalkedPoint } from "./walk";
import { isEnd } from "./working";

/** A touch of memory, with the place of its point. */
interface Contact {
  readonly point: number;
  readonly element: string;
  readonly extent: Extent | undefined;
  readonly occurrence: Occurrence;
}

/** Bytes that data decides may meet any others. */
function mayMeet(a: Extent | undefined, b: Extent | undefined): boolean {
  return a === undefined || b === undefined || (a.object === b.object && a.start < b.end && b.start < a.end);
}

function startsWith(vector: readonly bigint[], prefix: readonly (bigint | string)[]): boolean {
  return prefix.every((entry, depth) => `${vector[depth]}` === `${entry}`);
}

function placesOf({ points }: Walk, test: (point: WalkedPoint) => boolean): number[] {
  return [...points.keys()].filter((at) => test(points[at]!));
}

/** What some points touch through one end of a dependence. */
function contactsOf(
  walk: Walk,
  places: readonly number[],
  dependence: Dependence,
  end: "source" | "sink",
): Contact[] {
  const { nest } = walk.sample;
  const isOwn = nest.region.accesses.map((access) => isEnd(nest.describe(access), dependence, end));
  return places.flatMap((point) => {
    const { touches, extents, occurrences } = walk.points[point]!;
    return touches.flatMap(({ access, element }, at) =>
      isOwn[access] ? { point, element, extent: extents[at], occurrence: occurrences[at]! } : [],
    );
  });
}

/**
 * The points of `walk` that are in one of the witness's two iterations, and their touches. A witness numbers its
 * iterations, but tells its story in values and elements. On another input those have other numbers, as in a loop
 * that counts down from n, so the numbers are first looked up in `own`, the run on the witness's own input.
 */
function findEnd(
  dependence: Dependence,
  end: "source" | "sink",
  own: Walk,
  walk: Walk,
): { places: number[]; contacts: Contact[] } {
  const { [end]: numbers, [`${end}Iteration` as const]: label } = dependence.witness!;
  const numbered = placesOf(own, ({ iterations }) => startsWith(iterations, numbers));
  const touched = contactsOf(own, numbered, dependence, end);
  // Sibling loops have the same numbers.
  const place = touched[0]?.point ?? numbered.find((at) => own.points[at]!.label === label) ?? numbered[0];
  if (place === undefined) return { places: [], contacts: [] };
  const original = own.points[place]!;
  const depth = numbers.length - 1;
  const places = placesOf(
    walk,
    ({ loops, coordinates }) =>
      loops[depth] === original.loops[depth] &&
      startsWith(coordinates, original.coordinates.slice(0, depth + 1)),
  );
  const told = new Set(touched.map(({ element }) => element));
  return {
    places,
    contacts: contactsOf(walk, places, dependence, end).filter(({ element }) => told.has(element)),
  };
}

/**
 * The arrow between the two points that a witness names, provided that they conflict in `walk` as well.
 * @param own The run on the witness's own input.
 */
export function arrowOfWitness(dependence: Dependence, own: Walk, walk: Walk): Arrow | null {
  const { kind, array, witness } = dependence;
  const [source, sink] = [findEnd(dependence, "source", own, walk), findEnd(dependence, "sink", own, walk)];
  const isUncertain = witness!.assumes.length > 0;
  const arrow = (from: number, to: number, pairs: Arrow["pairs"]): Arrow | null =>
    from > to
      ? null
      : {
          from,
          to,
          kind,
          variable: array,
          carrier: carrierOf(walk.points[from]!, walk.points[to]!),
          pairs,
          isUncertain,
        };

  const { nest } = walk.sample;
  if (nest.region.accesses.some((access) => isEnd(nest.describe(access), dependence, "source"))) {
    for (const first of source.contacts) {
      const second = sink.contacts.find(({ extent }) => mayMeet(first.extent, extent));
      if (second !== undefined)
        return arrow(first.point, second.point, [
          { source: first.occurrence, sink: second.occurrence, isUncertain },
        ]);
    }
    return null;
  }
  const drawn = [...walk.arrows.values()].find(
    (each) =>
      each.kind === kind &&
      each.variable === array &&
      source.places.includes(each.from) &&
      sink.places.includes(each.to),
  );
  if (drawn !== undefined) return arrow(drawn.from, drawn.to, drawn.pairs);
  const [from, to] = [source.places.at(-1), sink.places[0]];
  return from === undefined || to === undefined ? null : arrow(from, to, []);
}
