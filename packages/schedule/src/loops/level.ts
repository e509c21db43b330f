// Generates one level: a loop for each stretch, or no loop where the level has a single value.

import { abs, InputError, Polynomial } from "@x/base";
import { type Conjunction, gist, negative, nonnegative, OWN, zero } from "../conjunction";
import { addMultiple, affine, constantOf, type QuasiAffine, variablesOf } from "../quasi-affine";
import type { Member } from "../tree";
import type { Bound, LoopNode } from "./ast";
import { commonBounds, lowerBound, negatedBound, pinningBound, rangeOf, upperBound } from "./bounds";
import { around, block, guarded } from "./nodes";
import { innermostLevel, levelName, type Piece, type Stride } from "./pieces";
import { type Stretch, stretchesOf } from "./regions";
import type { Scope } from "./scope";

/** Generates what is inside a level. */
export type Inner = (pieces: readonly Piece[], scope: Scope) => LoopNode;

const NO_STRIDE: Stride = { modulus: 1n, offset: Polynomial.of(0n) };

/** Tests those of the constraints that aren't known to hold. Tests on outer levels are preferred. */
export function enforcing(
  constraints: Conjunction,
  scope: Scope,
  body: (scope: Scope) => LoopNode,
): LoopNode {
  const outerFirst = constraints.toSorted((a, b) => innermostLevel(a.form) - innermostLevel(b.form));
  const tests = gist(outerFirst, scope.context, scope.budget);
  return guarded(
    tests.map((test) => scope.condition(test)),
    body(scope.assuming(tests)),
  );
}

/** The innermost iterator in the value, doubled as in `ii` or suffixed if it is under a floor. */
function nameFor(value: QuasiAffine, iterators: readonly string[]): string | undefined {
  const name = iterators.findLast((iterator) => variablesOf(value).includes(iterator));
  if (name === undefined || value.floors.length === 0) return name;
  return name.length === 1 ? name + name : `${name}_tile`;
}

function commonStride(pieces: readonly Piece[], level: number): Stride {
  const [first = NO_STRIDE, ...others] = pieces.map(({ strides }) => strides[level]);
  const same = others.every((other) => other?.modulus === first.modulus && other.offset.equals(first.offset));
  return same ? first : NO_STRIDE;
}

function tripsOf(lower: Bound, upper: Bound, step: bigint): bigint | undefined {
  if (lower.kind !== "value" || upper.kind !== "value") return undefined;
  const length = constantOf(addMultiple(upper.value, -1n, lower.value));
  return length === undefined ? undefined : length / step + 1n;
}

function wantedName(pieces: readonly Piece[], member: Member | undefined, { level, taken }: Scope): string {
  const names = pieces.map(({ statement, iterators, members, openIterators }) =>
    member === undefined
      ? openIterators[level - members.length]
      : nameFor(member.values[statement]!, iterators),
  );
  const found = names.filter((name) => name !== undefined);
  return member?.name ?? found.find((name) => !taken.includes(name)) ?? found[0] ?? `c${level}`;
}

function scanStretch(
  { regions, isCut }: Stretch,
  member: Member | undefined,
  scope: Scope,
  inner: Inner,
): LoopNode {
  const { level } = scope;
  const pieces = regions.flatMap((region) => region.pieces);
  const polyhedra = regions.map(({ constraints }) => constraints);
  const inside = (entered: Scope): LoopNode =>
    enforcing(isCut ? polyhedra[0]! : [], entered, (within) => inner(pieces, within));
  const shared = commonBounds(polyhedra, scope);

  const pin = pinningBound(shared, scope);
  if (pin !== undefined && !member?.declared) {
    const { slope, rest } = pin.linearIn(levelName(level))!;
    const divisor = -slope.constantTerm;
    const definition = divisor === 1n ? [zero(pin)] : [nonnegative(pin), negative(pin.minus(divisor))];
    const binding =
      divisor === 1n ? scope.exactly(rest) : { numerator: scope.value(rest, divisor), denominator: 1n };
    return inside(scope.binding(binding).assuming(definition));
  }

  // Other bounds of a single value are left to guards.
  const only = pin && shared.filter((form) => form.equals(pin) || form.plus(pin).degree === 0);
  const range = only ? rangeOf([only.map(nonnegative)], only, scope) : rangeOf(polyhedra, shared, scope);
  if ([range.lower, range.upper].some(({ common, either }) => common.length + either.length === 0))
    throw new InputError({
      message: `the domain of ${pieces.map(({ statement }) => statement).join(" or ")} is unbounded`,
    });
  const scale = abs(member?.scale ?? 1n);
  const sign = (member?.scale ?? 1n) / scale;
  const stride = commonStride(pieces, level);
  const variable = scope.freshName(wantedName(pieces, member, scope));
  const [lower, upper] = [
    lowerBound(range.lower, scale, stride, scope),
    upperBound(range.upper, scale, scope),
  ];
  const step = scale * stride.modulus;
  const steps = stride.offset.plus(Polynomial.variable(`${OWN}steps${level}`).times(stride.modulus));
  const enforced = [
    ...[...range.lower.common, ...range.upper.common].map(nonnegative),
    ...(stride === NO_STRIDE ? [] : [zero(steps.minus(Polynomial.variable(levelName(level))))]),
  ];
  const binding = { numerator: affine(Polynomial.variable(variable).times(sign)), denominator: scale };
  return around({
    kind: "for",
    variable,
    lower: sign > 0n ? lower : negatedBound(upper),
    upper: sign > 0n ? upper : negatedBound(lower),
    step: sign * step,
    trips: tripsOf(lower, upper, step),
    member,
    parallel: Boolean(member?.parallel || member?.coincident),
    body: inside(scope.binding(binding, variable).assuming(enforced)),
  });
}

/** Scans the next level of pieces that all have instances in this scope. */
export function scanLevel(
  pieces: readonly Piece[],
  member: Member | undefined,
  separate: boolean,
  scope: Scope,
  inner: Inner,
): LoopNode {
  return block(
    stretchesOf(pieces, separate, scope).map((stretch) => scanStretch(stretch, member, scope, inner)),
  );
}
