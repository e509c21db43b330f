import { Polynomial } from "@x/base";
import type { Formula } from "./formula";
import { Valuation } from "./solver/valuation";
import type { Terms } from "./terms";
import { isInside, type Scope, type Variable } from "./variable";

/** Iterations that are tried before the exit is left open. */
const MAX_ITERATIONS = 256n;

/**
 * The index of the exit by which a loop ends, as a function of what the loop doesn't change. It is found by running
 * the loop, so it needs no closed form. Undefined if an exit depends on data.
 * @param exits When an iteration takes each exit.
 */
export function firstExit(terms: Terms, loop: Scope, exits: readonly Formula[]): Polynomial | undefined {
  const varies = ({ scope }: Variable): boolean => isInside(scope, loop);
  const support = terms.support(exits, varies);
  const isData = ({ definition }: Variable): boolean =>
    definition.kind === "symbol" ||
    (definition.kind === "apply" && definition.operator.compute === undefined);
  if (support.some((variable) => varies(variable) && isData(variable))) return undefined;
  const inputs = support.filter((variable) => !varies(variable)).map(({ name }) => name);
  const compute = (operands: readonly bigint[]): bigint | undefined => {
    const given = new Map(inputs.map((name, index) => [name, operands[index]!]));
    for (let iteration = 0n; iteration < MAX_ITERATIONS; iteration++) {
      const values = new Valuation(terms, given.set(loop.counter, iteration));
      const taken = exits.findIndex((exit) => values.satisfies(exit));
      if (values.hasGuessed) return undefined;
      if (taken >= 0) return BigInt(taken);
    }
    return undefined;
  };
  const operator = {
    name: `exit ${loop.counter}`,
    range: { min: 0n, max: BigInt(exits.length - 1) },
    compute,
  };
  return terms.apply(operator, inputs.map(Polynomial.variable));
}
