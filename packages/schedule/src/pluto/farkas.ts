// The affine form of Farkas' lemma: f(z) = a₀ + a·z is at least 0 on a non-empty polyhedron { z : bₖ + Aₖ·z ≥ 0 }
// iff a = Σ λₖ·Aₖ and a₀ ≥ Σ λₖ·bₖ for some multipliers λ ≥ 0. Projecting those out leaves constraints
// g₀·a₀ + g·a ≥ 0, one for each vertex g / g₀, or for g₀ = 0 each ray g, of the polyhedron.

import { abs, type Budget, Polynomial } from "@x/base";
import {
  type Conjunction,
  coefficientOf,
  halfSpaces,
  nonnegative,
  OWN,
  project,
  projectRationally,
  zero,
} from "../conjunction";
import { type Dependence, iteratorAt, iteratorGap } from "../dependences";
import type { Model } from "../model";

/** A vertex or ray of the pairs of a dependence. A line gives two rays. */
export interface Generator {
  /** The denominator of a vertex's coordinates, or 0 for a ray. */
  readonly weight: bigint;
  readonly source: readonly bigint[];
  readonly sink: readonly bigint[];
}

/** A constant past this is taken for a size. Sizes this close together are taken for the same one. */
const SMALL = 32n;

const CONSTANT = `${OWN}constant`;

/**
 * A larger polyhedron, in which each large constant is an unknown size plus a little, and the sizes keep their order.
 * A box of constant size has exponentially many vertices, and distances across it compete with the short ones. This
 * has a few rays instead, so it is scheduled like the same nest with parameters.
 */
export function withUnknownSizes(dependence: Dependence): Dependence {
  const constants = dependence.constraints.map(({ form }) => abs(form.constantTerm));
  const sizes = [0n];
  for (const constant of constants.sort((a, b) => Number(a - b)))
    if (constant > sizes.at(-1)! + SMALL) sizes.push(constant);
  const unknown = (k: number): Polynomial =>
    k === 0 ? Polynomial.of(0n) : Polynomial.variable(`${OWN}size${k}`);
  const relaxed = dependence.constraints.map(({ kind, form }) => {
    const k = sizes.findLastIndex((size) => size <= abs(form.constantTerm));
    return {
      kind,
      form: form.plus(
        unknown(k)
          .minus(sizes[k]!)
          .times(form.constantTerm < 0n ? -1n : 1n),
      ),
    };
  });
  const order = sizes.slice(1).map((_, k) =>
    nonnegative(
      unknown(k + 1)
        .minus(unknown(k))
        .minus(SMALL),
    ),
  );
  return { ...dependence, constraints: [...relaxed, ...order] };
}

function generatorsOver(
  polyhedron: Conjunction,
  variables: readonly string[],
  budget: Budget,
): { weight: bigint; coordinates: bigint[] }[] {
  const multiplier = (k: number): Polynomial => Polynomial.variable(`${OWN}λ${k}`);
  const combination = (part: (form: Polynomial) => bigint): Polynomial =>
    polyhedron.reduce((sum, { form }, k) => sum.plus(multiplier(k).times(part(form))), Polynomial.of(0n));
  const system = [
    ...polyhedron.flatMap(({ kind }, k) => (kind === "zero" ? [] : [nonnegative(multiplier(k))])),
    ...variables.map((name) =>
      zero(combination((form) => coefficientOf(form, name)).minus(Polynomial.variable(name))),
    ),
    nonnegative(Polynomial.variable(CONSTANT).minus(combination((form) => form.constantTerm))),
  ];
  const cone = projectRationally(system, (name) => name === CONSTANT || variables.includes(name), budget);
  return halfSpaces(cone).map((form) => ({
    weight: coefficientOf(form, CONSTANT),
    coordinates: variables.map((name) => coefficientOf(form, name)),
  }));
}

/**
 * An affine function of the two instances is at least 0 on a dependence if it is so at each vertex, and doesn't fall
 * along any ray. Schedules have no parameters, so those are projected out first. On a statement's dependence on
 * itself only the differences of the iterators matter, which are given as `sink`.
 */
export function generatorsOf(model: Model, dependence: Dependence, budget: Budget): Generator[] {
  const [sources, sinks] = (["source", "sink"] as const).map((end) =>
    model.statements.get(dependence[end])!.iterators.map((_, k) => iteratorAt(end, k)),
  ) as [string[], string[]];
  const isSelf = dependence.source === dependence.sink;
  const variables = isSelf ? sinks.map((_, k) => `${OWN}gap${k}`) : [...sources, ...sinks];
  const gaps = isSelf
    ? variables.map((name, k) => zero(iteratorGap(k).minus(Polynomial.variable(name))))
    : [];
  const polyhedron = project(
    [...dependence.constraints, ...gaps],
    (name) => variables.includes(name),
    budget,
  );
  return generatorsOver(polyhedron, variables, budget).map(({ weight, coordinates }) => ({
    weight,
    source: isSelf ? sources.map(() => 0n) : coordinates.slice(0, sources.length),
    sink: isSelf ? coordinates : coordinates.slice(sources.length),
  }));
}
