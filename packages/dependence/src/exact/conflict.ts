import type { Polynomial } from "@x/base";
import {
  all,
  any,
  atLeast,
  between,
  type Domain,
  equal,
  type Formula,
  intersect,
  less,
  type Rewrite,
  rewriteDomain,
  type Scope,
  TRUE,
} from "@x/domain";
import { type Access, commonCoordinates, type Nest, type Region } from "../nest";

/** The bytes of an access, without the rest. */
export type Footprint = Pick<Access, "base" | "offset" | "bytes" | "rows" | "isIndirect" | "coordinates">;

/** Renames what changes in the region. In a question about two instances, the second has these variables. */
export function second({ terms, loop }: Pick<Region, "terms" | "loop">): Rewrite {
  return terms.secondIteration(loop);
}

/** A formula about the second instance. */
export function atSecond({ terms, loop }: Pick<Region, "terms" | "loop">, formula: Formula): Formula {
  return terms.inSecondIteration(loop, formula);
}

/** A domain of the second instance. */
export function secondDomain(
  region: Pick<Region, "terms" | "loop">,
  { condition, prefixes }: Domain,
): Domain {
  return {
    condition: atSecond(region, condition),
    prefixes:
      prefixes.length === 0
        ? prefixes
        : rewriteDomain({ condition: TRUE, prefixes }, second(region)).prefixes,
  };
}

/** A loop's iteration number at the first and at the second instance. */
export function countersOf(region: Pick<Region, "terms" | "loop">, loop: Scope): [Polynomial, Polynomial] {
  const counter = region.terms.get(loop.counter).self;
  return [counter, second(region)(counter)];
}

function rewriteFootprint(
  { base, offset, bytes, rows, isIndirect, coordinates }: Footprint,
  rewrite: Rewrite,
): Footprint {
  const moved = rewrite(offset);
  return {
    base: rewrite(base),
    offset: moved,
    coordinates:
      coordinates?.offset === offset
        ? {
            offset: moved,
            strides: coordinates.strides.map(rewrite),
            indices: coordinates.indices.map(rewrite),
            inner: rewrite(coordinates.inner),
          }
        : undefined,
    bytes: bytes && rewrite(bytes),
    rows: rows?.map(rewrite),
    isIndirect,
  };
}

/** When two ranges share a byte. */
export function overlap(a: Footprint, b: Footprint): Formula {
  if ((a.isIndirect || b.isIndirect) && !(a.base.equals(b.base) && a.rows?.length === b.rows?.length))
    return TRUE;
  const sameRow = (a.rows ?? []).map((row, index) => equal(row, b.rows?.[index] ?? row));
  if (a.bytes === undefined || b.bytes === undefined) return all(...sameRow);
  const [ours, theirs] = commonCoordinates(a, b) ?? [];
  sameRow.push(...(ours?.indices ?? []).map((index, k) => equal(index, theirs!.indices[k]!)));
  const gap = ours
    ? ours.inner.minus(theirs!.inner)
    : a.offset.minus(b.offset).plus(a.base === b.base ? 0n : a.base.minus(b.base));
  const width = a.bytes.equals(b.bytes) ? (a.bytes.constant ?? 0n) : 0n;
  // Ranges of one width that start a multiple of it apart are equal or disjoint.
  if (width > 0n && gap.content % width === 0n) return all(...sameRow, equal(gap, 0n));
  return all(
    ...sameRow,
    less(0n, a.bytes),
    less(0n, b.bytes),
    less(gap, b.bytes),
    less(a.bytes.negated(), gap),
  );
}

/** When the first instance of `a` and the second of `b` share a byte, if both run. */
export function sharesByte(region: Region, a: Access, b: Access): Formula {
  return overlap(a, rewriteFootprint(b, second(region)));
}

/** The pairs of instances of `a` and `b`, in any order, that touch the same byte. */
export function collisions(region: Region, a: Access, b: Access): Domain {
  return intersect(sharesByte(region, a, b), a.domain, secondDomain(region, b.domain));
}

/** That the second instance belongs to a later iteration of the nest's loop than the first. */
export function later(nest: Nest, sink: Pick<Access, "isInExitTest">): Formula {
  const [k, next] = countersOf(nest, nest.loop);
  if (!sink.isInExitTest) return less(k, next);
  return all(less(k, next), any(less(k.plus(1n), next), atSecond(nest, nest.body.condition)));
}

/** That the access stays inside an object of `extent` bytes at `start`. */
function staysInside({ base, offset, bytes }: Footprint, start: Polynomial, extent: bigint): Formula {
  if (bytes === undefined) return TRUE;
  return any(atLeast(0n, bytes), between(start, base.plus(offset), start.plus(extent).minus(bytes)));
}

/** That every subscript lies within its declared length. */
export function inDeclaredBounds(access: Access): Formula {
  return all(...(access.subscripts?.() ?? []).map(({ index, length }) => between(0n, index, length - 1n)));
}

const FACTS = /* @__PURE__ */ new WeakMap<Access, readonly Formula[]>();

/** What holds of an instance in a defined execution. The formulas are made once, as the solver keeps its work on each. */
export function factsOf(access: Access): readonly Formula[] {
  let facts = FACTS.get(access);
  if (facts === undefined) {
    const inside =
      access.extent === undefined || access.isUncertain
        ? []
        : [staysInside(access, access.base, access.extent)];
    facts = inside.concat(access.facts?.() ?? []).filter((fact) => fact !== TRUE);
    FACTS.set(access, facts);
  }
  return facts;
}

/** What holds of two colliding instances in a defined execution. */
export function factsOfPair(region: Region, a: Access, b: Access): Formula[] {
  const rename = second(region);
  const facts = factsOf(a).concat(factsOf(b).map((fact) => atSecond(region, fact)));
  if (a.isIndirect || b.isIndirect) return facts;
  if (a.extent === b.extent && !a.isUncertain && !b.isUncertain && haveOneBase(region, a, b)) return facts;
  // A pointer that reaches into an object of known size must stay inside it.
  if (a.extent !== undefined && !b.isUncertain)
    facts.push(staysInside(rewriteFootprint(b, rename), a.base, a.extent));
  if (b.extent !== undefined && !a.isUncertain) facts.push(staysInside(a, rename(b.base), b.extent));
  return facts;
}

/** Whether the two have one base throughout the region, so that their offsets decide. */
export function haveOneBase(region: Region, a: Access, b: Access): boolean {
  return a.base.equals(second(region)(b.base));
}
