import { type Budget, Polynomial } from "@x/base";
import type { IntegerSet, Piece, Relation } from "@x/presburger";
import {
  type Conjunction,
  distinct,
  isFeasible,
  linearize,
  negative,
  OWN,
  renaming,
  substitute,
  textOf,
  zero,
} from "./conjunction";
import { components } from "./graph";
import type { Model } from "./model";
import type { Member } from "./tree";

/** A convex, non-empty set of pairs of instances, over the variables that {@link iteratorAt} names. */
export interface Dependence {
  readonly source: string;
  readonly sink: string;
  readonly constraints: Conjunction;
}

export type End = "source" | "sink";

/** The variable for an iterator at one end of a dependence. */
export function iteratorAt(end: End, index: number): string {
  return `${OWN}${end}${index}`;
}

/** A piece's constraints, with the dimensions of its tuples at these ends and its existentials under a stem. */
function placed(
  { tuples, existentials, constraints }: Piece,
  ends: readonly End[],
  stem: string,
): Conjunction {
  const names = [
    ...tuples.flatMap(({ dimensions }, t) => dimensions.map((_, k) => iteratorAt(ends[t]!, k))),
    ...existentials.map((_, k) => `${OWN}${stem}${k}`),
  ];
  const given = [...tuples.flatMap(({ dimensions }) => dimensions), ...existentials];
  return substitute(
    constraints,
    renaming(given, (k) => names[k]!),
  );
}

/** The pairs of a statement's dependence on itself in which the two instances differ. */
function withoutIdentity(pairs: Conjunction, depth: number, budget: Budget): Conjunction[] {
  const gaps = Array.from({ length: depth }, (_, k) => iteratorGap(k));
  if (!isFeasible([...pairs, ...gaps.map(zero)], budget)) return [pairs];
  return gaps.flatMap((gap, k) =>
    [gap, gap.negated()].map((side) => [...pairs, ...gaps.slice(0, k).map(zero), negative(side)]),
  );
}

/** The sink's iterator less the source's. */
export function iteratorGap(index: number): Polynomial {
  return Polynomial.variable(iteratorAt("sink", index)).minus(
    Polynomial.variable(iteratorAt("source", index)),
  );
}

/** The convex pieces of a relation, between distinct instances and inside the context. */
export function dependencesOf(
  relation: Relation,
  instances: IntegerSet,
  context: Conjunction,
  budget: Budget,
): Dependence[] {
  const domains = instances.pieces();
  const found = new Map<string, Dependence>();
  for (const piece of relation.pieces()) {
    const [source, sink] = piece.tuples.map(({ name }) => name) as [string, string];
    const within = (end: End, name: string): Conjunction[] =>
      domains
        .filter(({ tuples }) => tuples[0]!.name === name)
        .map((domain) => placed(domain, [end], `e${end}`));
    const given = [...placed(piece, ["source", "sink"], "e"), ...context];
    const cases = within("source", source)
      .flatMap((from) => within("sink", sink).map((to) => distinct([...given, ...from, ...to])))
      .flatMap((pairs) =>
        source === sink ? withoutIdentity(pairs, piece.tuples[0]!.dimensions.length, budget) : [pairs],
      );
    for (const constraints of cases) {
      const key = JSON.stringify([source, sink, constraints.map(textOf).sort()]);
      if (!found.has(key) && isFeasible(constraints, budget)) found.set(key, { source, sink, constraints });
    }
  }
  return [...found.values()];
}

/** How much later a member runs the sink than the source, and the definitions of any floors in that. */
function distanceOf(
  model: Model,
  dependence: Dependence,
  member: Member,
): { form: Polynomial; definitions: Conjunction } {
  const at = (end: End): ReturnType<typeof linearize> => {
    const { name, iterators } = model.statements.get(dependence[end])!;
    return linearize(
      member.values[name]!,
      renaming(iterators, (k) => iteratorAt(end, k)),
      `${OWN}${end}`,
    );
  };
  const [from, to] = [at("source"), at("sink")];
  return { form: to.form.minus(from.form), definitions: [...from.definitions, ...to.definitions] };
}

/** Whether a member runs the sink of some pair after its source (1), or before it (−1). */
export function hasDistance(
  model: Model,
  dependence: Dependence,
  member: Member,
  sign: 1n | -1n,
  budget: Budget,
): boolean {
  const { form, definitions } = distanceOf(model, dependence, member);
  return isFeasible([...dependence.constraints, ...definitions, negative(form.times(-sign))], budget);
}

/** The pairs that these members leave unordered. */
export function tiedBy(
  model: Model,
  dependences: readonly Dependence[],
  members: readonly Member[],
  budget: Budget,
): Dependence[] {
  return dependences.flatMap((dependence) => {
    const ties = members.flatMap((member) => {
      const { form, definitions } = distanceOf(model, dependence, member);
      return [...definitions, zero(form)];
    });
    const constraints = distinct([...dependence.constraints, ...ties]);
    return isFeasible(constraints, budget) ? [{ ...dependence, constraints }] : [];
  });
}

/** The dependences with both ends among these statements. */
export function among(dependences: readonly Dependence[], statements: readonly string[]): Dependence[] {
  return dependences.filter(({ source, sink }) => statements.includes(source) && statements.includes(sink));
}

/** The strongly connected components of the dependence graph, each before those that depend on it. */
export function dependenceComponents(
  statements: readonly string[],
  dependences: readonly Dependence[],
): string[][] {
  return components(statements, (a, b) => dependences.some(({ source, sink }) => source === a && sink === b));
}
