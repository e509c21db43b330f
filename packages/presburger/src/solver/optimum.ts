import type { Budget } from "@x/base";
import { add, floorDiv, type Int, mul, neg, sub } from "./int";
import type { Row } from "./row";
import { Simplex } from "./simplex";
import { solve } from "./solve";
import { halfSpaces, type System, tidy, withInequalities } from "./system";

/**
 * The least value of a form over the integer points. A rational polyhedron that has an integer point is
 * unbounded in the same directions as its integer hull, so the relaxation decides that; then the value is
 * bracketed between the relaxation's bound and the best point so far.
 */
export function minimum(start: System, form: Row, budget: Budget): Int | "empty" | "unbounded" {
  const system = tidy(start);
  const point = system && solve(system, budget);
  if (system === undefined || point === undefined) return "empty";
  const simplex = new Simplex(halfSpaces(system), budget);
  simplex.findVertex();
  let low = simplex.lowerBound(form);
  if (low === undefined) return "unbounded";
  let high = form.evaluate(point);
  // The answer is usually at or near the bound, so gallop from there before halving.
  for (let reach: Int = 0; low < high; reach = add(mul(reach, 16), 1)) {
    const half = floorDiv(sub(high, low), 2);
    const probe = add(low, reach < half ? reach : half);
    const better = solve(withInequalities(system, form.shifted(neg(probe)).negated()), budget);
    if (better === undefined) low = add(probe, 1);
    else high = form.evaluate(better);
  }
  return high;
}
