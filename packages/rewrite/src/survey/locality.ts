// Which data a loop's threads take into their cores' caches, and how they divide it.

import { abs, type Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { isInside, type Scope } from "@x/domain";
import type { Loop } from "@x/ir";
import { type LoopAnalysis, type LoopContext, tripCount } from "@x/loop-analysis";

/** How a loop uses the caches. */
export interface Locality {
  /** One store for each element of its results, and those among them that don't update the element in place. */
  readonly stores: readonly IrAccess[];
  readonly overwrites: readonly IrAccess[];
  /** One access for each array, or component of one, that it sweeps. */
  readonly streams: readonly IrAccess[];
  /** It sweeps its results whole, and its threads divide them along their outermost dimension, as most loops do. */
  readonly isAligned: boolean;
  /** The loops around it that go over another dimension of its results. */
  readonly slicing: readonly Loop[];
  /** With fewer iterations, its threads would keep writing to the same cache lines. */
  readonly minTrips: number;
}

const CACHE_LINE = 64;

/** A loop of at most this many iterations goes over the components of one element. */
const MAX_COMPONENTS = 8n;

/** A stencil reaches at most this many iterations ahead or behind. */
const STENCIL_REACH = 4n;

export function surveyLocality(
  context: LoopContext,

  { requires }: LoopAnalysis,
): Locality {
  const { region, nest } = context.model;
  const copied = new Set(
    requires.flatMap((each) =>
      "storage" in each && each.storage.kind === "memory" ? each.storage.accesses : [],
    ),
  );
  const moving = nest.accesses.filter(
    (access) => !copied.has(access) && nest.terms.variesIn(access.base.plus(access.offset), access.scope!),
  );

  const writes = moving.filter(({ kind }) => kind === "write");
  // A store beside an inner loop of unknown length, as of a row's sum, is taken to be a small part of the work.
  const results = writes.filter(({ scope }) => isInnermost(context.model, scope!));
  const addressOf = ({ base, offset }: IrAccess) => `${base} ${offset}`;
  const read = new Set(nest.accesses.filter(({ kind }) => kind === "read").map(addressOf));
  const layouts = writes.map((access) => stridesOf(context, access));
  const slicing = new Set(layouts.flat(2).flatMap(({ scope }) => (isInside(scope, nest.loop) ? [] : scope)));
  const isLeading = (dimensions: readonly Stride[][]) => {
    const first = dimensions.find((strides) => strides.length > 0) ?? [];
    const own = first.find(({ scope }) => scope === nest.loop)?.size ?? 0;
    return first.every(({ size }) => size <= own);
  };
  return {
    // An element that is stored several times moves between caches once.
    stores: onePer(results, addressOf),
    overwrites: onePer(
      results.filter((access) => !read.has(addressOf(access))),
      addressOf,
    ),
    streams: onePer(moving, (access) => streamOf(context, access)),
    isAligned: slicing.size === 0 && layouts.every(isLeading),
    slicing: [...slicing].map((scope) => region.domains.symbols.loopOf(scope)),
    minTrips: minTripsOf(context),
  };
}

function isLong({ region }: LoopContext["model"], scope: Scope): boolean {
  return (tripCount(region, region.domains.symbols.loopOf(scope))?.constant ?? Infinity) > MAX_COMPONENTS;
}

/** Whether all the loops directly inside one have constant counts. */
function isInnermost({ region }: LoopContext["model"], scope: Scope): boolean {
  return region.domains.symbols
    .loopOf(scope)
    .children.every((child) => tripCount(region, child)?.degree === 0);
}

function onePer(accesses: readonly IrAccess[], keyOf: (access: IrAccess) => string): IrAccess[] {
  return [...new Map(accesses.map((access) => [keyOf(access), access])).values()];
}

/** Equal for the neighbours in a stencil, and different for the grids in one array. */
function streamOf({ model }: LoopContext, { base, offset }: IrAccess): string {
  const { nest } = model;
  // A short loop around a nest picks one of several grids.
  const strides = nest.terms
    .support([offset])
    .filter(
      ({ definition, scope }) =>
        definition.kind === "counter" &&
        isInside(scope, nest.loop) &&
        (isLong(model, scope!) || isInnermost(model, scope!)),
    )
    .map(({ name }) => abs(offset.linearIn(name)?.slope.constant ?? 0n))
    .filter((stride) => stride > 0n)
    .sort((a, b) => Number(a - b));
  const start = offset.constantTerm;
  if (strides.length === 0) return `${base} ${start}`;
  const [least, most] = [strides[0]!, strides.at(-1)!];
  return `${base} ${((start % least) + least) % least} ${(start + STENCIL_REACH * most) / (2n * STENCIL_REACH * most)}`;
}

/** About how far an access moves in one iteration of a loop. */
interface Stride {
  readonly scope: Scope;
  readonly size: number;
}

/** For each level of pointers that an access goes through, its strides in the long loops around it. */
function stridesOf({ model }: LoopContext, { base, rows = [], offset }: IrAccess): Stride[][] {
  const { nest } = model;
  return [base, ...rows, offset].map((coordinate) =>
    nest.terms.support([coordinate]).flatMap(({ definition, scope, name }) => {
      if (definition.kind !== "counter" || !isLong(model, scope!)) return [];
      const slope = coordinate.linearIn(name)?.slope;
      if (slope !== undefined && !slope.isZero) return { scope: scope!, size: magnitude(slope, 1e9) };
      // A subscript from memory may lead anywhere. One from an outer loop, such as `t % 2`, only picks a buffer.
      return isInside(scope, nest.loop) ? { scope: scope!, size: Number.MAX_VALUE } : [];
    }),
  );
}

/** About how large a value is if each unknown in it is `large`. */
export function magnitude({ monomials }: Polynomial, large: number): number {
  return Math.max(
    0,
    ...monomials.map(({ coefficient, factors }) => Number(abs(coefficient)) * large ** factors.length),
  );
}

/** An inner loop's writes lie next to those of the next iteration, as in `c[j * m + i]` and `y[i] += …`. */
function minTripsOf({ model, atEntry }: LoopContext): number {
  const { terms, accesses, loop } = model.nest;
  const needs = accesses.flatMap(({ kind, scope, offset }) => {
    const line =
      kind === "write" && scope !== loop ? atEntry.asWritten(offset).linearIn(loop.counter) : undefined;
    const stride = Number(abs(line?.slope.constant ?? 0n));
    // A column's lines are all shared at once, and a sum's only when two threads are near its ends.
    return stride === 0 ? [] : ((terms.variesIn(line!.rest, scope!) ? 8 : 2) * CACHE_LINE) / stride;
  });
  return Math.floor(Math.max(2, ...needs.filter((trips) => trips > 8)));
}
