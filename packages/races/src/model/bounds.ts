// Two elements of a Fortran array with different subscripts are apart because each subscript lies within its bounds. A
// loop that is seen to leave them gets no such proof, and is judged by its addresses, as in C.

import type { IrAccess, IrRegion } from "@x/dependence/ir";
import { all, any, atLeast, equal, less, not } from "@x/domain";
import type { Loop } from "@x/ir";

/** Whether an access is out of bounds in the first or the last iteration of its loops, whatever the inputs. */
export function leavesBounds(
  { domains, terms, prover }: IrRegion,
  access: IrAccess,
  loops: readonly Loop[],
): boolean {
  const { indices, strides, inner } = access.coordinates!;
  // In a contiguous array, each dimension ends where the next one starts.
  const places = [inner, ...indices.map((index, k) => index.times(strides[k]!))];
  const isContiguous = inner.degree > 0;
  const counterOf = (loop: Loop) => terms.get(domains.symbols.scopeOf(loop).counter).self;
  return [inner, ...indices].some((index, k) => {
    const names = terms.support([index]).map(({ name }) => name);
    const own = loops.filter((loop) => names.includes(domains.symbols.scopeOf(loop).counter));
    if (own.length === 0) return false;
    const isOutside = any(
      less(index, 0n),
      ...(isContiguous && k < strides.length ? [atLeast(places[k]!, strides[k]!)] : []),
    );
    const first = all(...own.map((loop) => equal(counterOf(loop), 0n)));
    const counts = own.map((loop) => domains.values.backedges(loop, "exact"));
    const last = all(...own.map((loop, at) => equal(counterOf(loop).plus(1n), counts[at] ?? 1n)));
    return [first, last].some(
      (corner) =>
        prover.excludes(access.domain, corner, not(isOutside)) && prover.admits(access.domain, corner),
    );
  });
}
