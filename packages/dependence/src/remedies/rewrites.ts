import { Polynomial } from "@x/base";
import {
  any,
  atLeast,
  type Formula,
  inIteration,
  less,
  mapForms,
  type Prover,
  type Valuation,
} from "@x/domain";
import { countersOf } from "../exact/conflict";
import type { Nest } from "../nest";
import type { Conflict } from "../pairs";

/** A change to a loop's range after which it carries no conflict. `split` ends the first part with iteration `after`. */
export type RangeRewrite =
  { readonly kind: "peel-first" | "peel-last" } | { readonly kind: "split"; readonly after: Polynomial };

/** The first rewrite that is proved to remove all these conflicts. `example` is an instance of one of them. */
export function findRewrite(
  nest: Nest,
  prover: Prover,
  conflicts: readonly Conflict[],
  example: Valuation,
): RangeRewrite | undefined {
  const { terms, loop, body } = nest;
  const [source, sink] = countersOf(nest, loop);
  const removes = (remaining: Formula): boolean =>
    conflicts.every(({ pairs }) => prover.excludes(pairs, remaining));
  // Peeling or splitting a loop of two iterations leaves no loop.
  if (!prover.admits(body, atLeast(source, 3n))) return undefined;
  if (removes(atLeast(source, 1n))) return { kind: "peel-first" };
  if (removes(mapForms(body.condition, inIteration(terms, loop, sink.plus(1n)))))
    return { kind: "peel-last" };
  const crossings = conflicts.flatMap((conflict) => {
    const classical = conflict.classical?.();
    const crossing = classical?.kind === "possible" ? classical.levels[0]?.splitIteration : undefined;
    const divisor = crossing && Polynomial.of(crossing.divisor).constant;
    return divisor === undefined || divisor <= 0n
      ? []
      : [terms.floor(Polynomial.of(crossing!.dividend), divisor)];
  });
  const after = [...crossings.slice(0, 1), Polynomial.of(example.of(sink) - 1n)].find((point) =>
    removes(any(atLeast(point, sink), less(point, source))),
  );
  return after && { kind: "split", after };
}
