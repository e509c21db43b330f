// Loop distribution and permutation on trees.

import {
  accessesOf,
  boundsOf,
  type Loop,
  mentions,
  namesOf,
  pathsOf,
  perfectNest,
  type Scalar,
  statementsOf,
  type Tree,
} from "../nest";
import type { Setting } from "./setting";

/** The scalars of some trees that are new in each iteration of some loop. */
export function privateScalarsOf(...trees: readonly Tree[]): Scalar[] {
  return [
    ...new Set(
      accessesOf(...trees).flatMap(({ array }) =>
        array.kind === "scalar" && array.home.length > 0 ? [array] : [],
      ),
    ),
  ];
}

/**
 * Splits a loop, and those inside it, wherever no dependence leads back and no scalar passes.
 * @param partsRuns Whether to split between two statements too, or only beside a loop.
 */
export function distribute(setting: Setting, loop: Loop, outer: readonly Loop[], partsRuns: boolean): Loop[] {
  const body = loop.body.flatMap((tree): Tree[] =>
    tree.kind === "loop" ? distribute(setting, tree, [...outer, loop], partsRuns) : [tree],
  );
  const places = new Map(
    body.flatMap((tree, place) => statementsOf(tree).map((statement) => [statement, place])),
  );
  const spans = [
    ...setting.dependences
      .within(body, outer)
      .map(({ source, sink }) => [places.get(sink.statement)!, places.get(source.statement)!]),
    ...privateScalarsOf(loop)
      .filter(({ home }) => home.includes(loop.counter))
      .map((scalar) => {
        const uses = (tree: Tree): boolean => accessesOf(tree).some(({ array }) => array === scalar);
        return [body.findIndex(uses), body.findLastIndex(uses)];
      }),
  ];
  const cuts = [...body.keys()].filter(
    (place) =>
      place === 0 ||
      ((partsRuns || body[place]!.kind === "loop" || body[place - 1]!.kind === "loop") &&
        !spans.some(([first, last]) => first! < place && place <= last!)),
  );
  const isSame = cuts.length === 1 && body.every((tree, place) => tree === loop.body[place]);
  return isSame ? [loop] : cuts.map((cut, index) => ({ ...loop, body: body.slice(cut, cuts[index + 1]) }));
}

/** A loop's perfect nest in a new order, or undefined if that breaks a dependence or parts a scalar from its uses. No loop has an iteration in which those inside it have none. */
export function permute(
  setting: Setting,
  loop: Loop,
  order: readonly Loop[],
  outer: readonly Loop[],
): Loop | undefined {
  const chain = perfectNest(loop);

  const { body } = chain.at(-1)!;
  const reordered = nested(order, body);
  if (!setting.dependences.allow([reordered], outer)) return undefined;
  const [around] = pathsOf([reordered], outer).values();
  const keepsHome = ({ home }: Scalar): boolean =>
    around!
      .slice(0, Math.min(home.length, outer.length + order.length))
      .every(({ counter }) => home.includes(counter));
  if (!privateScalarsOf(loop).every(keepsHome)) return undefined;
  const isBox = chain.every(({ counter, bounds }) =>
    chain.every(
      (other) => other.counter === counter || !bounds.some((form) => mentions(form, other.counter)),
    ),
  );
  if (isBox) return reordered;
  const bounded: Loop[] = [];
  for (const [depth, each] of order.entries()) {
    const bounds = setting
      .inside([...outer, ...bounded])
      .boundsOn(each.counter.name, boundsOf(chain), namesOf(order.slice(depth + 1)));
    bounded.push({ ...each, bounds });
  }
  return nested(bounded, body);
}

/** Puts each loop inside the one before, around a body. Precondition: there is a loop. */
export function nested(loops: readonly Loop[], body: readonly Tree[]): Loop {
  return loops.reduceRight<readonly Tree[]>((inner, loop) => [{ ...loop, body: inner }], body)[0] as Loop;
}

/** Replaces each loop directly inside another. It is the same object if none changes. */
export function mapInner(loop: Loop, change: (inner: Loop) => readonly Loop[]): Loop {
  const body = loop.body.flatMap((tree): readonly Tree[] => (tree.kind === "loop" ? change(tree) : [tree]));
  return body.length === loop.body.length && body.every((tree, place) => tree === loop.body[place])
    ? loop
    : { ...loop, body };
}
