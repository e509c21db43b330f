// Two elements of a Fortran array with different subscripts are apart because each subscript lies within its bounds. A
// loop that is seen to leave them gets no such proof, and is judged by its addresses, as in C.

import type { Polynomial } from "@x/base";
import type { IrAccess, IrRegion } from "@x/dependence/ir";
import { all, any, atLeast, equal, type Formula, less, not } from "@x/domain";
import type { Loop } from "@x/ir";

/** Whether an access is out of bounds in the first or the last iteration of its loops, whatever the inputs. */
export function leavesBounds(region: IrRegion, access: IrAccess, loops: readonly Loop[]): boolean {
  const { prover } = region;
  const { indices, strides, inner } = access.coordinates!;
  // In a contiguous array, each dimension ends where the next one starts.
  const places = [inner, ...indices.map((index, k) => index.times(strides[k]!))];
  const isContiguous = inner.degree > 0;
  return [inner, ...indices].some((index, k) => {
    const isOutside = any(
      less(index, 0n),
      ...(isContiguous && k < strides.length ? [atLeast(places[k]!, strides[k]!)] : []),
    );
    return cornersOf(region, index, loops).some(
      (corner) =>
        prover.excludes(access.domain, corner, not(isOutside)) && prover.admits(access.domain, corner),
    );
  });
}

/** The first and the last iteration of the loops in which an index moves. None if it is fixed. */
export function cornersOf(
  { domains, terms }: IrRegion,
  index: Polynomial,
  loops: readonly Loop[],
): Formula[] {
  const counterOf = (loop: Loop) => terms.get(domains.symbols.scopeOf(loop).counter);
  const support = terms.support([index]);
  const own = loops.filter((loop) => support.includes(counterOf(loop)));
  if (own.length === 0) return [];
  return [
    all(...own.map((loop) => equal(counterOf(loop).self, 0n))),
    all(
      ...own.map((loop) =>
        equal(counterOf(loop).self.plus(1n), domains.values.backedges(loop, "exact") ?? 1n),
      ),
    ),
  ];
}
