import { isWithin } from "../lower/constructs";
import type { Question } from "./question";

/**
 * Whether two iterations of a `do concurrent` meet in what looks like scratch storage. Fortran lets each iteration use
 * a variable that it defines first, and leaves it to the compiler to make the copies (Fortran 2023, 11.1.7.5).
 */
export function mayBeLocal({ model, overlap, accesses }: Question): boolean {
  const iteration = overlap.construct;
  if (overlap.kind !== "lanes" || !iteration.directive.isConcurrent) return false;
  const sites = model.sites
    .filter(
      ({ access, construct }) => access?.base.equals(accesses[0].base) && isWithin(construct, iteration),
    )
    .sort((a, b) => a.order - b.order);
  const counters = model.sharedLoops(iteration).map((loop) => model.scopeOf(loop).counter);
  const moves = model.region.terms
    .support([sites[0]!.access!.offset])
    .some(({ name }) => counters.includes(name));
  return sites[0]!.writes && !moves && sites.some(({ writes }) => !writes);
}
