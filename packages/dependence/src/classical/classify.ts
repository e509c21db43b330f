import { type Axis, type Equation, equationOf, type Nest, nestOf } from "./equation";
import type { LoopsOfPair, SubscriptPair } from "./types";

/**
 * By the loops in a pair of subscripts: zero, a single one, two that occur once each (restricted double),
 * or multiple index variables. `nonlinear` multiplies counters together, and no classical test applies.
 */
export type SubscriptClass = "ZIV" | "SIV" | "RDIV" | "MIV" | "nonlinear";

/** Subscripts that share loops. One alone is separable: testing it on its own loses nothing. */
export interface SubscriptGroup {
  readonly kind: "separable" | "coupled";
  /** Positions in the list of pairs. */
  readonly subscripts: readonly number[];
}

export function classOf(equation: Equation | undefined): SubscriptClass {
  if (equation === undefined) return "nonlinear";
  const { terms } = equation;
  if (terms.length < 2) return terms.length === 0 ? "ZIV" : "SIV";
  return terms.length === 2 && terms.every(({ a, b }) => a.isZero || b.isZero) ? "RDIV" : "MIV";
}

/** The loops whose counters occur in a pair. */
export function axesOf({ source, sink }: SubscriptPair, nest: Nest): Axis[] {
  return [
    ...nest.source.filter(({ counter }) => source.mentions((name) => name === counter)),
    ...nest.sink.filter(({ counter }) => sink.mentions((name) => name === counter)),
  ];
}

export function groupsOf(pairs: readonly SubscriptPair[], nest: Nest): SubscriptGroup[] {
  let groups: { axes: Axis[]; subscripts: number[] }[] = [];
  pairs.forEach((pair, index) => {
    const axes = axesOf(pair, nest);
    const linked = groups.filter((group) => group.axes.some((axis) => axes.includes(axis)));
    groups = groups.filter((group) => !linked.includes(group));
    groups.push({
      axes: [...linked.flatMap((group) => group.axes), ...axes],
      subscripts: [...linked.flatMap((group) => group.subscripts), index].sort((a, b) => a - b),
    });
  });
  return groups.map(({ subscripts }) => ({
    kind: subscripts.length > 1 ? "coupled" : "separable",
    subscripts,
  }));
}

/** Which family of tests applies to a pair of subscripts. */
export function classifySubscript(pair: SubscriptPair, loops: LoopsOfPair): SubscriptClass {
  return classOf(equationOf(pair, nestOf(loops, undefined)));
}

/** Splits subscripts into the smallest groups such that no loop occurs in two. */
export function partitionSubscripts(pairs: readonly SubscriptPair[], loops: LoopsOfPair): SubscriptGroup[] {
  return groupsOf(pairs, nestOf(loops, undefined));
}
