// The range of one loop. A bound is a form that is at least 0 and mentions the loop's level.

import { abs, Polynomial } from "@x/base";
import {
  type Conjunction,
  coefficientOf,
  gist,
  halfSpaces,
  implies,
  nonnegative,
  tightened,
} from "../conjunction";
import { addMultiple, type QuasiAffine, times } from "../quasi-affine";
import type { Bound } from "./ast";
import { levelName, type Stride } from "./pieces";
import type { Scope } from "./scope";

/** The bounds on one side: all of `common`, and all of at least one list in `either` if there is any. */
export interface Side {
  readonly common: readonly Polynomial[];
  readonly either: readonly (readonly Polynomial[])[];
}

/** The values of a level that are within both sides. */
export interface Range {
  readonly lower: Side;
  readonly upper: Side;
}

/** A loop over several polyhedra may overshoot them all by this much, where that saves a min or a max. */
const SLACK = 4n;

function slope(form: Polynomial, scope: Scope): bigint {
  return coefficientOf(form, levelName(scope.level));
}

function boundsOf(constraints: Conjunction, scope: Scope): Polynomial[] {
  return halfSpaces(constraints).filter((form) => slope(form, scope) !== 0n);
}

function needed(bounds: readonly Polynomial[], known: Conjunction, { context, budget }: Scope): Polynomial[] {
  return gist(bounds.map(nonnegative), [...context, ...known], budget).map(({ form }) => form);
}

function outerPart(constraints: Conjunction, scope: Scope): Conjunction {
  return constraints.filter(({ form }) => slope(form, scope) === 0n);
}

function holdsOn(polyhedron: Conjunction, { context, budget }: Scope): (bound: Polynomial) => boolean {
  return (bound) => implies([...context, ...polyhedron], nonnegative(bound), budget);
}

/** The bounds of any of the polyhedra that hold on all of them. */
export function commonBounds(polyhedra: readonly Conjunction[], scope: Scope): Polynomial[] {
  const candidates = new Map(
    polyhedra.flatMap((each) => boundsOf(each, scope)).map((form) => [`${form}`, form]),
  );
  return [...candidates.values()].filter((form) => polyhedra.every((each) => holdsOn(each, scope)(form)));
}

/**
 * If two bounds 0 ≤ e − a·c ≤ k leave the level c at most one value, the upper one: that value is ⌊e / a⌋.
 * A plain equality is preferred.
 */
export function pinningBound(bounds: readonly Polynomial[], scope: Scope): Polynomial | undefined {
  const pins = (upper: Polynomial): boolean =>
    slope(upper, scope) < 0n &&
    bounds.some((lower) => {
      const room = lower.plus(upper).constant;
      return room !== undefined && room < slope(lower, scope);
    });
  const pinning = bounds.filter(pins);
  return pinning.find((upper) => slope(upper, scope) === -1n) ?? pinning[0];
}

/** A range that covers the polyhedra, and on each side reaches hardly further than one of them. */
export function rangeOf(
  polyhedra: readonly Conjunction[],
  shared: readonly Polynomial[],
  scope: Scope,
): Range {
  const common = needed(shared, polyhedra.length === 1 ? outerPart(polyhedra[0]!, scope) : [], scope);
  const side = (sign: bigint): Side => {
    const faces = (form: Polynomial): boolean => slope(form, scope) * sign > 0n;
    let own = (polyhedra.length === 1 ? [] : polyhedra).map((polyhedron) => {
      const known = [...outerPart(polyhedron, scope), ...common.map(nonnegative)];
      return { polyhedron, bounds: needed(boundsOf(polyhedron, scope).filter(faces), known, scope) };
    });
    const isNearlyMet = (bound: Polynomial): boolean =>
      holdsOn(common.map(nonnegative), scope)(bound.plus(SLACK));
    if (own.some(({ bounds }) => bounds.every(isNearlyMet))) own = [];
    // Each list must cover the polyhedra whose own lists it replaces.
    const kept: { covered: Conjunction[]; bounds: Polynomial[] }[] = [];
    const covers = (bounds: readonly Polynomial[], all: readonly Conjunction[]): boolean =>
      all.every((polyhedron) => bounds.every(holdsOn(polyhedron, scope)));
    for (const { polyhedron, bounds } of own) {
      const wider = kept.find((other) => covers(other.bounds, [polyhedron]));
      const narrower = kept.find((other) => covers(bounds, other.covered));
      if (wider === undefined && narrower !== undefined) narrower.bounds = bounds;
      const home = wider ?? narrower;
      if (home === undefined) kept.push({ covered: [polyhedron], bounds });
      else home.covered.push(polyhedron);
    }
    return { common: common.filter(faces), either: kept.map(({ bounds }) => bounds) };
  };
  return { lower: side(1n), upper: side(-1n) };
}

function combined(kind: "min" | "max", operands: readonly Bound[]): Bound {
  const flat = operands.flatMap((operand) => (operand.kind === kind ? operand.operands : [operand]));
  return flat.length === 1 ? flat[0]! : { kind, operands: flat };
}

function boundOf(side: Side, kind: "min" | "max", value: (form: Polynomial) => QuasiAffine): Bound {
  const all = (forms: readonly Polynomial[]): Bound[] =>
    forms.map((form) => ({ kind: "value", value: value(form) }));
  const choices = side.either.map((forms) => combined(kind, all(forms)));
  const widest = choices.length === 0 ? [] : [combined(kind === "min" ? "max" : "min", choices)];
  return combined(kind, [...all(side.common), ...widest]);
}

/** The first value of scale·c, where c = offset + modulus·q: from a·q + e ≥ 0, q begins at ⌈−e / a⌉. */
export function lowerBound(side: Side, scale: bigint, { modulus, offset }: Stride, scope: Scope): Bound {
  const name = levelName(scope.level);
  const stepped = offset.plus(Polynomial.variable(name).times(modulus));
  return boundOf(side, "max", (bound) => {
    const form = tightened(bound.substitute((other) => (other === name ? stepped : undefined)));
    const a = slope(form, scope);
    const rest = form.linearIn(name)!.rest.negated();
    if (a === 1n) return scope.value(offset.plus(rest.times(modulus)).times(scale));
    return times(addMultiple(scope.value(offset), modulus, scope.value(rest.plus(a - 1n), a)), scale);
  });
}

export function negatedBound(bound: Bound): Bound {
  return bound.kind === "value"
    ? { kind: "value", value: times(bound.value, -1n) }
    : { kind: bound.kind === "min" ? "max" : "min", operands: bound.operands.map(negatedBound) };
}

/** What scale·c may not pass: from e − a·c ≥ 0, ⌊scale·e / a⌋. */
export function upperBound(side: Side, scale: bigint, scope: Scope): Bound {
  const name = levelName(scope.level);
  return boundOf(side, "min", (form) =>
    scope.value(form.linearIn(name)!.rest.times(scale), abs(slope(form, scope))),
  );
}
