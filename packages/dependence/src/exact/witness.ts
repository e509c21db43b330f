import { Polynomial } from "@x/base";
import {
  all,
  atLeast,
  boundsOver,
  type Domain,
  equal,
  type Formula,
  type Prover,
  type Solution,
  TRUE,
  type Variable,
} from "@x/domain";
import type { Access, Region } from "../nest";
import { factsOfPair, haveOneBase, second } from "./conflict";

/** Where a witness puts the first access's base, far enough from null for other pointers to lie before it. */
const ANCHOR = 1n << 20n;

/** Row lengths at which a 32-bit product wraps soon. A search through small values never gets there. */
const WRAPPING_SIZES = [(1n << 16n) + 1n, 1n << 31n];

/** The variables that decide whether two accesses meet, but that no input is known to control. */
export function obscureVariables(region: Region, a: Access, b: Access): Variable[] {
  const rename = second(region);
  const gap = a.base.plus(a.offset).minus(rename(b.base.plus(b.offset)));
  const sizes = [a.bytes, b.bytes].filter((bytes) => bytes !== undefined);
  return region.terms.support([gap, ...sizes]).filter((variable) => region.isInput?.(variable) === false);
}

/** What makes pointers real: they are aligned, not null, and a run through one stays in the object that it meets. */
function placement(prover: Prover, region: Region, a: Access, b: Access): Formula {
  const { terms, loop } = region;
  const rename = second(region);
  const aligned = ({ base, offset, align }: Access, name: typeof rename): Formula =>
    equal(terms.modulo(name(base.plus(offset)), align ?? 1n), 0n);
  if (haveOneBase(region, a, b)) {
    const gap = a.offset.minus(rename(b.offset));
    const common = [a.align ?? 1n, b.align ?? 1n].reduce((x, y) => (x < y ? x : y));
    return equal(terms.modulo(gap, common), 0n);
  }
  const confined = (object: Access, visitor: Access): Formula => {
    if (object.extent === undefined || loop === undefined || terms.variesIn(visitor.base, loop)) return TRUE;
    const bounds = boundsOver(prover, visitor.offset, visitor.domain, loop);
    if (bounds === undefined) return TRUE;
    const start = visitor.base.minus(object.base);
    return all(
      atLeast(start, 0n),
      atLeast(start.plus(bounds.low), 0n),
      atLeast(object.extent - 1n, start.plus(bounds.high)),
    );
  };
  return all(
    equal(a.base, ANCHOR),
    aligned(a, (value) => value),
    aligned(b, rename),
    confined(a, b),
    confined(b, a),
  );
}

/**
 * A defined execution in which the two accesses conflict. `none` is a proof that only undefined ones do.
 * Precondition: the pair has no {@link obscureVariables}.
 */
export function findWitness(
  prover: Prover,
  region: Region,
  a: Access,
  b: Access,
  conflict: Domain,
): Solution {
  const informed = prover.given(...factsOfPair(region, a, b));
  const real = { condition: placement(prover, region, a, b), prefixes: region.entry.prefixes };
  const found = informed.find(conflict, real);
  if (found.kind === "solution") return found;
  if (found.kind === "none") {
    const isProof = real.condition === TRUE || informed.excludes(conflict);
    return isProof
      ? found
      : { kind: "unknown", reason: "they meet only if a pointer is misaligned or leaves its object" };
  }
  const sizes = region.terms
    .support([a.offset, b.offset])
    .filter(({ definition, scope }) => definition.kind === "symbol" && scope === undefined);
  for (const size of found.outOfSteps || sizes.length === 0 ? [] : WRAPPING_SIZES) {
    const pinned = informed.find(
      conflict,
      real,
      ...sizes.map(({ name }) => equal(Polynomial.variable(name), size)),
    );
    if (pinned.kind === "solution") return pinned;
  }
  return found;
}
